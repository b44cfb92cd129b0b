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
    /// The `x` of [`Aggregate::Bivariate`], whose `argument` is `y`.
    pub second_argument: Option<Expr>,
    pub distinct: bool,
    pub filter: Option<Expr>,
    /// For `First`, `Last` and `StringAgg`. Ties go by the order of the rows themselves.
    pub order: Vec<SortKey>,
}

impl AggregateCall {
    /// A plain call, over every row.
    pub fn new(function: Aggregate, argument: Option<Expr>) -> Self {
        let order = Vec::new();
        Self { function, argument, second_argument: None, distinct: false, filter: None, order }
    }

    /// The call that gives `value` in the row whose argument this one gives, if it gives one row's.
    pub fn picking(&self, value: Expr) -> Option<Self> {
        let mut call = Self { argument: Some(value), ..self.clone() };
        if let Aggregate::Min | Aggregate::Max = self.function {
            let (expr, descending) = (self.argument.clone()?, self.function == Aggregate::Max);
            (call.function, call.order) =
                (Aggregate::First, vec![SortKey { expr, descending, nulls_first: false }]);
        }
        matches!(call.function, Aggregate::First | Aggregate::Last).then_some(call)
    }

    /// Every expression that it evaluates for a row.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        let order = self.order.iter().map(|key| &key.expr);
        self.argument.iter().chain(&self.second_argument).chain(&self.filter).chain(order)
    }

    pub fn expressions_mut(&mut self) -> impl Iterator<Item = &mut Expr> {
        let order = self.order.iter_mut().map(|key| &mut key.expr);
        let arguments = self.argument.iter_mut().chain(&mut self.second_argument);
        arguments.chain(&mut self.filter).chain(order)
    }
}

impl Digest for AggregateCall {
    fn digest(&self) -> i64 {
        self.expressions().map(Expr::digest).fold(0, mix)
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
    /// Of two DOUBLEs. It skips a row in which either is NULL.
    Bivariate(BivariateStatistic),
    /// The value `fraction` of the way through the sorted values, in the argument's type. If
    /// `is_continuous` it interpolates, and takes only DOUBLE, TIMESTAMP or INTERVAL.
    Percentile {
        fraction: f64,
        is_continuous: bool,
        descending: bool,
    },
    /// The most frequent value. Of several it is the least, or if `descending` the greatest.
    Mode {
        descending: bool,
    },
    /// The argument of the first row in `order`. `ARG_MIN` and `ARG_MAX` are this too.
    First,
    Last,
    /// Of VARCHAR.
    StringAgg {
        separator: String,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BivariateStatistic {
    Covariance { sample: bool },
    Correlation,
    Slope,
    Intercept,
}

impl Aggregate {
    /// Whether its state has a fixed size for any number of rows, so that slices can be merged.
    pub fn has_fixed_size_state(&self, distinct: bool) -> bool {
        !distinct
            && !matches!(self, Self::Percentile { .. } | Self::Mode { .. } | Self::StringAgg { .. })
    }

    /// Whether it is much cheaper to compute once over all its rows than after each of them.
    pub fn is_cheaper_in_bulk(&self) -> bool {
        matches!(self, Self::Percentile { .. } | Self::StringAgg { .. })
    }
}
