//! A look at the plan from its outputs back: what is needed, and what an operator can do for the
//! one that reads it.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::physical::TopN;
use tumblehop_plan::{AggregateCall, JoinKind, NodeId, OverCall, Plan, Relation, Windowing};

/// What a column is, somewhere above a table function.
#[derive(Clone, Copy, PartialEq)]
pub enum Part {
    /// The same in all of a row's windows. With a position, that column of the function's input.
    Row(Option<usize>),
    /// `window_start`, `window_end` or `window_time`, as 0, 1 and 2.
    Bound(usize),
    /// Worked out from a bound.
    Mixed,
}

impl Part {
    pub fn of(expr: &Expr, parts: &[Part]) -> Self {
        match expr.as_column() {
            Some(column) => parts[column],
            None if expr.reads(&|column| !matches!(parts[column], Self::Row(_))) => Self::Mixed,
            None => Self::Row(None),
        }
    }

    /// The columns of a table function that has `width` of them.
    pub fn of_window(width: usize) -> Vec<Self> {
        (0..width - 3)
            .map(|column| Self::Row(Some(column)))
            .chain((0..3).map(Self::Bound))
            .collect()
    }
}

/// A `GROUP BY` on the bounds of a table function.
#[derive(Clone)]
pub struct Grouping {
    pub window: NodeId,
    /// The projections and filters between them, lowest first.
    pub chain: Vec<NodeId>,
    pub keys: Vec<Part>,
    pub is_fused: bool,
}

#[derive(Clone, Default)]
struct Facts {
    /// The outputs that depend on it.
    outputs: Vec<usize>,
    readers: usize,
    /// For a filter: the join below does its work.
    is_folded: bool,
    /// For a join: all that it must check.
    conditions: Vec<Expr>,
    /// For `OVER`: the call whose value is filtered, and the largest that passes.
    top: Option<(usize, u64)>,
    grouping: Option<Grouping>,
}

pub struct Survey(Vec<Facts>);

impl Survey {
    pub fn of(plan: &Plan, outputs: &[usize]) -> Self {
        let mut survey = Self(vec![Facts::default(); plan.nodes.len()]);
        let sources = plan.nodes.iter().flat_map(|node| node.relation.sources());
        sources
            .chain(plan.outputs.iter().map(|output| output.node))
            .for_each(|node| survey.0[node].readers += 1);
        outputs.iter().for_each(|&output| survey.0[plan.outputs[output].node].outputs.push(output));

        for (id, node) in plan.nodes.iter().enumerate().rev() {
            if !survey.is_needed(id) {
                continue;
            }
            match &node.relation {
                Relation::Filter { from, condition } => survey.filter(plan, id, *from, condition),
                Relation::Join { left, kind, condition, .. } => {
                    survey.join(plan, id, *left, *kind, condition.as_ref())
                }
                Relation::Aggregate { from, keys, calls } => {
                    survey.0[id].grouping = grouping(plan, *from, keys, calls)
                }
                _ => {}
            }
            // A grouping builds its own table function, and reads what that reads.
            let reader = survey.0[id].grouping.as_ref().map_or(id, |grouping| grouping.window);
            for source in plan.nodes[reader].relation.sources() {
                let mut more = survey.0[id].outputs.clone();
                more.retain(|output| !survey.0[source].outputs.contains(output));
                survey.0[source].outputs.append(&mut more);
            }
        }
        survey
    }

    pub fn is_needed(&self, node: NodeId) -> bool {
        !self.outputs(node).is_empty()
    }

    pub fn outputs(&self, node: NodeId) -> &[usize] {
        &self.0[node].outputs
    }

    pub fn is_folded(&self, filter: NodeId) -> bool {
        self.0[filter].is_folded
    }

    pub fn conditions(&self, join: NodeId) -> &[Expr] {
        &self.0[join].conditions
    }

    pub fn top(&self, over: NodeId) -> Option<TopN> {
        self.0[over]
            .top
            .map(|(call, most)| TopN { call: Some(call), range: 1..most.saturating_add(1) })
    }

    pub fn grouping(&self, aggregate: NodeId) -> Option<&Grouping> {
        self.0[aggregate].grouping.as_ref()
    }

