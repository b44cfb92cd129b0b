//! The rows of one output.

use tumblehop_data::{Batch, Field, Pool, Rejected, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_driver::{QueryResult, Report};
use tumblehop_formats::write_csv;

/// The result of a [`query`](crate::query), or an output that was [read](crate::Pipeline::read).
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
    pub(crate) fn from_result(result: QueryResult) -> Self {
        Self(result)
    }

    /// `rows` refer to `source`, which a pipeline goes on changing.
    pub(crate) fn copied(columns: Vec<Field>, mut rows: Batch, source: &Pool) -> Self {
        let mut pool = Pool::new(source.seed());
        for (cells, column) in rows.columns.iter_mut().zip(&columns) {
            for cell in cells.iter_mut().filter(|cell| cell.entry().is_some()) {
                *cell = pool.cell(&source.value(*cell, column.ty));
            }
        }
        Self(QueryResult { name: String::new(), columns, rows, pool, report: Report::default() })
    }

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
