//! What the engine tells its host, beside rows.

use crate::data::{Field, Type, Value};
use crate::prelude::*;

/// The columns of an output's changes: its own, then those of its key, which may not be selected.
#[derive(Clone, Debug, PartialEq)]
pub struct Shape {
    pub name: String,
    pub columns: Vec<Field>,
    /// `None` without a key. Empty for an aggregate without `GROUP BY`, whose one row is updated.
    pub key: Option<Vec<Type>>,
    /// Whether its changes are reported, rather than only its rows read.
    pub reported: bool,
}

/// Why a row was turned away.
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

/// A row that was turned away.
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

#[derive(Clone, Debug, PartialEq)]
pub struct Stats {
    /// Rows, groups and sessions that operators hold to work with.
    pub working_rows: usize,
    /// Rows that outputs keep for reading.
    pub stored_rows: usize,
    pub bytes: usize,
    pub inputs: Vec<InputStats>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct InputStats {
    pub name: String,
    pub accepted: u64,
    pub rejected: Vec<(Reason, u64)>,
    pub has_watermark: bool,
    /// `None` until its first row.
    pub watermark: Option<i64>,
}
