//! Replaces the calls that stand for subqueries by joins.
//!
//! `EXISTS` and `ANY` become semi or anti joins where they are terms of a condition, and mark joins
//! elsewhere. A scalar subquery becomes a join with its one row.

use core::mem::replace;

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_plan::{Aggregate, AggregateCall, Existence, JoinKind, NodeId, Relation};

use super::BoundSubquery;
use super::parameters::{Planner, Rows};
use crate::binder::context::{
    BOUND_PLACEHOLDERS, ExprContext, OUTER_PLACEHOLDERS, SUBQUERY_PLACEHOLDERS,
};
use crate::binder::literals::{literal, null};
use crate::binder::state::Binder;
use crate::syntax::tree::SubqueryKind;

/// What is asked of a subquery.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Value,
    /// Its value, but FALSE will do for NULL.
    Truth,
    /// Only the rows for which it has this value.
    Filter(bool),
}

pub fn has_subquery(expr: &Expr) -> bool {
    expr.reads(&|column| column >= SUBQUERY_PLACEHOLDERS)
}

pub fn is_subquery(expr: &Expr) -> bool {
    matches!(expr.as_call(), Some((Expr::SUBQUERY, _)))
}

impl Binder<'_> {
    /// The rows of `from` that meet `condition`, perhaps with more columns. Its terms without a
    /// subquery come first, so that fewer rows are joined.
    pub(in crate::binder) fn filter_with_subqueries(
        &mut self,
        from: NodeId,
        condition: Option<Expr>,
    ) -> NodeId {
        let Some(condition) = condition.as_ref().filter(|it| has_subquery(it)) else {
            return self.filter(from, condition);
        };
        let (terms, plain): (Vec<Expr>, _) =
            condition.conjuncts().into_iter().cloned().partition(has_subquery);
        let plain = self.conjunction(plain, condition.span);
        let mut node = self.filter(from, plain);
        for mut term in terms {
            let (mut test, mut wanted) = (&term, true);
            while let Some(("NOT", [negated])) = test.as_call() {
                (test, wanted) = (negated, !wanted);
            }
            if self.subquery_of(test).is_some_and(|it| it.kind != SubqueryKind::Scalar) {
                self.join_subquery(&mut node, test.clone(), Use::Filter(wanted));
            } else {
                node = self.replace_subqueries(node, vec![(&mut term, Use::Truth)]);
                node = self.filter(node, Some(term));
            }
        }
        node
    }

    /// Appends to `from` the values of the subqueries in `exprs`, and makes `exprs` read those.
    pub(in crate::binder) fn join_subqueries(
        &mut self,
        from: NodeId,
        exprs: Vec<&mut Expr>,
    ) -> NodeId {
        let exprs = exprs.into_iter().rev().filter(|expr| has_subquery(expr));
        self.replace_subqueries(from, exprs.map(|expr| (expr, Use::Value)).collect())
    }

    /// The same for the keys and arguments of a `GROUP BY`, which must not be bare placeholders.
    pub(in crate::binder) fn join_subqueries_to_group(
        &mut self,
        from: NodeId,
        context: &mut ExprContext,
    ) -> NodeId {
        context.aggregates.iter().for_each(|it| self.refuse_outer_aggregate(&it.call));
        let in_calls = context.aggregates.iter_mut().flat_map(|it| it.call.expressions_mut());
        let mut exprs: Vec<&mut Expr> = context.keys.iter_mut().chain(in_calls).collect();
        let node = self.join_subqueries(from, exprs.iter_mut().map(|expr| &mut **expr).collect());
        let (mut outer_columns, mut span) = (Vec::new(), Span::default());
        while let Some(expr) = exprs.pop() {
            if expr.as_column() >= Some(OUTER_PLACEHOLDERS) {
                span = expr.span;
                outer_columns.push(expr);
            } else if let ExprKind::Call(_, arguments) = &mut expr.kind {
                exprs.extend(arguments);
            }
        }
        self.compute_as_columns(node, outer_columns, span)
    }

    /// By the standard such an aggregate belongs to the enclosing query, and groups that.
    fn refuse_outer_aggregate(&mut self, call: &AggregateCall) {
        let is_outer = |column| (OUTER_PLACEHOLDERS..SUBQUERY_PLACEHOLDERS).contains(&column);
        if call.expressions().all(|expr| !expr.reads(&|column| !is_outer(column)))
            && let Some(outer) = call.expressions().find(|expr| expr.reads(&is_outer))
        {
            let hint = "Compute it in a subquery in FROM, and name its column here.";
            self.unsupported("An aggregate of only an enclosing query's columns", hint, outer.span);
        }
    }

    fn replace_subqueries(
        &mut self,
        mut node: NodeId,
        mut pending: Vec<(&mut Expr, Use)>,
    ) -> NodeId {
        let mut joined: Vec<(Expr, Use, Expr)> = Vec::new();
        while let Some((expr, usage)) = pending.pop() {
            if is_subquery(expr) {
                let call = replace(expr, Expr::literal(Value::Null, expr.ty, expr.span));
                self.charge(joined.len(), call.span);
                if let Some((.., value)) = joined.iter().find(|it| it.0 == call && it.1 == usage) {
                    *expr = value.clone();
                } else if let Some(value) = self.join_subquery(&mut node, call.clone(), usage) {
                    *expr = value.clone();
                    joined.push((call, usage, value));
                }
            } else if let ExprKind::Call(function, arguments) = &mut expr.kind {
                let usage = if matches!(function.name, "AND" | "OR") { usage } else { Use::Value };
                pending.extend(arguments.iter_mut().rev().map(|argument| (argument, usage)));
            }
        }
        node
    }

    fn subquery_of(&self, call: &Expr) -> Option<&alloc::rc::Rc<BoundSubquery>> {
        let (Expr::SUBQUERY, [number, ..]) = call.as_call()? else { return None };
        self.subqueries.bound.get(number.as_column()?.checked_sub(SUBQUERY_PLACEHOLDERS)?)
    }

    /// Moves `node` on to the join, and returns the subquery's value there. `None` after an error,
    /// and for a filter.
    #[inline(never)]
    fn join_subquery(&mut self, node: &mut NodeId, call: Expr, usage: Use) -> Option<Expr> {
        let (subquery, span) = (self.subquery_of(&call)?.clone(), call.span);
        let ExprKind::Call(_, mut arguments) = call.kind else { return None };
        arguments.remove(0);
        *node = self.join_subqueries(*node, arguments.iter_mut().collect());
        if arguments
            .iter()
            .any(|it| it.reads(&|at| (BOUND_PLACEHOLDERS..OUTER_PLACEHOLDERS).contains(&at)))
        {
            let hint = "Use the window function in FROM.";
            self.unsupported("A subquery on a window's bound inside its own grouping", hint, span);
        }
        if self.error_count > 0 {
            return None;
        }
        // A literal stays one, since text takes the type of what it is compared with.
        let count = subquery.correlation.parameters.len();
        let computed = arguments
            .iter_mut()
            .enumerate()
            .filter(|(at, it)| *at < count || it.as_literal().is_none());
        let outer = self.compute_as_columns(*node, computed.map(|(_, it)| it).collect(), span);
        let mut planner = Planner {
            binder: self,
            correlation: &subquery.correlation,
            outer,
            arguments: arguments[..count].iter().filter_map(Expr::as_column).collect(),
            domain: None,
            span,
        };
        let value = match subquery.kind {
            SubqueryKind::Scalar => planner.scalar(&subquery),
            SubqueryKind::Exists => {
                planner.exists(subquery.node).and_then(|it| planner.test(vec![it], usage))
            }
            SubqueryKind::Any(name) => {
                let tests = planner.any(subquery.node, name, &arguments[count..], usage);
                tests.and_then(|tests| planner.test(tests, usage))
            }
        };
        *node = planner.outer;
        value
    }
}

