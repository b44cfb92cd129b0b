//! Joins that depend on a subquery: one with `LATERAL`, one with a subquery in its `ON`, and the
//! join with a subquery that always has one row.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_plan::{JoinKind, NodeId, Relation};

use super::Correlation;
use super::joining::{has_subquery, is_subquery};
use super::parameters::{Planner, remap_columns};
use crate::binder::context::OUTER_PLACEHOLDERS;
use crate::binder::state::Binder;

impl Binder<'_> {
    /// As [`Self::add_join`], but the condition may have subqueries, and with `lateral` the right
    /// side may depend on the left. The result may have more columns at its end.
    #[inline(never)]
    pub(in crate::binder) fn add_join_with_subqueries(
        &mut self,
        mut sides: [NodeId; 2],
        kind: JoinKind,
        mut condition: Option<Expr>,
        lateral: Option<Correlation>,
        span: Span,
    ) -> NodeId {
        let lateral = lateral.filter(|correlation| !correlation.parameters.is_empty());
        let with_subqueries = condition.as_ref().filter(|it| has_subquery(it));
        if (with_subqueries.is_none() && lateral.is_none()) || self.error_count > 0 {
            return self.add_join(sides, kind, condition, span);
        }
        let (written, mut later) = (sides, None);
        if let (Some(all), JoinKind::Inner) = (with_subqueries, kind) {
            let (terms, plain): (Vec<Expr>, _) =
                all.conjuncts().into_iter().cloned().partition(has_subquery);
            (later, condition) = (self.conjunction(terms, span), self.conjunction(plain, span));
        } else if let Some(condition) = &mut condition {
            self.join_subqueries_to_sides(&mut sides, condition);
        }
        let joined = match lateral {
            Some(correlation) if self.error_count == 0 => {
                self.lateral_join(sides, kind, condition, &correlation, span)
            }
            _ => {
                let (node, width) =
                    (self.add_join(sides, kind, condition, span), self.columns(sides[0]).len());
                let all = self.identity_projection(node, span);
                Some((node, all.into_iter().skip(width).map(|(_, expr)| expr).collect()))
            }
        };
        let Some((node, values)) = joined else { return self.add_join(written, kind, None, span) };
        let mut items = self.identity_projection(written[0], span);
        if !matches!(kind, JoinKind::Existence(_)) {
            items.extend(self.columns(written[1]).iter().map(|it| it.name.clone()).zip(values));
        }
        let node = self.project(node, items, span);
        self.filter_with_subqueries(node, later)
    }

    /// An outer join must know its condition for each pair, so each subquery in it becomes a column
    /// of the side that it depends on.
    fn join_subqueries_to_sides(&mut self, sides: &mut [NodeId; 2], condition: &mut Expr) {
        let [left_width, right_width] = sides.map(|side| self.columns(side).len());
        let is_right = |column| (left_width..OUTER_PLACEHOLDERS).contains(&column);
        let (mut pending, mut added) = (vec![&mut *condition], Vec::new());
        while let Some(expr) = pending.pop() {
            if is_subquery(expr) {
                let (side, span) = (usize::from(expr.reads(&is_right)), expr.span);
                if side == 1 && expr.reads(&|column| column < left_width) {
                    let hint = "Use an inner join, or make the subquery depend on one side.";
                    return self.unsupported(
                        "A subquery on both sides in an outer join's ON",
                        hint,
                        span,
                    );
                }
                let mut value = remap_columns(expr, &|column| column - side * left_width);
                sides[side] = self.join_subqueries(sides[side], vec![&mut value]);
                sides[side] = self.compute_as_columns(sides[side], vec![&mut value], span);
                *expr = Expr::column(left_width + right_width + added.len(), expr.ty, span);
                added.push((side, value.as_column().unwrap_or_default()));
            } else if let ExprKind::Call(_, arguments) = &mut expr.kind {
                pending.extend(arguments);
            }
        }
        let new_width = self.columns(sides[0]).len();
        *condition = remap_columns(condition, &|column| match column
            .checked_sub(left_width + right_width)
        {
            Some(at) => added[at].0 * new_width + added[at].1,
            None if column < left_width => column,
            None => column - left_width + new_width,
        });
    }

    /// The join, which starts with the left columns, and the values of the right ones in it.
    fn lateral_join(
        &mut self,
        [left, right]: [NodeId; 2],
        kind: JoinKind,
        condition: Option<Expr>,
        correlation: &Correlation,
        span: Span,
    ) -> Option<(NodeId, Vec<Expr>)> {
        if !matches!(kind, JoinKind::Inner | JoinKind::Left | JoinKind::Existence(_)) {
            let hint = "Its rows exist only for a left row. Use JOIN or LEFT JOIN.";
            self.unsupported("LATERAL in a RIGHT, FULL, ASOF or temporal join", hint, span);
            return None;
        }
        let (left_width, mut arguments) =
            (self.columns(left).len(), correlation.parameters.to_vec());
        let outer = self.compute_as_columns(left, arguments.iter_mut().collect(), span);
        let arguments: Vec<usize> = arguments.iter().filter_map(Expr::as_column).collect();
        let mut planner = Planner {
            binder: self,
            correlation,
            outer,
            arguments: arguments.clone(),
            domain: None,
            span,
        };
        let condition = condition.filter(|it| it.as_literal() != Some(&Value::Boolean(true)));
        if condition.is_none()
            && !matches!(kind, JoinKind::Existence(_))
            && planner.has_one_row(right)
        {
            let values = planner.join_one_row(right)?;
            return Some((planner.outer, values));
        }
        let (rows, width) = (planner.decorrelate(right)?, planner.width(outer));
        let position =
            |at: usize| at.checked_sub(left_width).map_or(at, |at| width + rows.columns[at]);
        let terms = condition.iter().map(|it| remap_columns(it, &position)).collect();
        let node = planner.join(outer, &arguments, &rows, kind, terms);
        let value = |&at: &usize| Expr::column(width + at, self.columns(rows.node)[at].ty, span);
        Some((node, rows.columns.iter().map(value).collect()))
    }
}

