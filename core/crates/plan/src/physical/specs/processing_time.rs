//! The parameters of the operators whose rows depend on when they came, or on the clock.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::{EvictionWatermark, StoreSpec, WatermarkId};

/// Adds a column with the time at which each row came.
#[derive(Clone, Debug)]
pub struct StampSpec {
    /// The watermark whose value that is. Without one it is the clock's.
    pub watermark: Option<WatermarkId>,
    pub decisions: Option<DecisionStore>,
}

/// Where the input retracts, an operator that decides on arrival keeps the rows that it has emitted,
/// since it would decide otherwise now.
#[derive(Clone, Debug)]
pub struct DecisionStore {
    /// The columns that tell the input's rows apart. They are in the same places in the result.
    pub identity: Vec<usize>,
    /// A row is evicted once one of these columns is behind its watermark.
    pub final_when: Vec<EvictionWatermark>,
}

/// A filter whose rows come and go as the clock moves.
#[derive(Clone, Debug)]
pub struct TemporalFilterSpec {
    /// It reads the clock as one more column, after the input's.
    pub condition: Expr,
    /// All the moments at which that may change for a row.
    pub crossings: Vec<Crossing>,
    pub store: StoreSpec,
    pub expires_every_row: bool,
}

/// The moment at which the clock's side of a comparison passes the row's.
#[derive(Clone, Debug)]
pub enum Crossing {
    /// This time of the row, plus a length of time.
    At(Expr, i64),
    /// When this comparison, which reads the clock as the condition does, changes its value.
    Search(Expr),
}

/// Joins each left row, as it comes, with the right rows that there are then. The right side is the
/// node's first input, so that in a step which changes both, the left rows see the change.
#[derive(Clone, Debug)]
pub struct LookupJoinSpec {
    /// Of the left side and the right.
    pub keys: [Vec<usize>; 2],
    /// A right row with NULL in one of these columns matches nothing.
    pub required: Vec<usize>,
    pub right: StoreSpec,
    pub is_outer: bool,
    /// It reads the left columns and then the right ones.
    pub residual: Option<Expr>,
    pub decisions: Option<DecisionStore>,
    /// Whether a batch of records would not bring the two sides' changes in their order.
    pub needs_single_records: bool,
}
