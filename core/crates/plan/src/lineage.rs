//! Column lineage: which columns of a node are unchanged copies of earlier ones.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::logical::{Aggregate, JoinKind, NodeId, Plan, Relation};

/// The [`timecol`](crate::Node::timecol) of a node with this `relation`. Of `plan`, it reads only
/// the relation's sources.
pub fn derive_timecol(plan: &Plan, relation: &Relation) -> Option<usize> {
    let timecol = |node: NodeId| plan.nodes[node].timecol;
    match relation {
        Relation::Input(_)
        | Relation::Values(_)
        | Relation::Series(_)
        | Relation::Fill { .. }
        | Relation::Aggregate { .. } => None,
        Relation::Window { time, .. } => Some(*time),
        Relation::Project { from, exprs } => {
            let time = timecol(*from)?;
            exprs.iter().position(|expr| expr.as_column() == Some(time))
        }
        Relation::Join { left, kind: JoinKind::Existence(_), .. } => timecol(*left),
        Relation::Join { left, right, .. } => {
            let left_width = plan.nodes[*left].columns.len();
            timecol(*left).or(timecol(*right).map(|time| left_width + time))
        }
        Relation::Union(branches) => {
            let first = timecol(*branches.first()?);
            if branches.iter().all(|&branch| timecol(branch) == first) { first } else { None }
        }
        Relation::Filter { from, .. }
        | Relation::CurrentTime { from, .. }
        | Relation::Over { from, .. }
        | Relation::Unnest { from, .. }
        | Relation::Sort { from, .. }
        | Relation::Retain { from, .. }
        | Relation::Stream { from }
        | Relation::Emit { from, .. } => timecol(*from),
    }
}

/// The column itself, then the earlier ones whose values reach it unchanged, as (node, position).
/// Only one column of each node is followed, which keeps the work linear in the plan's size.
pub fn column_lineage(plan: &Plan, node: NodeId, column: usize) -> Vec<(NodeId, usize)> {
    let (mut lineage, mut next) = (vec![(node, column)], 0);
    let mut is_visited = vec![false; node + 1];
    while let Some(&(node, column)) = lineage.get(next) {
        next += 1;
        for (source, column) in copied_from(plan, node, column) {
            if !is_visited[source] {
                is_visited[source] = true;
                lineage.push((source, column));
            }
        }
    }
    lineage
}

/// The columns of the node's own sources that `column` takes its values from, unchanged.
pub fn copied_from(plan: &Plan, node: NodeId, column: usize) -> Vec<(NodeId, usize)> {
    let width = |node: NodeId| plan.nodes[node].columns.len();
    let if_column = |from: NodeId, expr: Option<&Expr>| match expr.and_then(Expr::as_column) {
        Some(column) if column < width(from) => vec![(from, column)],
        _ => Vec::new(),
    };
    match &plan.nodes[node].relation {
        // While a subquery is bound, it may read a column of the query around it.
        _ if column >= width(node) => Vec::new(),
        Relation::Join { left, kind: JoinKind::Existence(_), .. } if column >= width(*left) => {
            Vec::new()
        }
        Relation::Project { from, exprs } => if_column(*from, exprs.get(column)),
        Relation::Aggregate { from, keys, .. } if column < keys.len() => {
            if_column(*from, keys.get(column))
        }
        Relation::Aggregate { from, keys, calls } => {
            let call = &calls[column - keys.len()];
            match call.function {
                Aggregate::Min | Aggregate::Max | Aggregate::First | Aggregate::Last => {
                    if_column(*from, call.argument.as_ref())
                }
                _ => Vec::new(),
            }
        }
        Relation::Join { left, right, .. } => match column.checked_sub(width(*left)) {
            Some(column) => vec![(*right, column)],
            None => vec![(*left, column)],
        },
        other => {
            let sources = other.sources().into_iter();
            sources.filter(|&from| column < width(from)).map(|from| (from, column)).collect()
        }
    }
}
