//! Finds the nodes that the wanted outputs depend on. The others get no operator.

use tumblehop_diagnostics::prelude::*;

use super::window_groupings::WindowGrouping;
use crate::logical::Plan;

/// For each node, those of `outputs` that depend on it.
pub fn dependent_outputs(
    plan: &Plan,
    outputs: &[usize],
    groupings: &[Option<WindowGrouping>],
) -> Vec<Vec<usize>> {
    let mut dependents = vec![Vec::new(); plan.nodes.len()];
    for &output in outputs {
        dependents[plan.outputs[output].node].push(output);
    }
    for id in (0..plan.nodes.len()).rev() {
        let (earlier, rest) = dependents.split_at_mut(id);
        if rest[0].is_empty() {
            continue;
        }
        // An aggregate over windows has a table function of its own, and reads what that reads.
        let reader = groupings[id].as_ref().map_or(id, |grouping| grouping.window);
        for source in plan.nodes[reader].relation.sources() {
            for output in &rest[0] {
                if !earlier[source].contains(output) {
                    earlier[source].push(*output);
                }
            }
        }
    }
    dependents
}
