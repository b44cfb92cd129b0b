//! What a plan does with each column of its inputs, worked out from the outputs back.

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::is_listed;

use super::{Aggregate, AggregateCall, Input, NodeId, OverCall, Plan, Relation, SortKey};

/// The functions that order their arguments.
const ORDERING: &str = "< <= > >= BETWEEN GREATEST LEAST";
/// Those that give one of their arguments, so that what is done with the result is done with these.
const SELECTING: &str = "CASE COALESCE IF IFNULL NULLIF NVL TRIM";

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct ColumnUsage {
    /// Whether any output depends on it.
    pub is_read: bool,
    /// Whether its values group or match rows.
    pub is_key: bool,
    /// A place where its values are put in order.
    pub ordered_at: Option<Span>,
}

impl ColumnUsage {
    pub const READ: Self = Self { is_read: true, is_key: false, ordered_at: None };
    const KEY: Self = Self { is_key: true, ..Self::READ };

    fn ordered(span: Span) -> Self {
        Self { ordered_at: Some(span), ..Self::READ }
    }

    fn merge(&mut self, other: Self) {
        self.is_read |= other.is_read;
        self.is_key |= other.is_key;
        self.ordered_at = other.ordered_at.or(self.ordered_at);
    }
}

/// By input, then by column.
pub fn input_usage(plan: &Plan) -> Vec<Vec<ColumnUsage>> {
    let mut inputs: Vec<_> =
        plan.inputs.iter().map(|it| vec![ColumnUsage::default(); it.columns.len()]).collect();
    for (node, own) in plan.nodes.iter().zip(node_usage(plan)) {
        if let Relation::Input(input) = node.relation {
            let mut reader = Reader(own);
            reader.input(&plan.inputs[input]);
            inputs[input].iter_mut().zip(reader.0).for_each(|(column, usage)| column.merge(usage));
        }
    }
    inputs
}

/// By node, then by column.
pub fn node_usage(plan: &Plan) -> Vec<Vec<ColumnUsage>> {
    let unused = |width| vec![ColumnUsage::default(); width];
    let mut nodes: Vec<_> = plan.nodes.iter().map(|node| unused(node.columns.len())).collect();
    plan.outputs.iter().for_each(|output| nodes[output.node].fill(ColumnUsage::READ));

    for (id, node) in plan.nodes.iter().enumerate().rev() {
        let sources = node.relation.sources();
        let width = |&source: &NodeId| plan.nodes[source].columns.len();
        let is_join = matches!(node.relation, Relation::Join { .. });
        let read = if is_join {
            sources.iter().map(width).sum()
        } else {
            sources.first().map_or(0, width)
        };
        let mut reader = Reader(unused(read));
        reader.relation(&node.relation, &nodes[id]);
        let mut offset = 0;
        for source in &sources {
            let columns = nodes[*source].iter_mut().zip(&reader.0[offset..]);
            columns.for_each(|(column, &usage)| column.merge(usage));
            offset += if is_join { width(source) } else { 0 };
        }
    }
    nodes
}

/// The usage, by one relation, of the columns that its expressions count in.
struct Reader(Vec<ColumnUsage>);

impl Reader {
    fn input(&mut self, input: &Input) {
        input.computed.iter().for_each(|(_, expr)| self.expr(expr, ColumnUsage::READ));
        let partitions = input.watermark.iter().flat_map(|watermark| &watermark.per);
        let keys = input.keep.iter().flat_map(|keep| &keep.per).chain(&input.key).chain(partitions);
        keys.for_each(|&key| self.column(key, ColumnUsage::KEY));
    }