    fn takes_conditions(&self, plan: &Plan, node: NodeId) -> bool {
        self.0[node].readers == 1
            && matches!(plan.nodes[node].relation, Relation::Join { kind: JoinKind::Inner, .. })
    }

    fn filter(&mut self, plan: &Plan, id: NodeId, from: NodeId, condition: &Expr) {
        if self.takes_conditions(plan, from) {
            // So that the equalities in the WHERE of a comma join are hashed.
            self.0[from].conditions.extend(condition.conjuncts().into_iter().cloned());
            self.0[id].is_folded = true;
        }
        for (mut column, most) in condition.conjuncts().into_iter().filter_map(upper_bound) {
            let mut node = from;
            while self.0[node].readers == 1 {
                match &plan.nodes[node].relation {
                    Relation::Project { from, exprs } => {
                        let Some(source) = exprs[column].as_column() else { break };
                        (node, column) = (*from, source);
                    }
                    Relation::Over { from, calls, .. } => {
                        let ranks = |call| {
                            matches!(
                                call,
                                &OverCall::RowNumber | &OverCall::Rank | &OverCall::DenseRank
                            )
                        };
                        let call = column.checked_sub(plan.nodes[*from].columns.len());
                        if let Some(call) = call.filter(|_| calls.iter().all(ranks)) {
                            self.0[node].top = Some((call, most));
                        }
                        break;
                    }
                    _ => break,
                }
            }
        }
    }

    fn join(
        &mut self,
        plan: &Plan,
        id: NodeId,
        left: NodeId,
        kind: JoinKind,
        condition: Option<&Expr>,
    ) {
        let own = condition.into_iter().flat_map(Expr::conjuncts).cloned();
        let passes_down = kind == JoinKind::Inner && self.takes_conditions(plan, left);
        let left_width = plan.nodes[left].columns.len();
        for condition in own.chain(core::mem::take(&mut self.0[id].conditions)) {
            let is_left_only = passes_down && !condition.reads(&|column| column >= left_width);
            self.0[if is_left_only { left } else { id }].conditions.push(condition);
        }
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

fn grouping(plan: &Plan, from: NodeId, keys: &[Expr], calls: &[AggregateCall]) -> Option<Grouping> {
    let (mut window, mut chain) = (from, Vec::new());
    while let Relation::Project { from, .. } | Relation::Filter { from, .. } =
        plan.nodes[window].relation
    {
        chain.push(core::mem::replace(&mut window, from));
    }
    chain.reverse();
    let Relation::Window { windowing, keys: session_keys, .. } = &plan.nodes[window].relation
    else {
        return None;
    };

    let mut parts = Part::of_window(plan.nodes[window].columns.len());
    let is_row = |expr: &Expr, parts: &[Part]| matches!(Part::of(expr, parts), Part::Row(_));
    let mut is_fused = true;
    for &node in &chain {
        match &plan.nodes[node].relation {
            Relation::Project { exprs, .. } => {
                parts = exprs.iter().map(|expr| Part::of(expr, &parts)).collect()
            }
            Relation::Filter { condition, .. } => is_fused &= is_row(condition, &parts),
            _ => {}
        }
    }
    let keys: Vec<Part> = keys.iter().map(|key| Part::of(key, &parts)).collect();
    let has = |bound| keys.contains(&Part::Bound(bound));
    if !(0..3).any(has) {
        return None;
    }
    is_fused &= !keys.contains(&Part::Mixed);
    is_fused &= calls.iter().all(|call| {
        let order = call.order.iter().map(|key| &key.expr);
        call.argument.iter().chain(&call.filter).chain(order).all(|expr| is_row(expr, &parts))
    });
    // Fusing needs a group to be exactly one window of one key.
    is_fused &= match windowing {
        Windowing::Fixed(fixed) => {
            let summarises = calls.iter().all(|call| call.function.summarises(call.distinct));
            (has(1) || has(2) || !fixed.is_cumulative()) && (summarises || !fixed.overlaps())
        }
        Windowing::Session(_) => {
            let is_session_key = |key: &Part| match key {
                Part::Row(column) => column.is_some_and(|column| session_keys.contains(&column)),
                _ => true,
            };
            keys.iter().all(is_session_key)
                && session_keys.iter().all(|&key| keys.contains(&Part::Row(Some(key))))
        }
    };
    Some(Grouping { window, chain, keys, is_fused })
}
