//! Finds each `GROUP BY` on the bounds of a table function, and whether the two can be one operator.
//!
//! Fused, a HOP adds a row to one slice and not to each of its windows, and a SESSION merges
//! accumulators and keeps no rows.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::logical::{AggregateCall, NodeId, Plan, Relation, Windowing};

/// What a column depends on, somewhere above a table function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Dependence {
    /// On the row alone. With a position, it is that column of the function's input.
    Row(Option<usize>),
    /// It is `window_start`, `window_end` or `window_time`, as 0, 1 and 2.
    Bound(usize),
    /// It is computed from a bound.
    Window,
}

impl Dependence {
    /// `columns` are those of the columns that `expr` reads.
    pub fn of(expr: &Expr, columns: &[Self]) -> Self {
        match expr.as_column() {
            Some(column) => columns[column],
            None if expr.reads(&|column| !columns[column].is_row()) => Self::Window,
            None => Self::Row(None),
        }
    }

    /// Those of a table function's own columns, if its input has `width`.
    pub fn of_table_function(width: usize) -> Vec<Self> {
        (0..width).map(|column| Self::Row(Some(column))).chain((0..3).map(Self::Bound)).collect()
    }

    pub fn is_row(self) -> bool {
        matches!(self, Self::Row(_))
    }
}

#[derive(Clone, Debug)]
pub struct WindowGrouping {
    /// The table function.
    pub window: NodeId,
    /// The projections and filters between it and the aggregate, lowest first.
    pub chain: Vec<NodeId>,
    pub keys: Vec<Dependence>,
    pub is_fused: bool,
}

/// For each node that is an aggregate by some bound of a window, how it groups.
pub fn window_groupings(plan: &Plan) -> Vec<Option<WindowGrouping>> {
    (0..plan.nodes.len()).map(|id| WindowGrouping::of(plan, id)).collect()
}

impl WindowGrouping {
    /// `None` unless the node is an aggregate by some bound of a window.
    pub fn of(plan: &Plan, id: NodeId) -> Option<Self> {
        match &plan.nodes[id].relation {
            Relation::Aggregate { from, keys, calls } => grouping(plan, *from, keys, calls),
            _ => None,
        }
    }
}

fn grouping(
    plan: &Plan,
    from: NodeId,
    keys: &[Expr],
    calls: &[AggregateCall],
) -> Option<WindowGrouping> {
    let (mut window, mut chain) = (from, Vec::new());
    while let Relation::Project { from, .. } | Relation::Filter { from, .. } =
        plan.nodes[window].relation
    {
        chain.push(window);
        window = from;
    }
    chain.reverse();
    let Relation::Window { from, windowing, keys: session_keys, .. } = &plan.nodes[window].relation
    else {
        return None;
    };

    let mut columns = Dependence::of_table_function(plan.nodes[*from].columns.len());
    let mut filters_ignore_window = true;
    for &node in &chain {
        match &plan.nodes[node].relation {
            Relation::Project { exprs, .. } => {
                columns = exprs.iter().map(|expr| Dependence::of(expr, &columns)).collect();
            }
            Relation::Filter { condition, .. } => {
                filters_ignore_window &= Dependence::of(condition, &columns).is_row();
            }
            _ => {}
        }
    }
    let keys: Vec<Dependence> = keys.iter().map(|key| Dependence::of(key, &columns)).collect();
    if !keys.iter().any(|key| matches!(key, Dependence::Bound(_))) {
        return None;
    }
    let mut arguments = calls.iter().flat_map(AggregateCall::expressions);
    let calls_ignore_window = arguments.all(|expr| Dependence::of(expr, &columns).is_row());
    let is_fused = filters_ignore_window
        && calls_ignore_window
        && is_one_window(*windowing, session_keys, &keys)
        && can_share_state(*windowing, calls);
    Some(WindowGrouping { window, chain, keys, is_fused })
}

/// Whether a group is exactly one window of one key.
fn is_one_window(windowing: Windowing, session_keys: &[usize], keys: &[Dependence]) -> bool {
    if keys.contains(&Dependence::Window) {
        return false;
    }
    match windowing {
        // The windows of a CUMULATE share their start.
        Windowing::Fixed(fixed) => {
            !fixed.is_cumulative() || keys.iter().any(|key| matches!(key, Dependence::Bound(1 | 2)))
        }
        Windowing::Session(_) => {
            let is_session_key = |key: &Dependence| match key {
                Dependence::Row(column) => {
                    column.is_some_and(|column| session_keys.contains(&column))
                }
                _ => true,
            };
            keys.iter().all(is_session_key)
                && session_keys.iter().all(|&key| keys.contains(&Dependence::Row(Some(key))))
        }
    }
}

/// Windows that overlap are combined from slices, which pays only for calls with a small state.
fn can_share_state(windowing: Windowing, calls: &[AggregateCall]) -> bool {
    let overlaps = matches!(windowing, Windowing::Fixed(fixed) if fixed.overlaps());
    !overlaps || calls.iter().all(|call| call.function.has_fixed_size_state(call.distinct))
}
