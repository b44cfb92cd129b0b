//! Which types turn into which: when a script asks, and without being asked.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Type, Value, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::time::DAY;

use super::functions::{WIDEN, conversion};
use super::kernel::scale_of;
use super::{Expr, ExprKind, constant, table};

/// `CAST(expr AS to)`. A literal that converts becomes a literal.
pub fn cast(expr: Expr, to: Type, span: Span) -> Result<Expr> {
    convert("CAST", expr, to, span)
}

/// A [`cast`] that draws no warning where it gives NULL.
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
        _ => table::all().find(|function| function.name == name),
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
    // One that fails stays a call, to draw its warning if a row reaches it.
    let value = if is_literal { constant(&call, None) } else { None };
    Ok(value
        .filter(|value| *value != Value::Null)
        .map_or(call, |value| Expr::literal(value, to, span)))
}

/// The type that holds values of both, if there is one.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
    Some(match (a, b) {
        _ if a == b => a,
        (Type::Null, other) | (other, Type::Null) => other,
        (Type::Date, Type::Timestamp) | (Type::Timestamp, Type::Date) => Type::Timestamp,
        _ if !a.is_number() || !b.is_number() => return None,
        (Type::Double, _) | (_, Type::Double) => Type::Double,
        _ => decimal_type(whole_digits(a).max(whole_digits(b)), scale_of(a).max(scale_of(b))),
    })
}

/// The digits before the point in a column of exact numbers.
pub(crate) fn whole_digits(ty: Type) -> u8 {
    if let Type::Decimal { precision, scale } = ty { precision.saturating_sub(scale) } else { 19 }
}

/// A DECIMAL with `scale`, and as many of the `whole` digits as there is room for.
pub(crate) fn decimal_type(whole: u8, scale: u8) -> Type {
    Type::Decimal { precision: (whole + scale).clamp(1, MAX_DIGITS), scale }
}

pub(crate) fn as_text(expr: &Expr) -> Option<&str> {
    if let Some(Value::Varchar(text)) = expr.as_literal() { Some(text) } else { None }
}

/// What a text literal means where something like `wanted` is expected. Nothing is cut off:
/// beside a BIGINT `'1.5'` is a DECIMAL, and beside a DATE a time of day makes a TIMESTAMP.
pub(crate) fn read_literal(expr: &Expr, wanted: Type) -> Option<Expr> {
    let text = as_text(expr)?.trim();
    let (value, ty) = match wanted {
        Type::Boolean => (Value::Boolean(parse::boolean(text)?), wanted),
        Type::Date | Type::Timestamp => match parse::timestamp(text, None).ok()? {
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

/// The type that all of `exprs` can be cast to. Text literals take the others' type.
pub(crate) fn unify(exprs: &mut [&mut Expr]) -> Result<Type> {
    let mut common = Type::Null;
    for literals in [false, true] {
        for expr in exprs.iter_mut().filter(|expr| as_text(expr).is_some() == literals) {
            if literals && !matches!(common, Type::Null | Type::Varchar) {
                **expr = read_literal(expr, common).ok_or_else(|| unreadable(expr, common))?;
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

fn unreadable(literal: &Expr, wanted: Type) -> Diagnostic {
    let message = format!("'{:.60}' cannot be read as {wanted}.", as_text(literal).unwrap_or(""));
    let error = Diagnostic::error(Code::Type, message).at(literal.span);
    match wanted {
        Type::Date | Type::Timestamp => error.with_hint("Write it like '2026-03-14 09:30:00'."),
        _ => error,
    }
}
