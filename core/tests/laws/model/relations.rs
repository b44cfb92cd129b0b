//! The relations that are a function of their sources' rows, by nested loops.

use std::cmp::Ordering;

use tumblehop_data::{Batch, Op, Pool, Type, Value};
use tumblehop_expr::{Context, Evaluator, Expr, ExprKind};
use tumblehop_plan::{
    Aggregate, AggregateCall, JoinKind, OverCall, Plan, Relation, SortKey, Windowing,
};
use tumblehop_windows::window::Fixed;

use super::row::Row;
use crate::harness::Values;

pub fn time(value: &Value) -> Option<i64> {
    if let Value::Timestamp(time) = *value { Some(time) } else { None }
}

/// Scalar functions have tests of their own, so the model uses the engine's.
fn evaluate(expr: &Expr, row: &[Value]) -> Value {
    if let ExprKind::Column(column) = expr.kind {
        return row[column].clone();
    }
    let mut cx = Context::new(Pool::default(), None);
    let (mut batch, mut result) = (Batch::new(row.len()), Vec::new());
    batch.push(Op::Insert, row.iter().map(|value| cx.pool.cell(value)));
    Evaluator::new(expr, &mut cx.pool).evaluate(&batch, &mut result, &mut cx);
    cx.pool.value(result[0], expr.ty)
}

fn evaluate_all(exprs: &[Expr], row: &Row) -> Values {
    exprs.iter().map(|expr| evaluate(expr, &row.values)).collect()
}

fn is_true(condition: Option<&Expr>, row: &[Value]) -> bool {
    condition.is_none_or(|condition| evaluate(condition, row) == Value::Boolean(true))
}

fn number(value: &Value) -> f64 {
    match *value {
        Value::BigInt(number) | Value::Timestamp(number) => number as f64,
        Value::Double(number) => number,
        _ => f64::INFINITY,
    }
}

/// NULL is the largest.
fn compare(a: &Value, b: &Value) -> Ordering {
    match (a, b) {
        (Value::Null, _) | (_, Value::Null) => (*a == Value::Null).cmp(&(*b == Value::Null)),
        (Value::Varchar(a), Value::Varchar(b)) => a.cmp(b),
        _ => number(a).total_cmp(&number(b)),
    }
}

fn compare_by(order: &[SortKey], a: &Row, b: &Row) -> Ordering {
    let by_key = order.iter().map(|key| {
        let (a, b) = (evaluate(&key.expr, &a.values), evaluate(&key.expr, &b.values));
        let reverse =
            if a == Value::Null || b == Value::Null { key.nulls_first } else { key.descending };
        if reverse { compare(&b, &a) } else { compare(&a, &b) }
    });
    by_key.fold(Ordering::Equal, Ordering::then)
}

fn sorted(order: &[SortKey], mut rows: Vec<Row>) -> Vec<Row> {
    rows.sort_by(|a, b| compare_by(order, a, b));
    rows
}

/// Tries every window that starts near `time`.
pub fn fixed_windows(fixed: Fixed, time: i64) -> Vec<(i64, i64)> {
    let (step, size, offset) = (fixed.step(), fixed.size(), fixed.alignment());
    let period = if fixed.is_cumulative() { size } else { step };
    let starts = (-30..30).map(|k| offset + (time / period + k) * period);
    let lengths = if fixed.is_cumulative() {
        (1..=size / step).map(|n| n * step).collect()
    } else {
        vec![size]
    };
    let all = starts.flat_map(|start| lengths.iter().map(move |length| (start, start + length)));
    all.filter(|&(start, end)| start <= time && time < end).collect()
}

/// The session of `time`, found by repeatedly adding any time that is less than a gap from those
/// already in it.
pub fn session_window(gap: i64, times: &[i64], time: i64) -> (i64, i64) {
    let (mut first, mut last) = (time, time);
    while let Some(&next) =
        times.iter().find(|&&t| (t < first && first - t < gap) || (t > last && t - last < gap))
    {
        (first, last) = (first.min(next), last.max(next));
    }
    (first, last + gap)
}

