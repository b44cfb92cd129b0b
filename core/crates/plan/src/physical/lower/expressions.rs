//! Collects the expressions that an operator needs as columns, so that one projection computes them.

use tumblehop_data::{OrderKey, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::Indexed;

use crate::logical::{Aggregate, AggregateCall, SortKey};
use crate::physical::specs::AccumulatorSpec;

/// Until the expressions are computed, positions in this list stand in for their columns.
#[derive(Default)]
pub struct PendingColumns(pub Indexed<Expr>);

impl PendingColumns {
    pub fn add(&mut self, expr: Expr) -> usize {
        self.0.intern(expr, Expr::eq)
    }

    pub fn add_all(&mut self, exprs: impl IntoIterator<Item = Expr>) -> Vec<usize> {
        exprs.into_iter().map(|expr| self.add(expr)).collect()
    }

    /// `position` says where a column that the keys read is among the visible ones.
    pub fn add_order(
        &mut self,
        order: &[SortKey],
        position: &dyn Fn(usize) -> usize,
    ) -> Vec<OrderKey> {
        let key = |&SortKey { ref expr, descending, nulls_first }| OrderKey {
            column: self.add(expr.remap(position)),
            descending,
            nulls_first,
        };
        order.iter().map(key).collect()
    }

    /// Rows for which `guard` is not true are not evaluated, so they draw no warning.
    pub fn add_call(
        &mut self,
        call: &AggregateCall,
        ty: Type,
        guard: Option<&Expr>,
        position: &dyn Fn(usize) -> usize,
        span: Span,
    ) -> Result<AccumulatorSpec> {
        let span = call.argument.as_ref().map_or(span, |argument| argument.span);
        let filter = call.filter.as_ref().map(|filter| filter.remap(position));
        let mut argument = call.argument.as_ref().map(|argument| argument.remap(position));
        if argument.is_none() && filter.is_some() {
            argument = Some(Expr::literal(Value::BigInt(1), Type::BigInt, span));
        }
        let guarded = |value| null_unless(value, filter.as_ref(), guard, span);
        let argument = argument.map(guarded).transpose()?;
        let second_argument = call.second_argument.as_ref().map(|second| second.remap(position));
        let second_argument = second_argument.map(guarded).transpose()?;
        let function = call.function.clone();
        let picks_a_row = matches!(function, Aggregate::First | Aggregate::Last);
        let distinct =
            call.distinct && !picks_a_row && !matches!(function, Aggregate::Min | Aggregate::Max);
        let argument_type = argument.as_ref().map_or(Type::Null, |argument| argument.ty);
        let argument = argument.map(|argument| self.add(argument));
        let second_argument = second_argument.map(|second| self.add(second));
        let mut order = self.add_order(&call.order, position);
        if distinct {
            // Equal values are one, so only the value itself can order them.
            order.truncate(1);
            if let (Some(key), Some(argument)) = (order.first_mut(), argument) {
                key.column = argument;
            }
        }
        let when = filter.filter(|_| picks_a_row).map(|filter| self.add(filter));
        Ok(AccumulatorSpec {
            function,
            argument,
            argument_type,
            second_argument,
            when,
            distinct,
            order,
            ty,
            span,
        })
    }
}

/// `value`, or NULL where `filter` is not true. If it can warn, also where `guard` is not.
fn null_unless(
    mut value: Expr,
    filter: Option<&Expr>,
    guard: Option<&Expr>,
    span: Span,
) -> Result<Expr> {
    let can_warn = value.as_column().is_none();
    for condition in filter.into_iter().chain(guard.filter(|_| can_warn)) {
        let otherwise = Expr::literal(Value::Null, value.ty, span);
        value = tumblehop_expr::call("CASE", vec![condition.clone(), value, otherwise], span)?;
    }
    Ok(value)
}

/// Puts real `columns` in calls that [`PendingColumns`] made, and breaks their ties by `order`.
pub fn resolve_calls(calls: &mut [AccumulatorSpec], columns: &[usize], order: &[OrderKey]) {
    for call in calls {
        for column in call.columns_mut() {
            *column = columns[*column];
        }
        let is_ordered = matches!(
            call.function,
            Aggregate::First | Aggregate::Last | Aggregate::StringAgg { .. }
        );
        if is_ordered && !call.distinct {
            call.order.extend(order);
        }
    }
}
