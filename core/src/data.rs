//! An input's data: text, or rows of values.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_driver::Inputs;
use tumblehop_formats::{self as formats, Format, Text, TextOptions};

use crate::value_rows::ValueRows;

/// Rows for an input, borrowed until the call that takes them returns.
///
/// ```
/// use tumblehop::{Data, Options, Value};
///
/// let prices = [[Value::Varchar("tea".into()), Value::BigInt(3)]];
/// let inputs = [("prices", Data::rows(&["item", "price"], &prices)), ("sold", Data::text("item,n\ntea,2"))];
/// let table = Options::new().query("SELECT n * price AS total FROM sold JOIN prices USING (item)", inputs)?;
///
/// assert_eq!(table.to_csv(), "total\n6\n");
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
pub struct Data<'a>(pub(crate) formats::Data<'a>);

impl<'a> Data<'a> {
    /// CSV, a printed table, JSON, JSON Lines or XML, recognised by its content.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let table = Options::new().query("SELECT n FROM t", [("t", Data::text(r#"{"n": 1}"#))])?;
    ///
    /// assert_eq!(table.to_csv(), "n\n1\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn text(content: &'a str) -> Self {
        Self(formats::Data::Text(content.into()))
    }

    /// One row for each line, in the VARCHAR column `line`.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let table = Options::new().query("SELECT line FROM log", [("log", Data::lines("a,b\nc"))])?;
    ///
    /// assert_eq!(table.rows().len(), 2);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn lines(content: &'a str) -> Self {
        Self::in_format(content, Format::Lines, None)
    }

    /// An array of objects, or JSON Lines, whatever text stands above it.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let table = Options::new().query("TABLE t", [("t", Data::json("Starting\n{\"n\": 1}"))])?;
    ///
    /// assert_eq!(table.to_csv(), "n\n1\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn json(content: &'a str) -> Self {
        Self::in_format(content, Format::Json, None)
    }

    /// Delimited text whose first line is its header, whatever that looks like.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let table = Options::new().query("TABLE t", [("t", Data::csv("2025,2026\n3,4"))])?;
    ///
    /// assert_eq!(table.columns()[1].name, "2026");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn csv(content: &'a str) -> Self {
        Self::in_format(content, Format::Csv, Some(true))
    }

    /// Delimited text whose cells go to the declared columns by position, or else to `column1`,
    /// `column2` and so on.
    ///
    /// ```
    /// use tumblehop::{Data, Options};
    ///
    /// let table = Options::new().query("TABLE t", [("t", Data::csv_without_header("tea,3"))])?;
    ///
    /// assert_eq!(table.to_csv(), "column1,column2\ntea,3\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn csv_without_header(content: &'a str) -> Self {
        Self::in_format(content, Format::Csv, Some(false))
    }

    fn in_format(content: &'a str, format: Format, header: Option<bool>) -> Self {
        let options = TextOptions { format: Some(format), header, delimiter: None };
        Self(formats::Data::Text(Text { content: content.into(), options }))
    }

    /// Rows that have a value for each of `names`. A declared input converts them to its types, and
    /// an undeclared one takes theirs. A row of another length is a `data` error.
    ///
    /// ```
    /// use tumblehop::{Data, Options, Type, Value};
    ///
    /// let rows = vec![vec![Value::Timestamp(0), Value::Null], vec![Value::Null, Value::Double(1.5)]];
    /// let table = Options::new().query("SELECT * FROM t", [("t", Data::rows(&["at", "x"], &rows))])?;
    ///
    /// assert_eq!([table.columns()[0].ty, table.columns()[1].ty], [Type::Timestamp, Type::Double]);
    /// assert_eq!(table.rows().collect::<Vec<_>>(), rows);
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn rows<R: AsRef<[Value]>>(names: &[&str], rows: &'a [R]) -> Self {
        Self(formats::Data::Rows(Box::new(ValueRows::new(names, rows))))
    }
}

impl core::fmt::Debug for Data<'_> {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.debug_struct("Data").finish_non_exhaustive()
    }
}

pub fn for_driver<'a>(inputs: impl IntoIterator<Item = (&'a str, Data<'a>)>) -> Inputs<'a> {
    inputs.into_iter().map(|(name, data)| (name.to_string(), data.0)).collect()
}
