//! Finds the columns that hold a row's processing time.

use crate::lineage::column_lineage;
use crate::logical::{CurrentTime, NodeId, Plan, Relation};

/// Whether the column is `PROCTIME()`, or an unchanged copy of it.
pub fn is_arrival_time(plan: &Plan, node: NodeId, column: usize) -> bool {
    column_lineage(plan, node, column).into_iter().any(|(node, column)| {
        match plan.nodes[node].relation {
            Relation::Input(input) => plan.inputs[input].is_proctime(column),
            Relation::CurrentTime { from, time: CurrentTime::Arrival } => {
                column == plan.nodes[from].columns.len()
            }
            _ => false,
        }
    })
}
