//! The parameters of joins. Whatever comes in a pair is the left side's and then the right side's.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::{EvictionWatermark, HeldWatermark, StoreSpec};

#[derive(Clone, Debug)]
pub struct JoinSpec {
    pub sides: [JoinSide; 2],
    /// What the condition asks beside equal keys. It reads the left columns and then the right.
    pub residual: Option<Expr>,
    /// What the keys and the residual imply about the times of two rows that match.
    pub bounds: Vec<TimeBound>,
    /// A side that has all its rows before any record, so that the other's need not be stored.
    pub constant_side: Option<usize>,
    pub trace: Option<JoinTraceSpec>,
}

#[derive(Clone, Debug)]
pub struct JoinSide {
    pub keys: Vec<usize>,
    /// Whether a row without a match is in the result too.
    pub is_outer: bool,
    pub store: StoreSpec,
    /// A row with NULL in one of these columns matches nothing.
    pub required: Vec<usize>,
    /// Set if the rows of each key are sorted by a time.
    pub index: Option<TimeRange>,
    /// No later change on the other side matches a row that is behind one of these.
    pub eviction: Vec<EvictionWatermark>,
    pub held: Vec<HeldWatermark>,
}

/// Two rows match only if the time on the `earlier` side, plus `gap`, is at most the other's.
#[derive(Clone, Copy, Debug)]
pub struct TimeBound {
    pub earlier: usize,
    pub columns: [usize; 2],
    pub gap: i64,
    /// Whether it is half of an equality, which the keys check.
    pub is_equality: bool,
}

/// The times in `column` that a row of the other side can match. Each limit is a column of that row
/// and what to add to it, and is included.
#[derive(Clone, Debug)]
pub struct TimeRange {
    pub column: usize,
    pub lower: Vec<(usize, i64)>,
    pub upper: Vec<(usize, i64)>,
}

#[derive(Clone, Debug)]
pub struct JoinTraceSpec {
    /// The outputs that depend on the join.
    pub outputs: Vec<usize>,
    /// The columns that the script sees, and their names.
    pub visible: [Vec<usize>; 2],
    pub names: [Vec<String>; 2],
    /// The keys that are no times.
    pub keys: [Vec<usize>; 2],
    pub times: [TimeRange; 2],
}

impl JoinSpec {
    /// Whether the trace shows what each record does to it.
    pub fn is_traced(&self) -> bool {
        self.trace.is_some()
    }
}

#[derive(Clone, Debug)]
pub enum AsOfJoinSpec {}

impl AsOfJoinSpec {
    /// Whether the trace shows what each record does to it.
    pub fn is_traced(&self) -> bool {
        false
    }
}