impl Planner<'_, '_> {
    fn scalar(&mut self, subquery: &BoundSubquery) -> Option<Expr> {
        let mut values = if self.has_one_row(subquery.node) {
            self.join_one_row(subquery.node)?
        } else {
            let (rows, width) = (self.decorrelate(subquery.node)?, self.width(self.outer));
            self.outer =
                self.join(self.outer, &self.arguments.clone(), &rows, JoinKind::Left, Vec::new());
            vec![self.column(self.outer, width + rows.columns[0])]
        };
        let value = values.pop()?;
        let Some(count) = values.pop().filter(|_| subquery.counts_rows) else { return Some(value) };
        let several = self.call(">", vec![count.clone(), literal(Value::BigInt(1), self.span)]);
        Some(
            self.call("CASE", vec![several, Expr::several_rows(count, value.ty, self.span), value]),
        )
    }

    fn exists(&mut self, mut node: NodeId) -> Option<Rows> {
        // These do not change whether there is a row.
        while let Relation::Project { from, .. }
        | Relation::Sort { from, offset: 0, limit: None | Some(1..), .. } =
            self.binder.bound.plan.nodes[node].relation
        {
            node = from;
        }
        self.decorrelate(node)
    }

    /// The rows that make `operands name ANY (node)` true, and then, where it matters, those that
    /// make it NULL if none makes it true. Those are two tests, so that each is a join on keys alone.
    fn any(
        &mut self,
        node: NodeId,
        name: &str,
        operands: &[Expr],
        usage: Use,
    ) -> Option<Vec<Rows>> {
        let rows = self.decorrelate(node)?;
        // The operands become further parameters.
        let mut ours = operands.to_vec();
        for operand in &mut ours {
            if let ExprKind::Column(column) = &mut operand.kind {
                let placeholder = self.correlation.first_placeholder + self.arguments.len();
                self.arguments.push(replace(column, placeholder));
            }
        }
        let mut matching = self.extreme(&rows, name, ours[0].ty).unwrap_or_else(|| rows.clone());
        let comparison = self.comparison(name, &ours, &matching);
        matching.conditions.extend(comparison.conjuncts().into_iter().cloned());
        let mut tests = vec![matching];
        if matches!(usage, Use::Value | Use::Filter(false)) {
            let theirs =
                rows.columns.iter().map(|&column| self.column(rows.node, column)).collect();
            for values in [theirs, ours.clone()] {
                let mut unknown = rows.clone();
                let nulls =
                    values.into_iter().map(|value| self.call("IS NULL", vec![value])).collect();
                unknown.conditions.push(self.combined("OR", nulls));
                if ours.len() > 1 {
                    unknown.conditions.push(self.call("IS NULL", vec![comparison.clone()]));
                }
                tests.push(unknown);
            }
        }
        Some(tests)
    }

