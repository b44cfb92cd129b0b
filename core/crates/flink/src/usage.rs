//! What the readers of each node need of it, worked out from the outputs back.

use tumblehop_data::Value;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, Plan, Relation};

#[derive(Clone, Default)]
pub struct Usage {
    /// Nodes and outputs.
    pub readers: usize,
    /// Whether a table function or `OVER` further on needs Flink's time attribute.
    pub needs_clock: bool,
    /// Whether an aggregate reads these very rows, and may need their window's bounds.
    pub is_grouped: bool,
    /// A column that windows or `OVER` go by, which is where an input's watermark belongs.
    pub time: Option<usize>,
    /// Columns of which a filter further on keeps only the first few values, and how many.
    pub capped: Vec<(usize, i64)>,
}

pub fn survey(plan: &Plan, outputs: &[usize]) -> Vec<Usage> {
    let mut all = vec![Usage::default(); plan.nodes.len()];
    outputs.iter().for_each(|&output| all[plan.outputs[output].node].readers += 1);
    for node in (0..plan.nodes.len()).rev() {
        if all[node].readers == 0 {
            continue;
        }
        let asked = ask(plan, node, &all[node]);
        for source in plan.nodes[node].relation.sources() {
            let usage = &mut all[source];
            usage.readers += 1;
            usage.needs_clock |= asked.needs_clock;
            usage.is_grouped |= asked.is_grouped;
            usage.time = asked.time.or(usage.time);
            usage.capped.extend(&asked.capped);
            usage.capped.sort_unstable();
            usage.capped.dedup();
        }
    }
    all
}

/// What a node asks of its sources, given what is asked of it.
fn ask(plan: &Plan, node: NodeId, own: &Usage) -> Usage {
    let by_time = |time| Usage { needs_clock: true, time, ..Usage::default() };
    match &plan.nodes[node].relation {
        Relation::Project { exprs, .. } => Usage {
            time: own.time.and_then(|column| exprs[column].as_column()),
            capped: own
                .capped
                .iter()
                .filter_map(|&(column, most)| Some((exprs[column].as_column()?, most)))
                .collect(),
            ..*own
        },
        Relation::Filter { condition, .. } => {
            let mut asked = own.clone();
            asked.capped.extend(condition.conjuncts().into_iter().filter_map(capped_column));
            asked
        }
        Relation::Union(_) | Relation::Stream { .. } | Relation::Final { .. } => own.clone(),
        Relation::Sort { limit: None, .. } => own.clone(),
        Relation::Window { time, .. } => by_time(Some(*time)),
        Relation::Over { order, .. } => match &order[..] {
            [key] if own.capped.is_empty() && !key.descending => by_time(key.expr.as_column()),
            _ => Usage::default(),
        },
        Relation::Aggregate { .. } => {
            Usage { needs_clock: own.needs_clock, is_grouped: true, ..Usage::default() }
        }
        _ => Usage::default(),
    }
}

fn capped_column(condition: &Expr) -> Option<(usize, i64)> {
    let (operator, args) = condition.as_call()?;
    let (column, cap) = match (operator, args) {
        ("<" | "<=" | "=", [column, cap]) | ("BETWEEN", [column, _, cap])
            if column.as_column().is_some() =>
        {
            (column, cap)
        }
        (">" | ">=" | "=", [cap, column]) => (column, cap),
        _ => return None,
    };
    let &Value::BigInt(cap) = cap.as_literal()? else { return None };
    Some((column.as_column()?, cap.saturating_sub(matches!(operator, "<" | ">").into())))
}
