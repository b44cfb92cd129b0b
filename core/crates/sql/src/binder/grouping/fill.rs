//! Binds `FILL` and `FILL PREVIOUS`, after `GROUP BY`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::passes::{Dependence, WindowGrouping};
use tumblehop_plan::{
    Aggregate, AggregateCall, Fill, FilledColumn, NodeId, Plan, Relation, Windowing,
};

use crate::binder::state::Binder;
use crate::syntax::tree;

impl Binder<'_> {
    /// Adds the node that fills the empty windows of `aggregate`.
    #[inline(never)]
    pub(in crate::binder) fn add_fill(&mut self, aggregate: NodeId, written: tree::Fill) -> NodeId {
        if let Some(filled) = self.fill_grouping_sets(aggregate, written) {
            return filled;
        }
        let grouping = WindowGrouping::of(&self.bound.plan, aggregate);
        // After an error the window may be missing, and that is not this clause's fault.
        if grouping.is_none() && self.error_count > 0 {
            return aggregate;
        }
        match fill(&self.bound.plan, aggregate, grouping, written) {
            Ok(fill) => {
                let relation = Relation::Fill { from: aggregate, fill };
                self.add_with_same_columns(aggregate, relation, written.span)
            }
            Err(error) => {
                self.report(error);
                aggregate
            }
        }
    }

    /// Fills each set that has a window. `None` if `node` is not of grouping sets, or none has.
    fn fill_grouping_sets(&mut self, node: NodeId, written: tree::Fill) -> Option<NodeId> {
        match self.bound.plan.nodes[node].relation.clone() {
            Relation::Project { from, exprs } => {
                WindowGrouping::of(&self.bound.plan, from)?;
                let from = self.add_fill(from, written);
                Some(self.add_with_same_columns(
                    node,
                    Relation::Project { from, exprs },
                    written.span,
                ))
            }
            Relation::Union(sets) => {
                let key_count = self.bound.plan.nodes[node].key.as_ref()?.columns.len() - 1;
                let filled =
                    sets.iter().map(|&set| self.fill_grouping_sets(set, written).unwrap_or(set));
                let filled: Vec<NodeId> = filled.collect();
                (filled != sets).then(|| self.unite_grouping_sets(filled, key_count, written.span))
            }
            _ => None,
        }
    }
}

fn fill(
    plan: &Plan,
    aggregate: NodeId,
    grouping: Option<WindowGrouping>,
    written: tree::Fill,
) -> Result<Fill> {
    let error = |span, message: &str, hint: &str| {
        Err(Diagnostic::error(Code::Grouping, message).with_hint(hint).at(span))
    };
    let (Relation::Aggregate { keys, calls, .. }, Some(grouping)) =
        (&plan.nodes[aggregate].relation, grouping)
    else {
        let hint = "Read from TUMBLE, HOP or CUMULATE with no join in between, and group by window_start or window_end itself.";
        return error(written.span, "FILL needs a GROUP BY on the bounds of a window.", hint);
    };
    let Relation::Window { windowing: Windowing::Fixed(grid), .. } =
        plan.nodes[grouping.window].relation
    else {
        let message = "FILL needs fixed windows, but a session exists only where there are rows.";
        return error(written.span, message, "Use TUMBLE, HOP or CUMULATE, or remove FILL.");
    };
    let mut columns = Vec::new();
    for (key, dependence) in keys.iter().zip(&grouping.keys) {
        columns.push(match *dependence {
            Dependence::Row(_) => FilledColumn::Key,
            Dependence::Bound(bound) => FilledColumn::Bound(bound),
            Dependence::Window => {
                let message = "With FILL, a key can't be computed from the bounds of the window.";
                let hint = "Group by the bound itself, and compute this in the select list.";
                return error(key.span, message, hint);
            }
        });
    }
    if grid.is_cumulative() && !columns.iter().any(|it| matches!(it, FilledColumn::Bound(1 | 2))) {
        let message = "FILL can't tell the windows of a CUMULATE apart by their start.";
        return error(written.span, message, "Add window_end to GROUP BY.");
    }
    let of_call = |call: &AggregateCall| match call.function {
        Aggregate::Count => FilledColumn::Zero,
        _ if written.repeats_previous => FilledColumn::Previous,
        _ => FilledColumn::Null,
    };
    columns.extend(calls.iter().map(of_call));
    Ok(Fill { grid, columns })
}
