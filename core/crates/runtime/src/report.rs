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

/// What a pipeline holds, and what its inputs have seen.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stats {
    /// Rows, groups and sessions that operators hold to work with.
    pub working_rows: usize,
    /// Rows that outputs keep for reading.
    pub stored_rows: usize,
    /// The memory that counts against its limit.
    pub bytes: usize,
    /// In the script's order.
    pub inputs: Vec<InputStats>,
}

/// What one input has seen. Times are microseconds from 1970.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct InputStats {
    /// As the script spells it.
    pub name: String,
    /// How many rows it has taken.
    pub accepted: u64,
    /// How many it has rejected, for each reason that has occurred.
    pub rejected: Vec<(Reason, u64)>,
    /// Whether the script gives it one.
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

/// One partition of a watermark with `PER`.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PartitionStats {
    /// Its values in the columns of `PER`.
    pub key: Vec<Value>,
    /// `None` until it has had a row with a time.
    pub watermark: Option<i64>,
    /// Whether it has had no row for its input's `IDLE`.
    pub is_idle: bool,
    /// Whether no active partition has an earlier watermark, so that it holds the input's back.
    pub is_slowest: bool,
}
