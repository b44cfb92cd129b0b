//! Calls with `OVER`.

use tumblehop_expr::Expr;

use super::AggregateCall;

#[derive(Clone, Debug, PartialEq)]
pub enum OverCall {
    RowNumber,
    Rank,
    DenseRank,
    /// `LEAD` for a positive `offset`, `LAG` for a negative one. Both expressions have one type.
    LagOrLead {
        value: Expr,
        offset: i64,
        default: Expr,
    },
    /// Over the default frame: up to the row and its peers, or without an order the whole partition.
    Aggregate(AggregateCall),
}
