//! Derives what the readers of each node need of it, from the outputs back to the inputs.

use tumblehop_plan::passes::{is_arrival_time, rank_limits};
use tumblehop_plan::{CurrentTime, JoinKind, NodeId, Plan, Relation};

#[derive(Clone, Default)]
pub struct Usage {
    /// How many nodes and outputs read it.
    pub readers: usize,
    /// Whether a table function, `OVER` or temporal join further on needs Flink's time attribute.
    pub needs_time_attribute: bool,
    /// Whether an aggregate reads these very rows, and may need their window's bounds.
    pub is_grouped: bool,
    /// A column that windows or `OVER` go by, which is where an input's watermark belongs.
    pub time: Option<usize>,
    /// For a top-N, how many rows of each partition a later filter keeps.
    pub rank_limit: Option<u64>,
}

pub fn derive_usage(plan: &Plan, outputs: &[usize]) -> Vec<Usage> {
    let mut all = vec![Usage::default(); plan.nodes.len()];
    outputs.iter().for_each(|&output| all[plan.outputs[output].node].readers += 1);
    for (usage, limit) in all.iter_mut().zip(rank_limits(plan, outputs)) {
        usage.rank_limit = limit.and_then(|limit| limit.tightest);
    }
    for node in (0..plan.nodes.len()).rev() {
        if all[node].readers == 0 {
            continue;
        }
        let required = usage_of_sources(plan, node, &all[node]);
        for source in plan.nodes[node].relation.sources() {
            let usage = &mut all[source];
            usage.readers += 1;
            usage.needs_time_attribute |= required.needs_time_attribute;
            usage.is_grouped |= required.is_grouped;
            usage.time = required.time.or(usage.time);
        }
    }
    all
}

/// What a node needs of its sources, given what its readers need of it.
fn usage_of_sources(plan: &Plan, node: NodeId, own: &Usage) -> Usage {
    let by_time = |time| Usage { needs_time_attribute: true, time, ..Usage::default() };
    match &plan.nodes[node].relation {
        Relation::Project { exprs, .. } => {
            Usage { time: own.time.and_then(|column| exprs[column].as_column()), ..*own }
        }
        Relation::Filter { .. }
        | Relation::Union(_)
        | Relation::Stream { .. }
        | Relation::Emit { .. } => own.clone(),
        Relation::Sort { limit: None, .. } => own.clone(),
        Relation::CurrentTime { time: CurrentTime::Watermark(column), .. } => {
            Usage { needs_time_attribute: true, time: Some(*column), ..*own }
        }
        Relation::CurrentTime { from, .. } => {
            Usage { time: own.time.filter(|&time| time < plan.nodes[*from].columns.len()), ..*own }
        }
        // These make a time attribute of their own.
        Relation::Window { from, time, .. } if is_arrival_time(plan, *from, *time) => {
            Usage::default()
        }
        Relation::Window { time, .. } => by_time(Some(*time)),
        Relation::Over { from, order, .. } => match &order[..] {
            [key] if key.expr.as_column().is_some_and(|at| is_arrival_time(plan, *from, at)) => {
                Usage::default()
            }
            [key] if own.rank_limit.is_none() && !key.descending => by_time(key.expr.as_column()),
            _ => Usage::default(),
        },
        Relation::Join { kind: JoinKind::AsOf(_), .. } => by_time(None),
        Relation::Aggregate { .. } => Usage {
            needs_time_attribute: own.needs_time_attribute,
            is_grouped: true,
            ..Usage::default()
        },
        _ => Usage::default(),
    }
}
