//! The parameters of `OVER` and top-N.

use core::ops::Range;

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;

use super::{AccumulatorSpec, EvictionWatermark};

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
    pub accumulators: Vec<AccumulatorSpec>,
    /// The columns that find a retracted row. `None` if there are no retractions.
    pub lookup: Option<Vec<usize>>,
    pub top: Option<TopN>,
    /// Where no row is retracted and the top goes by position, a partition need hold only so many.
    pub most_rows: Option<usize>,
    /// Its column is a position in `partition`.
    pub eviction: Option<EvictionWatermark>,
}

impl OverSpec {
    /// Whether the trace shows what each record does to it.
    pub fn is_traced(&self) -> bool {
        false
    }
}

#[derive(Clone, Debug)]
pub enum TopNSpec {}
