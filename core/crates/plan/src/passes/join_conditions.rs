//! Pushes conditions down into the inner joins that can check them.
//!
//! `FROM a, b, c WHERE a.k = b.k AND b.k = c.k` is two cross joins under a filter. With each equality
//! in the lowest join that has its columns, both become hash joins.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::logical::{JoinKind, NodeId, Plan, Relation};

pub struct JoinConditions<'plan> {
    /// For each join, all that it must check.
    pub conjuncts: Vec<Vec<&'plan Expr>>,
    /// For each filter, whether the join below it does all its work.
    pub is_pushed_down: Vec<bool>,
}

pub fn join_conditions(plan: &Plan) -> JoinConditions<'_> {
    let mut conjuncts = vec![Vec::new(); plan.nodes.len()];
    let mut is_pushed_down = vec![false; plan.nodes.len()];
    let readers = count_readers(plan);
    // A join that something else reads too must keep its rows for that.
    let accepts = |node: NodeId| {
        readers[node] == 1
            && matches!(plan.nodes[node].relation, Relation::Join { kind: JoinKind::Inner, .. })
    };
    for (id, node) in plan.nodes.iter().enumerate().rev() {
        match &node.relation {
            Relation::Filter { from, condition } if accepts(*from) => {
                conjuncts[*from].extend(condition.conjuncts());
                is_pushed_down[id] = true;
            }
            Relation::Join { left, kind, condition, .. } => {
                let own = condition.iter().flat_map(Expr::conjuncts);
                let can_push = *kind == JoinKind::Inner && accepts(*left);
                let left_width = plan.nodes[*left].columns.len();
                for conjunct in own.chain(core::mem::take(&mut conjuncts[id])) {
                    let is_left_only = can_push && !conjunct.reads(&|column| column >= left_width);
                    conjuncts[if is_left_only { *left } else { id }].push(conjunct);
                }
            }
            _ => {}
        }
    }
    JoinConditions { conjuncts, is_pushed_down }
}

fn count_readers(plan: &Plan) -> Vec<usize> {
    let mut readers = vec![0; plan.nodes.len()];
    let sources = plan.nodes.iter().flat_map(|node| node.relation.sources());
    for node in sources.chain(plan.outputs.iter().map(|output| output.node)) {
        readers[node] += 1;
    }
    readers
}
