//! The types that each aggregate function takes and gives.

use tumblehop_data::Type;
use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::kinds::AggregateKind;
use crate::binder::state::Binder;

pub const CONTINUOUS: AggregateKind = AggregateKind::Percentile { is_continuous: true };

impl Binder<'_> {
    /// The argument in the type that the function reads, and the type of the result.
    pub(super) fn coerce_aggregate_argument(
        &mut self,
        kind: AggregateKind,
        name: &str,
        argument: Expr,
    ) -> Option<(Expr, Type)> {
        use Type::{BigInt, Boolean, Decimal, Double, Interval, Null, Timestamp, Varchar};
        let kind = if kind == AggregateKind::Median { CONTINUOUS } else { kind };
        let (read, result) = match (kind, argument.ty) {
            (AggregateKind::Count | AggregateKind::CountDistinct, ty) => (ty, BigInt),
            (AggregateKind::CountIf, Boolean | Null) => (Boolean, BigInt),
            (AggregateKind::BoolAnd | AggregateKind::BoolOr, Boolean | Null) => (Boolean, Boolean),
            (AggregateKind::Sum, Null) => (BigInt, BigInt),
            (AggregateKind::Sum, ty @ (BigInt | Double | Interval)) => (ty, ty),
            (AggregateKind::Sum, ty @ Decimal { scale, .. }) => {
                (ty, Decimal { precision: MAX_DIGITS, scale })
            }
            (AggregateKind::Avg, ty @ (BigInt | Decimal { .. })) => (ty, Double),
            (AggregateKind::Avg | CONTINUOUS, Interval) => (Interval, Interval),
            (CONTINUOUS, Timestamp | Type::Date) => (Timestamp, Timestamp),
            (
                AggregateKind::Avg
                | CONTINUOUS
                | AggregateKind::Variance { .. }
                | AggregateKind::Bivariate(_),
                Null | BigInt | Double | Decimal { .. },
            ) => (Double, Double),
            (AggregateKind::ArrayAgg, _) => {
                return Some((tumblehop_expr::element_json(argument), Varchar));
            }
            (AggregateKind::StringAgg, _) => (Varchar, Varchar),
            (
                AggregateKind::Min
                | AggregateKind::Max
                | AggregateKind::Percentile { is_continuous: false }
                | AggregateKind::Mode
                | AggregateKind::First
                | AggregateKind::Last
                | AggregateKind::AnyValue
                | AggregateKind::ArgMin
                | AggregateKind::ArgMax,
                ty,
            ) => (ty, ty),
            (_, ty) => {
                let is_logical = matches!(
                    kind,
                    AggregateKind::CountIf | AggregateKind::BoolAnd | AggregateKind::BoolOr
                );
                let (wanted, hint) = match ty {
                    _ if is_logical => ("a condition", "Compare it with something, as in x > 0."),
                    Varchar => (
                        "numbers",
                        "CAST it to DOUBLE, or look for a value in it that is not a number.",
                    ),
                    _ => ("numbers", "Compute a number from it first."),
                };
                self.error(
                    Code::Type,
                    argument.span,
                    &format!("{name} takes {wanted}, but this is {ty}."),
                    hint,
                );
                return None;
            }
        };
        Some((self.cast(argument, read), result))
    }
}
