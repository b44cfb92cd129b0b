//! What one call on a pipeline brought, borrowed from it.

use core::fmt;

use tumblehop_data::{Batch, Field, Op, Pool, Rejected, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_driver::{self as driver, Report};
use tumblehop_runtime::Shape;

/// What one call on a [`Pipeline`](crate::Pipeline) brought. It copies nothing, and so lasts until
/// the next call.
///
/// ```
/// use tumblehop::{Data, Options, Reason};
///
/// let script = "CREATE TABLE t (id INT PRIMARY KEY); SELECT 1 / id FROM t";
/// let mut live = Options::new().open(script, [])?;
/// let step = live.insert("t", Data::text("id\n0\n0"))?;
///
/// assert_eq!(step.changes().count(), 1);
/// assert_eq!(step.rejected()[0].reason, Reason::DuplicateKey);
/// assert!(step.warnings()[0].message().contains("zero"));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub(crate) pipeline: &'a driver::Pipeline,
    pub(crate) report: &'a Report,
    /// False after a call that failed, which changed nothing.
    pub(crate) has_changes: bool,
}

impl<'a> Step<'a> {
    /// The net changes of each output in turn, deletes first.
    pub fn changes(self) -> impl Iterator<Item = Change<'a>> {
        let pipeline = self.pipeline;
        let outputs = (0..pipeline.outputs()).filter(move |_| self.has_changes);
        let shapes =
            outputs.filter_map(|output| Some((pipeline.shape(output)?, pipeline.changes(output))));
        shapes.flat_map(move |(shape, batch)| {
            let row = move |position| Row { shape, batch, position, pool: pipeline.pool() };
            batch.ops.iter().enumerate().filter_map(move |(position, op)| match op {
                Op::Insert => Some(Change::Insert(row(position))),
                Op::Delete => Some(Change::Delete(row(position))),
                Op::Before => {
                    Some(Change::Update { before: row(position), after: row(position + 1) })
                }
                Op::After => None,
            })
        })
    }

    /// The rows that an input rejected, such as late ones.
    pub fn rejected(self) -> &'a [Rejected] {
        &self.report.rejected
    }

    /// Warnings and notes. Each is given once.
    pub fn warnings(self) -> &'a [Diagnostic] {
        &self.report.warnings
    }
}

impl fmt::Debug for Step<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list()
            .entries(self.changes())
            .entries(self.rejected())
            .entries(self.warnings())
            .finish()
    }
}

/// What happened to one row of an output. Only one with a primary key or `GROUP BY` has updates.
///
/// ```
/// use tumblehop::{Change, Data, Options, Value};
///
/// let mut live = Options::new().open("SELECT COUNT(*) FROM t", [("t", Data::text("n\n1"))])?;
/// let step = live.insert("t", Data::text("n\n2"))?;
/// let Some(Change::Update { before, after }) = step.changes().next() else { panic!() };
///
/// assert_eq!([before.get(0), after.get(0)], [Some(Value::BigInt(1)), Some(Value::BigInt(2))]);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub enum Change<'a> {
    /// A new row.
    Insert(Row<'a>),
    /// A row is gone.
    Delete(Row<'a>),
    /// A row has other values under the same key.
    Update {
        /// As it was.
        before: Row<'a>,
        /// As it is.
        after: Row<'a>,
    },
}

/// A row of a [`Change`].
///
/// ```
/// use tumblehop::{Change, Data, Options, Value};
///
/// let script = "CREATE VIEW longest AS SELECT MAX(word) AS word FROM t GROUP BY LENGTH(word)";
/// let live = Options::new().open(script, [("t", Data::text("word\ntea"))])?;
/// let Some(Change::Insert(row)) = live.last_step().changes().next() else { panic!() };
///
/// assert_eq!((row.output(), row.columns()[0].name.as_str()), ("longest", "word"));
/// assert_eq!(row.text(0), Some("tea"));
/// assert_eq!(row.values().collect::<Vec<_>>(), [Value::Varchar("tea".into())]);
/// assert_eq!(row.key(), Some(vec![Value::BigInt(3)]));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy)]
pub struct Row<'a> {
    shape: &'a Shape,
    batch: &'a Batch,
    position: usize,
    pool: &'a Pool,
}

impl<'a> Row<'a> {
    /// The name of the output that it belongs to.
    pub fn output(self) -> &'a str {
        &self.shape.name
    }

    /// The names and types of its columns.
    pub fn columns(self) -> &'a [Field] {
        &self.shape.columns
    }

    /// The value in a column, counted from 0. `None` if there is no such column.
    pub fn get(self, column: usize) -> Option<Value> {
        self.columns().get(column).map(|field| self.value(column, field.ty))
    }

    /// The text in a column, without a copy. `None` unless it is a VARCHAR and not NULL.
    pub fn text(self, column: usize) -> Option<&'a str> {
        self.columns().get(column).filter(|field| field.ty == Type::Varchar)?;
        let cell = self.batch.columns[column][self.position];
        (!cell.is_null()).then(|| self.pool.text(cell))
    }

    /// The value in each column.
    pub fn values(self) -> impl ExactSizeIterator<Item = Value> + 'a {
        self.columns().iter().enumerate().map(move |(column, field)| self.value(column, field.ty))
    }

    /// The values that all changes to this row share, selected or not. `None` if its output has no key.
    pub fn key(self) -> Option<Vec<Value>> {
        let columns = (self.columns().len()..).zip(self.shape.key.as_ref()?);
        Some(columns.map(|(column, &ty)| self.value(column, ty)).collect())
    }

    fn value(self, column: usize, ty: Type) -> Value {
        self.pool.value(self.batch.columns[column][self.position], ty)
    }
}

impl fmt::Debug for Row<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_map()
            .entries(self.columns().iter().map(|field| &field.name).zip(self.values()))
            .finish()
    }
}
