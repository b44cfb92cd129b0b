//! Follows a path back through a plan, to the fields of the inputs that its values come from.

use tumblehop_data::path::{self, Step};
use tumblehop_data::{Shape, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, as_path};

use super::parts::passed_sources;
use crate::logical::{Aggregate, NodeId, OverCall, Plan, Relation};

/// The most places on the way back, and the longest path, in bytes.
const MAX_PLACES: usize = 500;
const MAX_PATH: usize = 2000;

/// What `steps` lead to from a node's column.
#[derive(Clone, PartialEq)]
pub struct Place {
    pub node: NodeId,
    pub column: usize,
    pub steps: String,
}

/// For a column that stands for a value of an enclosing query, that value and the node that it reads.
pub type OuterValues<'a> = &'a dyn Fn(usize) -> Option<(NodeId, Expr)>;

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// To carry the values along, which not every node can.
    Loading,
    /// Only to know which values they are among.
    Typing(OuterValues<'a>),
}

/// The inputs and paths whose values are all that `steps` can lead to from `expr`, which reads
/// `node`. `None` if some are computed. It adds the nodes that it visits to `work`.
pub fn origins(
    plan: &Plan,
    node: NodeId,
    expr: &Expr,
    steps: &str,
    outer: OuterValues,
    work: &mut usize,
) -> Option<Vec<(usize, String)>> {
    let start = through(node, expr, steps)?.pop()?;
    let origin = |Place { node, column, steps }| match plan.nodes[node].relation {
        Relation::Input(input) => {
            Some((input, [&plan.inputs[input].columns.get(column)?.name, &*steps].concat()))
        }
        _ => None,
    };
    let all: Vec<_> =
        trace(plan, start, Purpose::Typing(outer), work)?.into_iter().filter_map(origin).collect();
    (!all.is_empty()).then_some(all)
}

/// `start`, and every place between it and the inputs.
pub fn trace(plan: &Plan, start: Place, purpose: Purpose, work: &mut usize) -> Option<Vec<Place>> {
    let (mut places, mut next) = (vec![start], 0);
    while let Some(place) = places.get(next) {
        (next, *work) = (next + 1, *work + 1 + places.len() / 16);
        if places.len() > MAX_PLACES || place.steps.len() > MAX_PATH {
            return None;
        }
        for earlier in step_back(plan, place, purpose)? {
            if !places.contains(&earlier) {
                places.push(earlier);
            }
        }
    }
    Some(places)
}

/// A constant NULL comes from nowhere, and whatever is read from it is NULL too.
pub fn through(node: NodeId, expr: &Expr, steps: &str) -> Option<Vec<Place>> {
    if expr.as_literal() == Some(&Value::Null) {
        return Some(Vec::new());
    }
    let (start, first_steps) = as_path(expr).unwrap_or((expr, String::new()));
    Some(vec![Place { node, column: start.as_column()?, steps: first_steps + steps }])
}

fn step_back(
    plan: &Plan,
    Place { node, column, steps }: &Place,
    purpose: Purpose,
) -> Option<Vec<Place>> {
    if let Purpose::Typing(outer) = purpose
        && let Some((node, value)) = outer(*column)
    {
        return through(node, &value, steps);
    }
    let (relation, mut column) = (&plan.nodes.get(*node)?.relation, *column);
    let ty = plan.nodes[*node].columns.get(column)?.ty;
    let place = |node, column| Place { node, column, steps: steps.clone() };
    for source in passed_sources(relation) {
        match column.checked_sub(plan.nodes[source].columns.len()) {
            Some(rest) => column = rest,
            None => return Some(vec![place(source, column)]),
        }
    }
    // The greatest text is not the greatest of the numbers that texts spell.
    let picks_value = |function: &Aggregate| match function {
        Aggregate::Min | Aggregate::Max => ty != Type::Varchar || !steps.is_empty(),
        _ => matches!(function, Aggregate::First | Aggregate::Last),
    };
    match relation {
        Relation::Input(input) => (column < plan.inputs[*input].columns.len()).then(Vec::new),
        Relation::Union(all) => Some(all.iter().map(|&branch| place(branch, column)).collect()),
        Relation::Project { from, exprs } => through(*from, &exprs[column], steps),
        Relation::Aggregate { from, keys, calls } => {
            let call = column.checked_sub(keys.len()).map(|call| &calls[call]);
            let picked = call
                .filter(|call| picks_value(&call.function))
                .and_then(|call| call.argument.as_ref());
            through(*from, keys.get(column).or(picked)?, steps)
        }
        _ if matches!(purpose, Purpose::Loading) => None,
        Relation::Fill { from, .. } => Some(vec![place(*from, column)]),
        Relation::Over { from, calls, .. } => match &calls[column] {
            OverCall::Aggregate(call, _) if !picks_value(&call.function) => None,
            OverCall::LagOrLead { default, .. } if default.as_literal() != Some(&Value::Null) => {
                None
            }
            call => through(*from, call.value()?, steps),
        },
        Relation::Unnest { from, array, .. }
            if column == 0 && !matches!(array.ty.shape(), Some(Shape::Map(..))) =>
        {
            through(*from, array, &(path::join("", Step::Each) + steps))
        }
        _ => None,
    }
}
