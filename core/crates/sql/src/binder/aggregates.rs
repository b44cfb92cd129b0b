//! Aggregate functions: their names, arguments and types.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::{Aggregate, AggregateCall, SortKey};

use super::context::{BoundAggregate, ExprClass, ExprContext};
use super::literals::{literal, null};
use super::state::Binder;
use crate::syntax::tree::Call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AggregateKind {
    Count,
    CountDistinct,
    CountIf,
    Sum,
    Avg,
    Min,
    Max,
    BoolAnd,
    BoolOr,
    Variance { sample: bool, root: bool },
    Median,
    First,
    Last,
    AnyValue,
    ArgMin,
    ArgMax,
    StringAgg,
}

pub const AGGREGATE_NAMES: [(&str, AggregateKind); 20] = [
    ("COUNT", AggregateKind::Count),
    ("APPROX_COUNT_DISTINCT", AggregateKind::CountDistinct),
    ("COUNT_IF COUNTIF", AggregateKind::CountIf),
    ("SUM", AggregateKind::Sum),
    ("AVG", AggregateKind::Avg),
    ("MIN", AggregateKind::Min),
    ("MAX", AggregateKind::Max),
    ("BOOL_AND EVERY LOGICAL_AND", AggregateKind::BoolAnd),
    ("BOOL_OR SOME LOGICAL_OR", AggregateKind::BoolOr),
    ("STDDEV STDDEV_SAMP", AggregateKind::Variance { sample: true, root: true }),
    ("STDDEV_POP", AggregateKind::Variance { sample: false, root: true }),
    ("VARIANCE VAR VAR_SAMP", AggregateKind::Variance { sample: true, root: false }),
    ("VAR_POP", AggregateKind::Variance { sample: false, root: false }),
    ("MEDIAN", AggregateKind::Median),
    ("FIRST_VALUE FIRST", AggregateKind::First),
    ("LAST_VALUE LAST", AggregateKind::Last),
    ("ANY_VALUE", AggregateKind::AnyValue),
    ("ARG_MIN MIN_BY", AggregateKind::ArgMin),
    ("ARG_MAX MAX_BY", AggregateKind::ArgMax),
    ("STRING_AGG LISTAGG", AggregateKind::StringAgg),
];

fn kind(name: &str) -> Option<AggregateKind> {
    AGGREGATE_NAMES.iter().find(|(names, _)| is_among(name, names)).map(|&(_, kind)| kind)
}

