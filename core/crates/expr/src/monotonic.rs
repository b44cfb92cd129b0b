//! Expressions that never fall as a time rises, and so carry its watermark.

use tumblehop_data::{Type, Value};

use crate::evaluate::constant;
use crate::tree::Expr;

/// The column and the microseconds added to it, if `expr` is a TIMESTAMP column with constant
/// intervals of fixed length added or taken away.
pub fn as_shifted_column(mut expr: &Expr) -> Option<(usize, i64)> {
    let mut shift = 0i64;
    while expr.ty == Type::Timestamp {
        if let Some(column) = expr.as_column() {
            return Some((column, shift));
        }
        let (time, interval, sign) = match expr.as_call()? {
            ("+", [interval, time]) if time.ty == Type::Timestamp => (time, interval, 1),
            ("+", [time, interval]) => (time, interval, 1),
            ("-", [time, interval]) => (time, interval, -1),
            _ => return None,
        };
        let Value::Interval(length) = constant(interval, None)? else { return None };
        (expr, shift) = (time, shift.checked_add(length.checked_mul(sign)?)?);
    }
    None
}

/// If `expr` carries the watermark of a column: that column, and an expression over column 0 that
/// gives the least value that `expr` has for any value of the column from that one on.
pub fn watermark_expression(expr: &Expr) -> Option<(usize, Expr)> {
    Some((as_shifted_column(expr)?.0, expr.remap(&|_| 0)))
}
