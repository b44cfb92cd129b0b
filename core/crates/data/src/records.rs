//! The records that are written to an input, and the rows that an input rejects.

use tumblehop_diagnostics::prelude::*;

use super::{Cell, Value, path};

/// The operation that a record applies to its input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operation {
    Insert,
    Update,
    Delete,
    Upsert,
    SafeDelete,
}

impl Operation {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Insert => "insert",
            Self::Update => "update",
            Self::Delete => "delete",
            Self::Upsert => "upsert",
            Self::SafeDelete => "safedelete",
        }
    }
}

/// A batch of one input's records: typed, but not yet checked against its key or watermark. The
/// cells are from the pipeline's pool.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// One for each record.
    pub operations: Vec<Operation>,
    /// The input's columns, in its order, each as long as `operations`.
    pub columns: Vec<Vec<Cell>>,
    /// Each record's position in the data that it came from, for reporting rejected rows.
    pub indexes: Vec<u32>,
}

impl Records {
    pub fn len(&self) -> usize {
        self.operations.len()
    }

    pub fn is_empty(&self) -> bool {
        self.operations.is_empty()
    }
}

/// Why a row was rejected.
///
/// ```
/// assert_eq!(tumblehop::Reason::DuplicateKey.as_str(), "duplicate-key");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Reason {
    /// An insert of a key that is there.
    DuplicateKey,
    /// An update or delete of a key that is not.
    MissingKey,
    /// A NULL in the key.
    NullKey,
    /// An update or delete on a table without a key.
    AppendOnly,
    /// Behind the watermark.
    Late,
    /// Too far ahead of the clock.
    Future,
    /// A value that can't be read.
    Data,
}

impl Reason {
    /// The name that users see, such as `duplicate-key`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::DuplicateKey => "duplicate-key",
            Self::MissingKey => "missing-key",
            Self::NullKey => "null-key",
            Self::AppendOnly => "append-only",
            Self::Late => "late",
            Self::Future => "future",
            Self::Data => "data",
        }
    }
}

/// A row that an input rejected.
///
/// ```
/// let script = "CREATE TABLE t (at TIMESTAMP LATENESS INTERVAL '5' MINUTE); SELECT * FROM t";
/// let table = tumblehop::query(script, &[("t", "at\n10:30\n10:00")])?;
/// let rejected = &table.rejected()[0];
///
/// assert_eq!((rejected.index, rejected.reason), (1, tumblehop::Reason::Late));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Rejected {
    /// The input's name.
    pub input: String,
    /// The row's position, from 0, in the data that brought it.
    pub index: usize,
    /// Why.
    pub reason: Reason,
    /// The same, as a sentence.
    pub message: String,
    /// Its columns' names and values.
    pub row: Vec<(String, Value)>,
}

impl Rejected {
    #[doc(hidden)]
    pub fn new(
        input: String,
        index: usize,
        reason: Reason,
        message: String,
        mut row: Vec<(String, Value)>,
    ) -> Self {
        for (name, _) in row.iter_mut().filter(|(name, _)| path::has_steps(name)) {
            *name = path::display(name);
        }
        Self { input, index, reason, message, row }
    }

    /// The approximate memory that it takes.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        let text = |value: &Value| match value {
            Value::Varchar(text) | Value::Nested(text) => text.len(),
            _ => 0,
        };
        let fields = self.row.iter().map(|(name, value)| 100 + name.len() + text(value));
        200 + self.message.len() + fields.sum::<usize>()
    }
}
