//! Has a path that a script names read by the input's loader, straight into a column.
//!
//! The binder writes a path as a call on the column that it starts from, which would parse that
//! column's JSON again for every row. Here the call becomes one more column of the input, carried
//! through the nodes in between, and the JSON need not be kept at all. A column that the script reads
//! as another type than the inferred one is a path without steps: only the loader has its text.

mod origins;
mod parts;
mod rewrite;

use tumblehop_data::path::{self, Role, Step};
use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, as_path};

pub use origins::origins;
use origins::{Place, Purpose, trace};

use crate::logical::{NodeId, Plan, Relation};

/// The most such columns of one input, and the most nodes visited to find them. Any other path stays a call.
const MAX_COLUMNS: usize = 1000;
const MAX_WORK: usize = 100_000;

/// What `steps` lead to from a node's column, as a type.
#[derive(Clone, PartialEq)]
struct Read {
    column: usize,
    steps: String,
    ty: Type,
}

impl Read {
    fn of(expr: &Expr) -> Option<Self> {
        let (start, steps) = as_path(expr)?;
        Some(Self { column: start.as_column()?, steps, ty: expr.ty })
    }

    /// The column that an input would load it into.
    fn field(&self, columns: &[Field]) -> Field {
        let path = [&columns[self.column].name, &*self.steps].concat();
        Field::new(path::join(&path, Step::Role(Role::Loaded)), self.ty)
    }
}

/// By input, the columns that its paths could be loaded into.
pub fn wanted_columns(plan: &Plan) -> Vec<Vec<Field>> {
    let mut wanted = vec![Vec::new(); plan.inputs.len()];
    for (node, reads) in plan.nodes.iter().zip(demands(plan, &|_, _| true)) {
        if let Relation::Input(input) = node.relation {
            let fields = reads.iter().map(|read| read.field(&plan.inputs[input].columns));
            wanted[input] = fields.take(MAX_COLUMNS).collect();
        }
    }
    wanted
}

/// Gives each input these further columns, and has the plan read them in place of their paths.
pub fn load_into_columns(plan: &mut Plan, columns: &[Vec<Field>]) {
    if columns.iter().any(|columns| !columns.is_empty()) {
        let demands = demands(plan, &|input, field| columns[input].contains(field));
        rewrite::rewrite(plan, &demands, columns);
    }
}

/// By node, what its readers need it to carry. A path counts only if `is_loaded` holds at every
/// input that it comes from.
fn demands(plan: &Plan, is_loaded: &dyn Fn(usize, &Field) -> bool) -> Vec<Vec<Read>> {
    let (mut demands, mut work) = (vec![Vec::new(); plan.nodes.len()], 0);
    for (id, node) in plan.nodes.iter().enumerate() {
        let mut relation = node.relation.clone();
        let mut pending: Vec<&Expr> =
            relation.expressions_mut().into_iter().map(|expr| &*expr).collect();
        let mut sources = node.relation.sources();
        if let Relation::Input(input) = node.relation {
            pending.extend(plan.inputs[input].computed.iter().map(|(_, expr)| expr));
            sources.push(id);
        }
        while let Some(expr) = pending.pop().filter(|_| work < MAX_WORK) {
            let route =
                Read::of(expr).and_then(|read| route(plan, &sources, read, is_loaded, &mut work));
            let Some(route) = route else {
                pending.extend(expr.as_call().map_or(&[][..], |(_, args)| args));
                continue;
            };
            for (node, read) in route {
                work += demands[node].len() / 16;
                if !demands[node].contains(&read) {
                    demands[node].push(read);
                }
            }
        }
    }
    demands
}

/// What each node must carry for `read`, whose column counts through those of all `sources`.
fn route(
    plan: &Plan,
    sources: &[NodeId],
    Read { mut column, steps, ty }: Read,
    is_loaded: &dyn Fn(usize, &Field) -> bool,
    work: &mut usize,
) -> Option<Vec<(NodeId, Read)>> {
    // A type that is not known yet is bound again once it is.
    if ty.has_leaf(|ty| ty == Type::Null) {
        return None;
    }
    let node = *sources.iter().find(|&&source| {
        let rest = column.checked_sub(plan.nodes[source].columns.len());
        column = rest.unwrap_or(column);
        rest.is_none()
    })?;
    let mut route = Vec::new();
    for Place { node, column, steps } in
        trace(plan, Place { node, column, steps }, Purpose::Loading, work)?
    {
        let read = Read { column, steps, ty };
        if let Relation::Input(input) = plan.nodes[node].relation
            && !is_loaded(input, &read.field(&plan.inputs[input].columns))
        {
            return None;
        }
        route.push((node, read));
    }
    Some(route)
}
