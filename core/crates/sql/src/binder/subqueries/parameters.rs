//! Rows that depend on a subquery's parameters, and the ways to join them with the parameters' values.

use core::cell::RefCell;
use core::mem::take;

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_plan::{Existence, JoinKind, NodeId, Relation, as_null_safe_equality};

use super::{Correlation, PLACEHOLDERS_PER_LEVEL};
use crate::binder::context::OUTER_PLACEHOLDERS;
use crate::binder::state::Binder;

/// What stands for a correlated node: for any values of the parameters, that has those rows of
/// `node` that meet the `conditions`. `node` itself reads no parameter.
#[derive(Clone)]
pub struct Rows {
    pub node: NodeId,
    /// Where the correlated node's columns are in `node`.
    pub columns: Vec<usize>,
    /// They read the columns of `node` and the parameters.
    pub conditions: Vec<Expr>,
}

impl Rows {
    /// An expression over the correlated node, as one over `node`.
    pub fn remap(&self, expr: &Expr) -> Expr {
        remap_columns(expr, &|column| self.columns[column])
    }

    /// The columns of `node` that the conditions read.
    pub fn condition_columns(&self) -> Vec<usize> {
        let columns = RefCell::new(Vec::new());
        for condition in &self.conditions {
            condition.reads(&|column| {
                if column < OUTER_PLACEHOLDERS && !columns.borrow().contains(&column) {
                    columns.borrow_mut().push(column);
                }
                false
            });
        }
        columns.into_inner()
    }

    /// The conditions, over a node that has the `carried` columns in order, from `first` on.
    pub fn carried_conditions(&self, carried: &[usize], first: usize) -> Vec<Expr> {
        let position = |column| first + carried.iter().take_while(|&&it| it != column).count();
        self.conditions.iter().map(|it| remap_columns(it, &position)).collect()
    }
}

/// As [`Expr::remap`], but placeholders stay.
pub fn remap_columns(expr: &Expr, position: &dyn Fn(usize) -> usize) -> Expr {
    expr.remap(&|column| if column < OUTER_PLACEHOLDERS { position(column) } else { column })
}

/// Plans one subquery for the rows of the query around it.
pub struct Planner<'b, 'a> {
    pub binder: &'b mut Binder<'a>,
    pub correlation: &'b Correlation,
    /// The enclosing query's rows, and the columns there that have the parameters' values.
    pub outer: NodeId,
    pub arguments: Vec<usize>,
    /// The distinct values of the arguments, once they are needed.
    pub domain: Option<NodeId>,
    pub span: Span,
}

impl Planner<'_, '_> {
    /// The parameter that a column stands for, if it is one of this subquery's.
    fn parameter_at(&self, column: usize) -> Option<usize> {
        column
            .checked_sub(self.correlation.first_placeholder)
            .filter(|&at| at < PLACEHOLDERS_PER_LEVEL)
    }

    pub fn reads_parameter(&self, expr: &Expr) -> bool {
        expr.reads(&|column| self.parameter_at(column).is_some())
    }

    /// `expr` with each parameter read from its column in `values`, and its own columns shifted.
    pub fn substitute(&self, expr: &Expr, values: &[usize], shift: usize) -> Expr {
        expr.remap(&|column| match self.parameter_at(column) {
            Some(parameter) => values[parameter],
            None if column < OUTER_PLACEHOLDERS => shift + column,
            None => column,
        })
    }

    pub fn width(&self, node: NodeId) -> usize {
        self.binder.columns(node).len()
    }

    pub fn column(&self, node: NodeId, position: usize) -> Expr {
        Expr::column(position, self.binder.columns(node)[position].ty, self.span)
    }

    pub fn call(&mut self, name: &str, arguments: Vec<Expr>) -> Expr {
        self.binder.call_function(name, arguments, self.span)
    }

    pub fn uncorrelated(&self, node: NodeId) -> Rows {
        Rows { node, columns: (0..self.width(node)).collect(), conditions: Vec::new() }
    }

    pub fn domain(&mut self) -> NodeId {
        if let Some(domain) = self.domain {
            return domain;
        }
        let (from, arguments) = (self.outer, &self.arguments[..self.correlation.parameters.len()]);
        let keys = arguments.iter().map(|&at| self.column(from, at)).collect();
        let columns = arguments.iter().map(|&at| self.binder.columns(from)[at].clone()).collect();
        let relation = Relation::Aggregate { from, keys, calls: Vec::new() };
        *self.domain.insert(self.binder.add_node(relation, columns, self.span))
    }

    /// The conditions that each parameter is the same as its column in `values`.
    pub fn same_as(&mut self, values: &[usize]) -> Vec<Expr> {
        let Correlation { first_placeholder, parameters, .. } = self.correlation;
        let mut conditions = Vec::new();
        for (at, (parameter, &value)) in parameters.iter().zip(values).enumerate() {
            let pair =
                [first_placeholder + at, value].map(|it| Expr::column(it, parameter.ty, self.span));
            let differs = self.call("IS DISTINCT FROM", pair.into());
            conditions.push(self.call("NOT", vec![differs]));
        }
        conditions
    }

