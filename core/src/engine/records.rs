//! Rows on their way into an input: typed, but not yet judged.

use crate::data::Cell;
use crate::prelude::*;

/// What a record asks of its input.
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

/// A piece of one input's data. The cells are from the engine's pool.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// One a record.
    pub operations: Vec<Operation>,
    /// The input's columns, in its order, each as long as `operations`.
    pub columns: Vec<Vec<Cell>>,
    /// Each record's position in the data that it came from, for whoever reports on it.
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
