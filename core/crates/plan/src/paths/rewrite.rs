//! Builds a plan again, with the columns that paths are loaded into.

use tumblehop_data::{Field, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};

use super::Read;
use super::origins::through;
use super::parts::{passed_sources, references};
use crate::logical::{Aggregate, AggregateCall, Input, Node, NodeId, Plan, Relation};
use crate::{derive_key, derive_timecol};

/// Where the columns of a node of the old plan are in the new one, and the paths that it carries.
#[derive(Clone, Default)]
struct Layout {
    node: NodeId,
    columns: Vec<usize>,
    reads: Vec<(Read, usize)>,
    fields: Vec<Field>,
}

impl Layout {
    /// The layout of these nodes' columns, one node after another.
    fn joined(layouts: &[Self], nodes: &[NodeId]) -> Self {
        let mut all = Self::default();
        for layout in nodes.iter().map(|&node| &layouts[node]) {
            let (old_start, start) = (all.columns.len(), all.fields.len());
            for (read, position) in &layout.reads {
                all.reads.push((
                    Read { column: old_start + read.column, ..read.clone() },
                    start + position,
                ));
            }
            all.columns.extend(layout.columns.iter().map(|column| start + column));
            all.fields.extend_from_slice(&layout.fields);
        }
        all
    }

    /// Adds columns that the old node had too.
    fn keep(&mut self, fields: &[Field]) {
        self.columns.extend(self.fields.len()..self.fields.len() + fields.len());
        self.fields.extend_from_slice(fields);
    }

    /// Adds a column for `read`.
    fn carry(&mut self, read: &Read) {
        self.reads.push((read.clone(), self.fields.len()));
        let name = [&self.fields[self.columns[read.column]].name, &*read.steps].concat();
        self.fields.push(Field::new(tumblehop_data::path::display(&name), read.ty));
    }

    /// A placeholder, which is no column of the node, stays as it is.
    fn column(&self, old: usize) -> usize {
        self.columns.get(old).copied().unwrap_or(old)
    }

    fn find(&self, read: &Read) -> Option<usize> {
        self.reads.iter().find(|(known, _)| known == read).map(|&(_, position)| position)
    }

    /// The carried column that `read` leads to from `expr`, which is in terms of the old plan.
    fn carried(&self, expr: &Expr, Read { steps, ty, .. }: &Read) -> Expr {
        let place = through(0, expr, steps).and_then(|mut places| places.pop());
        match place.and_then(|it| self.find(&Read { column: it.column, steps: it.steps, ty: *ty }))
        {
            Some(position) => Expr::column(position, *ty, expr.span),
            None => Expr::literal(Value::Null, *ty, expr.span),
        }
    }

    fn rewrite(&self, mut pending: Vec<&mut Expr>) {
        while let Some(expr) = pending.pop() {
            if let Some(position) = Read::of(expr).and_then(|read| self.find(&read)) {
                expr.kind = ExprKind::Column(position);
                continue;
            }
            match &mut expr.kind {
                ExprKind::Column(column) => *column = self.column(*column),
                ExprKind::Call(_, args) => pending.extend(args),
                ExprKind::Literal(_) => {}
            }
        }
    }
}

/// `demands` are by node, and `loaded` by input.
pub fn rewrite(plan: &mut Plan, demands: &[Vec<Read>], loaded: &[Vec<Field>]) {
    let mut layouts: Vec<Layout> = Vec::new();
    for (mut node, wanted) in core::mem::take(&mut plan.nodes).into_iter().zip(demands) {
        let mut layout = match node.relation {
            Relation::Input(input) => {
                widen_input(&mut plan.inputs[input], &node, &loaded[input], wanted)
            }
            _ => rewrite_relation(plan, &layouts, &mut node, wanted),
        };
        layout.node = plan.nodes.len();
        node.columns.clone_from(&layout.fields);
        node.timecol = node.timecol.map(|column| layout.column(column));
        if let Some(key) = &mut node.key {
            key.columns.iter_mut().for_each(|column| *column = layout.column(*column));
            key.declared_by = key.declared_by.map(|old| layouts.get(old).unwrap_or(&layout).node);
        }
        plan.nodes.push(node);
        layouts.push(layout);
    }
    for output in 0..plan.outputs.len() {
        plan.outputs[output].node = in_old_order(plan, &layouts[plan.outputs[output].node], &[]);
    }
    plan.window_closings.iter_mut().for_each(|(node, _)| *node = layouts[*node].node);
}