    /// Gives `rows` a column with each parameter's value, and returns where those are. Unless the
    /// conditions equate all with columns already, that takes a join with the domain.
    pub fn bind_parameters(&mut self, rows: &mut Rows) -> Vec<usize> {
        let (count, conditions) = (self.correlation.parameters.len(), take(&mut rows.conditions));
        let mut equated = vec![None; count];
        for [a, b] in conditions.iter().filter_map(equality) {
            if let (Some(first), Some(second)) = (a.as_column(), b.as_column())
                && let Some(parameter) = self.parameter_at(first.max(second))
                && first.min(second) < OUTER_PLACEHOLDERS
                && a.ty == b.ty
            {
                equated[parameter] = Some(first.min(second));
            }
        }
        let (equated, width): (Option<Vec<usize>>, _) =
            (equated.into_iter().collect(), self.width(rows.node));
        let values = equated.clone().unwrap_or_else(|| (width..width + count).collect());
        let mut terms: Vec<Expr> =
            conditions.iter().map(|it| self.substitute(it, &values, 0)).collect();
        terms.retain(|term| !matches!(as_null_safe_equality(term), Some([a, b]) if a == b));
        let condition = self.binder.conjunction(terms, self.span);
        rows.node = match equated {
            Some(_) => self.binder.filter(rows.node, condition),
            None => {
                let domain = self.domain();
                self.binder.add_join([rows.node, domain], JoinKind::Inner, condition, self.span)
            }
        };
        rows.conditions = self.same_as(&values);
        values
    }

    /// Whether any values of the parameters pick out one group of rows, by keys or not at all.
    pub fn is_correlated_by_keys(&self, rows: &Rows) -> bool {
        rows.conditions.iter().all(|it| !reads_own_column(it) || self.key_operand(it).is_some())
    }

    /// Which operand of an equality reads only the rows, if the other reads nothing of them.
    fn key_operand(&self, condition: &Expr) -> Option<usize> {
        let operands = equality(condition)?;
        (0..2).find(|&at| {
            !self.reads_parameter(&operands[at]) && !reads_own_column(&operands[1 - at])
        })
    }

    /// The columns whose groups are just the sets of rows that the parameters pick out. It rewrites
    /// `rows` so that there are such columns, and the conditions read no others.
    pub fn grouping_keys(&mut self, rows: &mut Rows) -> Vec<usize> {
        if !self.is_correlated_by_keys(rows) {
            self.bind_parameters(rows);
        }
        let mut keys = Vec::new();
        for condition in rows.conditions.iter_mut().filter(|it| reads_own_column(it)) {
            keys.extend(self.key_operand(condition).and_then(|at| operand_mut(condition, at)));
        }
        rows.node = self.binder.compute_as_columns(rows.node, keys, self.span);
        rows.condition_columns()
    }

    /// A projection of `rows` to `items`, which read its node. What the conditions read goes along.
    pub fn project(&mut self, rows: &Rows, mut items: Vec<(String, Expr)>) -> Rows {
        let (width, carried) = (items.len(), rows.condition_columns());
        let name = |at: usize| self.binder.columns(rows.node)[at].name.clone();
        items.extend(carried.iter().map(|&at| (name(at), self.column(rows.node, at))));
        Rows {
            node: self.binder.project(rows.node, items, self.span),
            columns: (0..width).collect(),
            conditions: rows.carried_conditions(&carried, width),
        }
    }

    /// Joins `left`, which has the parameters in the columns `values`, with `right`. `terms` are
    /// more conditions, over the pair.
    pub fn join(
        &mut self,
        left: NodeId,
        values: &[usize],
        right: &Rows,
        kind: JoinKind,
        terms: Vec<Expr>,
    ) -> NodeId {
        let width = self.width(left);
        let own = right.conditions.iter().map(|it| self.substitute(it, values, width));
        let condition = self.binder.conjunction(own.chain(terms).collect(), self.span);
        self.binder.add_join([left, right.node], kind, condition, self.span)
    }
}

impl Binder<'_> {
    pub(in crate::binder) fn add_join(
        &mut self,
        [left, right]: [NodeId; 2],
        kind: JoinKind,
        condition: Option<Expr>,
        span: Span,
    ) -> NodeId {
        let mut columns = self.columns(left).to_vec();
        match kind {
            JoinKind::Existence(Existence::Mark) => {
                columns.push(Field::new("has a match", Type::Boolean))
            }
            JoinKind::Existence(_) => {}
            _ => columns.extend_from_slice(self.columns(right)),
        }
        self.add_node(Relation::Join { left, right, kind, condition }, columns, span)
    }

    /// Appends to `from` those of `exprs` that are no columns of it, and makes them read those.
    pub(super) fn compute_as_columns(
        &mut self,
        from: NodeId,
        mut exprs: Vec<&mut Expr>,
        span: Span,
    ) -> NodeId {
        exprs.retain(|expr| expr.as_column().is_none_or(|at| at >= self.columns(from).len()));
        if exprs.is_empty() {
            return from;
        }
        let mut items = self.identity_projection(from, span);
        for expr in exprs {
            let column = Expr::column(items.len(), expr.ty, expr.span);
            items.push((self.source_text(expr.span).to_string(), core::mem::replace(expr, column)));
        }
        self.project(from, items, span)
    }
}

fn reads_own_column(expr: &Expr) -> bool {
    expr.reads(&|column| column < OUTER_PLACEHOLDERS)
}

/// The operands of `=` or `IS NOT DISTINCT FROM`.
fn equality(condition: &Expr) -> Option<&[Expr; 2]> {
    match condition.as_call()? {
        ("=", operands) => operands.try_into().ok(),
        _ => as_null_safe_equality(condition)?.try_into().ok(),
    }
}

/// One operand of an [`equality`].
fn operand_mut(condition: &mut Expr, at: usize) -> Option<&mut Expr> {
    let ExprKind::Call(_, operands) = &mut condition.kind else { return None };
    match &mut operands[..] {
        [negated] => operand_mut(negated, at),
        operands => operands.get_mut(at),
    }
}