pub fn is_aggregate(name: &str) -> bool {
    kind(name).is_some()
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn aggregate(&mut self, call: &Call, span: Span, context: &mut ExprContext) -> Expr {
        if !is_aggregate(&call.name.text) {
            let message = format!("{} needs OVER.", call.name.text);
            self.error(Code::Argument, span, &message, "Add OVER (PARTITION BY … ORDER BY …).");
            return null(span);
        }
        if !self.check_allowed(ExprClass::Aggregate, span, context)
            || !self.check_column_limit(context.aggregates.len(), span)
        {
            return null(span);
        }
        let outside = context.enter(("another aggregate", ExprClass::Scalar));
        let aggregate = self.aggregate_call(call, span, context);
        context.enter(outside);
        self.charge(context.aggregates.len(), span);
        let Some(mut aggregate) = aggregate else { return null(span) };
        self.order_by_timecol(&mut aggregate.call, span, context);
        context.register_aggregate(aggregate, span)
    }

    /// Over a table function, FIRST_VALUE and LAST_VALUE are ordered by its time column, not by
    /// arrival.
    fn order_by_timecol(&self, call: &mut AggregateCall, span: Span, context: &ExprContext) {
        if !matches!(call.function, Aggregate::First | Aggregate::Last) || !call.order.is_empty() {
            return;
        }
        let node = context.scope.node;
        let own = self.bound.plan.nodes[node]
            .timecol
            .map(|time| Expr::column(time, self.columns(node)[time].ty, span));
        let time = context.group_window.as_ref().map(|window| window.time.clone()).or(own);
        call.order.extend(time.map(|expr| SortKey { expr, descending: false, nulls_first: false }));
    }

    pub(super) fn aggregate_call(
        &mut self,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Option<BoundAggregate> {
        let (name, kind) = (call.name.text.as_str(), kind(&call.name.text)?);
        let mut args = self.scalars(&call.args, context);
        self.check_column_limit(call.order.len(), span);
        let mut order = self.sort_keys(&call.order, context);
        let mut filters: Vec<Expr> =
            call.filter.iter().map(|filter| self.condition(filter, context)).collect();
        let (counts, takes) = match kind {
            AggregateKind::Count if call.distinct && args.len() > 1 => {
                let hint = "Count the rows of a SELECT DISTINCT.";
                self.unsupported("COUNT(DISTINCT …) of several values", hint, span);
                return None;
            }
            AggregateKind::Count => (usize::from(!call.star)..=1, "* or one value"),
            AggregateKind::ArgMin | AggregateKind::ArgMax => {
                (2..=2, "the value to return and the value to compare")
            }
            AggregateKind::StringAgg => (1..=2, "a value and a separator"),
            _ => (1..=1, "one value"),
        };
        if !counts.contains(&args.len()) {
            let hint = if name.starts_with(['M']) {
                "LEAST and GREATEST compare values in a row."
            } else {
                "Check its arguments."
            };
            self.error(Code::Argument, span, &format!("{name} takes {takes}."), hint);
            return None;
        }
        let second = if args.len() == 2 { args.pop() } else { None };
        let function = match kind {
            AggregateKind::Count | AggregateKind::CountDistinct | AggregateKind::CountIf => {
                Aggregate::Count
            }
            AggregateKind::Sum => Aggregate::Sum,
            AggregateKind::Avg => Aggregate::Avg,
            AggregateKind::Min | AggregateKind::BoolAnd => Aggregate::Min,
            AggregateKind::Max | AggregateKind::BoolOr => Aggregate::Max,
            AggregateKind::Variance { sample, root } => Aggregate::Variance { sample, root },
            AggregateKind::Median => Aggregate::Median,
            AggregateKind::First | AggregateKind::AnyValue => Aggregate::First,
            AggregateKind::Last => Aggregate::Last,
            AggregateKind::ArgMin | AggregateKind::ArgMax => {
                let expr = second?;
                filters.push(self.is_not_null(&expr));
                order.insert(
                    0,
                    SortKey { expr, descending: kind == AggregateKind::ArgMax, nulls_first: false },
                );
                Aggregate::First
            }
            AggregateKind::StringAgg => Aggregate::StringAgg { separator: self.separator(second)? },
        };
        let is_type_pending =
            matches!(kind, AggregateKind::Sum | AggregateKind::Avg | AggregateKind::Median)
                && args[0].ty == Type::Null;
        let (mut argument, ty) = match args.pop() {
            Some(argument) => self
                .coerce_aggregate_argument(kind, name, argument)
                .map(|(argument, ty)| (Some(argument), ty))?,
            None => (None, Type::BigInt),
        };
        let picks_a_row = matches!(function, Aggregate::First | Aggregate::Last);
        if kind == AggregateKind::CountIf {
            filters.extend(argument.take());
        } else if kind == AggregateKind::AnyValue || (picks_a_row && call.ignore_nulls) {
            filters.push(self.is_not_null(argument.as_ref()?));
        }
        if !picks_a_row && kind != AggregateKind::StringAgg {
            order.clear();
        }
        let filter = if filters.len() > 1 {
            Some(self.call_function("AND", filters, span))
        } else {
            filters.pop()
        };
        // Duplicates change neither an extreme nor a first or last value, so DISTINCT would only
        // cost memory.
        let counts_duplicates =
            !picks_a_row && !matches!(function, Aggregate::Min | Aggregate::Max);
        let distinct = (call.distinct || kind == AggregateKind::CountDistinct)
            && counts_duplicates
            && argument.is_some();
        let call = AggregateCall { function, argument, distinct, filter, order };
        Some(BoundAggregate {
            call,
            column: Field::new(self.source_text(span), ty),
            is_type_pending,
        })
    }

    /// The argument in the type that the function reads, and the type of the result.
    fn coerce_aggregate_argument(
        &mut self,
        kind: AggregateKind,
        name: &str,
        argument: Expr,
    ) -> Option<(Expr, Type)> {
        use Type::{BigInt, Boolean, Decimal, Double, Interval, Null, Timestamp, Varchar};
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
            (AggregateKind::Avg | AggregateKind::Median, Interval) => (Interval, Interval),
            (AggregateKind::Median, Timestamp | Type::Date) => (Timestamp, Timestamp),
            (
                AggregateKind::Avg | AggregateKind::Median | AggregateKind::Variance { .. },
                Null | BigInt | Double | Decimal { .. },
            ) => (Double, Double),
            (AggregateKind::StringAgg, _) => (Varchar, Varchar),
            (
                AggregateKind::Min
                | AggregateKind::Max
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

    fn separator(&mut self, given: Option<Expr>) -> Option<String> {
        let given = given.unwrap_or_else(|| literal(Value::Varchar(",".into()), Span::default()));
        match self.constant(&given) {
            Some(Value::Varchar(text)) => return Some(text),
            Some(Value::Null) => return Some(String::new()),
            _ => self.error(
                Code::Argument,
                given.span,
                "The separator must be constant text.",
                "Write it in single quotes, as in ', '.",
            ),
        }
        None
    }

    fn is_not_null(&mut self, expr: &Expr) -> Expr {
        let copy = self.copy_expr(expr, expr.span);
        let is_null = self.call_function("IS NULL", vec![copy], expr.span);
        self.call_function("NOT", vec![is_null], expr.span)
    }
}
