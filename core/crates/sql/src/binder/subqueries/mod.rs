//! Subqueries in expressions, and `LATERAL` ones. All are planned as joins.
//!
//! A subquery is first bound as it is written. What it reads of an enclosing query are its
//! *parameters*, which are placeholders in its nodes, and it is *correlated* if it has any. In the
//! enclosing expression it stands as a call, whose arguments are what it compares and the values
//! of its parameters. So grouping and `OVER` treat it like any other call.
//!
//! When the `SELECT` comes to add the node for that expression, [`joining`] replaces the call by
//! the columns of a join, with the nodes that [`decorrelation`] makes of the correlated ones.

mod decorrelation;
mod joining;
mod lateral;
mod parameters;

use alloc::rc::Rc;

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names, Found, Indexed};
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, Relation};

use super::context::{ExprContext, OUTER_PLACEHOLDERS, SUBQUERY_PLACEHOLDERS};
use super::literals::null;
use super::scope::{BoundRelation, ExtraColumns, Scope};
use super::state::{ALLOCATION_COST, Binder};
use super::wording::pluralised;
use crate::syntax::tree::{self, ExprKind, Subquery, SubqueryKind};

/// Each level of nesting has this many placeholders for its parameters.
const PLACEHOLDERS_PER_LEVEL: usize = 1 << 16;

#[derive(Default)]
pub struct Subqueries {
    /// The queries around the one that is being bound, from the outermost.
    enclosing: Vec<(Rc<Scope>, Correlation)>,
    /// All so far, by the number of their placeholder.
    bound: Vec<Rc<BoundSubquery>>,
}

/// How a subquery depends on the query around it.
pub struct Correlation {
    /// No earlier node reads a parameter.
    first_node: NodeId,
    first_placeholder: usize,
    /// Over the enclosing query's `FROM`.
    parameters: Indexed<Expr>,
}

struct BoundSubquery {
    kind: SubqueryKind,
    node: NodeId,
    correlation: Correlation,
    /// For a scalar one that may have several rows, `node` has their count and then a value.
    counts_rows: bool,
    ty: Type,
    span: Span,
}

