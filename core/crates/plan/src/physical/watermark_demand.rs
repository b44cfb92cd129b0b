//! Finds the watermarks that something reads. Keeping one behind the rows that an operator holds
//! costs time for each row, and most queries end before anything could use it.

use tumblehop_diagnostics::prelude::*;

use super::nodes::{Operator, PhysicalPlan};
use super::specs::EvictionWatermark;

/// By watermark.
pub fn read_watermarks(plan: &PhysicalPlan) -> Vec<bool> {
    let mut is_read = vec![false; plan.watermarks.len()];
    let mut read = |columns: &[EvictionWatermark]| {
        columns.iter().for_each(|column| is_read[column.watermark.0] = true);
    };
    plan.sinks.iter().for_each(|sink| read(&sink.retention));
    for node in &plan.nodes {
        match &node.operator {
            Operator::Emit(spec) => {
                read(&spec.emit_when);
                read(&spec.final_when);
            }
            Operator::Project(_) | Operator::Filter(_) | Operator::Union => {}
            // Any other operator may evict by any watermark of its inputs.
            _ => {
                for &input in &node.inputs {
                    for (column, properties) in
                        plan.nodes[input].properties.columns.iter().enumerate()
                    {
                        if let Some(watermark) = properties.watermark {
                            read(&[EvictionWatermark { column, watermark: watermark.id }]);
                        }
                    }
                }
            }
        }
    }
    for (id, watermark) in plan.watermarks.iter().enumerate().rev() {
        // Only the held ones are costly, and an operator may read any other that it sets itself.
        is_read[id] |= !matches!(watermark.rule, super::WatermarkRule::Held { .. })
            && !matches!(
                plan.nodes[watermark.node].operator,
                Operator::Project(_) | Operator::Union
            );
        if is_read[id] {
            watermark.rule.sources().iter().for_each(|(source, _)| is_read[source.0] = true);
        }
    }
    is_read
}
