//! Finds the watermarks that something reads. Keeping one behind the rows that an operator holds
//! costs time for each row, and most queries end before anything could use it.

use tumblehop_diagnostics::prelude::*;

use super::nodes::{Operator, PhysicalPlan};
use super::specs::WatermarkRule;

/// By watermark.
pub fn read_watermarks(plan: &PhysicalPlan) -> Vec<bool> {
    let mut is_read = vec![false; plan.watermarks.len()];
    for column in plan.sinks.iter().flat_map(|sink| &sink.retention) {
        is_read[column.watermark.0] = true;
    }
    for node in &plan.nodes {
        if let Operator::Emit(spec) = &node.operator {
            let columns = spec.emit_when.iter().chain(&spec.also_retract_when);
            columns.for_each(|column| is_read[column.watermark.0] = true);
        } else if may_evict(&node.operator) {
            let columns =
                node.inputs.iter().flat_map(|&input| &plan.nodes[input].properties.columns);
            for watermark in columns.filter_map(|column| column.watermark) {
                is_read[watermark.id.0] = true;
            }
        }
    }
    // A rule reads only watermarks before its own.
    for (id, watermark) in plan.watermarks.iter().enumerate().rev() {
        let is_held = matches!(watermark.rule, WatermarkRule::Held { .. });
        is_read[id] |= !is_held && may_evict(&plan.nodes[watermark.node].operator);
        if is_read[id] {
            watermark.rule.sources().iter().for_each(|(source, _)| is_read[source.0] = true);
        }
    }
    is_read
}

/// Whether it may evict by any watermark of its inputs, or by one that it derives from those.
fn may_evict(operator: &Operator) -> bool {
    !matches!(operator, Operator::Project(_) | Operator::Filter(_) | Operator::Union)
}