impl Planner<'_, '_> {
    /// The projections from `node` down, and then the node that they read.
    fn projections(&self, node: NodeId) -> Vec<NodeId> {
        let source = |&node: &NodeId| match self.binder.bound.plan.nodes[node].relation {
            Relation::Project { from, .. } => Some(from),
            _ => None,
        };
        core::iter::successors(Some(node), source).collect()
    }

    /// Whether it has exactly one row, whatever the parameters are.
    pub fn has_one_row(&self, node: NodeId) -> bool {
        let base = self.projections(node).pop().unwrap_or(node);
        match &self.binder.bound.plan.nodes[base].relation {
            Relation::Aggregate { keys, .. } => keys.is_empty(),
            Relation::Values(rows) => rows.len() == 1,
            _ => false,
        }
    }

    /// Joins the outer rows with a node that [has one row](Self::has_one_row), and returns its values.
    /// Its projections are computed after the join, so that they see a count of no rows as 0.
    pub fn join_one_row(&mut self, node: NodeId) -> Option<Vec<Expr>> {
        let is_correlated = !self.correlation.parameters.is_empty();
        let mut chain = if is_correlated { self.projections(node) } else { vec![node] };
        let (base, arguments) = (chain.pop()?, self.arguments.clone());
        let (width, fields) = (self.width(self.outer), self.binder.columns(base).to_vec());
        let mut values = match self.binder.bound.plan.nodes[base].relation.clone() {
            mut relation @ Relation::Aggregate { from, .. } if is_correlated => {
                let mut rows = self.decorrelate(from)?;
                self.move_onto(&mut relation, &mut rows);
                let Relation::Aggregate { calls, .. } = relation else { return None };
                let (node, values) = self.join_totals(self.outer, &arguments, rows, calls, &fields);
                self.outer = node;
                values
            }
            Relation::Values(mut rows) => rows.pop()?,
            _ => {
                self.outer =
                    self.binder.add_join([self.outer, base], JoinKind::Inner, None, self.span);
                (width..self.width(self.outer)).map(|at| self.column(self.outer, at)).collect()
            }
        };
        loop {
            self.outer =
                self.binder.compute_as_columns(self.outer, values.iter_mut().collect(), self.span);
            let Some(next) = chain.pop() else { return Some(values) };
            let Relation::Project { exprs, .. } = &self.binder.bound.plan.nodes[next].relation
            else {
                return None;
            };
            let position = |at: usize| values[at].as_column().unwrap_or_default();
            values = exprs
                .iter()
                .map(|it| self.substitute(&remap_columns(it, &position), &arguments, 0))
                .collect();
        }
    }
}