    /// `own` is the usage of the relation's result.
    fn relation(&mut self, relation: &Relation, own: &[ColumnUsage]) {
        let passed = self.0.len();
        if !matches!(relation, Relation::Project { .. } | Relation::Aggregate { .. }) {
            self.0.iter_mut().zip(own).for_each(|(column, &usage)| column.merge(usage));
        }
        match relation {
            Relation::Project { exprs, .. } => {
                exprs.iter().zip(own).for_each(|(expr, &usage)| self.expr(expr, usage));
            }
            Relation::Filter { condition, .. } => self.expr(condition, ColumnUsage::READ),
            Relation::Window { time, keys, .. } => {
                self.column(*time, ColumnUsage::READ);
                keys.iter().for_each(|&key| self.column(key, ColumnUsage::KEY));
            }
            Relation::Aggregate { keys, calls, .. } => {
                for (key, &usage) in keys.iter().zip(own) {
                    self.expr(
                        key,
                        ColumnUsage { ordered_at: usage.ordered_at, ..ColumnUsage::KEY },
                    );
                }
                let results = own.iter().skip(keys.len());
                calls.iter().zip(results).for_each(|(call, &usage)| self.aggregate(call, usage));
            }
            Relation::Join { condition, .. } => {
                for term in condition.iter().flat_map(Expr::conjuncts) {
                    match term.as_call() {
                        Some(("=", sides)) => self.keys(sides),
                        _ => self.expr(term, ColumnUsage::READ),
                    }
                }
            }
            Relation::Over { partition, order, calls, .. } => {
                self.keys(partition);
                self.order(order);
                for (call, &usage) in calls.iter().zip(own.iter().skip(passed)) {
                    match call {
                        OverCall::Aggregate(call, _) => self.aggregate(call, usage),
                        OverCall::LagOrLead { value, default, .. } => {
                            self.expr(value, usage);
                            self.expr(default, usage);
                        }
                        OverCall::NthValue { value, .. } => self.expr(value, usage),
                        _ => {}
                    }
                }
            }
            Relation::Unnest { array, .. } => self.expr(array, ColumnUsage::READ),
            Relation::Sort { order, .. } => self.order(order),
            Relation::Retain { keep, key, .. } => {
                let keys = keep.per.iter().chain(key.iter().flatten());
                keys.for_each(|&key| self.column(key, ColumnUsage::KEY));
            }
            // The others only pass their columns on.
            _ => {}
        }
    }

    fn aggregate(&mut self, call: &AggregateCall, result: ColumnUsage) {
        if !result.is_read {
            return;
        }
        if let Some(argument) = &call.argument {
            let usage = match call.function {
                Aggregate::Min | Aggregate::Max => ColumnUsage::ordered(argument.span),
                Aggregate::First | Aggregate::Last => result,
                _ if call.distinct => ColumnUsage::KEY,
                _ => ColumnUsage::READ,
            };
            self.expr(argument, usage);
        }
        call.expressions().for_each(|expr| self.expr(expr, ColumnUsage::READ));
        self.order(&call.order);
    }

    fn keys(&mut self, keys: &[Expr]) {
        keys.iter().for_each(|key| self.expr(key, ColumnUsage::KEY));
    }

    fn order(&mut self, order: &[SortKey]) {
        order.iter().for_each(|key| self.expr(&key.expr, ColumnUsage::ordered(key.expr.span)));
    }

    /// By a list rather than by recursion, since an expression may be a thousand levels tall.
    fn expr(&mut self, expr: &Expr, usage: ColumnUsage) {
        let mut pending = if usage.is_read { vec![(expr, usage)] } else { Vec::new() };
        while let Some((expr, usage)) = pending.pop() {
            if let Some(column) = expr.as_column() {
                self.column(column, usage);
            } else if let Some((name, args)) = expr.as_call() {
                // A path that has no type yet is NULL, whatever it starts from.
                if name == "PATH" && expr.ty == Type::Null {
                    continue;
                }
                let usage = if is_listed(name, ORDERING, b' ') {
                    ColumnUsage::ordered(expr.span)
                } else if is_listed(name, SELECTING, b' ') {
                    usage
                } else {
                    ColumnUsage::READ
                };
                pending.extend(args.iter().map(|arg| (arg, usage)));
            }
        }
    }

    /// A plan with errors may name a column that its source lacks.
    fn column(&mut self, column: usize, usage: ColumnUsage) {
        if let Some(column) = self.0.get_mut(column) {
            column.merge(usage);
        }
    }
}
