//! Names each node of a plan for the step of the script that it belongs to, and labels each column by
//! where its values come from. Neither changes if projections move, unused columns go, or an aggregate
//! is fused with its table function.
//!
//! ```text
//! input trades            trades.price, trades arrival
//! over 1                  trades.price, trades arrival, *(trades.price, 2), over 1 column 3
//! ```

use tumblehop_data::{Batch, Cell, Op, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_plan::physical::{Operator, PhysicalNode, PhysicalPlan, WindowBound};
use tumblehop_plan::{CurrentTime, Plan, Relation};

use super::columns::{Column, Names};
use super::encoding::checksum;
use crate::state::sorted;

/// A label is cut to this many bytes and a checksum, since nested views can double it at each level.
const LONGEST_LABEL: usize = 100;

/// The rows that one node emits.
pub struct Layout {
    pub columns: Vec<Column>,
    /// Tells any two apart.
    pub order: Vec<OrderKey>,
}

impl Layout {
    /// Its columns, and then `more`.
    pub fn with(&self, more: &[Column]) -> Vec<Column> {
        [&self.columns, more].concat()
    }
}

pub struct Step<'a> {
    pub name: String,
    pub inputs: Vec<&'a Layout>,
    pub output: &'a Layout,
}

pub struct PlanLayout<'a> {
    plan: &'a PhysicalPlan,
    /// By node.
    names: Vec<String>,
    layouts: Vec<Layout>,
}

impl<'a> PlanLayout<'a> {
    pub fn new(logical: &Plan, plan: &'a PhysicalPlan) -> Self {
        let steps = step_names(logical);
        let mut all = Self { plan, names: Vec::new(), layouts: Vec::new() };
        for (id, node) in plan.nodes.iter().enumerate() {
            let name = match node.logical {
                Some(step) => steps[step].clone(),
                None => format!("input {}", logical.inputs[id].name),
            };
            let labels = all.labels(node, &name).into_iter().zip(&node.properties.columns);
            let columns = labels.map(|(label, it)| Column::new(&shortened(label), it.ty)).collect();
            all.layouts.push(Layout { columns, order: node.properties.order.clone() });
            all.names.push(name);
            if is_join(node) {
                all.name_sides(node);
            }
        }
        all
    }

    pub fn step(&self, node: usize) -> Step<'_> {
        let inputs = self.plan.nodes[node].inputs.iter().map(|&input| &self.layouts[input]);
        Step {
            name: self.names[node].clone(),
            inputs: inputs.collect(),
            output: &self.layouts[node],
        }
    }

    /// Tells apart the nodes that a join has of its own for each side.
    fn name_sides(&mut self, join: &PhysicalNode) {
        for (mut id, side) in
            sides(join).map(|at| join.inputs[at]).into_iter().zip([" left", " right"])
        {
            while let [input] = self.plan.nodes[id].inputs[..]
                && self.plan.nodes[id].logical == join.logical
            {
                self.names[id].push_str(side);
                id = input;
            }
        }
    }

    fn labels(&self, node: &PhysicalNode, step: &str) -> Vec<String> {
        let input = |side: usize| &self.layouts[node.inputs[side]].columns;
        let passed = |side, prefix: &str| -> Vec<String> {
            input(side).iter().map(|column| format!("{prefix}{}", column.label)).collect()
        };
        // Those that it has from its inputs, and what a hidden column that it adds would be.
        let (mut labels, hidden) = match &node.operator {
            Operator::Source(spec) => {
                let name = &spec.input.name;
                let own = spec.input.columns.iter().map(|it| format!("{name}.{}", it.name));
                (own.chain([format!("{name} arrival")]).collect(), "is deletion")
            }
            Operator::Project(exprs) => {
                (exprs.iter().map(|expr| expression(expr, input(0))).collect(), "")
            }
            Operator::Join(spec) if spec.existence.is_some() => (passed(0, ""), "unmatched side"),
            _ if is_join(node) => {
                let [left, right] = sides(node);
                ([passed(left, "left "), passed(right, "right ")].concat(), "unmatched side")
            }
            Operator::Aggregate(_) | Operator::WindowAggregate(..) => (Vec::new(), ""),
            Operator::Union => (Vec::new(), "order"),
            Operator::Unnest { .. } => (passed(0, ""), "position"),
            Operator::Over(_) => (passed(0, ""), "final after"),
            _ if node.inputs.is_empty() => (Vec::new(), "number"),
            _ => (passed(0, ""), "number"),
        };
        let properties = &node.properties;
        let mut positions = vec![None; properties.width()];
        for (position, &column) in properties.visible.iter().enumerate().rev() {
            positions[column] = Some(position + 1);
        }
        for (column, position) in properties.columns.iter().zip(positions).skip(labels.len()) {
            labels.push(match (position, column.window_bound) {
                (_, Some(WindowBound::Start)) => format!("{step} window_start"),
                (_, Some(WindowBound::End)) => format!("{step} window_end"),
                (_, Some(WindowBound::Time)) => format!("{step} window_time"),
                (Some(position), None) => format!("{step} column {position}"),
                (None, None) => format!("{step} {hidden}"),
            });
        }
        labels
    }
}

