//! Makes literal expressions.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

/// A literal whose type is inferred from its value.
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

/// An untyped NULL, which is also the placeholder for an expression that had an error.
pub fn null(span: Span) -> Expr {
    Expr::literal(Value::Null, Type::Null, span)
}
