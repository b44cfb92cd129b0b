//! The parameters of table functions, and of `FILL`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::grid::Grid;

use super::{AccumulatorSpec, StoreSpec, TraceSpec, WatermarkId, WindowWatermarks};
use crate::logical::{FilledColumn, Series, WindowClosing, Windowing};

#[derive(Clone, Debug)]
pub struct WindowSpec {
    pub windowing: Windowing,
    pub time: usize,
    /// Those of a session, or of a fused `GROUP BY` beside the bounds.
    pub keys: Vec<usize>,
    pub watermarks: Option<WindowWatermarks>,
    /// Only for describing it: the other fields have what follows from this.
    pub closing: WindowClosing,
    /// Set for sessions that must keep their rows: to emit them, or to split and cut them.
    pub session_rows: Option<StoreSpec>,
    /// Whether they are kept only for the cuts of a maximum duration, so that a row is not once the
    /// watermark has fixed its session's start.
    pub keeps_rows_only_to_cut: bool,
    /// Whether the rows of a session are emitted once, when it is final, and not at each change.
    pub emits_when_final: bool,
    /// Spark's rule for late rows: one is dropped if the session that it would make alone is final,
    /// even if it touches an open one.
    pub judges_rows_alone: bool,
    pub trace: Option<TraceSpec>,
    /// Of the table function's call.
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct WindowAggregateSpec {
    pub accumulators: Vec<AccumulatorSpec>,
    /// Whether rows can leave an accumulator: by being retracted, or by moving to another session.
    pub retracts: bool,
    /// For sessions, the column that is true for the rows that count. The others only hold a
    /// session together.
    pub filter: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct FillSpec {
    pub grid: Grid,
    /// For each column of the aggregate, hidden ones too.
    pub columns: Vec<FilledColumn>,
    /// The positions of the [`FilledColumn::Key`]s.
    pub keys: Vec<usize>,
    /// A column that tells the windows apart, and which bound it is.
    pub window: (usize, usize),
    /// The end of the first window that is not final.
    pub first_open_end: Option<WatermarkId>,
    /// The table function's call, if the trace shows it with a lane for each of these keys.
    pub traced_window: Option<Span>,
}

pub type SeriesSpec = Series;
