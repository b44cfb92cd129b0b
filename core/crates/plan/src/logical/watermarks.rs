//! What a script says about time: how an input makes its watermark, and when a query emits.
//! Lengths of time are in microseconds.

use tumblehop_diagnostics::prelude::*;

/// A watermark that stays `delay` behind the largest value of `column`.
#[derive(Clone, Debug, Default)]
pub struct WatermarkStrategy {
    pub column: usize,
    pub delay: i64,
    /// The columns of `PER`. Each partition has a watermark, and the input has the least.
    pub per: Vec<usize>,
    /// How many partitions it waits for before it has a watermark.
    pub partitions: Option<u64>,
    /// After this long without a row, a partition or the input holds nothing back.
    pub idle: Option<i64>,
    /// Rows are late, and results final, this far behind the watermark.
    pub allowed_lateness: i64,
    /// Rows behind the watermark are let in, for window aggregates to judge, as in Spark and ksqlDB.
    pub admits_late_rows: bool,
}

/// A time that is not in a row, but read as the row passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurrentTime {
    /// `PROCTIME()`: the clock when the row came. The row keeps it until it is retracted.
    Arrival,
    /// `CURRENT_WATERMARK`: the watermark of this column just before the row came.
    Watermark(usize),
    /// The clock as it moves. Its one reader is a filter, whose rows then come and go, and the
    /// projection after that drops it.
    Clock,
}

/// When a query's changes are passed on. Under every policy, a final row is at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EmitPolicy {
    /// `EVERY`: also at each multiple of this on the clock.
    pub every: Option<i64>,
    /// `ON TIME`: also from when the watermark passes the row, whatever lateness is allowed.
    pub on_time: bool,
}

impl EmitPolicy {
    pub const FINAL: Self = Self { every: None, on_time: false };
}
