//! Evaluates and compares values.

use std::cmp::Ordering;

use tumblehop_data::{Batch, Op, Pool, Value};
use tumblehop_expr::{Context, Evaluator, Expr, ExprKind};
use tumblehop_plan::SortKey;

use super::row::Row;
use crate::harness::Values;

pub fn time(value: &Value) -> Option<i64> {
    if let Value::Timestamp(time) = *value { Some(time) } else { None }
}

/// Scalar functions have tests of their own, so the model uses the engine's.
pub fn evaluate(expr: &Expr, row: &[Value]) -> Value {
    if let ExprKind::Column(column) = expr.kind {
        return row[column].clone();
    }
    let mut cx = Context::new(Pool::default(), None);
    let (mut batch, mut result) = (Batch::new(row.len()), Vec::new());
    batch.push(Op::Insert, row.iter().map(|value| cx.pool.cell(value)));
    Evaluator::new(expr, &mut cx.pool).evaluate(&batch, &mut result, &mut cx);
    cx.pool.value(result[0], expr.ty)
}

pub fn evaluate_all(exprs: &[Expr], row: &Row) -> Values {
    exprs.iter().map(|expr| evaluate(expr, &row.values)).collect()
}

pub fn is_true(condition: Option<&Expr>, row: &[Value]) -> bool {
    condition.is_none_or(|condition| evaluate(condition, row) == Value::Boolean(true))
}

pub fn number(value: &Value) -> f64 {
    match *value {
        Value::BigInt(number) | Value::Timestamp(number) => number as f64,
        Value::Double(number) => number,
        _ => f64::INFINITY,
    }
}

/// NULL is the largest.
pub fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Null, _) | (_, Value::Null) => (*a == Value::Null).cmp(&(*b == Value::Null)),
        (Value::Varchar(a), Value::Varchar(b)) => a.cmp(b),
        _ => number(a).total_cmp(&number(b)),
    }
}

pub fn compare_by(order: &[SortKey], a: &Row, b: &Row) -> Ordering {
    let by_key = order.iter().map(|key| {
        let (a, b) = (evaluate(&key.expr, &a.values), evaluate(&key.expr, &b.values));
        let reverse =
            if a == Value::Null || b == Value::Null { key.nulls_first } else { key.descending };
        if reverse { compare(&b, &a) } else { compare(&a, &b) }
    });
    by_key.fold(Ordering::Equal, Ordering::then)
}

pub fn sorted(order: &[SortKey], mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by(|a, b| compare_by(order, a, b));
    rows
}