fn is_join(node: &PhysicalNode) -> bool {
    node.inputs.len() == 2 && !matches!(node.operator, Operator::Union)
}

/// Which of a join's inputs are its left and its right side.
fn sides(join: &PhysicalNode) -> [usize; 2] {
    if matches!(join.operator, Operator::LookupJoin(_)) { [1, 0] } else { [0, 1] }
}

/// By logical node: its kind, and which of that kind it is in the order of the script's text.
fn step_names(plan: &Plan) -> Vec<String> {
    let mut places = Batch::new(2);
    for (id, node) in plan.nodes.iter().enumerate() {
        places.push(Op::Insert, [node.span.start, id].map(|it| Cell(it as i64)));
    }
    let (all, order) = ((0..places.len() as u32).collect(), [0, 1].map(OrderKey::ascending));
    let (mut names, mut kinds, mut counts) =
        (vec![String::new(); places.len()], Names::default(), [0; 32]);
    for id in sorted(all, &places, &order, &Pool::default()) {
        let kind = match &plan.nodes[id as usize].relation {
            Relation::Input(input) => {
                names[id as usize] = format!("input {}", plan.inputs[*input].name);
                continue;
            }
            Relation::Filter { from, .. }
                if matches!(
                    plan.nodes[*from].relation,
                    Relation::CurrentTime { time: CurrentTime::Clock, .. }
                ) =>
            {
                "filter on the clock"
            }
            // No table or column is named for these.
            Relation::Project { .. } | Relation::Filter { .. } => "select",
            Relation::CurrentTime { .. } => "current time",
            Relation::Values(_) => "values",
            Relation::Series(_) => "series",
            Relation::Window { .. } => "table function",
            Relation::Aggregate { .. } => "aggregate",
            Relation::Fill { .. } => "fill",
            Relation::Join { .. } => "join",
            Relation::Over { .. } => "over",
            Relation::Sort { .. } => "order by",
            Relation::Union(_) => "union",
            Relation::Retain { .. } => "keep",
            Relation::Stream { .. } => "stream",
            Relation::Emit { .. } => "emit",
            Relation::Unnest { .. } => "unnest",
        };
        let count = &mut counts[kinds.number(kind) as usize];
        *count += 1;
        names[id as usize] = format!("{kind} {count}");
    }
    names
}

fn expression(expr: &Expr, input: &[Column]) -> String {
    let mut label = String::new();
    write_expression(expr, input, &mut label);
    label
}

fn write_expression(expr: &Expr, input: &[Column], label: &mut String) {
    match &expr.kind {
        ExprKind::Column(column) => label.push_str(&input[*column].label),
        ExprKind::Literal(value) => label.push_str(&value.to_string()),
        ExprKind::Call(..) => {
            let (name, arguments) = expr.as_call().unwrap_or_default();
            label.push_str(name);
            label.push('(');
            for (position, argument) in arguments.iter().enumerate() {
                label.push_str(if position > 0 { ", " } else { "" });
                write_expression(argument, input, label);
            }
            label.push(')');
        }
    }
}

fn shortened(mut label: String) -> String {
    label.make_ascii_lowercase();
    // One that has been cut is not cut again as it passes through a node.
    if label.len() <= LONGEST_LABEL + "~01234567".len() {
        return label;
    }
    let end = (0..=LONGEST_LABEL).rfind(|&end| label.is_char_boundary(end)).unwrap_or(0);
    format!("{}~{:08x}", &label[..end], checksum(label.as_bytes()))
}
