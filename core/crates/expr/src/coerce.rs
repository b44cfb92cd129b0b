//! Casts, both explicit and implicit, and the reading of text literals as other types.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Type, Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::DateOrder;
use tumblehop_windows::time::DAY;

use super::functions::{WIDEN, conversion};
use super::types::{common_type, decimal_type};
use super::{Expr, ExprKind, constant, registry};

/// `CAST(expr AS to)`. A literal that converts becomes a literal.
pub fn cast(expr: Expr, to: Type, span: Span) -> Result<Expr> {
    convert("CAST", expr, to, span)
}

/// A [`cast`] that emits no warning where it gives NULL.
pub fn try_cast(expr: Expr, to: Type, span: Span) -> Result<Expr> {
    convert("TRY_CAST", expr, to, span)
}

fn convert(name: &str, expr: Expr, to: Type, span: Span) -> Result<Expr> {
    let from = expr.ty;
    if from == to {
        return Ok(expr);
    }
    if expr.as_literal() == Some(&Value::Null) {
        return Ok(Expr::literal(Value::Null, to, span));
    }
    let function = match (from, to) {
        (Type::BigInt, Type::Double) => Some(&WIDEN),
        _ => registry::all().find(|function| function.name == name),
    };
    let Some(function) = function.filter(|_| from == Type::Null || conversion(from, to).is_some())
    else {
        let error =
            Diagnostic::error(Code::Type, format!("{from} cannot be cast to {to}.")).at(span);
        return Err(match (from, to) {
            (_, Type::Timestamp | Type::Date) if from.is_number() => error.with_hint(
                "Use TO_TIMESTAMP(x) for seconds, or TO_TIMESTAMP_LTZ(x, 3) for milliseconds.",
            ),
            (Type::Timestamp | Type::Date | Type::Interval, _) if to.is_number() => {
                error.with_hint("EXTRACT(EPOCH FROM x) gives it in seconds.")
            }
            (_, Type::Interval) if from.is_number() => {
                error.with_hint("Multiply it by a unit, as in x * INTERVAL '1' SECOND.")
            }
            _ => error,
        });
    };
    let is_literal = expr.as_literal().is_some();
    let call = Expr { kind: ExprKind::Call(function, vec![expr]), ty: to, span };
    // One that fails stays a call, to emit its warning if a row reaches it.
    let value = if is_literal { constant(&call, None) } else { None };
    Ok(value
        .filter(|value| *value != Value::Null)
        .map_or(call, |value| Expr::literal(value, to, span)))
}

/// What a text literal means where something like `wanted` is expected. Nothing is cut off:
/// beside a BIGINT `'1.5'` is a DECIMAL, and beside a DATE a time of day makes a TIMESTAMP.
pub(crate) fn read_literal(
    expr: &Expr,
    wanted: Type,
    date_order: Option<DateOrder>,
) -> Option<Expr> {
    let text = expr.as_text()?.trim();
    let (value, ty) = match wanted {
        Type::Boolean => (Value::Boolean(parse::boolean(text)?), wanted),
        Type::Date | Type::Timestamp => match read_time(text, date_order)? {
            time if wanted == Type::Date && time % DAY == 0 => (Value::Date(time / DAY), wanted),
            time => (Value::Timestamp(time), Type::Timestamp),
        },
        Type::Interval | Type::Months => match parse::interval(text).ok()? {
            months @ Value::Months(_) => (months, Type::Months),
            fixed => (fixed, Type::Interval),
        },
        Type::BigInt | Type::Decimal { .. } if !text.contains(['e', 'E']) => {
            let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
            let digits = |part: &str| part.len().min(MAX_DIGITS.into()) as u8;
            let (scale, ty) = (digits(fraction), decimal_type(digits(whole), digits(fraction)));
            match parse::bigint(text) {
                Some(number) => (Value::BigInt(number), Type::BigInt),
                None => (Value::Decimal { units: parse::decimal(text, scale)?, scale }, ty),
            }
        }
        _ if wanted.is_number() => (Value::Double(parse::double(text)?), Type::Double),
        _ => return None,
    };
    Some(Expr::literal(value, ty, expr.span))
}

/// `date_order` decides only the dates that are ambiguous without it, such as `3/4/2026`.
fn read_time(text: &str, date_order: Option<DateOrder>) -> Option<i64> {
    parse::timestamp(text, None).or_else(|_| parse::timestamp(text, date_order)).ok()
}

/// The type that all of `exprs` can be cast to. Text literals take the others' type.
pub(crate) fn unify(exprs: &mut [&mut Expr], date_order: Option<DateOrder>) -> Result<Type> {
    let mut common = Type::Null;
    for literals in [false, true] {
        for expr in exprs.iter_mut().filter(|expr| expr.as_text().is_some() == literals) {
            if literals && !matches!(common, Type::Null | Type::Varchar) {
                **expr = read_literal(expr, common, date_order)
                    .ok_or_else(|| unreadable_literal_error(expr, common))?;
            }
            common = common_type(common, expr.ty).ok_or_else(|| {
                let message = format!(
                    "This is {}, which can't be compared or combined with {common}.",
                    expr.ty
                );
                let hint = "CAST one of them to the type of the other.";
                Diagnostic::error(Code::Type, message).at(expr.span).with_hint(hint)
            })?;
        }
    }
    Ok(common)
}

fn unreadable_literal_error(literal: &Expr, wanted: Type) -> Diagnostic {
    let message = format!("'{:.60}' cannot be read as {wanted}.", literal.as_text().unwrap_or(""));
    let error = Diagnostic::error(Code::Type, message).at(literal.span);
    match wanted {
        Type::Date | Type::Timestamp => error.with_hint("Write it like '2026-03-14 09:30:00'."),
        _ => error,
    }
}
