//! Binds calls of aggregate functions.

mod kinds;
mod ordered_set;
mod types;

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{Aggregate, AggregateCall, SortKey};

use super::context::{BoundAggregate, ExprClass, ExprContext};
use super::literals::{literal, null};
use super::scalar::Reading;
use super::state::Binder;
use crate::syntax::tree::Call;
pub use kinds::{AGGREGATE_NAMES, ARRAY_AGG, is_aggregate};
use kinds::{AggregateKind, kind};
use types::CONTINUOUS;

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
        let (mut descending, mut ignores_nulls) = (false, call.ignore_nulls);
        let (counts, takes) = match kind {
            AggregateKind::Percentile { .. } | AggregateKind::Mode => {
                descending = self.ordered_set_arguments(call, kind, &mut args, &mut order, span)?;
                (1..=2, "")
            }
            AggregateKind::Bivariate(_) if call.distinct => {
                let hint = "Compute it over a SELECT DISTINCT.";
                self.unsupported(&format!("{name}(DISTINCT …)"), hint, span);
                return None;
            }
            AggregateKind::Bivariate(_) => (2..=2, "two numbers, y and x"),
            _ if matches!(name, "FIRST" | "LAST") => (1..=2, "a value, and perhaps its time"),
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
        if matches!(
            kind,
            AggregateKind::Sum
                | AggregateKind::Avg
                | AggregateKind::Median
                | CONTINUOUS
                | AggregateKind::Variance { .. }
                | AggregateKind::Bivariate(_)
        ) {
            let takes_times = matches!(kind, AggregateKind::Median | CONTINUOUS);
            for arg in args.iter_mut().filter(|arg| !(takes_times && arg.ty == Type::Timestamp)) {
                if let Some(number) = self.read_as(arg, Reading::Number, context) {
                    *arg = number;
                }
            }
        }
        let mut second = if args.len() == 2 { args.pop() } else { None };
        let function = match kind {
            AggregateKind::Count | AggregateKind::CountDistinct | AggregateKind::CountIf => {
                Aggregate::Count
            }
            AggregateKind::Sum => Aggregate::Sum,
            AggregateKind::Avg => Aggregate::Avg,
            AggregateKind::Min | AggregateKind::BoolAnd => Aggregate::Min,
            AggregateKind::Max | AggregateKind::BoolOr => Aggregate::Max,
            AggregateKind::Variance { sample, root } => Aggregate::Variance { sample, root },
            AggregateKind::Bivariate(statistic) => {
                second = Some(self.coerce_aggregate_argument(kind, name, second?)?.0);
                Aggregate::Bivariate(statistic)
            }
            AggregateKind::Median => {
                Aggregate::Percentile { fraction: 0.5, is_continuous: true, descending }
            }
            AggregateKind::Percentile { is_continuous } => {
                let fraction = self.percentile_fraction(second.take()?)?;
                Aggregate::Percentile { fraction, is_continuous, descending }
            }
            AggregateKind::Mode => Aggregate::Mode { descending },
            AggregateKind::First | AggregateKind::Last | AggregateKind::AnyValue => {
                let is_last = kind == AggregateKind::Last;
                if let Some(expr) = second.take() {
                    // In Spark a second argument says whether to ignore NULLs.
                    if let Some(&Value::Boolean(ignores)) = expr.as_literal() {
                        ignores_nulls |= ignores;
                    } else {
                        filters.push(self.is_not_null(&expr));
                        order.insert(0, SortKey { expr, descending: false, nulls_first: is_last });
                    }
                }
                if is_last { Aggregate::Last } else { Aggregate::First }
            }
            AggregateKind::ArgMin | AggregateKind::ArgMax => {
                let expr = second.take()?;
                filters.push(self.is_not_null(&expr));
                order.insert(
                    0,
                    SortKey { expr, descending: kind == AggregateKind::ArgMax, nulls_first: false },
                );
                Aggregate::First
            }
            // Its caller makes an array of the elements' JSON, and sorts those that are distinct.
            AggregateKind::ArrayAgg => {
                if call.distinct
                    && core::mem::take(&mut order).iter().any(|key| key.expr != args[0])
                {
                    let message = "With DISTINCT, only the value itself can order the elements.";
                    self.error(
                        Code::Argument,
                        span,
                        message,
                        "Remove DISTINCT, or order by the value.",
                    );
                }
                if ignores_nulls || name == "COLLECT_LIST" {
                    filters.push(self.is_not_null(&args[0]));
                }
                Aggregate::StringAgg { separator: ",".into() }
            }
            AggregateKind::StringAgg => {
                Aggregate::StringAgg { separator: self.separator(second.take())? }
            }
        };
        let is_type_pending = matches!(
            kind,
            AggregateKind::Sum | AggregateKind::Avg | AggregateKind::Median | CONTINUOUS
        ) && args[0].ty == Type::Null;
        let (mut argument, ty) = match args.pop() {
            Some(argument) => self
                .coerce_aggregate_argument(kind, name, argument)
                .map(|(argument, ty)| (Some(argument), ty))?,
            None => (None, Type::BigInt),
        };
        let picks_a_row = matches!(function, Aggregate::First | Aggregate::Last);
        if kind == AggregateKind::CountIf {
            filters.extend(argument.take());
        } else if kind == AggregateKind::AnyValue || (picks_a_row && ignores_nulls) {
            filters.push(self.is_not_null(argument.as_ref()?));
        }
        if !picks_a_row && !matches!(function, Aggregate::StringAgg { .. }) {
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
        let call =
            AggregateCall { function, argument, second_argument: second, distinct, filter, order };
        Some(BoundAggregate {
            call,
            column: Field::new(self.source_text(span), ty),
            is_type_pending,
        })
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
