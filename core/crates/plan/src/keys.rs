//! Derives the [`Key`] of a node of the logical plan from the keys of its sources.

use tumblehop_data::Shape;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::logical::{JoinKind, Key, Node, NodeId, Plan, Relation, Windowing};

/// The key of node `id`, which has this `relation`. Of `plan`, it reads only the relation's
/// sources and input, so the node need not have been added yet.
pub fn derive_key(plan: &Plan, id: NodeId, relation: &Relation) -> Option<Key> {
    match relation {
        Relation::Input(input) => {
            let columns = &plan.inputs[*input].key;
            if columns.is_empty() { None } else { Some(Key::declared(id, columns.clone())) }
        }
        Relation::Aggregate { keys, .. } => Some(Key::declared(id, (0..keys.len()).collect())),
        Relation::Retain { key: Some(columns), .. } => Some(Key::declared(id, columns.clone())),
        Relation::Values(_)
        | Relation::Series(_)
        | Relation::Union(_)
        | Relation::Stream { .. } => None,
        Relation::Unnest { from, array, .. } => {
            let (mut key, is_map) =
                (plan.nodes[*from].key.clone()?, matches!(array.ty.shape(), Some(Shape::Map(..))));
            key.columns.push(plan.nodes[*from].columns.len() + 1 + usize::from(is_map));
            Some(Key { is_implied: true, ..key })
        }
        Relation::Project { from, exprs } => projected_key(&plan.nodes[*from], exprs),
        Relation::Window { from, windowing, .. } => windowed_key(&plan.nodes[*from], *windowing),
        Relation::Join { left, right, kind, condition } => {
            let columns =
                join_key(&plan.nodes[*left], &plan.nodes[*right], *kind, condition.as_ref())?;
            Some(Key { columns, dropped: None, declared_by: None, is_implied: true })
        }
        Relation::Filter { from, .. }
        | Relation::CurrentTime { from, .. }
        | Relation::Over { from, .. }
        | Relation::Sort { from, .. }
        | Relation::Retain { from, key: None, .. }
        | Relation::Fill { from, .. }
        | Relation::Emit { from, .. } => plan.nodes[*from].key.clone(),
    }
}

fn projected_key(source: &Node, exprs: &[Expr]) -> Option<Key> {
    let mut key = source.key.clone()?;
    for column in core::mem::take(&mut key.columns) {
        if let Some(position) = exprs.iter().position(|expr| expr.as_column() == Some(column)) {
            key.columns.push(position);
        } else if key.dropped.is_none() {
            key.dropped = Some(source.columns[column].name.clone());
        }
    }
    Some(key)
}

/// Overlapping windows emit a row once for each window, so their bounds join the key.
fn windowed_key(source: &Node, windowing: Windowing) -> Option<Key> {
    let mut key = source.key.clone()?;
    if matches!(windowing, Windowing::Fixed(fixed) if fixed.overlaps()) {
        let window_start = source.columns.len();
        key.columns.extend([window_start, window_start + 1]);
    }
    key.is_implied = true;
    Some(key)
}

/// Where each row of one side matches at most one row of the other, that side's key is enough.
fn join_key(
    left: &Node,
    right: &Node,
    kind: JoinKind,
    condition: Option<&Expr>,
) -> Option<Vec<usize>> {
    let left_width = left.columns.len();
    let shifted_key = |side: &Node, shift: usize| -> Option<Vec<usize>> {
        let columns = side.key.as_ref()?.complete_columns()?;
        Some(columns.iter().map(|column| shift + column).collect())
    };
    let (left_key, right_key) = (shifted_key(left, 0), shifted_key(right, left_width));

    let mut is_equated = vec![false; left_width + right.columns.len()];
    for term in condition.map(Expr::conjuncts).unwrap_or_default() {
        if let Some(("=", [a, b])) = term.as_call()
            && let (Some(a), Some(b)) = (a.as_column(), b.as_column())
            && (a < left_width) != (b < left_width)
            // A subquery's condition may read a column of the query around it.
            && a.max(b) < is_equated.len()
        {
            (is_equated[a], is_equated[b]) = (true, true);
        }
    }
    let is_looked_up = |key: &Option<Vec<usize>>| {
        key.as_ref().is_some_and(|key| key.iter().all(|&column| is_equated[column]))
    };
    match kind {
        JoinKind::AsOf(_) | JoinKind::Existence(_) => left_key,
        JoinKind::Inner | JoinKind::Left | JoinKind::Lookup { .. } if is_looked_up(&right_key) => {
            left_key
        }
        JoinKind::Inner | JoinKind::Right if is_looked_up(&left_key) => right_key,
        _ => Some([left_key?, right_key?].concat()),
    }
}
