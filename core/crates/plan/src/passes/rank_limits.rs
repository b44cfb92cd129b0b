//! Finds each top-N: a `ROW_NUMBER`, `RANK` or `DENSE_RANK` that a later filter holds below a constant.

use alloc::collections::BTreeMap;

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::logical::{OverCall, Plan, Relation};

/// What the readers of an `OVER` keep of one of its ranks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RankLimit {
    /// A position among its calls, all of which are ranks.
    pub call: usize,
    /// The lowest bound that some reader sets.
    pub tightest: u64,
    /// The highest rank that any reader keeps. `None` if one of them keeps every row.
    pub loosest: Option<u64>,
}

/// The upper bounds on a node's columns, as `tightest` and `loosest`.
type Bounds = BTreeMap<usize, (u64, Option<u64>)>;

/// For each node that is an `OVER` on which `outputs` depend, the limit that its readers set.
pub fn rank_limits(plan: &Plan, outputs: &[usize]) -> Vec<Option<RankLimit>> {
    let mut limits = vec![None; plan.nodes.len()];
    if !plan.nodes.iter().any(|node| matches!(node.relation, Relation::Over { .. })) {
        return limits;
    }
    // `None` until the node has a reader.
    let mut bounds: Vec<Option<Bounds>> = vec![None; plan.nodes.len()];
    for &output in outputs {
        bounds[plan.outputs[output].node] = Some(Bounds::new());
    }
    for (id, node) in plan.nodes.iter().enumerate().rev() {
        let Some(own) = bounds[id].take() else { continue };
        if let Relation::Over { from, calls, .. } = &node.relation {
            limits[id] = limit_of(calls, plan.nodes[*from].columns.len(), &own);
        }
        let passed_on = pass_on(&node.relation, own);
        for source in node.relation.sources() {
            add_reader(&mut bounds[source], &passed_on);
        }
    }
    limits
}

fn limit_of(calls: &[OverCall], first_column: usize, bounds: &Bounds) -> Option<RankLimit> {
    let is_rank =
        |call| matches!(call, &OverCall::RowNumber | &OverCall::Rank | &OverCall::DenseRank);
    if !calls.iter().all(is_rank) {
        return None;
    }
    let limits = bounds.range(first_column..).map(|(column, &(tightest, loosest))| RankLimit {
        call: column - first_column,
        tightest,
        loosest,
    });
    limits.min_by_key(|limit| limit.loosest.unwrap_or(u64::MAX))
}

/// The bounds that a relation sets on its sources, given those that are set on it.
fn pass_on(relation: &Relation, mut own: Bounds) -> Bounds {
    match relation {
        Relation::Project { exprs, .. } => {
            let mut below = Bounds::new();
            for (column, bound) in own {
                if let Some(source) = exprs[column].as_column() {
                    tighten(&mut below, source, bound);
                }
            }
            below
        }
        Relation::Filter { condition, .. } => {
            for (column, most) in condition.conjuncts().into_iter().filter_map(upper_bound) {
                tighten(&mut own, column, (most, Some(most)));
            }
            own
        }
        Relation::Union(_)
        | Relation::Emit { .. }
        | Relation::Sort { offset: 0, limit: None, .. } => own,
        // A stream's order is that of every change that has reached it.
        Relation::Stream { .. } => {
            own.into_iter().map(|(column, bound)| (column, (bound.0, None))).collect()
        }
        _ => Bounds::new(),
    }
}

/// One reader sets both this bound and any that is there.
fn tighten(bounds: &mut Bounds, column: usize, (tightest, loosest): (u64, Option<u64>)) {
    let known = bounds.entry(column).or_insert((tightest, loosest));
    *known = (known.0.min(tightest), known.1.into_iter().chain(loosest).min());
}

/// A node must keep what any of its readers keeps.
fn add_reader(bounds: &mut Option<Bounds>, reader: &Bounds) {
    let Some(bounds) = bounds else { return *bounds = Some(reader.clone()) };
    for (column, known) in bounds.iter_mut() {
        let other = reader.get(column).and_then(|bound| bound.1);
        known.1 = known.1.zip(other).map(|(known, other)| known.max(other));
    }
    for (&column, &(tightest, _)) in reader {
        tighten(bounds, column, (tightest, None));
    }
}

/// The column and the n of `column <= n` and its like.
fn upper_bound(condition: &Expr) -> Option<(usize, u64)> {
    let (column, limit, is_strict) = match condition.as_call()? {
        (name @ ("<" | "<=" | "="), [column, limit]) if limit.as_literal().is_some() => {
            (column, limit, name == "<")
        }
        (name @ (">" | ">=" | "="), [limit, column]) => (column, limit, name == ">"),
        ("BETWEEN", [column, _, limit]) => (column, limit, false),
        _ => return None,
    };
    let &Value::BigInt(limit) = limit.as_literal()? else { return None };
    Some((column.as_column()?, (limit.max(0) as u64).saturating_sub(is_strict.into())))
}
