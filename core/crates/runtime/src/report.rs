//! What the engine tells its host, beside rows.

use tumblehop_data::{Field, Reason, Type, Value};
use tumblehop_diagnostics::prelude::*;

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
    /// Whether it has had no row for its `IDLE`, if it has that.
    pub is_idle: Option<bool>,
    /// The columns of its `PER`.
    pub partition_columns: Vec<Field>,
    /// Those that have had a row, in order of their first.
    pub partitions: Vec<PartitionStats>,
    /// How many more must have a row, by its `PARTITIONS`, before it has a watermark.
    pub awaited_partitions: u64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct PartitionStats {
    /// Its values in the columns of `PER`.
    pub key: Vec<Value>,
    /// `None` until it has had a row with a time.
    pub watermark: Option<i64>,
    pub is_idle: bool,
    /// Whether no active partition has an earlier watermark, so that it holds the input's back.
    pub is_slowest: bool,
}
