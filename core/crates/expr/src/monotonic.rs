//! Expressions that never fall as a time rises, and so carry its watermark.
//!
//! Each kernel's entry in the table of functions gives its [`Monotonicity`]. A nest of such calls
//! over one column has a watermark, which is the same nest over the column's watermark.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;

use crate::evaluate::constant;
use crate::tree::{Expr, ExprKind, Function};

/// A nest of more calls than this loses its watermark, unless they all add intervals.
const MAX_NESTED_CALLS: usize = 100;

/// How a function's result follows one argument while the others are constant.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Monotonicity {
    /// It never falls as the argument at this position rises.
    Argument(usize),
    /// The same, for any one of its arguments.
    EachArgument,
    /// The same, if this holds of the arguments, the position of the rising one and the result's type.
    When(fn(&[Expr], usize, Type) -> bool),
    /// It may fall as the argument at this position rises. The other function takes the same
    /// arguments, and gives the least result for any value from that one on.
    BoundedBelow(usize, &'static Function),
}

/// The column and the microseconds added to it, if `expr` is a TIMESTAMP column with constant
/// intervals of fixed length added or taken away.
pub fn as_shifted_column(mut expr: &Expr) -> Option<(usize, i64)> {
    let mut shift = 0i64;
    while expr.ty == Type::Timestamp {
        if let Some(column) = expr.as_column() {
            return Some((column, shift));
        }
        let (time, interval, count) = match expr.as_call()? {
            ("+", [interval, time]) if time.ty == Type::Timestamp => (time, interval, 1),
            ("+", [time, interval]) => (time, interval, 1),
            ("-", [time, interval]) => (time, interval, -1),
            ("TIMESTAMPADD", [unit, count, time]) => match constant(count, None)? {
                Value::BigInt(count) => (time, unit, count),
                _ => return None,
            },
            _ => return None,
        };
        let Value::Interval(length) = constant(interval, None)? else { return None };
        (expr, shift) = (time, shift.checked_add(length.checked_mul(count)?)?);
    }
    None
}

/// If `expr` carries the watermark of a column: that column, and an expression over column 0 that
/// gives the least value that `expr` has for any value of the column from that one on.
pub fn watermark_expression(expr: &Expr) -> Option<(usize, Expr)> {
    if let Some((column, _)) = as_shifted_column(expr) {
        return Some((column, expr.remap(&|_| 0)));
    }
    // A watermark is compared as a cell, and only these types' cells are ordered without the pool.
    if !matches!(
        expr.ty,
        Type::Timestamp | Type::Date | Type::Interval | Type::BigInt | Type::Double
    ) {
        return None;
    }
    let (mut calls, mut innermost) = (Vec::new(), expr);
    while let ExprKind::Call(function, args) = &innermost.kind {
        if calls.len() == MAX_NESTED_CALLS {
            return None;
        }
        let (rising, lower_bound) = lower_bound(function, args, innermost.ty)?;
        calls.push((innermost, lower_bound, args, rising));
        innermost = &args[rising];
    }
    let column = innermost.as_column()?;
    let mut bound = Expr::column(0, innermost.ty, innermost.span);
    while let Some((call, function, args, rising)) = calls.pop() {
        let mut bound_args = args[..rising].to_vec();
        bound_args.push(bound);
        bound_args.extend_from_slice(&args[rising + 1..]);
        bound = Expr { kind: ExprKind::Call(function, bound_args), ..*call };
    }
    Some((column, bound))
}

/// The position of a call's only argument that is not constant, and the function that gives the
/// call's least result as that argument rises.
fn lower_bound(
    function: &'static Function,
    args: &[Expr],
    result: Type,
) -> Option<(usize, &'static Function)> {
    let monotonicity = function.monotonicity?;
    let mut varying = (0..args.len()).filter(|&at| args[at].reads(&|_| true));
    let (Some(rising), None) = (varying.next(), varying.next()) else { return None };
    let (holds, lower_bound) = match monotonicity {
        Monotonicity::Argument(position) => (position == rising, function),
        Monotonicity::EachArgument => (true, function),
        Monotonicity::When(holds) => (holds(args, rising, result), function),
        Monotonicity::BoundedBelow(position, other) => (position == rising, other),
    };
    holds.then_some((rising, lower_bound))
}