    /// For an inequality, the least or greatest value of each key, which is all that can match.
    fn extreme(&mut self, rows: &Rows, name: &str, compared: Type) -> Option<Rows> {
        let function = match name {
            ">" | ">=" => Aggregate::Min,
            "<" | "<=" => Aggregate::Max,
            _ => return None,
        };
        let field = self.binder.columns(rows.node)[rows.columns[0]].clone();
        // Text is in another order than what it is read as.
        let keeps_order = field.ty != Type::Varchar || compared == Type::Varchar;
        (keeps_order && self.is_correlated_by_keys(rows)).then(|| {
            let call = AggregateCall::new(function, Some(self.column(rows.node, rows.columns[0])));
            self.aggregate(rows.clone(), Vec::new(), vec![call], &[field])
        })
    }

    fn comparison(&mut self, name: &str, ours: &[Expr], rows: &Rows) -> Expr {
        let pairs = ours.iter().zip(&rows.columns);
        let terms = pairs.map(|(ours, &theirs)| {
            self.call(name, vec![ours.clone(), self.column(rows.node, theirs)])
        });
        let terms = terms.collect();
        self.combined(if name == "=" { "AND" } else { "OR" }, terms)
    }

    fn combined(&mut self, name: &str, mut terms: Vec<Expr>) -> Expr {
        if terms.len() > 1 {
            self.call(name, terms)
        } else {
            terms.pop().unwrap_or_else(|| null(self.span))
        }
    }

    /// The value that is TRUE if the first of `tests` has a row, and else NULL if another has.
    fn test(&mut self, tests: Vec<Rows>, usage: Use) -> Option<Expr> {
        let kind = match usage {
            Use::Filter(true) => Existence::Semi,
            Use::Filter(false) => Existence::Anti,
            Use::Value | Use::Truth => Existence::Mark,
        };
        let mut marks = Vec::new();
        for rows in tests {
            let (rows, arguments) = (self.project(&rows, Vec::new()), self.arguments.clone());
            marks.push(Expr::column(self.width(self.outer), Type::Boolean, self.span));
            self.outer =
                self.join(self.outer, &arguments, &rows, JoinKind::Existence(kind), Vec::new());
        }
        let unknown = marks.split_off(1);
        let is_true = marks.pop().filter(|_| kind == Existence::Mark)?;
        if unknown.is_empty() {
            return Some(is_true);
        }
        let [yes, null, no] = [Value::Boolean(true), Value::Null, Value::Boolean(false)]
            .map(|value| Expr::literal(value, Type::Boolean, self.span));
        let is_unknown = self.combined("OR", unknown);
        Some(self.call("CASE", vec![is_true, yes, is_unknown, null, no]))
    }
}
