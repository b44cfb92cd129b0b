//! The parameters of `GROUP BY` and of aggregate calls.

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;

use super::EvictionWatermark;
use crate::logical::Aggregate;

/// An aggregate call whose expressions have become columns.
#[derive(Clone, Debug)]
pub struct AccumulatorSpec {
    pub function: Aggregate,
    /// NULL where the call's filter fails. `None` for `COUNT(*)`.
    pub argument: Option<usize>,
    pub argument_type: Type,
    pub second_argument: Option<usize>,
    /// The filter of `First` and `Last`, which do not skip NULL.
    pub when: Option<usize>,
    pub distinct: bool,
    pub order: Vec<OrderKey>,
    pub ty: Type,
    pub span: Span,
}

impl AccumulatorSpec {
    /// Every column that it reads.
    pub fn columns_mut(&mut self) -> impl Iterator<Item = &mut usize> {
        let keys = self.order.iter_mut().map(|key| &mut key.column);
        let arguments = self.argument.iter_mut().chain(&mut self.second_argument);
        arguments.chain(&mut self.when).chain(keys)
    }
}

#[derive(Clone, Debug)]
pub struct AggregateSpec {
    pub keys: Vec<usize>,
    pub accumulators: Vec<AccumulatorSpec>,
    pub input_retracts: bool,
    /// Its column is a position in `keys`.
    pub eviction: Option<EvictionWatermark>,
}
