//! Follows an output's columns back through the plan, to tell which window or record a result row is of.

use std::collections::HashSet;

use tumblehop_diagnostics::Span;
use tumblehop_plan::{NodeId, Plan, Relation, copied_from};

/// Somewhere that a column's values passed unchanged. A span names a table function or a `KEEP`.
#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    Start(Span),
    End(Span),
    /// `window_time`.
    Time(Span),
    Through(Span, String),
    Input {
        input: usize,
        column: usize,
    },
}

/// Each column's origins. A computed column has none.
pub struct Lineage(pub Vec<Vec<Origin>>);

impl Lineage {
    pub fn of(plan: &Plan, node: NodeId) -> Self {
        Self(
            (0..plan.nodes[node].columns.len()).map(|column| origins(plan, node, column)).collect(),
        )
    }

    pub fn column_from(&self, origin: &Origin) -> Option<usize> {
        self.0.iter().position(|origins| origins.contains(origin))
    }
}

fn origins(plan: &Plan, node: NodeId, column: usize) -> Vec<Origin> {
    let width = |node: NodeId| plan.nodes[node].columns.len();
    let (mut found, mut pending, mut seen) = (Vec::new(), vec![(node, column)], HashSet::new());
    while let Some((position, column)) = pending.pop() {
        let node = &plan.nodes[position];
        let Some(field) = node.columns.get(column).filter(|_| seen.insert((position, column)))
        else {
            continue;
        };
        let through = |span| Origin::Through(span, field.name.clone());
        match &node.relation {
            &Relation::Input(input) => {
                found.push(Origin::Input { input, column });
                found.extend(plan.inputs[input].keep.as_ref().map(|keep| through(keep.span)));
            }
            // MIN, MAX and their like copy a value too, but it does not identify the group's rows.
            Relation::Aggregate { keys, .. } if column >= keys.len() => continue,
            &Relation::Window { from, .. } => match column.checked_sub(width(from)) {
                Some(0) => found.push(Origin::Start(node.span)),
                Some(1) => found.push(Origin::End(node.span)),
                Some(_) => found.push(Origin::Time(node.span)),
                None => found.push(through(node.span)),
            },
            Relation::Retain { keep, .. } => found.push(through(keep.span)),
            _ => {}
        }
        pending.extend(copied_from(plan, position, column));
    }
    found
}
