//! Runs SQL from Rust: takes a script and text, and returns a table of values.

use core::hash::BuildHasher;

use foldhash::quality::RandomState;
use tumblehop_data::{Field, Rejected, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_driver::{self as driver, Inputs, Options, QueryResult};
use tumblehop_formats::{Data, write_csv};

/// The result of a [`query`].
///
/// ```
/// let table = tumblehop::query("SELECT k, n + 1 AS n FROM t", &[("t", "k,n\n=a,1")])?;
///
/// assert_eq!(table.columns()[1].name, "n");
/// assert_eq!(table.rows().len(), 1);
/// assert_eq!(table.to_csv(), "k,n\n'=a,2\n");
/// assert_eq!(table.to_raw_csv(), "k,n\n=a,2\n");
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
pub struct Table(QueryResult);

impl Table {
    /// The columns' names and types.
    pub fn columns(&self) -> &[Field] {
        &self.0.columns
    }

    /// The rows in order, each with a value for every column.
    pub fn rows(&self) -> impl ExactSizeIterator<Item = Vec<Value>> + '_ {
        let QueryResult { columns, rows, pool, .. } = &self.0;
        (0..rows.len()).map(move |row| {
            rows.row(row).zip(columns).map(|(cell, column)| pool.value(cell, column.ty)).collect()
        })
    }

    /// The rows that an input rejected, such as late ones.
    pub fn rejected(&self) -> &[Rejected] {
        &self.0.report.rejected
    }

    /// Warnings and notes about the script and the data.
    pub fn warnings(&self) -> &[Diagnostic] {
        &self.0.report.warnings
    }

    /// CSV for a spreadsheet: text that starts like a formula gets a leading `'`.
    pub fn to_csv(&self) -> String {
        write_csv(&self.0.columns, &self.0.rows, &self.0.pool, false)
    }

    /// CSV that reads back, into the same declared types, to the same values.
    pub fn to_raw_csv(&self) -> String {
        write_csv(&self.0.columns, &self.0.rows, &self.0.pool, true)
    }
}

impl core::fmt::Debug for Table {
    fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
        f.write_str(&self.to_raw_csv())
    }
}

/// foldhash seeds itself from addresses, the only source of randomness without `std`.
fn options() -> Options {
    Options { seed: RandomState::default().hash_one(0), ..Options::default() }
}

fn texts<'a>(inputs: &[(&str, &'a str)]) -> Inputs<'a> {
    inputs.iter().map(|&(name, text)| (name.to_string(), Data::Text(text.into()))).collect()
}

/// Runs a script over its inputs, and returns its last output.
///
/// Each input is a name and a text: CSV, a printed table, JSON, JSON Lines or XML.
///
/// ```
/// use tumblehop::Value;
///
/// let script = "SELECT window_start, COUNT(*) AS n
///               FROM TABLE(TUMBLE(TABLE clicks, DESCRIPTOR(at), INTERVAL '1' MINUTE))
///               GROUP BY window_start";
/// let clicks = "at\n2026-03-04 10:00:05\n2026-03-04 10:00:40\n2026-03-04 10:01:00\n";
/// let table = tumblehop::query(script, &[("clicks", clicks)])?;
///
/// let counts: Vec<Value> = table.rows().map(|row| row[1].clone()).collect();
/// assert_eq!(counts, [Value::BigInt(2), Value::BigInt(1)]);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
///
/// # Errors
///
/// The first error in the script, the first value that can't be read, or a limit that was exceeded.
pub fn query(script: &str, inputs: &[(&str, &str)]) -> Result<Table, Diagnostic> {
    driver::query(script, texts(inputs), options(), None).map(Table)
}

/// Lists the problems in a script and its inputs, without running it.
///
/// ```
/// let problems = tumblehop::check("SELECT amont FROM t", &[("t", "amount\n3\n")]);
///
/// assert_eq!(problems[0].code(), tumblehop::Code::UnknownColumn);
/// assert_eq!(problems[0].location().map(|place| place.column), Some(8));
/// ```
pub fn check(script: &str, inputs: &[(&str, &str)]) -> Vec<Diagnostic> {
    driver::check(script, texts(inputs), options())
}