impl Binder<'_> {
    /// The call that stands for a subquery. Its first argument says which one.
    #[inline(never)]
    pub(super) fn subquery(
        &mut self,
        subquery: &Subquery,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if !context.allows_subqueries || self.budget == 0 {
            return self.refuse_subquery(span, context);
        }
        let operands = match &subquery.operand {
            Some(tree::Expr { kind, .. })
                if let ExprKind::Tuple(values) = &**kind
                    && !values.is_empty() =>
            {
                &values[..]
            }
            operand => operand.as_slice(),
        };
        let operands = self.scalars(operands, context);
        // One that is written twice is the same, as when it is selected and is a key of GROUP BY.
        let number = self.earlier_subquery(subquery, operands.len(), context).or_else(|| {
            self.enter_subquery(context.scope, span);
            let relation = self.query(&subquery.query);
            self.register_subquery(subquery, relation, operands.len(), span)
        });
        self.subquery_call(number, operands, span, context)
    }

    #[cold]
    fn refuse_subquery(&mut self, span: Span, context: &ExprContext) -> Expr {
        let hint = "A subquery can stand in the clauses of a SELECT and in a plain join's ON. Select its value in an inner query.";
        let place = if context.clause.is_empty() { "this place" } else { context.clause };
        self.unsupported(&format!("A subquery in {place}"), hint, span);
        null(span)
    }

    #[inline(never)]
    fn earlier_subquery(
        &mut self,
        new: &Subquery,
        operands: usize,
        context: &ExprContext,
    ) -> Option<usize> {
        let text = self.source_text(new.query.span);
        self.charge(context.subqueries.len(), new.query.span);
        context.subqueries.iter().copied().find(|&number| {
            let old = &self.subqueries.bound[number];
            old.kind == new.kind
                && (operands == 0 || operands == self.columns(old.node).len())
                && self.source_text(old.span) == text
        })
    }

    /// From now on, names that nothing else has may mean the columns of `scope`.
    #[inline(never)]
    pub(super) fn enter_subquery(&mut self, scope: &Scope, span: Span) {
        let fits = self.charge(scope.columns.len() * ALLOCATION_COST, span);
        let correlation = Correlation {
            first_node: self.bound.plan.nodes.len(),
            first_placeholder: OUTER_PLACEHOLDERS
                + self.subqueries.enclosing.len() * PLACEHOLDERS_PER_LEVEL,
            parameters: Indexed::default(),
        };
        let scope = if fits { scope.clone() } else { Scope::default() };
        self.subqueries.enclosing.push((Rc::new(scope), correlation));
    }

    pub(super) fn leave_subquery(&mut self) -> Option<Correlation> {
        Some(self.subqueries.enclosing.pop()?.1)
    }

    /// Its number, or `None` after an error.
    #[inline(never)]
    fn register_subquery(
        &mut self,
        subquery: &Subquery,
        BoundRelation { mut node, extra_columns }: BoundRelation,
        operands: usize,
        span: Span,
    ) -> Option<usize> {
        let (correlation, kind) = (self.leave_subquery()?, subquery.kind);
        let (width, wanted) = (self.columns(node).len(), operands.max(1));
        let has_wrong_width = kind != SubqueryKind::Exists && width != wanted;
        if has_wrong_width && matches!(extra_columns, ExtraColumns::OfEmptyInput(_)) {
            // An input without rows has as many columns as are needed.
            node = self.project(node, vec![(String::new(), null(span)); wanted], span);
        } else if has_wrong_width {
            if extra_columns == ExtraColumns::None {
                let message = format!(
                    "This subquery has {}, but must have {wanted}.",
                    pluralised(width, "column")
                );
                let hint = match kind {
                    SubqueryKind::Scalar => "Select one value. For several, use LATERAL in FROM.",
                    _ => "Select one column for each value that it is compared with.",
                };
                self.error(Code::Type, subquery.query.span, &message, hint);
            }
            return None;
        }
        if operands > 1 && !matches!(kind, SubqueryKind::Any("=" | "<>")) {
            self.unsupported("Comparing rows by their order", "Use EXISTS.", span);
            return None;
        }
        let is_scalar = kind == SubqueryKind::Scalar;
        let ty = if is_scalar { self.columns(node)[0].ty } else { Type::Boolean };
        let counts_rows = is_scalar && !self.has_at_most_one_row(node);
        if counts_rows {
            // The value is used only if there is one row, so any aggregate that picks one will do.
            let value = AggregateCall::new(Aggregate::Min, Some(Expr::column(0, ty, span)));
            let calls = vec![AggregateCall::new(Aggregate::Count, None), value];
            let columns = vec![Field::new("rows", Type::BigInt), self.columns(node)[0].clone()];
            node = self.add_node(
                Relation::Aggregate { from: node, keys: Vec::new(), calls },
                columns,
                span,
            );
        }
        let span = subquery.query.span;
        let bound = BoundSubquery { kind, node, correlation, counts_rows, ty, span };
        self.subqueries.bound.push(Rc::new(bound));
        Some(self.subqueries.bound.len() - 1)
    }

    fn has_at_most_one_row(&self, mut node: NodeId) -> bool {
        loop {
            node = match &self.bound.plan.nodes[node].relation {
                Relation::Sort { limit: Some(0 | 1), .. } => return true,
                Relation::Aggregate { keys, .. } => return keys.is_empty(),
                Relation::Values(rows) => return rows.len() <= 1,
                Relation::Project { from, .. }
                | Relation::Filter { from, .. }
                | Relation::Sort { from, .. } => *from,
                _ => return false,
            };
        }
    }

    #[inline(never)]
    fn subquery_call(
        &mut self,
        number: Option<usize>,
        mut operands: Vec<Expr>,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let Some(number) = number else { return null(span) };
        context.subqueries.push(number);
        let subquery = self.subqueries.bound[number].clone();
        let mut arguments = vec![Expr::column(SUBQUERY_PLACEHOLDERS + number, Type::Null, span)];
        for parameter in subquery.correlation.parameters.iter() {
            arguments.push(self.copy_expr(parameter, span));
        }
        arguments.append(&mut operands);
        Expr::subquery(arguments, subquery.ty, span)
    }

    /// The placeholder for `expr`, if that names a column of an enclosing query.
    #[inline(never)]
    pub(super) fn outer_reference(
        &mut self,
        expr: &tree::Expr,
        context: &ExprContext,
    ) -> Option<Expr> {
        let ExprKind::Column { outer, table, name } = &*expr.kind else { return None };
        let has_it = |scope: &Scope| {
            let has_column = |name| !matches!(scope.find(None, name), Err(Found::None));
            let tables = scope.tables.iter().map(|(name, _)| name.as_str());
            let has_table = |name| names::find(name, tables.clone()) != Found::None;
            match table {
                // In `a.b.c`, `a` is a table, a column or a schema. Only a table can follow a schema.
                Some(table) => {
                    let first = &outer.first().unwrap_or(table).text;
                    has_table(first) || has_column(first) || has_table(&table.text)
                }
                None => has_column(&name.text) || scope.extra_columns(None) != ExtraColumns::None,
            }
        };
        let enclosing = &self.subqueries.enclosing;
        // Where the standard has no aliases, its meaning of the name comes first.
        let is_alias = table.is_none()
            && !matches!(context.clause, "SELECT" | "WHERE")
            && context.alias(&name.text).is_some();
        if enclosing.is_empty() || is_alias || has_it(context.scope) {
            return None;
        }
        let work: usize =
            enclosing.iter().map(|(scope, _)| scope.columns.len() + scope.tables.len()).sum();
        let level = enclosing.iter().rposition(|(scope, _)| has_it(scope))?;
        let (scope, span) = (enclosing[level].0.clone(), expr.span);
        if !context.allows_outer_references {
            let hint = "Compare with it in the subquery's WHERE.";
            self.unsupported("A column of the enclosing query in this place", hint, span);
            return Some(null(span));
        }
        let value = self.scalar(expr, &mut ExprContext::new(&scope, context.clause));
        let count = self.subqueries.enclosing[level].1.parameters.len();
        if !self.charge(work + count, span)
            || !self.check_column_limit(count, span)
            || !value.reads(&|_| true)
        {
            return Some(null(span));
        }
        let (correlation, ty) = (&mut self.subqueries.enclosing[level].1, value.ty);
        let position = correlation.parameters.intern(value, Expr::eq);
        Some(Expr::column(correlation.first_placeholder + position, ty, span))
    }

    /// What the placeholder for a value of an enclosing query stands for, and the node that it reads.
    pub(super) fn outer_value(&self, placeholder: usize) -> Option<(NodeId, &Expr)> {
        let position = placeholder.checked_sub(OUTER_PLACEHOLDERS)?;
        let (scope, correlation) =
            self.subqueries.enclosing.get(position / PLACEHOLDERS_PER_LEVEL)?;
        Some((scope.node, correlation.parameters.get(position % PLACEHOLDERS_PER_LEVEL)?))
    }

    /// Empties the nodes of correlated subqueries as they were written, which nothing reads any
    /// more, so that no later pass meets a placeholder.
    pub(super) fn discard_correlated_nodes(&mut self) {
        let mut is_discarded = Vec::new();
        for node in &mut self.bound.plan.nodes {
            let reads_placeholder = |expr: &&mut Expr| expr.reads(&|at| at >= OUTER_PLACEHOLDERS);
            let is_correlated = node.relation.sources().iter().any(|&source| is_discarded[source])
                || node.relation.expressions_mut().iter().any(reads_placeholder);
            if is_correlated {
                node.relation = Relation::Values(Vec::new());
            }
            is_discarded.push(is_correlated);
        }
        debug_assert!(
            self.error_count > 0 || self.bound.plan.outputs.iter().all(|it| !is_discarded[it.node])
        );
    }
}
