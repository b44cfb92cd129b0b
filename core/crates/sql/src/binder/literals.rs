//! Makes literal expressions.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

/// A literal whose type is inferred from its value.
pub fn literal(value: Value, span: Span) -> Expr {
    let ty = value.ty();
    Expr::literal(value, ty, span)
}

/// An untyped NULL, which is also the placeholder for an expression that had an error.
pub fn null(span: Span) -> Expr {
    Expr::literal(Value::Null, Type::Null, span)
}
