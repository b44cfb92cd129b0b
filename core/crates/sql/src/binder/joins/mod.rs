//! Binds joins, and merges the pairs of columns that `USING` or `NATURAL` equates.

mod as_of;
mod temporal;
mod versions;

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::JoinKind;

use self::as_of::Sides;
use super::context::ExprContext;
use super::scope::{Column, Scope, Visibility};
use super::state::Binder;
use crate::syntax::tree::{Join, JoinCondition, Name};

impl Binder<'_> {
    /// Joins `right` to `scope`, which becomes the scope of the result.
    #[inline(never)]
    pub(super) fn join(&mut self, scope: &mut Scope, mut right: Scope, join: &Join) {
        let (left_node, span, errors_before) = (scope.node, join.span, self.error_count);
        let lateral = if join.right.is_lateral { self.leave_subquery() } else { None };
        let left_scope = join.existence.map(|_| scope.clone());
        let kind = match (join.preserves_left, join.preserves_right) {
            (false, false) => JoinKind::Inner,
            (true, false) => JoinKind::Left,
            (false, true) => JoinKind::Right,
            (true, true) => JoinKind::Full,
        };
        let kind = join.existence.map_or(kind, JoinKind::Existence);
        if let (Some(time), Some(_)) = (&join.right.system_time, join.existence) {
            let hint = "Use LEFT JOIN, and test whether the right side IS NULL.";
            self.unsupported("FOR SYSTEM_TIME AS OF in a SEMI or ANTI join", hint, time.span);
        }
        let temporal = self.temporal_join(scope, &mut right, join);
        for column in right.columns.iter_mut() {
            column.position += self.columns(left_node).len();
        }
        let pairs = self.shared_columns(scope, &right, join);
        for mut column in right.columns.take() {
            column.table = column.table.map(|table| table + scope.tables.len());
            scope.columns.push(column);
        }
        scope.tables.append(&mut right.tables);

        let mut equalities: Vec<Expr> = Vec::new();
        for (position, (left, right, span)) in pairs.iter().enumerate() {
            let is_time =
                join.is_as_of && join.match_condition.is_none() && position + 1 == pairs.len();
            equalities.push(self.call_function(
                if is_time { ">=" } else { "=" },
                vec![left.expr(*span), right.expr(*span)],
                *span,
            ));
        }
        let condition = match &join.condition {
            JoinCondition::On(condition) => {
                let context = &mut ExprContext::new(scope, "ON");
                if !join.is_as_of && join.right.system_time.is_none() {
                    context.allow_subqueries();
                }
                Some(self.condition(condition, context))
            }
            _ => self.conjunction(equalities, span),
        };
        let match_condition = join.match_condition.as_ref().map(|condition| {
            self.condition(condition, &mut ExprContext::new(scope, "MATCH_CONDITION"))
        });
        let sides = Sides { left_width: self.columns(left_node).len() };
        let terms = || condition.iter().chain(&match_condition).flat_map(Expr::conjuncts).collect();
        let picking = match temporal {
            _ if self.error_count > errors_before => None,
            Some(temporal) => self.temporal_condition(temporal, sides, terms(), join),
            None if join.is_as_of => self.as_of_condition(sides, terms(), join),
            None => None,
        };
        let (planned_kind, condition) = picking.unwrap_or((kind, condition));
        let sides = [left_node, right.node];
        scope.node = self.add_join_with_subqueries(sides, planned_kind, condition, lateral, span);
        if let Some(left_scope) = left_scope {
            *scope = Scope { node: scope.node, ..left_scope };
        } else if !pairs.is_empty() {
            self.merge_using_columns(scope, pairs, kind, span);
        }
    }

    pub(super) fn conjunction(&mut self, mut terms: Vec<Expr>, span: Span) -> Option<Expr> {
        if terms.len() > 1 { Some(self.call_function("AND", terms, span)) } else { terms.pop() }
    }

    /// The pairs of columns that `USING` or `NATURAL` equates.
    fn shared_columns(
        &mut self,
        left: &Scope,
        right: &Scope,
        join: &Join,
    ) -> Vec<(Column, Column, Span)> {
        let names = match &join.condition {
            JoinCondition::Using(names) => names.clone(),
            JoinCondition::Natural
                if self.charge(left.columns.len() * right.columns.len(), join.span) =>
            {
                let is_starred = |column: &Column| column.visibility == Visibility::Visible;
                let is_shared = |column: &&Column| {
                    is_starred(column) && right.find(None, &column.name).is_ok_and(is_starred)
                };
                let shared = left.columns.iter().filter(is_shared);
                shared.map(|column| Name { text: column.name.clone(), span: join.span }).collect()
            }
            _ => Vec::new(),
        };
        let mut pairs: Vec<(Column, Column, Span)> = Vec::new();
        for name in &names {
            if let (Some(left), Some(right)) =
                (self.resolve_column(left, None, name), self.resolve_column(right, None, name))
                && pairs.iter().all(|(earlier, ..)| earlier.position != left.position)
            {
                pairs.push((left.clone(), right.clone(), name.span));
            }
        }
        pairs
    }

    /// Merges each pair into one column. These come first in `*`, and the originals remain as
    /// `table.name`.
    fn merge_using_columns(
        &mut self,
        scope: &mut Scope,
        pairs: Vec<(Column, Column, Span)>,
        kind: JoinKind,
        span: Span,
    ) {
        let mut items = self.identity_projection(scope.node, span);
        let mut merged = Vec::new();
        for (left, right, span) in pairs {
            let halves = [left.position, right.position];
            for column in
                scope.columns.iter_mut().filter(|column| halves.contains(&column.position))
            {
                column.visibility = Visibility::QualifiedOnly;
            }
            let (position, ty) = match kind {
                JoinKind::Inner
                | JoinKind::Left
                | JoinKind::AsOf(_)
                | JoinKind::Lookup { .. }
                | JoinKind::Existence(_) => (left.position, left.ty),
                JoinKind::Right => (right.position, right.ty),
                // Types that don't go together had an error in the condition.
                JoinKind::Full if tumblehop_expr::common_type(left.ty, right.ty).is_none() => {
                    (left.position, left.ty)
                }
                JoinKind::Full => {
                    let either = self.call_function(
                        "COALESCE",
                        vec![left.expr(span), right.expr(span)],
                        span,
                    );
                    let ty = either.ty;
                    items.push((left.name.clone(), either));
                    (items.len() - 1, ty)
                }
            };
            merged.push(Column {
                table: None,
                name: left.name,
                position,
                ty,
                visibility: Visibility::Visible,
            });
        }
        scope.node = self.project(scope.node, items, span);
        merged.append(&mut scope.columns.take());
        scope.columns = merged.into();
    }
}
