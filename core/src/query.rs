//! Runs a script to the end of its data, checks it, or explains it.

use tumblehop_diagnostics::prelude::*;
use tumblehop_driver::{self as driver, RunMode};

use crate::data::{Data, for_driver};
use crate::options::Options;
use crate::table::Table;

fn texts<'a>(inputs: &[(&'a str, &'a str)]) -> impl Iterator<Item = (&'a str, Data<'a>)> {
    inputs.iter().map(|&(name, text)| (name, Data::text(text)))
}

/// Runs a script over its inputs, and returns its last output.
///
/// Each input is a name and a text: CSV, a printed table, JSON, JSON Lines or XML. For typed rows
/// and for options, see [`Options::query`].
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
    Options::new().query(script, texts(inputs))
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
    Options::new().check(script, texts(inputs))
}

impl Options {
    /// As [`query`], over any [`Data`]. Several with one name feed that input in turn.
    ///
    /// ```
    /// use tumblehop::{Data, Options, Value};
    ///
    /// let inputs = [("t", Data::rows(&["n"], &[[Value::BigInt(1)]])), ("t", Data::text("n\n2"))];
    ///
    /// assert_eq!(Options::new().query("SELECT SUM(n) AS n FROM t", inputs)?.to_csv(), "n\n3\n");
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As [`query`].
    pub fn query<'a>(
        &self,
        script: &str,
        inputs: impl IntoIterator<Item = (&'a str, Data<'a>)>,
    ) -> Result<Table, Diagnostic> {
        driver::query(script, for_driver(inputs), self.for_driver(), self.output.as_deref())
            .map(Table::from_result)
    }

    /// As [`check`], over any [`Data`].
    ///
    /// ```
    /// let problems = tumblehop::Options::new().check("SELECT :missing", []);
    ///
    /// assert_eq!(problems[0].hint(), Some("Pass it in Options::param."));
    /// ```
    pub fn check<'a>(
        &self,
        script: &str,
        inputs: impl IntoIterator<Item = (&'a str, Data<'a>)>,
    ) -> Vec<Diagnostic> {
        driver::check(script, for_driver(inputs), self.for_driver())
    }

    /// The plan that [`open`](Self::open) would run, or with an [`output`](Self::output) the one that
    /// [`query`](Self::query) would. Each step has its keys, its watermark, when its rows are final
    /// and what it keeps. The text is for people, and may change in any release.
    ///
    /// ```
    /// let script = "CREATE TABLE t (k VARCHAR); SELECT k, COUNT(*) FROM t GROUP BY k";
    ///
    /// assert!(tumblehop::Options::new().explain(script, [])?.contains("grows:"));
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    ///
    /// # Errors
    ///
    /// The first error in the script, or in the data that an undeclared input takes its types from.
    pub fn explain<'a>(
        &self,
        script: &str,
        inputs: impl IntoIterator<Item = (&'a str, Data<'a>)>,
    ) -> Result<String, Diagnostic> {
        let mode = match &self.output {
            Some(output) => RunMode::Output(Some(output.clone())),
            None => RunMode::Live(self.live),
        };
        driver::explain(script, for_driver(inputs), self.for_driver(), mode)
    }
}