fn aggregate(call: &AggregateCall, rows: &[Row]) -> Value {
    let rows =
        rows.iter().filter(|row| is_true(call.filter.as_ref(), &row.values)).cloned().collect();
    let argument = |row: &Row| {
        call.argument.as_ref().map_or(Value::BigInt(1), |expr| evaluate(expr, &row.values))
    };
    let all: Values = sorted(&call.order, rows).iter().map(argument).collect();
    let mut values: Values = all.iter().filter(|value| **value != Value::Null).cloned().collect();
    let texts: Vec<String> = values.iter().map(Value::to_string).collect();
    values.sort_by(compare);
    if call.distinct {
        values.dedup();
    }
    let numbers: Vec<f64> = values.iter().map(number).collect();
    let (count, sum) = (numbers.len(), numbers.iter().sum::<f64>());
    let mean = sum / count as f64;
    match &call.function {
        Aggregate::Count => Value::BigInt(count as i64),
        Aggregate::First => all.first().cloned().unwrap_or(Value::Null),
        Aggregate::Last => all.last().cloned().unwrap_or(Value::Null),
        _ if count == 0 => Value::Null,
        Aggregate::Sum if call.argument.as_ref().unwrap().ty == Type::Double => Value::Double(sum),
        Aggregate::Sum => Value::BigInt(sum as i64),
        Aggregate::Avg => Value::Double(mean),
        Aggregate::Min => values[0].clone(),
        Aggregate::Max => values[count - 1].clone(),
        Aggregate::Median => Value::Double((numbers[(count - 1) / 2] + numbers[count / 2]) / 2.0),
        Aggregate::Variance { sample: true, .. } if count == 1 => Value::Null,
        Aggregate::Variance { sample, root } => {
            let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
            Value::Double((squares / (count - usize::from(*sample)) as f64).powf(if *root {
                0.5
            } else {
                1.0
            }))
        }
        Aggregate::StringAgg { separator } => Value::Varchar(texts.join(separator)),
    }
}

fn over(call: &OverCall, order: &[SortKey], partition: &[Row], position: usize) -> Value {
    let row = &partition[position];
    let ahead = partition.iter().take_while(|other| compare_by(order, other, row).is_lt()).count();
    let through =
        partition.iter().take_while(|other| compare_by(order, other, row).is_le()).count();
    match call {
        OverCall::RowNumber => Value::BigInt(position as i64 + 1),
        OverCall::Rank => Value::BigInt(ahead as i64 + 1),
        OverCall::DenseRank => Value::BigInt(
            partition[..through].chunk_by(|a, b| compare_by(order, a, b).is_eq()).count() as i64,
        ),
        OverCall::LagOrLead { value, offset, default } => {
            match partition.get((position as i64 + offset) as usize) {
                Some(other) => evaluate(value, &other.values),
                None => evaluate(default, &row.values),
            }
        }
        OverCall::Aggregate(call) => aggregate(call, &partition[..through]),
    }
}

/// A row that no `KEEP` will read, so its identity does not matter.
fn anonymous_row(values: Values) -> Row {
    Row { values, id: Vec::new(), version: Vec::new() }
}

