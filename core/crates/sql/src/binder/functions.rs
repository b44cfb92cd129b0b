//! Dispatches a call to the scalar, aggregate or `OVER` function that it names, or reports it.

use tumblehop_data::{Type, Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names::keywords::is_among;

use super::aggregates::{AGGREGATE_NAMES, ARRAY_AGG, is_aggregate};
use super::context::{BOUND_PLACEHOLDERS, ExprContext};
use super::literals::{literal, null};
use super::over::OVER_NAMES;
use super::signature::WindowKind;
use super::state::Binder;
use crate::syntax::tree::{self, Call, ExprKind};

/// Other engines' aggregates and functions that the table of functions does not know of.
const OTHER_FUNCTIONS: &str = "ALL ANY BIT_AND BIT_OR BIT_XOR COLLECT CONVERT CUME_DIST \
    EXP_WEIGHTED_AVG GROUP_CONCAT GROUP_ID HOP_PROCTIME LWM_AVG \
    MEANDEVIATION NEXTVAL NTH NTH_VALUE NTILE PERCENT_RANK RECENT REGR_COUNT SESSION_PROCTIME \
    SINGLE_VALUE TO_JSON TUMBLE_PROCTIME TYPEOF VALUEINSERTED VWAP WEIGHTED_AVG";

/// Their first argument is a unit, which may be written as a bare word.
const UNIT_FIRST: &str =
    "DATE_DIFF DATE_PART DATE_TRUNC DATEADD DATEDIFF DATEPART EXTRACT TIMESTAMPADD TIMESTAMPDIFF";

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn call(&mut self, call: &Call, span: Span, context: &mut ExprContext) -> Expr {
        if let Some(translated) = self.ksqldb_function(call, span, context) {
            return translated;
        }
        let name = call.name.text.as_str();
        if is_aggregate(name) || is_among(name, OVER_NAMES) {
            let result = match &call.over {
                Some(over) => self.over(call, over, span, context),
                None => self.aggregate(call, span, context),
            };
            return if is_among(name, ARRAY_AGG) {
                self.collected_array(result, call, context)
            } else {
                result
            };
        }
        if !expr::is_function(name) {
            if let Some(time) = self.current_time_call(call, span, context) {
                return time;
            }
            return self
                .window_bound(call, span, context)
                .or_else(|| self.grouping_function(call, span, context))
                .unwrap_or_else(|| self.unknown_function(call, span, context));
        }
        if call.star
            || call.distinct
            || call.filter.is_some()
            || call.over.is_some()
            || !call.order.is_empty()
        {
            let message = format!("{name} is not an aggregate, so it takes only plain arguments.");
            self.error(
                Code::Argument,
                span,
                &message,
                "Remove any *, DISTINCT, ORDER BY, FILTER or OVER.",
            );
            return null(span);
        }
        // Feldera and BigQuery put the unit last.
        if let ("DATE_TRUNC" | "TIMESTAMP_TRUNC", [time, unit]) = (name, &call.args[..])
            && !matches!(*time.kind, ExprKind::Literal(_) | ExprKind::Parameter(_))
            && (bare_unit(time).is_none()
                || context.scope.find(None, self.source_text(unit.span)).is_err())
            && let Some(unit) = bare_unit(unit)
        {
            let time = self.scalar(time, context);
            return self.call_giving_way(name, vec![time, unit], span, context);
        }
        let unit = call.args.first().and_then(bare_unit).filter(|_| is_among(name, UNIT_FIRST));
        let mut args = self.scalars(&call.args[usize::from(unit.is_some())..], context);
        if let Some(unit) = unit {
            args.insert(0, unit);
        }
        self.scalar_call(call, args, span, context)
    }

    #[inline(never)]
    fn unknown_function(&mut self, call: &Call, span: Span, context: &ExprContext) -> Expr {
        // `Price (EUR)` reads as a call.
        if self.report_missing_quotes(
            Code::UnknownColumn,
            call.name.span,
            &context.scope.names(None),
        ) {
            return null(span);
        }
        let (name, text) = (&call.name, call.name.text.as_str());
        let refusal = expr::call(text, Vec::new(), name.span).err();
        if let Some(refusal) = refusal.filter(|error| error.code() == Code::Unsupported) {
            self.report(refusal);
        } else if is_among(text, OTHER_FUNCTIONS) {
            self.unsupported(&format!("The function {text}"), "", name.span);
        } else if WindowKind::named(text).is_some() || text == "DESCRIPTOR" {
            let hint =
                "Use it in FROM, as in FROM TUMBLE(orders, DESCRIPTOR(ts), INTERVAL '1' MINUTE).";
            self.error(Code::Argument, name.span, &format!("{text} is not allowed here."), hint);
        } else if !self.is_unparsed_name(name) {
            let mut known: Vec<&str> = expr::function_names().filter(is_callable).collect();
            known.extend(AGGREGATE_NAMES.iter().flat_map(|(names, _)| names.split(' ')));
            known.extend(OVER_NAMES.split(' '));
            let hint = "The function reference lists all functions.";
            self.report_unknown_name(Code::UnknownFunction, "function", name, &known, hint);
        }
        null(span)
    }

    /// `TUMBLE_START(…)` and its siblings. `None` if the call is to no such function.
    fn window_bound(&mut self, call: &Call, span: Span, context: &mut ExprContext) -> Option<Expr> {
        let (function, bound) = call.name.text.split_once('_')?;
        let kind = WindowKind::named(function)?;
        let bound = ["START", "END", "ROWTIME"].iter().position(|name| *name == bound)?;
        let errors_before = self.error_count;
        let time = call.args.first().map(|time| self.scalar(time, context));
        let lengths = call
            .args
            .iter()
            .skip(1)
            .map(|length| self.constant_interval(length, context.scope, "interval"));
        let lengths: Vec<_> = lengths.collect();
        let placeholder = Expr::column(BOUND_PLACEHOLDERS + bound, Type::Timestamp, span);
        match &context.group_window {
            Some(window) if window.windowing.is_none() || self.error_count > errors_before => {}
            Some(window)
                if window.kind == kind
                    && Some(&window.time) == time.as_ref()
                    && window.lengths == lengths =>
            {
                // A slider would change the window's intervals and leave these behind.
                self.bound.tunables.retain(|tunable| tunable.owner != window.span);
                context.add_key(placeholder.clone());
                return Some(placeholder);
            }
            _ => {
                let message = format!(
                    "{} needs a {function} with the same arguments in GROUP BY.",
                    call.name.text
                );
                let hint = "With the window function in FROM, select window_start and window_end.";
                self.error(Code::Argument, span, &message, hint);
            }
        }
        Some(null(span))
    }
}

/// Operators such as `+`, `IS NULL` and `BETWEEN` are in the table of functions too.
fn is_callable(name: &&str) -> bool {
    name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
        && !is_among(name, "AND BETWEEN CASE CAST IN LIKE NEGATE NOT OR TRY_CAST")
}

fn bare_unit(expr: &tree::Expr) -> Option<Expr> {
    let word = expr.as_name()?.text.trim_start_matches("SQL_TSI_");
    parse::unit(word).map(|_| literal(Value::Varchar(word.to_string()), expr.span))
}
