//! Joins.

use tumblehop_data::Value;
use tumblehop_expr::Expr;
use tumblehop_plan::{Existence, JoinKind, Plan};

use super::row::{Row, anonymous_row};
use super::values::{compare, evaluate_all, is_true};
use crate::harness::Values;

pub fn join(
    plan: &Plan,
    built: &[Vec<Row>],
    [left, right]: [usize; 2],
    kind: &JoinKind,
    condition: Option<&Expr>,
) -> Vec<Row> {
    let nulls = |node: usize| vec![Value::Null; plan.nodes[node].columns.len()];
    if let (JoinKind::AsOf(as_of), Some(condition)) = (kind, condition) {
        let result = built[left].iter().filter_map(|ours| {
            let unmatched = as_of.is_outer.then(|| [ours.values.clone(), nulls(right)].concat());
            nearest_pair(ours, &built[right], as_of.keys, condition).or(unmatched)
        });
        return result.map(anonymous_row).collect();
    }
    if let JoinKind::Existence(existence) = *kind {
        let result = built[left].iter().filter_map(|ours| {
            let matches =
                |theirs: &Row| is_true(condition, &[&ours.values[..], &theirs.values].concat());
            let is_matched = built[right].iter().any(matches);
            match existence {
                Existence::Semi => is_matched.then(|| ours.values.clone()),
                Existence::Anti => (!is_matched).then(|| ours.values.clone()),
                Existence::Mark => Some([&ours.values[..], &[Value::Boolean(is_matched)]].concat()),
            }
        });
        return result.map(anonymous_row).collect();
    }
    let (mut result, mut matched) = (Vec::new(), vec![false; built[right].len()]);
    for ours in &built[left] {
        let before = result.len();
        for (theirs, matched) in built[right].iter().zip(&mut matched) {
            let pair = [&ours.values[..], &theirs.values].concat();
            if is_true(condition, &pair) {
                result.push(pair);
                *matched = true;
            }
        }
        if result.len() == before && matches!(kind, JoinKind::Left | JoinKind::Full) {
            result.push([ours.values.clone(), nulls(right)].concat());
        }
    }
    let unmatched = built[right]
        .iter()
        .zip(matched)
        .filter(|(_, matched)| !matched && matches!(kind, JoinKind::Right | JoinKind::Full));
    result.extend(unmatched.map(|(theirs, _)| [nulls(left), theirs.values.clone()].concat()));
    result.into_iter().map(anonymous_row).collect()
}

/// `ours` with the last of the nearest `candidates`, if that meets the whole condition.
fn nearest_pair(ours: &Row, candidates: &[Row], keys: usize, condition: &Expr) -> Option<Values> {
    let terms = condition.conjuncts();
    let (operator, times) = terms[0].as_call().unwrap();
    let pairs = candidates.iter().map(|it| anonymous_row([&ours.values[..], &it.values].concat()));
    let nearest = pairs
        .filter(|pair| terms[..=keys].iter().all(|term| is_true(Some(term), &pair.values)))
        .max_by(|a, b| {
            let order = compare(&evaluate_all(times, a)[1], &evaluate_all(times, b)[1]);
            if operator.starts_with('<') { order.reverse() } else { order }
        })?;
    is_true(Some(condition), &nearest.values).then_some(nearest.values)
}