pub fn compute(plan: &Plan, relation: &Relation, built: &[Vec<Row>]) -> Vec<Row> {
    let rows = relation.sources().first().map_or(&[][..], |&from| &built[from]);
    match relation {
        Relation::Project { exprs, .. } => {
            rows.iter().map(|row| Row { values: evaluate_all(exprs, row), ..row.clone() }).collect()
        }
        Relation::Filter { condition, .. } => {
            rows.iter().filter(|row| is_true(Some(condition), &row.values)).cloned().collect()
        }
        Relation::Final { .. } => rows.to_vec(),
        Relation::Union(all) => all.iter().flat_map(|&from| built[from].clone()).collect(),
        Relation::Sort { order, offset, limit, .. } => sorted(order, rows.to_vec())
            .into_iter()
            .skip(*offset as usize)
            .take(limit.unwrap_or(u64::MAX) as usize)
            .collect(),
        Relation::Window { time: column, windowing, keys, .. } => {
            let windows = |row: &Row, at: i64| match *windowing {
                Windowing::Fixed(fixed) => fixed_windows(fixed, at),
                Windowing::Session(session) => {
                    let same_key = rows.iter().filter(|other| {
                        keys.iter().all(|&key| other.values[key] == row.values[key])
                    });
                    let times: Vec<i64> =
                        same_key.filter_map(|other| time(&other.values[*column])).collect();
                    vec![session_window(session.gap(), &times, at)]
                }
            };
            let mut result = Vec::new();
            for row in rows {
                for (start, end) in
                    time(&row.values[*column]).map(|at| windows(row, at)).unwrap_or_default()
                {
                    result.push(anonymous_row(
                        [&row.values[..], &[start, end, end - 1000].map(Value::Timestamp)].concat(),
                    ));
                }
            }
            result
        }
        Relation::Aggregate { keys, calls, .. } => {
            let keyed: Vec<Values> = rows.iter().map(|row| evaluate_all(keys, row)).collect();
            let mut groups = if keys.is_empty() { vec![Vec::new()] } else { keyed.clone() };
            groups.sort_by(|a, b| {
                a.iter().zip(b).map(|(a, b)| compare(a, b)).fold(Ordering::Equal, Ordering::then)
            });
            groups.dedup();
            let group = |id: Values| {
                let members: Vec<Row> = rows
                    .iter()
                    .zip(&keyed)
                    .filter(|(_, key)| **key == id)
                    .map(|(row, _)| row.clone())
                    .collect();
                let version: Values = calls.iter().map(|call| aggregate(call, &members)).collect();
                // Rounded, so that the model's own rounding errors are no updates.
                let rounded = vec![Value::Varchar(
                    crate::harness::lines(std::slice::from_ref(&version)).concat(),
                )];
                Row { values: [id.clone(), version].concat(), id, version: rounded }
            };
            groups.into_iter().map(group).collect()
        }
        Relation::Over { partition, order, calls, .. } => {
            let numbered: Vec<Row> = (0..)
                .zip(rows)
                .map(|(at, row)| Row { id: vec![Value::BigInt(at)], ..row.clone() })
                .collect();
            let extended = |row: &Row| {
                let same = numbered
                    .iter()
                    .filter(|other| evaluate_all(partition, other) == evaluate_all(partition, row));
                let partition = sorted(order, same.cloned().collect());
                let position = partition.iter().position(|other| other.id == row.id).unwrap();
                anonymous_row(
                    row.values
                        .iter()
                        .cloned()
                        .chain(calls.iter().map(|call| over(call, order, &partition, position)))
                        .collect(),
                )
            };
            numbered.iter().map(extended).collect()
        }
        Relation::Join { left, right, kind, condition } => {
            let nulls = |node: usize| vec![Value::Null; plan.nodes[node].columns.len()];
            let (mut result, mut matched) = (Vec::new(), vec![false; built[*right].len()]);
            for ours in rows {
                let before = result.len();
                for (theirs, matched) in built[*right].iter().zip(&mut matched) {
                    let pair = [&ours.values[..], &theirs.values].concat();
                    if is_true(condition.as_ref(), &pair) {
                        result.push(pair);
                        *matched = true;
                    }
                }
                if result.len() == before && matches!(kind, JoinKind::Left | JoinKind::Full) {
                    result.push([ours.values.clone(), nulls(*right)].concat());
                }
            }
            let unmatched = built[*right].iter().zip(matched).filter(|(_, matched)| {
                !matched && matches!(kind, JoinKind::Right | JoinKind::Full)
            });
            result.extend(
                unmatched.map(|(theirs, _)| [nulls(*left), theirs.values.clone()].concat()),
            );
            result.into_iter().map(anonymous_row).collect()
        }
        other => panic!("the scripts do not use {other:?}"),
    }
}
