//! Finds where a condition compares the moving clock with a value of the row.
//!
//! If the clock's side of each comparison only rises or only falls, the condition can change at just
//! a few moments for any one row, and a timer for the next is all that the row needs.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind, watermark_expression};

/// `moving operator fixed`, where only `moving` reads the clock.
pub struct ClockComparison<'a> {
    pub moving: &'a Expr,
    /// One of `<`, `<=`, `>`, `>=`, `=` and `<>`.
    pub operator: &'static str,
    pub fixed: &'a Expr,
    /// Whether `moving` rises with the clock. Otherwise it falls.
    is_rising: bool,
}

impl ClockComparison<'_> {
    fn ends_false(&self) -> bool {
        match self.operator {
            "=" => true,
            "<>" => false,
            operator => operator.starts_with('<') == self.is_rising,
        }
    }
}

/// What `expr` consists of, if it is a comparison in which every use of the clock is of that kind.
/// `is_clock` tells the columns that have the clock.
pub fn as_clock_comparisons<'a>(
    expr: &'a Expr,
    is_clock: &dyn Fn(usize) -> bool,
) -> Option<Vec<ClockComparison<'a>>> {
    let (name, [first, others @ ..]) = expr.as_call()? else { return None };
    let mut found = Vec::new();
    for (position, other) in others.iter().enumerate() {
        let (straight, swapped) = match (name, position) {
            ("<", _) => ("<", ">"),
            (">", _) => (">", "<"),
            ("<=", _) | ("BETWEEN", 1) => ("<=", ">="),
            (">=" | "BETWEEN", _) => (">=", "<="),
            ("=" | "IN" | "IS NOT DISTINCT FROM", _) => ("=", "="),
            ("<>" | "IS DISTINCT FROM", _) => ("<>", "<>"),
            _ => return None,
        };
        let (moving, operator, fixed) = match (first.reads(is_clock), other.reads(is_clock)) {
            (true, false) => (first, straight, other),
            (false, true) => (other, swapped, first),
            (false, false) => continue,
            (true, true) => return None,
        };
        let is_rising = is_rising(moving, is_clock)?;
        found.push(ClockComparison { moving, operator, fixed, is_rising });
    }
    Some(found).filter(|found| !found.is_empty())
}

/// All of them, anywhere in `condition`.
pub fn clock_comparisons<'a>(
    condition: &'a Expr,
    is_clock: &dyn Fn(usize) -> bool,
) -> Vec<ClockComparison<'a>> {
    let (mut found, mut pending) = (Vec::new(), vec![condition]);
    while let Some(expr) = pending.pop() {
        match as_clock_comparisons(expr, is_clock) {
            Some(comparisons) => found.extend(comparisons),
            None => pending.extend(expr.as_call().map_or(&[][..], |(_, args)| args)),
        }
    }
    found
}

/// Whether a time comes for each row after which `condition` is never true of it again.
pub fn expires_every_row(condition: &Expr, is_clock: &dyn Fn(usize) -> bool) -> bool {
    let ends_false = |term: &Expr| {
        let comparisons = as_clock_comparisons(term, is_clock).unwrap_or_default();
        comparisons.iter().any(ClockComparison::ends_false)
    };
    condition.conjuncts().into_iter().any(ends_false)
}

/// `None` if `expr` may both rise and fall as the clock moves.
///
/// Months that are added and wall times count as rising, though they step back at the end of a long
/// month and when clocks are put back.
fn is_rising(mut expr: &Expr, is_clock: &dyn Fn(usize) -> bool) -> Option<bool> {
    let mut is_rising = true;
    while let ExprKind::Call(function, args) = &expr.kind {
        let mut moving = (0..args.len()).filter(|&at| args[at].reads(is_clock));
        let (Some(at), None) = (moving.next(), moving.next()) else { return None };
        match (function.name, at) {
            ("-" | "TIMESTAMPDIFF" | "DATE_DIFF", 1) | ("NEGATE", _) => is_rising = !is_rising,
            ("+" | "-" | "TIMESTAMPADD" | "TIMESTAMPDIFF" | "DATE_DIFF", _) => {}
            ("COALESCE", _) if args.len() == 1 => {}
            _ => {
                let mut alone = args[..at].to_vec();
                alone.push(Expr::column(0, args[at].ty, expr.span));
                alone.extend_from_slice(&args[at + 1..]);
                watermark_expression(&Expr { kind: ExprKind::Call(function, alone), ..*expr })?;
            }
        }
        expr = &args[at];
    }
    Some(is_rising)
}