/// The new columns come after the stored ones, and before the computed ones.
fn widen_input(input: &mut Input, node: &Node, loaded: &[Field], wanted: &[Read]) -> Layout {
    let (mut layout, stored) = (Layout::default(), input.columns.len());
    layout.keep(&input.columns);
    for Field { name, ty, .. } in loaded {
        layout.fields.push(Field::new(tumblehop_data::path::display(name), *ty));
    }
    layout.keep(&node.columns[stored..]);
    for read in wanted {
        let position = loaded.iter().position(|field| *field == read.field(&input.columns));
        layout.reads.extend(position.map(|position| (read.clone(), stored + position)));
    }
    input.columns.extend_from_slice(loaded);
    layout.rewrite(input.computed.iter_mut().map(|(_, expr)| expr).collect());
    let watermark =
        input.watermark.iter_mut().flat_map(|it| it.per.iter_mut().chain([&mut it.column]));
    for column in
        input.keep.iter_mut().flat_map(|keep| &mut keep.per).chain(&mut input.key).chain(watermark)
    {
        *column = layout.column(*column);
    }
    layout
}

fn rewrite_relation(
    plan: &mut Plan,
    layouts: &[Layout],
    node: &mut Node,
    wanted: &[Read],
) -> Layout {
    let mut layout = Layout::joined(layouts, &passed_sources(&node.relation));
    layout.keep(&node.columns[layout.columns.len()..]);
    if let Relation::Union(branches) = &mut node.relation {
        branches
            .iter_mut()
            .for_each(|branch| *branch = in_old_order(plan, &layouts[*branch], wanted));
        wanted.iter().for_each(|read| layout.carry(read));
        return layout;
    }
    let (old, source) = (node.relation.clone(), Layout::joined(layouts, &node.relation.sources()));
    let (sources, columns) = references(&mut node.relation);
    sources.into_iter().for_each(|from| *from = layouts[*from].node);
    columns.into_iter().for_each(|column| *column = source.column(*column));
    source.rewrite(node.relation.expressions_mut());
    for read in wanted {
        match (&old, &mut node.relation) {
            (Relation::Project { exprs: old, .. }, Relation::Project { exprs, .. }) => {
                let carried = source.carried(&old[read.column], read);
                // One column serves, so that a key of a window is seen to be that of a `GROUP BY`.
                if let Some(position) = exprs.iter().position(|expr| *expr == carried) {
                    layout.reads.push((read.clone(), position));
                    continue;
                }
                exprs.push(carried);
            }
            (Relation::Aggregate { keys, calls: old, .. }, Relation::Aggregate { calls, .. }) => {
                let call = match read.column.checked_sub(keys.len()) {
                    Some(call) => (old[call].argument.as_ref())
                        .and_then(|argument| calls[call].picking(source.carried(argument, read))),
                    // All of a group's rows agree on it, but for how they spell it.
                    None => Some(AggregateCall::new(
                        Aggregate::Min,
                        Some(source.carried(&keys[read.column], read)),
                    )),
                };
                calls.extend(call);
            }
            _ => continue,
        }
        layout.carry(read);
    }
    layout
}

/// A node with just the columns that the old one had, and then those of `wanted`.
fn in_old_order(plan: &mut Plan, layout: &Layout, wanted: &[Read]) -> NodeId {
    let mut positions = layout.columns.clone();
    positions.extend(wanted.iter().filter_map(|read| layout.find(read)));
    if positions.iter().copied().eq(0..layout.fields.len()) {
        return layout.node;
    }
    let (id, span) = (plan.nodes.len(), plan.nodes[layout.node].span);
    let exprs = positions.iter().map(|&at| Expr::column(at, layout.fields[at].ty, span)).collect();
    let relation = Relation::Project { from: layout.node, exprs };
    let (key, timecol) = (derive_key(plan, id, &relation), derive_timecol(plan, &relation));
    let columns = positions.iter().map(|&at| layout.fields[at].clone()).collect();
    plan.nodes.push(Node { relation, columns, key, timecol, span });
    id
}
