//! Aggregate functions: their names, arguments and types.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::{Aggregate, AggregateCall, SortKey};

use super::context::{Aggregated, Allows, Site};
use super::literals::{literal, null};
use super::state::Binder;
use crate::syntax::tree::Call;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Count,
    CountDistinct,
    CountIf,
    Sum,
    Avg,
    Min,
    Max,
    All,
    Some,
    Variance { sample: bool, root: bool },
    Median,
    First,
    Last,
    Any,
    ArgMin,
    ArgMax,
    Join,
}

pub const AGGREGATE_NAMES: [(&str, Kind); 20] = [
    ("COUNT", Kind::Count),
    ("APPROX_COUNT_DISTINCT", Kind::CountDistinct),
    ("COUNT_IF COUNTIF", Kind::CountIf),
    ("SUM", Kind::Sum),
    ("AVG", Kind::Avg),
    ("MIN", Kind::Min),
    ("MAX", Kind::Max),
    ("BOOL_AND EVERY LOGICAL_AND", Kind::All),
    ("BOOL_OR SOME LOGICAL_OR", Kind::Some),
    ("STDDEV STDDEV_SAMP", Kind::Variance { sample: true, root: true }),
    ("STDDEV_POP", Kind::Variance { sample: false, root: true }),
    ("VARIANCE VAR VAR_SAMP", Kind::Variance { sample: true, root: false }),
    ("VAR_POP", Kind::Variance { sample: false, root: false }),
    ("MEDIAN", Kind::Median),
    ("FIRST_VALUE FIRST", Kind::First),
    ("LAST_VALUE LAST", Kind::Last),
    ("ANY_VALUE", Kind::Any),
    ("ARG_MIN MIN_BY", Kind::ArgMin),
    ("ARG_MAX MAX_BY", Kind::ArgMax),
    ("STRING_AGG LISTAGG", Kind::Join),
];

fn kind(name: &str) -> Option<Kind> {
    AGGREGATE_NAMES.iter().find(|(names, _)| is_among(name, names)).map(|&(_, kind)| kind)
}

