//! The watermarks of a plan, and how operators refer to them.
//!
//! A watermark belongs to a column, and is a promise: no later change has a value below it there.
//! A NULL is outside the promise. It never goes back.

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_windows::grid::Grid;

/// A position in the plan's list of watermarks. A rule reads only watermarks before its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct WatermarkId(pub usize);

#[derive(Clone, Debug)]
pub struct Watermark {
    pub rule: WatermarkRule,
    /// The node that sets it, at each flush.
    pub node: usize,
    /// The inputs that it follows.
    pub origins: Vec<Origin>,
    /// Whether it follows the clock too, and so can rise without a row.
    pub follows_clock: bool,
}

/// How a watermark follows from others. While one of those is not set, neither is it.
#[derive(Clone, Debug)]
pub enum WatermarkRule {
    /// An input's watermark less `allowed_lateness`. The source sets it.
    Input { input: usize, allowed_lateness: i64 },
    /// The clock, for a column of arrival times.
    Clock,
    /// The least of these, each with a length of time added.
    Least(Vec<(WatermarkId, i64)>),
    /// An expression that never falls as its one column, which is of type `ty`, rises.
    Expression { of: WatermarkId, ty: Type, expr: Expr },
    /// The end of the first window that is still open, if a window is final `margin` before its end.
    WindowEnd { of: WatermarkId, grid: Grid, margin: i64 },
    /// The start of the window whose end is `of`.
    WindowStart { of: WatermarkId, grid: Grid },
    /// `of`, or the start of an open session if that is earlier. The operator sets it.
    SessionStart { of: WatermarkId, gap: i64 },
    /// `of`, or the value in a row that the operator holds if that is earlier. The operator sets it.
    Held { of: WatermarkId },
}

impl WatermarkRule {
    /// The watermarks that it follows, each with about how far it is ahead of that one.
    pub fn sources(&self) -> Vec<(WatermarkId, i64)> {
        match *self {
            Self::Input { .. } | Self::Clock => Vec::new(),
            Self::Least(ref all) => all.clone(),
            Self::Expression { of, .. }
            | Self::WindowEnd { of, .. }
            | Self::WindowStart { of, .. }
            | Self::SessionStart { of, .. }
            | Self::Held { of } => vec![(of, 0)],
        }
    }
}

/// An input whose watermark, with `shift` added, is on the scale of some column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Origin {
    pub input: usize,
    pub shift: i64,
}

/// The watermarks that a source sets. Without allowed lateness they are one.
#[derive(Clone, Copy, Debug)]
pub struct InputWatermarks {
    /// The input's own, which only `EMIT ON TIME` goes by.
    pub on_time: WatermarkId,
    /// That less the allowed lateness. A row behind it is late.
    pub promised: WatermarkId,
}

/// A column with a watermark. What lies before that is final, so it may be emitted, or its state
/// evicted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct EvictionWatermark {
    pub column: usize,
    pub watermark: WatermarkId,
}

/// A watermark that an operator keeps at or behind the rows that it may still emit a change for.
#[derive(Clone, Copy, Debug)]
pub struct HeldWatermark {
    /// A position in the rows that the operator holds.
    pub column: usize,
    pub input: WatermarkId,
    pub output: WatermarkId,
}

/// How a window operator follows the watermark of its time column.
#[derive(Clone, Copy, Debug)]
pub struct WindowWatermarks {
    pub source: WatermarkId,
    /// How long before its end the watermark makes a window final: 1 ms for Flink's rule, and less
    /// than nothing for sessions that a row at their very end still joins.
    pub final_before_end: i64,
    /// Whether rows behind the watermark come this far, to be dropped if all their windows are final.
    pub drops_late_rows: bool,
    /// The one that a session operator sets for `window_start`.
    pub session_start: Option<WatermarkId>,
}
