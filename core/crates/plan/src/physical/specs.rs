//! The parameters of operators. Every column is a position in the batches that the operator reads.

use core::ops::Range;

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;

use crate::logical::Aggregate;

/// One of a plan's watermarks, which are numbered from 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WatermarkId(pub usize);

/// A column in which no later change has a value before the watermark. What lies before it is
/// final, so it may be emitted, or its state evicted.
#[derive(Clone, Copy, Debug)]
pub struct EvictionWatermark {
    pub column: usize,
    pub watermark: WatermarkId,
}

/// How a window operator follows the watermark of its time column.
#[derive(Clone, Copy, Debug)]
pub struct WindowWatermarks {
    pub source: WatermarkId,
    /// Those that it sets, for `window_start`, `window_end` and `window_time`.
    pub bounds: [WatermarkId; 3],
    /// How long before its end the watermark makes a window final: 1 ms in Flink, and otherwise 0.
    pub final_before_end: i64,
    /// Whether rows behind the watermark come this far, to be dropped if all their windows are final.
    pub drops_late_rows: bool,
}

/// An aggregate call whose expressions have become columns.
#[derive(Clone, Debug)]
pub struct AccumulatorSpec {
    pub function: Aggregate,
    /// NULL where the call's filter fails. `None` for `COUNT(*)`.
    pub argument: Option<usize>,
    pub argument_type: Type,
    /// The filter of `First` and `Last`, which do not skip NULL.
    pub when: Option<usize>,
    pub distinct: bool,
    pub order: Vec<OrderKey>,
    pub ty: Type,
    pub span: Span,
}

/// A function with `OVER` whose expressions have become columns.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum OverFunction {
    RowNumber,
    Rank,
    DenseRank,
    /// `LEAD` for a positive `offset`, `LAG` for a negative one.
    Neighbour {
        value: usize,
        offset: i64,
        default: usize,
    },
    /// The next of the operator's accumulators.
    Aggregate,
}

/// Which rows of a partition are emitted: those whose number, from 1, is in `range`.
#[derive(Clone, Debug, PartialEq)]
pub struct TopN {
    /// The call that numbers them. Without one it is the row's position.
    pub call: Option<usize>,
    pub range: Range<u64>,
}

#[derive(Clone, Debug)]
pub struct OverSpec {
    /// Of its input.
    pub width: usize,
    pub partition: Vec<usize>,
    /// The `ORDER BY`, then the input's own order to break ties.
    pub order: Vec<OrderKey>,
    /// How many of those keys are the `ORDER BY`. Rows that are equal in them are peers.
    pub peer_keys: usize,
    pub calls: Vec<OverFunction>,
    pub top: Option<TopN>,
    /// Where no row is retracted and the top goes by position, a partition need hold only so many.
    pub most_rows: Option<usize>,
    /// Its column is a position in `partition`.
    pub eviction: Option<EvictionWatermark>,
}

/// How a retraction names the row of a `KEEP` that it is about.
#[derive(Clone, Debug)]
pub enum RowIdentity {
    /// There are no retractions.
    None,
    /// By the input's order.
    Order(Vec<usize>),
    /// By a key of the window's own, under which a row replaces another. Retracting a row that has
    /// been replaced, as its `order` tells, does nothing.
    Key { key: Vec<usize>, order: Vec<usize> },
}
