//! The parameters of operators. Every column is a position in the batches that the operator reads.

use core::ops::Range;

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_windows::retention::Policy;

use crate::logical::{Aggregate, Input, Windowing};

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
    LagOrLead {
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

/// How an operator stores rows.
#[derive(Clone, Debug)]
pub struct StoreSpec {
    pub width: usize,
    /// The columns that find a retracted row. `None` if there are no retractions.
    pub lookup: Option<Vec<usize>>,
}

#[derive(Clone, Debug)]
pub struct SourceSpec {
    /// With its computed columns among `columns`.
    pub input: Input,
    /// The watermark that it sets, if the input has a lateness.
    pub watermark: Option<WatermarkId>,
    pub late_inserts: LateInserts,
    pub max_ahead: Option<i64>,
    /// Whether it keeps the current row of each key. If the input has a `KEEP`, that does.
    pub stores_rows: bool,
}

/// What a source does with an insert that is behind its watermark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LateInserts {
    Reject,
    /// Passes it on, for window aggregates to drop if all its windows are final. This is Flink's rule.
    Admit,
}

#[derive(Clone, Debug)]
pub struct WindowSpec {
    pub windowing: Windowing,
    pub time: usize,
    /// Those of a session, or of a fused `GROUP BY` beside the bounds.
    pub keys: Vec<usize>,
    pub watermarks: Option<WindowWatermarks>,
    /// Set for sessions that must keep their rows: to emit them, or to split when one is retracted.
    pub session_rows: Option<StoreSpec>,
    pub trace: Option<TraceSpec>,
    /// Of the table function's call.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct WindowAggregateSpec {
    pub accumulators: Vec<AccumulatorSpec>,
    pub input_retracts: bool,
    /// For sessions, the column that is true for the rows that count. The others only hold a
    /// session together.
    pub filter: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct AggregateSpec {
    pub keys: Vec<usize>,
    pub accumulators: Vec<AccumulatorSpec>,
    pub input_retracts: bool,
    /// Its column is a position in `keys`.
    pub eviction: Option<EvictionWatermark>,
}

#[derive(Clone, Debug)]
pub struct JoinSpec {
    pub sides: [JoinSide; 2],
    /// What the condition asks beside equal keys. It reads the left columns and then the right.
    pub residual: Option<Expr>,
    /// Its column is a position in each side's `keys`.
    pub eviction: Option<EvictionWatermark>,
}

#[derive(Clone, Debug)]
pub struct JoinSide {
    pub keys: Vec<usize>,
    /// Whether a row without a match is in the result too.
    pub is_outer: bool,
    pub store: StoreSpec,
}

#[derive(Clone, Debug)]
pub struct RetainSpec {
    pub policy: Policy,
    pub per: Vec<usize>,
    pub identity: RowIdentity,
    /// Whether rows only come and are only counted, so that a queue for each group is enough.
    pub is_queue: bool,
    pub trace: Option<TraceSpec>,
    /// Of the `KEEP`.
    pub span: Span,
}

/// When an output deletes the results of final windows.
#[derive(Clone, Debug)]
pub struct ResultRetention {
    /// A row goes by the first of these that is not NULL in it.
    pub columns: Vec<EvictionWatermark>,
    /// For each of `columns`, how far behind the least of `inputs` it must be.
    pub delays: Vec<i64>,
    pub inputs: Vec<WatermarkId>,
}

/// Where an operator's input has what the trace needs.
#[derive(Clone, Debug)]
pub struct TraceSpec {
    /// The outputs that depend on the operator.
    pub outputs: Vec<usize>,
    /// The columns that tell rows apart.
    pub identity: Vec<usize>,
    /// The arrival number of the record behind a row.
    pub arrival: Option<usize>,
    /// The columns whose values make a lane, and their names.
    pub lanes: Vec<(usize, Type)>,
    pub lane_names: Vec<String>,
    /// The name of a table function's time column.
    pub time_name: String,
    /// The same columns in an input, if they come straight from one. It places rejected records.
    pub in_input: Option<InputColumns>,
}

#[derive(Clone, Debug)]
pub struct InputColumns {
    pub input: usize,
    pub lanes: Vec<usize>,
    pub time: Option<usize>,
}
