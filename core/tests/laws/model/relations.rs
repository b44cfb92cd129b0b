//! The relations that are a function of their sources' rows, by nested loops.

use std::cmp::Ordering;

use tumblehop_data::Value;
use tumblehop_plan::{Plan, Relation};

use super::aggregates::aggregate;
use super::row::{Row, anonymous_row};
use super::values::{compare, evaluate_all, is_true, sorted};
use super::{joins, over, windows};
use crate::harness::Values;

/// `built` has the rows of the earlier nodes, and `watermarks` what each input has promised.
pub fn compute(
    plan: &Plan,
    relation: &Relation,
    built: &[Vec<Row>],
    watermarks: &[Option<i64>],
) -> Vec<Row> {
    let rows = relation.sources().first().map_or(&[][..], |&from| &built[from]);
    match relation {
        Relation::Project { exprs, .. } => {
            rows.iter().map(|row| Row { values: evaluate_all(exprs, row), ..row.clone() }).collect()
        }
        Relation::Filter { condition, .. } => {
            rows.iter().filter(|row| is_true(Some(condition), &row.values)).cloned().collect()
        }
        Relation::Values(rows) => {
            let nothing = anonymous_row(Vec::new());
            rows.iter().map(|exprs| anonymous_row(evaluate_all(exprs, &nothing))).collect()
        }
        Relation::Emit { .. } => rows.to_vec(),
        Relation::CurrentTime { .. } => unreachable!("processing time has a model of its own"),
        Relation::Union(all) => all.iter().flat_map(|&from| built[from].clone()).collect(),
        Relation::Sort { order, offset, limit, .. } => sorted(order, rows.to_vec())
            .into_iter()
            .skip(*offset as usize)
            .take(limit.unwrap_or(u64::MAX) as usize)
            .collect(),
        Relation::Window { time, windowing, keys, .. } => {
            windows::window(rows, *time, *windowing, keys)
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
        Relation::Over { partition, order, calls, .. } => over::over(rows, partition, order, calls),
        Relation::Join { left, right, kind, condition } => {
            joins::join(plan, built, [*left, *right], kind, condition.as_ref())
        }
        Relation::Fill { .. } | Relation::Series(_) => {
            windows::generated(plan, relation, built, watermarks)
        }
        other => panic!("the scripts do not use {other:?}"),
    }
}
