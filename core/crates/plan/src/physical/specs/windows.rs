//! The parameters of table functions.

use tumblehop_diagnostics::prelude::*;

use super::{AccumulatorSpec, StoreSpec, TraceSpec, WindowWatermarks};
use crate::logical::Windowing;

#[derive(Clone, Debug)]
pub struct WindowSpec {
    pub windowing: Windowing,
    pub time: usize,
    /// Those of a session, or of a fused `GROUP BY` beside the bounds.
    pub keys: Vec<usize>,
    pub watermarks: Option<WindowWatermarks>,
    /// Set for sessions that must keep their rows: to emit them, or to split when one is retracted.
    pub session_rows: Option<StoreSpec>,
    /// Whether the rows of a session are emitted once, when it is final, and not at each change.
    pub emits_when_final: bool,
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
pub enum FillSpec {}

#[derive(Clone, Debug)]
pub enum SeriesSpec {}
