//! Binds ksqlDB's `WINDOW` clause, its pseudo columns and its aggregates by offset.

mod functions;

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{Aggregate, AggregateCall, WindowClosing, Windowing};

use super::windows::{WindowSyntax, bound_placeholder};
use crate::binder::context::{BoundAggregate, ExprClass, ExprContext};
use crate::binder::literals::{literal, null};
use crate::binder::scope::{Column, ExtraColumns, Scope};
use crate::binder::signature::WindowKind;
use crate::binder::state::Binder;
use crate::syntax::tree::{CARRIED_BOUNDS, Call, Name, RECORD_TIME, WindowClause};

/// Whether the column only carries a pseudo column, so that `*` and the outputs leave it out.
pub fn is_carried_column(name: &str) -> bool {
    name == RECORD_TIME || CARRIED_BOUNDS.contains(&name)
}

/// The columns with this name, of the table with that one or of any.
fn carried<'s>(scope: &'s Scope, table: Option<&Name>, name: &str) -> Vec<&'s Column> {
    let is_of_table = |column: &&Column| {
        let own = column.table.map_or("", |table| &scope.tables[table].0);
        table.is_none_or(|table| table.text.eq_ignore_ascii_case(own))
    };
    scope
        .columns
        .like(&name)
        .map(|at| &scope.columns[at])
        .filter(|it| it.name == name)
        .filter(is_of_table)
        .collect()
}

