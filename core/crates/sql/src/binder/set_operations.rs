//! `UNION`, `INTERSECT` and `EXCEPT` of queries that are already bound.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names as names;
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, Relation};

use super::literals::{literal, null};
use super::scope::{BoundRelation, ExtraColumns};
use super::state::Binder;
use super::wording::pluralised;
use crate::syntax::tree::SetOperator;

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn combine(
        &mut self,
        operator: SetOperator,
        sides: &[(BoundRelation, Span)],
    ) -> BoundRelation {
        let span = sides[0].1;
        let Some((columns, extra_columns)) = self.common_columns(sides) else {
            return self.error_relation(span);
        };
        let is_tagged = matches!(operator, SetOperator::Intersect | SetOperator::Except);
        let mut nodes = Vec::new();
        for &(relation, span) in sides {
            let mut items = self.cast_columns(relation.node, &columns, span);
            if is_tagged {
                items.push(("side".into(), literal(Value::BigInt(nodes.len() as i64), span)));
            }
            nodes.push(self.project(relation.node, items, span));
            if self.budget == 0 {
                return self.error_relation(span);
            }
        }
        let all = self.add_with_same_columns(nodes[0], Relation::Union(nodes), span);
        let node = match operator {
            SetOperator::UnionAll => all,
            SetOperator::Union => self.distinct(all, span),
            SetOperator::Intersect => self.filter_by_sides(all, 1, span),
            SetOperator::Except => self.filter_by_sides(all, 0, span),
        };
        BoundRelation { node, extra_columns }
    }

    pub(super) fn distinct(&mut self, from: NodeId, span: Span) -> NodeId {
        let keys = self.identity_projection(from, span).into_iter().map(|(_, key)| key).collect();
        self.add_with_same_columns(
            from,
            Relation::Aggregate { from, keys, calls: Vec::new() },
            span,
        )
    }

    /// Each row's last column is the number of the side that it came from. This keeps the distinct
    /// rows whose lowest side is 0 and whose highest is `last_side`.
    fn filter_by_sides(&mut self, from: NodeId, last_side: i64, span: Span) -> NodeId {
        let mut items = self.identity_projection(from, span);
        let argument = items.pop().map(|(_, side)| side);
        let call = |function| AggregateCall::new(function, argument.clone());
        let calls = vec![call(Aggregate::Min), call(Aggregate::Max)];
        let keys = items.iter().map(|(_, key)| key.clone()).collect();
        let mut columns = self.columns(from).to_vec();
        columns.push(Field::new("last side", Type::BigInt));
        let mut node = self.add_node(Relation::Aggregate { from, keys, calls }, columns, span);
        for (at, side) in [(items.len(), 0), (items.len() + 1, last_side)] {
            let operands =
                vec![Expr::column(at, Type::BigInt, span), literal(Value::BigInt(side), span)];
            let condition = self.call_function("=", operands, span);
            node = self.filter(node, Some(condition));
        }
        self.project(node, items, span)
    }

    /// The first side's names, with types that hold every side's values.
    fn common_columns(
        &mut self,
        sides: &[(BoundRelation, Span)],
    ) -> Option<(Vec<Field>, ExtraColumns)> {
        if sides.iter().any(|(relation, _)| relation.extra_columns == ExtraColumns::Unknown) {
            return None;
        }
        let (model, _) = sides
            .iter()
            .find(|(relation, _)| relation.extra_columns == ExtraColumns::None)
            .unwrap_or(&sides[0]);
        let (mut columns, errors_before) = (self.columns(model.node).to_vec(), self.error_count);
        for &(relation, span) in sides {
            let own = self.columns(relation.node).to_vec();
            if own.len() != columns.len() {
                if relation.extra_columns == ExtraColumns::None {
                    let message = format!(
                        "One side has {}, and the other {}.",
                        pluralised(columns.len(), "column"),
                        own.len()
                    );
                    self.error(
                        Code::Type,
                        span,
                        &message,
                        "Select the same columns on both sides.",
                    );
                }
                continue;
            }
            for (column, own) in columns.iter_mut().zip(own) {
                if let Some(ty) = expr::common_type(column.ty, own.ty) {
                    column.ty = ty;
                } else {
                    let message = format!(
                        "`{}` is {} on one side, and {} on the other.",
                        column.name, column.ty, own.ty
                    );
                    self.error(Code::Type, span, &message, "CAST one to the other's type.");
                }
            }
        }
        (self.error_count == errors_before).then_some((columns, model.extra_columns))
    }

    /// The node's columns with the given names and types, by position. An input that was supplied
    /// empty has no known number of columns, so where the numbers differ they go by name.
    pub(super) fn cast_columns(
        &mut self,
        node: NodeId,
        columns: &[Field],
        span: Span,
    ) -> Vec<(String, Expr)> {
        let own = self.identity_projection(node, span);
        let mut items = Vec::new();
        for (position, column) in columns.iter().enumerate() {
            let by_name =
                || names::find(&column.name, own.iter().map(|(name, _)| name.as_str())).position();
            let position = if own.len() == columns.len() { Some(position) } else { by_name() };
            let expr = position.map_or_else(|| null(span), |position| own[position].1.clone());
            items.push((column.name.clone(), self.cast(expr, column.ty)));
        }
        items
    }
}
