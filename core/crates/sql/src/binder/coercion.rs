//! Builds typed calls and casts from expressions that are already bound, and reports type errors.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};

use super::literals::null;
use super::minutes::capital_m_text;
use super::state::Binder;
use crate::syntax::MAX_DIAGNOSTICS;

impl Binder<'_> {
    /// Calls a scalar function or operator by name.
    #[inline(never)]
    pub(super) fn call_function(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Expr {
        let zones = self.environment.zones;
        let capital_m: Vec<_> = args.iter().filter_map(capital_m_text).collect();
        let call = expr::call_with_settings(name, args, span, self.script_settings());
        let coerced = call.as_ref().ok().and_then(Expr::as_call).map_or(&[][..], |(_, args)| args);
        for (text, span) in capital_m.into_iter().take(MAX_DIAGNOSTICS) {
            if coerced.iter().any(|arg| arg.span == span && arg.ty == Type::Interval) {
                self.check_minutes(&text, span);
            }
        }
        self.report_or_null(
            call.and_then(|call| expr::check_zones(&call, zones).map(|()| call)),
            span,
        )
    }

    pub(super) fn script_settings(&self) -> expr::ScriptSettings {
        expr::ScriptSettings {
            date_order: self.settings.time_options.date_order,
            is_flink: self.settings.flink,
        }
    }

    pub(super) fn cast(&mut self, expr: Expr, ty: Type) -> Expr {
        let span = expr.span;
        if expr.ty == ty { expr } else { self.report_or_null(expr::cast(expr, ty, span), span) }
    }

    #[inline(never)]
    pub(super) fn explicit_cast(
        &mut self,
        value: Expr,
        ty: Type,
        is_try: bool,
        span: Span,
    ) -> Expr {
        if ty == Type::Null {
            self.error_count += 1;
            return null(span);
        }
        // Constant folding does not know the script's `date_order`, so this cast is evaluated here.
        if let Some(Value::Varchar(text)) = value.as_literal()
            && let Some(time) = self.parse_time(text, ty)
        {
            return Expr::literal(time, ty, span);
        }
        self.check_minutes_as(&value, ty);
        let cast = if is_try { expr::try_cast } else { expr::cast };
        self.report_or_null(cast(value, ty, span), span)
    }

    pub(super) fn typed_literal(&mut self, text: Expr, ty: Type) -> Expr {
        let span = text.span;
        self.check_minutes_as(&text, ty);
        let value = self.constant_as(text, ty);
        self.report_or_null(value.map(|value| Expr::literal(value, ty, span)), span)
    }

    /// Casts the expressions to one type, which it returns. A text literal takes the others' type.
    pub(super) fn unify(&mut self, exprs: &mut [&mut Expr], what: &str) -> Type {
        let is_text = |expr: &Expr| matches!(expr.as_literal(), Some(Value::Varchar(_)));
        let mut ty = Type::Null;
        for expr in exprs.iter().filter(|expr| !is_text(expr)) {
            let Some(common) = expr::common_type(ty, expr.ty) else {
                let message = format!("{what} must be of one type, but are {ty} and {}.", expr.ty);
                self.error(Code::Type, expr.span, &message, "CAST one to the other's type.");
                return Type::Null;
            };
            ty = common;
        }
        if ty == Type::Null && exprs.iter().any(|expr| is_text(expr)) {
            ty = Type::Varchar;
        }
        for expr in exprs {
            let own = core::mem::replace(*expr, null(expr.span));
            **expr = if is_text(&own) { self.typed_literal(own, ty) } else { self.cast(own, ty) };
        }
        ty
    }

    pub(super) fn report_or_null(&mut self, expr: Result<Expr>, span: Span) -> Expr {
        expr.unwrap_or_else(|error| {
            self.report(error);
            null(span)
        })
    }
}