impl Binder<'_> {
    pub(super) fn window_clause(&mut self, clause: &WindowClause, context: &mut ExprContext) {
        let (scope, span) = (context.scope, clause.span);
        let time = self.windowed_time(scope, span);
        let (kind, lengths) = match &clause.advance {
            Some(advance) => (WindowKind::Hop, vec![advance, &clause.size]),
            None if clause.is_session => (WindowKind::Session, vec![&clause.size]),
            None => (WindowKind::Tumble, vec![&clause.size]),
        };
        self.set_group_window(kind, WindowSyntax::KsqlDb, time, &lengths, span, context);
        let mut grace = None;
        if let Some(written) = &clause.grace {
            grace = self.constant_interval(written, scope, "grace period");
            if grace.is_some_and(|grace| grace < 0) {
                let message = "The grace period can't be negative.";
                self.error(Code::Interval, written.span, message, "Use zero or more.");
            }
        }
        context.grouping.window_closing =
            grace.map_or(WindowClosing::Never, WindowClosing::AfterGrace);
        let size = context.group_window.as_ref().and_then(|window| *window.lengths.last()?);
        if let Some(written) = &clause.retention
            && let Some(retention) = self.constant_interval(written, scope, "retention")
            && retention < size.unwrap_or(0) + grace.unwrap_or(0)
        {
            let message = "The retention is shorter than the window and its grace period together.";
            self.error(Code::Interval, written.span, message, "Make it longer, or remove it.");
        }
    }

    /// The time of the records. For a table that is not ksqlDB's, it is the only time that it has.
    fn windowed_time(&mut self, scope: &Scope, span: Span) -> Expr {
        if let Some(time) = self.record_time(scope, None, span) {
            return time;
        }
        let times: Vec<_> = scope.within(None).filter(|it| it.ty == Type::Timestamp).collect();
        if let [only] = times[..] {
            return only.expr(span);
        }
        if scope.extra_columns(None) == ExtraColumns::Unknown {
            self.error_count += 1;
        } else {
            let message = "WINDOW can't tell which column has the time of a row.";
            let hint = "Declare the input with CREATE STREAM … WITH (TIMESTAMP = 'column').";
            self.error(Code::Argument, span, message, hint);
        }
        null(span)
    }

    /// A join of streams has the later of their times.
    fn record_time(&mut self, scope: &Scope, table: Option<&Name>, span: Span) -> Option<Expr> {
        let columns = carried(scope, table, RECORD_TIME).into_iter();
        let known = columns.filter(|it| it.ty == Type::Timestamp);
        let mut times: Vec<Expr> = known.map(|column| column.expr(span)).collect();
        if times.len() > 1 {
            Some(self.call_function("GREATEST", times, span))
        } else {
            times.pop()
        }
    }

    /// The call that the parser makes for the time of a stream's records: of the column that
    /// `TIMESTAMP` names and any `TIMESTAMP_FORMAT`, or of nothing for the time of its source.
    pub(super) fn record_time_call(
        &mut self,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let mut args = self.scalars(&call.args, context);
        match args.first().map(|column| column.ty) {
            None => self.record_time(context.scope, None, span).unwrap_or_else(|| null(span)),
            Some(Type::Timestamp | Type::Null) => args.swap_remove(0),
            Some(Type::BigInt) => {
                self.call_function("TIMESTAMP_MILLIS", vec![args.swap_remove(0)], span)
            }
            Some(Type::Varchar) => self.call_function("TO_TIMESTAMP", args, span),
            Some(ty) => {
                let message = format!("The time of a record can't be read from {ty}.");
                let hint =
                    "Name a TIMESTAMP, a BIGINT of milliseconds, or text with a TIMESTAMP_FORMAT.";
                self.error(Code::Type, span, &message, hint);
                null(span)
            }
        }
    }

    /// `ROWTIME`, `WINDOWSTART` or `WINDOWEND`, in milliseconds. A real column of that name wins,
    /// except over the bounds of the query's own window.
    pub(super) fn ksqldb_column(
        &mut self,
        table: Option<&Name>,
        name: &Name,
        span: Span,
        context: &ExprContext,
    ) -> Option<Expr> {
        let is = |pseudo: &str| name.text.eq_ignore_ascii_case(pseudo);
        let bound = ["WINDOWSTART", "WINDOWEND"].into_iter().zip(CARRIED_BOUNDS);
        let bound = bound.map(|(pseudo, carried)| is(pseudo) || is(carried)).position(|is| is);
        if bound.is_none() && !is("ROWTIME") {
            return None;
        }
        let has_window = context.grouping.window_syntax == WindowSyntax::KsqlDb;
        let time = match (bound, &context.group_window) {
            (Some(bound), Some(window)) if has_window => match window.windowing {
                // A session ends with its last row.
                Some(Windowing::Session(session)) if bound == 1 => {
                    let gap = literal(Value::Interval(session.gap()), span);
                    self.call_function("-", vec![bound_placeholder(bound, span), gap], span)
                }
                _ => bound_placeholder(bound, span),
            },
            _ if context.scope.find(table.map(|it| it.text.as_str()), &name.text).is_ok() => {
                return None;
            }
            (Some(bound), _) => {
                let [only] = carried(context.scope, table, CARRIED_BOUNDS[bound])[..] else {
                    return None;
                };
                return Some(only.expr(span));
            }
            (None, Some(window)) if has_window && table.is_none() => window.time.clone(),
            (None, _) => self.record_time(context.scope, table, span)?,
        };
        Some(self.call_function("UNIX_MILLIS", vec![time], span))
    }

    /// `LATEST_BY_OFFSET` and `EARLIEST_BY_OFFSET` go by arrival, also in a window, and skip NULLs
    /// unless their second argument is FALSE.
    pub(super) fn by_offset(
        &mut self,
        function: Aggregate,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if !self.check_allowed(ExprClass::Aggregate, span, context)
            || !self.check_column_limit(context.aggregates.len(), span)
        {
            return null(span);
        }
        let outside = context.enter(("another aggregate", ExprClass::Scalar));
        let mut args = self.scalars(&call.args, context);
        context.enter(outside);
        let name = &call.name.text;
        let skips_nulls = match (args.len(), args.get(1).and_then(Expr::as_literal)) {
            (1, _) => true,
            (2, Some(&Value::Boolean(skips))) => skips,
            (2 | 3, Some(Value::BigInt(_))) => {
                self.unsupported(&format!("{name} of several values"), "Use ARRAY_AGG.", span);
                return null(span);
            }
            _ => {
                let message = format!("{name} takes a value, and perhaps whether to skip NULLs.");
                self.error(Code::Argument, span, &message, "The second argument is TRUE or FALSE.");
                return null(span);
            }
        };
        let value = args.swap_remove(0);
        let column = Field::new(self.source_text(span), value.ty);
        let mut filter = None;
        if skips_nulls {
            let copy = self.copy_expr(&value, span);
            let is_null = self.call_function("IS NULL", vec![copy], span);
            filter = Some(self.call_function("NOT", vec![is_null], span));
        }
        let call = AggregateCall { filter, ..AggregateCall::new(function, Some(value)) };
        context.register_aggregate(BoundAggregate { call, column, is_type_pending: false }, span)
    }
}
