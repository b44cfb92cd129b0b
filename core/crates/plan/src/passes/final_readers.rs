//! Finds the nodes whose rows only `EMIT FINAL` will read, so that their work can wait until then.

use tumblehop_diagnostics::prelude::*;

use crate::logical::{CurrentTime, EmitPolicy, JoinKind, Plan, Relation};

/// For each node, whether none of `outputs` can see its rows before they are final.
pub fn read_only_when_final(plan: &Plan, outputs: impl Iterator<Item = usize>) -> Vec<bool> {
    // `None` until the node has a reader.
    let mut only_final: Vec<Option<bool>> = vec![None; plan.nodes.len()];
    for output in outputs {
        only_final[plan.outputs[output].node] = Some(false);
    }
    for (id, node) in plan.nodes.iter().enumerate().rev() {
        let Some(own) = only_final[id] else { continue };
        let reads_only_final = match node.relation {
            Relation::Emit { policy, .. } => own || policy == EmitPolicy::FINAL,
            // Their rows depend on each change on the way, and not just on the last.
            Relation::Retain { .. } | Relation::Stream { .. } => false,
            // Theirs depend on when each change comes.
            Relation::CurrentTime {
                time: CurrentTime::Arrival | CurrentTime::Watermark(_),
                ..
            }
            | Relation::Join { kind: JoinKind::Lookup { .. }, .. } => false,
            _ => own,
        };
        for source in node.relation.sources() {
            *only_final[source].get_or_insert(true) &= reads_only_final;
        }
    }
    only_final.into_iter().map(|only_final| only_final == Some(true)).collect()
}
