//! Binds the intervals and counts that must be constant, such as a window's size or a `LIMIT`.

use tumblehop_data::{Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_windows::calendar::Unit;
use tumblehop_windows::time::{LONGEST, LONGEST_IN_MONTHS, MILLISECOND};

use super::context::ExprContext;
use super::scope::Scope;
use super::state::Binder;
use crate::syntax::tree::{self, ExprKind};
use crate::{Tunable, TunableKind};

impl Binder<'_> {
    /// Binds an expression of a clause that allows no aggregates. `None` if it has an error.
    pub(super) fn scalar_without_errors(
        &mut self,
        expr: &tree::Expr,
        scope: &Scope,
        clause: &'static str,
    ) -> Option<Expr> {
        let errors_before = self.error_count;
        let bound = self.scalar(expr, &mut ExprContext::new(scope, clause));
        (self.error_count == errors_before).then_some(bound)
    }

    /// The value of a constant interval, in microseconds of either sign. `what` names it in
    /// messages.
    pub(super) fn constant_interval(
        &mut self,
        expr: &tree::Expr,
        scope: &Scope,
        what: &str,
    ) -> Option<i64> {
        let length = self.constant_length(expr, scope, what)?;
        let hint = "Use days or weeks, or group by DATE_TRUNC('month', …) for calendar months.";
        self.without_months(length, expr.span, what, hint)
    }

    pub(super) fn without_months(
        &mut self,
        length: Unit,
        span: Span,
        what: &str,
        hint: &str,
    ) -> Option<i64> {
        if let Unit::Fixed(length) = length {
            return Some(length);
        }
        let message =
            format!("The {what} can't be in months, quarters or years, whose lengths vary.");
        self.error(Code::Interval, span, &message, hint);
        None
    }

    /// Like [`constant_interval`](Self::constant_interval), but it may be in months.
    pub(super) fn constant_length(
        &mut self,
        expr: &tree::Expr,
        scope: &Scope,
        what: &str,
    ) -> Option<Unit> {
        let bound = self.scalar_without_errors(expr, scope, "an interval")?;
        let is_parameter = matches!(*expr.kind, ExprKind::Parameter(_));
        let value = match self.constant(&bound) {
            Some(Value::Varchar(text)) => {
                self.check_minutes(&text, expr.span);
                Some(parse::interval(&text).unwrap_or(Value::Varchar(text)))
            }
            // As everywhere in JavaScript, a number is milliseconds.
            Some(Value::BigInt(millis)) if is_parameter => {
                Some(Value::Interval(millis.saturating_mul(MILLISECOND)))
            }
            Some(Value::Double(millis)) if is_parameter => {
                Some(Value::Interval(libm::round(millis * MILLISECOND as f64) as i64))
            }
            value => value,
        };
        let example = "Write an interval such as INTERVAL '5' MINUTE.";
        let (problem, hint) = match value {
            Some(Value::Interval(length)) if (-LONGEST..=LONGEST).contains(&length) => {
                return Some(Unit::Fixed(length));
            }
            Some(Value::Months(months)) if months.abs() <= LONGEST_IN_MONTHS => {
                return Some(Unit::Months(months));
            }
            Some(Value::Interval(_) | Value::Months(_)) => (
                "is longer than the range of time",
                "Use a shorter one: times run from year 1 to 9999.",
            ),
            Some(Value::Null) => ("is NULL, or too long to compute", example),
            Some(_) => ("must be an interval", example),
            None => ("must be a constant", example),
        };
        self.error(Code::Interval, expr.span, &format!("The {what} {problem}."), hint);
        None
    }

    /// The value of a constant integer, which must be at least `least`.
    pub(super) fn constant_count(
        &mut self,
        expr: &tree::Expr,
        least: u64,
        code: Code,
        what: &str,
    ) -> Option<u64> {
        let bound = self.scalar_without_errors(expr, &Scope::default(), "a count")?;
        if let Some(Value::BigInt(count)) = self.constant(&bound)
            && let Some(count) = u64::try_from(count).ok().filter(|&count| count >= least)
        {
            return Some(count);
        }
        let message = format!("{what} must be a whole number of at least {least}.");
        self.error(code, expr.span, &message, "Write a number such as 5, or a parameter.");
        None
    }

    /// Records the expression as a [`Tunable`], if it is a literal.
    pub(super) fn record_tunable(&mut self, kind: TunableKind, expr: &tree::Expr, owner: Span) {
        let Some(&(Value::Interval(value) | Value::BigInt(value))) = expr.as_literal() else {
            return;
        };
        let (span, text) = (expr.span, self.source_text(expr.span));
        let bare = !text.trim_start_matches('(').starts_with(['I', 'i']);
        let all = &mut self.bound.tunables;
        let position = all.partition_point(|other| other.span.start < span.start);
        if all.get(position).is_none_or(|other| other.span != span) {
            all.insert(position, Tunable { kind, value, span, bare, owner });
        }
    }
}
