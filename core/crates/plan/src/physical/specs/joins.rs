//! The parameters of joins.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::{EvictionWatermark, StoreSpec};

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

impl JoinSpec {
    /// Whether the trace shows what each record does to it.
    pub fn is_traced(&self) -> bool {
        false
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
