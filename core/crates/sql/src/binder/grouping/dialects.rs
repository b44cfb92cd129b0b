//! Resolves the names and functions that only a `GROUP BY` or a ksqlDB stream gives a meaning.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::Aggregate;

use super::windows::bound_placeholder;
use crate::binder::context::ExprContext;
use crate::binder::literals::{literal, null};
use crate::binder::state::Binder;
use crate::syntax::tree::{Call, Name, RECORD_TIME};

const FUNCTIONS: &str = "GROUPING GROUPING_ID EARLIEST_BY_OFFSET LATEST_BY_OFFSET WINDOW_TIME";

pub(super) fn has_modifiers(call: &Call) -> bool {
    let has_clause = call.filter.is_some() || call.over.is_some() || !call.order.is_empty();
    has_clause || call.star || call.distinct
}

impl Binder<'_> {
    /// Spark's `window.start` and the like. `None` if the name is to be looked up as any other.
    #[inline(never)]
    pub(in crate::binder) fn pseudo_column(
        &mut self,
        table: Option<&Name>,
        name: &Name,
        span: Span,
        context: &ExprContext,
    ) -> Option<Expr> {
        if !context.is_spark_window(table.unwrap_or(name)) {
            return self.ksqldb_column(table, name, span, context);
        }
        let bound = ["start", "end"].iter().position(|it| name.text.eq_ignore_ascii_case(it));
        if let Some(bound) = bound {
            return Some(bound_placeholder(bound, span));
        }
        let window = &table.unwrap_or(name).text;
        let hint = format!("Write {window}.start or {window}.end.");
        if table.is_some() {
            let message = format!("`{window}` has no field `{}`.", name.text);
            self.error(Code::UnknownColumn, name.span, &message, &hint);
        } else {
            self.unsupported("A window as one value", &hint, span);
        }
        Some(null(span))
    }

    /// `None` if the call is to no such function.
    #[inline(never)]
    pub(in crate::binder) fn grouping_function(
        &mut self,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        let name = call.name.text.as_str();
        if has_modifiers(call) && is_among(name, FUNCTIONS) {
            let message = format!("{name} takes only plain arguments.");
            let hint = "Remove any *, DISTINCT, ORDER BY, FILTER or OVER.";
            self.error(Code::Argument, span, &message, hint);
            return Some(null(span));
        }
        Some(match name {
            "GROUPING" | "GROUPING_ID" => self.grouping_call(call, span, context),
            "EARLIEST_BY_OFFSET" => self.by_offset(Aggregate::First, call, span, context),
            "LATEST_BY_OFFSET" => self.by_offset(Aggregate::Last, call, span, context),
            "WINDOW_TIME" => self.window_time(call, span, context),
            RECORD_TIME => self.record_time_call(call, span, context),
            "WINDOW" | "SESSION_WINDOW" => {
                let name = name.to_ascii_lowercase();
                let hint = format!("Put it in GROUP BY, and select {name}.start and {name}.end.");
                self.unsupported(&format!("{name}(…) outside GROUP BY"), &hint, span);
                null(span)
            }
            _ => return None,
        })
    }

    /// Spark's last instant of a window is a microsecond before its end.
    fn window_time(&mut self, call: &Call, span: Span, context: &ExprContext) -> Expr {
        if !matches!(&call.args[..], [only] if only.as_name().is_some_and(|it| context.is_spark_window(it)))
        {
            let message = "window_time takes the window of its own query's GROUP BY.";
            let hint = "Write window_time(window), with GROUP BY window(ts, '10 minutes').";
            self.error(Code::Argument, span, message, hint);
            return null(span);
        }
        let args = vec![bound_placeholder(1, span), literal(Value::Interval(1), span)];
        self.call_function("-", args, span)
    }
}
