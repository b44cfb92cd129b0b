//! Joins.

use tumblehop_data::Value;
use tumblehop_expr::Expr;
use tumblehop_plan::{JoinKind, Plan};

use super::row::{Row, anonymous_row};
use super::values::is_true;

pub fn join(
    plan: &Plan,
    built: &[Vec<Row>],
    [left, right]: [usize; 2],
    kind: &JoinKind,
    condition: Option<&Expr>,
) -> Vec<Row> {
    let nulls = |node: usize| vec![Value::Null; plan.nodes[node].columns.len()];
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
