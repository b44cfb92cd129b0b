//! Evaluates what is known before any row is: parameters and constant expressions.

use tumblehop_data::{Batch, Op, Pool, Type, Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Context, Evaluator, Expr};
use tumblehop_names as names;
use tumblehop_windows::time::DAY;

use super::literals::{literal, null};
use super::state::{ALLOCATION_COST, Binder};
use crate::syntax::tree::Name;

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn parameter(&mut self, name: &Name, span: Span) -> Expr {
        let params = &self.environment.params;
        let known: Vec<&str> = params.iter().map(|(name, _)| name.as_str()).collect();
        if let Some(position) = names::find(&name.text, known.iter().copied()).position() {
            if let Value::Nested(list) = &params[position].1 {
                let elements = self.list_elements(list, span);
                return self.call_function("ARRAY", elements, span);
            }
            return self.copy_expr(&literal(params[position].1.clone(), span), span);
        }
        let setting = self.environment.limits.setting_names.get(Setting::Parameters);
        let hint = format!("Pass it in {setting}.");
        self.report_unknown_name(Code::Argument, "value for the parameter", name, &known, &hint);
        null(span)
    }

    /// The value of a constant expression. `None` if it reads a column.
    pub(super) fn constant(&self, expr: &Expr) -> Option<Value> {
        match expr.as_literal() {
            Some(value) => Some(value.clone()),
            None => expr::constant(expr, self.environment.zones),
        }
    }

    /// The value of a constant in the given type. Unlike a `CAST`, this can fail.
    pub(super) fn constant_as(&self, expr: Expr, ty: Type) -> Result<Value> {
        let (span, value) = (expr.span, self.constant(&expr).unwrap_or(Value::Null));
        let converted = match (&value, ty) {
            (Value::Null, _) if expr.as_literal().is_some() => return Ok(Value::Null),
            (Value::Null, _) => return self.computed_null(&expr),
            _ if expr.ty == ty => return Ok(value),
            (Value::Varchar(text), Type::Timestamp | Type::Date) => self.parse_time(text, ty),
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
    pub(super) fn parse_time(&self, text: &str, ty: Type) -> Option<Value> {
        let time = parse::timestamp(text.trim(), self.settings.time_options.date_order).ok()?;
        match ty {
            Type::Timestamp => Some(Value::Timestamp(time)),
            Type::Date => Some(Value::Date(time.div_euclid(DAY))),
            _ => None,
        }
    }

    /// Distinguishes an intended NULL from one that an error caused, such as a division by zero.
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

    /// Clones the expression, and charges the budget for it. NULL if the budget has run out.
    pub(super) fn copy_expr(&mut self, expr: &Expr, span: Span) -> Expr {
        if self.budget > 0 && self.charge(cost_and_height(expr).0, span) {
            expr.clone()
        } else {
            null(span)
        }
    }
}

/// What a copy of the expression costs, and its height.
pub fn cost_and_height(expr: &Expr) -> (usize, usize) {
    match &expr.kind {
        expr::ExprKind::Call(_, args) => {
            args.iter().map(cost_and_height).fold((ALLOCATION_COST, 1), |all, (cost, height)| {
                (all.0.saturating_add(cost), all.1.max(height + 1))
            })
        }
        expr::ExprKind::Literal(Value::Varchar(text) | Value::Nested(text)) => {
            (ALLOCATION_COST + text.len(), 1)
        }
        _ => (ALLOCATION_COST, 1),
    }
}
