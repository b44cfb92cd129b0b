//! Whether some columns identify the rows of a node, as Flink computes them.

use tumblehop_plan::{Keep, Key, NodeId, Plan, Relation};
use tumblehop_windows::retention::Policy;

/// Whether no two rows of `node` have the same values in `columns`.
///
/// The plan's keys answer this, except in two cases that are no key to the engine, for which the
/// search goes on to earlier nodes. `KEEP 1 ROW PER (…)` makes its groups unique. A stream keeps
/// its source's key, because only a stream of inserts is exported.
pub fn is_unique(plan: &Plan, mut node: NodeId, mut columns: Vec<usize>) -> bool {
    loop {
        let covers = |key: &[usize]| key.iter().all(|column| columns.contains(column));
        let keeps_one_row =
            |keep: &Keep| max_rows_per_group(keep.policy) == Some(1) && covers(&keep.per);
        // An implied key is not relied on: after an outer join, two rows may have NULL in all of
        // it.
        if plan.nodes[node].key.as_ref().and_then(Key::declared_columns).is_some_and(covers) {
            return true;
        }
        node = match &plan.nodes[node].relation {
            Relation::Input(input) => {
                return plan.inputs[*input].keep.as_ref().is_some_and(keeps_one_row);
            }
            Relation::Retain { keep, .. } if keeps_one_row(keep) => return true,
            Relation::Project { from, exprs } => {
                columns = columns.iter().filter_map(|&at| exprs.get(at)?.as_column()).collect();
                *from
            }
            Relation::Filter { from, .. }
            | Relation::Over { from, .. }
            | Relation::Sort { from, .. }
            | Relation::Retain { from, .. }
            | Relation::Stream { from }
            | Relation::CurrentTime { from, .. }
            | Relation::Emit { from, .. } => *from,
            _ => return false,
        };
    }
}

fn max_rows_per_group(policy: Policy) -> Option<u64> {
    match policy {
        Policy::EveryRows { count } => Some(count),
        Policy::Rows { count, slack } => Some(count.saturating_add(slack - 1)),
        _ => None,
    }
}