pub fn is_aggregate(name: &str) -> bool {
    kind(name).is_some()
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn aggregate(&mut self, call: &Call, span: Span, site: &mut Site) -> Expr {
        if !is_aggregate(&call.name.text) {
            let message = format!("{} needs OVER.", call.name.text);
            self.error(Code::Argument, span, &message, "Add OVER (PARTITION BY … ORDER BY …).");
            return null(span);
        }
        if !self.allows(Allows::Aggregates, span, site) || !self.fits(site.aggregates.len(), span) {
            return null(span);
        }
        let outside = site.enter(("another aggregate", Allows::Scalars));
        let aggregated = self.aggregate_call(call, span, site);
        site.enter(outside);
        self.spend(site.aggregates.len(), span);
        let Some(mut aggregated) = aggregated else { return null(span) };
        self.order_by_timecol(&mut aggregated.call, span, site);
        site.gather(aggregated, span)
    }

    /// Over a table function, first and last are by its time and not by arrival.
    fn order_by_timecol(&self, call: &mut AggregateCall, span: Span, site: &Site) {
        if !matches!(call.function, Aggregate::First | Aggregate::Last) || !call.order.is_empty() {
            return;
        }
        let node = site.scope.node;
        let own = self.bound.plan.nodes[node]
            .timecol
            .map(|time| Expr::column(time, self.columns(node)[time].ty, span));
        let time = site.group_window.as_ref().map(|window| window.time.clone()).or(own);
        call.order.extend(time.map(|expr| SortKey { expr, descending: false, nulls_first: false }));
    }

    pub(super) fn aggregate_call(
        &mut self,
        call: &Call,
        span: Span,
        site: &mut Site,
    ) -> Option<Aggregated> {
        let (name, kind) = (call.name.text.as_str(), kind(&call.name.text)?);
        let mut args = self.scalars(&call.args, site);
        self.fits(call.order.len(), span);
        let mut order = self.sort_keys(&call.order, site);
        let mut filters: Vec<Expr> =
            call.filter.iter().map(|filter| self.condition(filter, site)).collect();
        let (counts, takes) = match kind {
            Kind::Count if call.distinct && args.len() > 1 => {
                let hint = "Count the rows of a SELECT DISTINCT.";
                self.unsupported("COUNT(DISTINCT …) of several values", hint, span);
                return None;
            }
            Kind::Count => (usize::from(!call.star)..=1, "* or one value"),
            Kind::ArgMin | Kind::ArgMax => (2..=2, "the value to return and the value to compare"),
            Kind::Join => (1..=2, "a value and a separator"),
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
            Kind::Count | Kind::CountDistinct | Kind::CountIf => Aggregate::Count,
            Kind::Sum => Aggregate::Sum,
            Kind::Avg => Aggregate::Avg,
            Kind::Min | Kind::All => Aggregate::Min,
            Kind::Max | Kind::Some => Aggregate::Max,
            Kind::Variance { sample, root } => Aggregate::Variance { sample, root },
            Kind::Median => Aggregate::Median,
            Kind::First | Kind::Any => Aggregate::First,
            Kind::Last => Aggregate::Last,
            Kind::ArgMin | Kind::ArgMax => {
                let expr = second?;
                filters.push(self.is_not_null(&expr));
                order.insert(
                    0,
                    SortKey { expr, descending: kind == Kind::ArgMax, nulls_first: false },
                );
                Aggregate::First
            }
            Kind::Join => Aggregate::StringAgg { separator: self.separator(second)? },
        };
        let is_unsettled =
            matches!(kind, Kind::Sum | Kind::Avg | Kind::Median) && args[0].ty == Type::Null;
        let (mut argument, ty) = match args.pop() {
            Some(argument) => {
                self.typed(kind, name, argument).map(|(argument, ty)| (Some(argument), ty))?
            }
            None => (None, Type::BigInt),
        };
        let picks_a_row = matches!(function, Aggregate::First | Aggregate::Last);
        if kind == Kind::CountIf {
            filters.extend(argument.take());
        } else if kind == Kind::Any || (picks_a_row && call.ignore_nulls) {
            filters.push(self.is_not_null(argument.as_ref()?));
        }
        if !picks_a_row && kind != Kind::Join {
            order.clear();
        }
        let filter =
            if filters.len() > 1 { Some(self.apply("AND", filters, span)) } else { filters.pop() };
        // Repeats change no extreme, and DISTINCT would only cost memory.
        let sees_repeats = !picks_a_row && !matches!(function, Aggregate::Min | Aggregate::Max);
        let distinct =
            (call.distinct || kind == Kind::CountDistinct) && sees_repeats && argument.is_some();
        let call = AggregateCall { function, argument, distinct, filter, order };
        Some(Aggregated { call, column: Field::new(self.source_text(span), ty), is_unsettled })
    }

    /// The argument in the type that the function reads, and the type of the result.
    fn typed(&mut self, kind: Kind, name: &str, argument: Expr) -> Option<(Expr, Type)> {
        use Type::{BigInt, Boolean, Decimal, Double, Interval, Null, Timestamp, Varchar};
        let (read, result) = match (kind, argument.ty) {
            (Kind::Count | Kind::CountDistinct, ty) => (ty, BigInt),
            (Kind::CountIf, Boolean | Null) => (Boolean, BigInt),
            (Kind::All | Kind::Some, Boolean | Null) => (Boolean, Boolean),
            (Kind::Sum, Null) => (BigInt, BigInt),
            (Kind::Sum, ty @ (BigInt | Double | Interval)) => (ty, ty),
            (Kind::Sum, ty @ Decimal { scale, .. }) => {
                (ty, Decimal { precision: MAX_DIGITS, scale })
            }
            (Kind::Avg, ty @ (BigInt | Decimal { .. })) => (ty, Double),
            (Kind::Avg | Kind::Median, Interval) => (Interval, Interval),
            (Kind::Median, Timestamp | Type::Date) => (Timestamp, Timestamp),
            (
                Kind::Avg | Kind::Median | Kind::Variance { .. },
                Null | BigInt | Double | Decimal { .. },
            ) => (Double, Double),
            (Kind::Join, _) => (Varchar, Varchar),
            (
                Kind::Min
                | Kind::Max
                | Kind::First
                | Kind::Last
                | Kind::Any
                | Kind::ArgMin
                | Kind::ArgMax,
                ty,
            ) => (ty, ty),
            (_, ty) => {
                let is_logical = matches!(kind, Kind::CountIf | Kind::All | Kind::Some);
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
        let copy = self.copy(expr, expr.span);
        let is_null = self.apply("IS NULL", vec![copy], expr.span);
        self.apply("NOT", vec![is_null], expr.span)
    }
}
