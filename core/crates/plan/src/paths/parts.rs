//! Where each kind of relation refers to its sources, and to their columns outside expressions.

use tumblehop_diagnostics::prelude::*;

use crate::logical::{CurrentTime, JoinKind, NodeId, Relation};

/// Its sources, and the columns of theirs that it names.
pub fn references(relation: &mut Relation) -> (Vec<&mut NodeId>, Vec<&mut usize>) {
    match relation {
        Relation::Input(_) | Relation::Values(_) | Relation::Series(_) => (Vec::new(), Vec::new()),
        Relation::Join { left, right, .. } => (vec![left, right], Vec::new()),
        Relation::Union(all) => (all.iter_mut().collect(), Vec::new()),
        Relation::Window { from, time, keys, .. } => {
            (vec![from], keys.iter_mut().chain([time]).collect())
        }
        Relation::Retain { from, keep, key } => {
            (vec![from], keep.per.iter_mut().chain(key.iter_mut().flatten()).collect())
        }
        Relation::CurrentTime { from, time: CurrentTime::Watermark(column) } => {
            (vec![from], vec![column])
        }
        Relation::CurrentTime { from, .. }
        | Relation::Project { from, .. }
        | Relation::Filter { from, .. }
        | Relation::Aggregate { from, .. }
        | Relation::Over { from, .. }
        | Relation::Sort { from, .. }
        | Relation::Unnest { from, .. }
        | Relation::Stream { from }
        | Relation::Fill { from, .. }
        | Relation::Emit { from, .. } => (vec![from], Vec::new()),
    }
}

/// The sources all of whose columns come first in its result, before any of its own.
pub fn passed_sources(relation: &Relation) -> Vec<NodeId> {
    match relation {
        Relation::Project { .. }
        | Relation::Aggregate { .. }
        | Relation::Fill { .. }
        | Relation::Union(_) => Vec::new(),
        Relation::Join { left, kind: JoinKind::Existence(_), .. } => vec![*left],
        _ => relation.sources(),
    }
}
