//! What must be known before any row is: parameters, the lengths of windows, and counts.

use tumblehop_data::{Batch, Op, Pool, Type, Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Context, Evaluator, Expr};
use tumblehop_names as names;
use tumblehop_windows::time::{DAY, LONGEST, MILLISECOND};

use super::scalar::Site;
use super::scope::Scope;
use super::{Binder, null};
use crate::syntax::tree::{self, ExprKind, Name};
use crate::{Tunable, TunableKind};

/// A value as an expression of the type that it has by itself.
pub fn literal(value: Value, span: Span) -> Expr {
    let ty = match value {
        Value::Boolean(_) => Type::Boolean,
        Value::BigInt(_) => Type::BigInt,
        Value::Double(_) => Type::Double,
        Value::Decimal { units, scale } => {
            let digits = units.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1);
            Type::Decimal { precision: digits.max(scale), scale }
        }
        Value::Varchar(_) => Type::Varchar,
        Value::Date(_) => Type::Date,
        Value::Timestamp(_) => Type::Timestamp,
        Value::Interval(_) => Type::Interval,
        Value::Months(_) => Type::Months,
        _ => Type::Null,
    };
    Expr::literal(value, ty, span)
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn parameter(&mut self, name: &Name, span: Span) -> Expr {
        let params = &self.environment.params;
        let known: Vec<&str> = params.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(position) = names::find(&name.text, known.iter().copied()).position() {
            return self.copy(&literal(params[position].1.clone(), span), span);
        }
        let hint = "Pass it in the option `params`.";
        self.unknown(Code::Argument, "value for the parameter", name, &known, hint);
        null(span)
    }

    /// `None` if it reads a column.
    pub(super) fn constant(&self, expr: &Expr) -> Option<Value> {
        match expr.as_literal() {
            Some(value) => Some(value.clone()),
            None => expr::constant(expr, self.environment.zones),
        }
    }

    /// Binds an expression of a clause that has no aggregates, or gives `None` if it has a fault.
    pub(super) fn sound(
        &mut self,
        expr: &tree::Expr,
        scope: &Scope,
        clause: &'static str,
    ) -> Option<Expr> {
        let faults = self.faults;
        let bound = self.scalar(expr, &mut Site::new(scope, clause));
        (self.faults == faults).then_some(bound)
    }

    /// The value of a constant in the given type. Unlike a `CAST`, this can fail.
    pub(super) fn converted(&self, expr: Expr, ty: Type) -> Result<Value> {
        let (span, value) = (expr.span, self.constant(&expr).unwrap_or(Value::Null));
        let converted = match (&value, ty) {
            (Value::Null, _) if expr.as_literal().is_some() => return Ok(Value::Null),
            (Value::Null, _) => return self.computed_null(&expr),
            _ if expr.ty == ty => return Ok(value),
            (Value::Varchar(text), Type::Timestamp | Type::Date) => self.time(text, ty),
            _ => self.constant(&expr::cast(expr, ty, span)?),
        };
        converted.filter(|converted| *converted != Value::Null).ok_or_else(|| {
            let hint = match ty {
                Type::Timestamp | Type::Date => "Write a time as '2026-03-04 10:00:00'.",
                _ => "Check the value, and that the type is wide enough for it.",
            };
            let message = format!("`{value}` can't be read as {ty}.");
            Diagnostic::error(Code::Type, message).with_hint(hint).at(span)
        })
    }

    /// Text as a TIMESTAMP or DATE, with day and month in the script's order.
    pub(super) fn time(&self, text: &str, ty: Type) -> Option<Value> {
        let time = parse::timestamp(text.trim(), self.settings.time_options.date_order).ok()?;
        match ty {
            Type::Timestamp => Some(Value::Timestamp(time)),
            Type::Date => Some(Value::Date(time.div_euclid(DAY))),
            _ => None,
        }
    }

    /// The arguments with each `'3/4/2026'` spelt year first, if `date_order` settles any. They are
    /// only for a call that refuses the text as it is written, and so must want a time.
    pub(super) fn with_years_first(&mut self, args: &[Expr]) -> Option<Vec<Expr>> {
        let order = self.settings.time_options.date_order?;
        let respelt = |arg: &Expr| {
            let Value::Varchar(text) = arg.as_literal()? else { return None };
            parse::timestamp(text.trim(), None).err()?;
            let time = Value::Timestamp(parse::timestamp(text.trim(), Some(order)).ok()?);
            Some(literal(Value::Varchar(time.to_string()), arg.span))
        };
        args.iter().find_map(respelt)?;
        let mut all = Vec::new();
        for arg in args {
            all.push(respelt(arg).unwrap_or_else(|| self.copy(arg, arg.span)));
        }
        Some(all)
    }

    /// Tells a NULL that was meant from one that stands for a fault, such as a division by zero.
    fn computed_null(&self, expr: &Expr) -> Result<Value> {
        let mut context = Context::new(Pool::default(), self.environment.zones);
        let one_row = Batch { ops: vec![Op::Insert], columns: Vec::new() };
        Evaluator::new(expr, &mut context.pool).evaluate(&one_row, &mut Vec::new(), &mut context);
        if context.warnings.is_empty() && !context.is_exhausted {
            return Ok(Value::Null);
        }
        let hint = "Look for a division by zero, an overflow or a CAST that fails.";
        Err(Diagnostic::error(Code::Type, "The value can't be computed.")
            .with_hint(hint)
            .at(expr.span))
    }

    /// In microseconds, of either sign. `what` names it in messages.
    pub(super) fn length(&mut self, expr: &tree::Expr, scope: &Scope, what: &str) -> Option<i64> {
        let bound = self.sound(expr, scope, "an interval")?;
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
        let (fault, hint) = match value {
            Some(Value::Interval(length)) if (-LONGEST..=LONGEST).contains(&length) => {
                return Some(length);
            }
            Some(Value::Interval(_)) => (
                "is longer than the range of time",
                "Use a shorter one: times run from year 1 to 9999.",
            ),
            Some(Value::Months(_)) => (
                "can't be in months, quarters or years, whose lengths vary",
                "Use days or weeks, or group by DATE_TRUNC('month', …) for calendar months.",
            ),
            Some(Value::Null) => ("is NULL, or too long to compute", example),
            Some(_) => ("must be an interval", example),
            None => ("must be a constant", example),
        };
        self.error(Code::Interval, expr.span, &format!("The {what} {fault}."), hint);
        None
    }

    /// A whole number of at least `least`.
    pub(super) fn count(
        &mut self,
        expr: &tree::Expr,
        least: u64,
        code: Code,
        what: &str,
    ) -> Option<u64> {
        let bound = self.sound(expr, &Scope::default(), "a count")?;
        if let Some(Value::BigInt(count)) = self.constant(&bound)
            && let Some(count) = u64::try_from(count).ok().filter(|&count| count >= least)
        {
            return Some(count);
        }
        let message = format!("{what} must be a whole number of at least {least}.");
        self.error(code, expr.span, &message, "Write a number such as 5, or a parameter.");
        None
    }

    /// Offers the expression to an editor, if it is a literal.
    pub(super) fn tunable(&mut self, kind: TunableKind, expr: &tree::Expr, owner: Span) {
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
