//! Calls of aggregate functions.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{Digest, mix};

use super::SortKey;

#[derive(Clone, Debug, PartialEq)]
pub struct AggregateCall {
    pub function: Aggregate,
    /// `None` for `COUNT(*)`.
    pub argument: Option<Expr>,
    pub distinct: bool,
    pub filter: Option<Expr>,
    /// For `First`, `Last` and `StringAgg`. Ties go by the order of the rows themselves.
    pub order: Vec<SortKey>,
}

impl AggregateCall {
    /// A plain call, over every row.
    pub fn new(function: Aggregate, argument: Option<Expr>) -> Self {
        Self { function, argument, distinct: false, filter: None, order: Vec::new() }
    }

    /// Every expression that it evaluates for a row.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.argument.iter().chain(&self.filter).chain(self.order.iter().map(|key| &key.expr))
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let order = self.order.iter_mut().map(|key| &mut key.expr);
        self.argument.iter_mut().chain(&mut self.filter).chain(order)
    }
}

impl Digest for AggregateCall {
    fn digest(&self) -> i64 {
        self.argument.iter().chain(&self.filter).map(Expr::digest).fold(0, mix)
    }
}

/// All but `First` and `Last` skip a NULL argument. The result's type is the node's column's.
#[derive(Clone, Debug, PartialEq)]
pub enum Aggregate {
    Count,
    /// Of BIGINT, DOUBLE, DECIMAL or INTERVAL, giving the same type and scale.
    Sum,
    /// Of BIGINT, DOUBLE or DECIMAL, giving DOUBLE; or of INTERVAL, giving INTERVAL.
    Avg,
    Min,
    Max,
    /// Of DOUBLE. `root` makes it the standard deviation.
    Variance {
        sample: bool,
        root: bool,
    },
    /// Of DOUBLE, TIMESTAMP or INTERVAL, giving the same type.
    Median,
    /// The argument of the first row in `order`. `ARG_MIN` and `ARG_MAX` are this too.
    First,
    Last,
    /// Of VARCHAR.
    StringAgg {
        separator: String,
    },
}

impl Aggregate {
    /// Whether its state has a fixed size for any number of rows, so that slices can be merged.
    pub fn has_fixed_size_state(&self, distinct: bool) -> bool {
        !distinct && !matches!(self, Self::Median | Self::StringAgg { .. })
    }

    /// Whether it is much cheaper to compute once over all its rows than after each of them.
    pub fn is_cheaper_in_bulk(&self) -> bool {
        matches!(self, Self::Median | Self::StringAgg { .. })
    }
}
