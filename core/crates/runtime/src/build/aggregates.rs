//! `GROUP BY`: on its own, or fused with the table function under it.

use tumblehop_data::{OrderKey, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names::Indexed;
use tumblehop_plan::physical::{AccumulatorSpec, EvictionWatermark};
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, Relation, SortKey, Windowing};

use super::flow::{Bound, Column, Flow};
use super::survey::{Grouping, Part};
use super::windows::Prepared;
use super::{BOUND_IT, Builder};
use crate::accumulate::Accumulators;
use crate::operators::assign::Windows;
use crate::operators::fixed_aggregate::FixedAggregate;
use crate::operators::results::Results;
use crate::operators::session_aggregate::SessionAggregate;
use crate::operators::sessions::Sessions;
use crate::operators::{Operator, aggregate};

/// Expressions that an operator needs as columns. Until they are worked out, positions in this
/// list stand in for the columns.
#[derive(Default)]
pub struct Wanted(pub Indexed<Expr>);

impl Wanted {
    pub fn column(&mut self, expr: Expr) -> usize {
        self.0.intern(expr, Expr::eq)
    }

    pub fn columns(&mut self, exprs: impl IntoIterator<Item = Expr>) -> Vec<usize> {
        exprs.into_iter().map(|expr| self.column(expr)).collect()
    }

    pub fn order(&mut self, order: &[SortKey], place: &dyn Fn(usize) -> usize) -> Vec<OrderKey> {
        let key = |&SortKey { ref expr, descending, nulls_first }| OrderKey {
            column: self.column(expr.remap(place)),
            descending,
            nulls_first,
        };
        order.iter().map(key).collect()
    }

    /// Rows for which `guard` is not true are not evaluated, so they draw no warning.
    pub fn call(
        &mut self,
        call: &AggregateCall,
        ty: Type,
        guard: Option<&Expr>,
        place: &dyn Fn(usize) -> usize,
        span: Span,
    ) -> Result<AccumulatorSpec> {
        let span = call.argument.as_ref().map_or(span, |argument| argument.span);
        let filter = call.filter.as_ref().map(|filter| filter.remap(place));
        let one = || Expr::literal(Value::BigInt(1), Type::BigInt, span);
        let argument = call.argument.as_ref().map(|argument| argument.remap(place));
        let mut argument = argument.or_else(|| filter.as_ref().map(|_| one()));
        let guard = guard
            .filter(|_| argument.as_ref().is_some_and(|argument| argument.as_column().is_none()));
        for condition in filter.iter().chain(guard) {
            let only_when = |then: Expr| {
                let otherwise = Expr::literal(Value::Null, then.ty, span);
                expr::call("CASE", vec![condition.clone(), then, otherwise], span)
            };
            argument = argument.map(only_when).transpose()?;
        }
        let picks = matches!(call.function, Aggregate::First | Aggregate::Last);
        let argument_type = argument.as_ref().map_or(Type::Null, |argument| argument.ty);
        let argument = argument.map(|argument| self.column(argument));
        let distinct =
            call.distinct && !picks && !matches!(call.function, Aggregate::Min | Aggregate::Max);
        let mut order = self.order(&call.order, place);
        if distinct {
            // Equal values are one, so only the value itself can order them.
            order.truncate(1);
            order.iter_mut().zip(argument).for_each(|(key, argument)| key.column = argument);
        }
        let when = filter.filter(|_| picks).map(|filter| self.column(filter));
        Ok(AccumulatorSpec {
            function: call.function.clone(),
            argument,
            argument_type,
            when,
            distinct,
            order,
            ty,
            span,
        })
    }
}

/// Puts real `columns` in calls that [`Wanted`] made, and breaks their ties by `order`.
pub fn resolve(calls: &mut [AccumulatorSpec], columns: &[usize], order: &[OrderKey]) {
    for call in calls {
        let keys = call.order.iter_mut().map(|key| &mut key.column);
        call.argument
            .iter_mut()
            .chain(&mut call.when)
            .chain(keys)
            .for_each(|column| *column = columns[*column]);
        if matches!(call.function, Aggregate::First | Aggregate::Last | Aggregate::StringAgg { .. })
            && !call.distinct
        {
            call.order.extend(order);
        }
    }
}

impl Builder<'_> {
    fn calls(
        &self,
        wanted: &mut Wanted,
        calls: &[AggregateCall],
        guard: Option<&Expr>,
        place: &dyn Fn(usize) -> usize,
    ) -> Result<Vec<AccumulatorSpec>> {
        let fields = &self.plan.nodes[self.current].columns;
        let typed = calls.iter().zip(&fields[fields.len() - calls.len()..]);
        typed.map(|(call, field)| wanted.call(call, field.ty, guard, place, self.span())).collect()
    }

    pub(super) fn aggregate(
        &mut self,
        from: NodeId,
        keys: &[Expr],
        calls: &[AggregateCall],
    ) -> Result<Flow> {
        let mut flow = match self.survey.grouping(self.current) {
            Some(grouping) if grouping.is_fused => return self.fused(grouping, keys, calls),
            Some(grouping) => self.unfused(grouping)?,
            None => self.flow(from)?,
        };
        let mut wanted = Wanted::default();
        let keys = wanted.columns(keys.iter().cloned());
        let mut calls = self.calls(&mut wanted, calls, None, &|column| column)?;
        let columns = self.work_out(&mut flow, &wanted.0)?;
        resolve(&mut calls, &columns, &flow.order);
        let keys: Vec<usize> = keys.into_iter().map(|key| columns[key]).collect();

        let due =
            flow.due_part(&keys).map(|(column, watermark)| EvictionWatermark { column, watermark });
        let holds_rows = calls.iter().any(|call| !call.function.summarises(call.distinct));
        if due.is_none() && !flow.is_bounded && (holds_rows || !keys.is_empty()) {
            self.note_growth(
                self.span(),
                "No group of this aggregate is ever final, so all are kept.",
                BOUND_IT,
            );
        }
        let mut result =
            grouped(&flow, keys.iter().map(|&key| flow.columns[key]).collect(), &calls);
        result.is_bounded |= keys.is_empty();
        result.key = Some((0..keys.len()).collect());
        // By window first, then by the other keys.
        let rank = |key: usize| match result.columns[key].bound {
            Some(Bound::Start { .. }) => 0,
            Some(_) => 1,
            None => 2,
        };
        let ranked =
            (0..3).flat_map(|wanted| (0..keys.len()).filter(move |&key| rank(key) == wanted));
        result.order = ranked.map(OrderKey::ascending).collect();
        let accumulators = Accumulators::new(&calls, flow.retracts, self.seed());
        self.then(Box::new(aggregate::Aggregate::new(keys, accumulators, due, self.seed())), result)
    }

    /// The aggregate's own copy of its table function, which may judge late rows for it.
    fn unfused(&mut self, grouping: &Grouping) -> Result<Flow> {
        let flow = self.window(grouping.window, Some(grouping))?;
        grouping.chain.iter().try_fold(flow, |flow, &node| match &self.plan.nodes[node].relation {
            Relation::Project { exprs, .. } => self.project(flow, exprs),
            Relation::Filter { condition, .. } => self.filter(flow, condition),
            _ => Ok(flow),
        })
    }

    /// Applies the chain below the table function. Returns where each of its columns that is not a
    /// bound now is among the visible ones, and for a session which rows pass its filters.
    fn sink_chain(
        &mut self,
        grouping: &Grouping,
        flow: &mut Flow,
        is_session: bool,
    ) -> Result<(Vec<usize>, Option<Expr>)> {
        let mut parts = Part::of_window(flow.visible.len() + 3);
        let mut places: Vec<usize> = (0..parts.len()).collect();
        let mut conditions = Vec::new();
        for &node in &grouping.chain {
            let lower = |expr: &Expr| expr.remap(&|column| places[column]);
            match &self.plan.nodes[node].relation {
                // A row that is filtered out still holds its session together.
                Relation::Filter { condition, .. } if is_session => {
                    conditions.push(lower(condition))
                }
                Relation::Filter { condition, .. } => {
                    *flow = self.filter(core::mem::take(flow), &lower(condition))?
                }
                Relation::Project { exprs, .. } => {
                    parts = exprs.iter().map(|expr| Part::of(expr, &parts)).collect();
                    let mut wanted = Wanted::default();
                    let mut place = |(expr, part): (&Expr, &Part)| match (expr.as_column(), part) {
                        (Some(column), _) => places[column],
                        (None, Part::Row(_)) => flow.visible.len() + wanted.column(lower(expr)),
                        (None, _) => usize::MAX,
                    };
                    places = exprs.iter().zip(&parts).map(&mut place).collect();
                    self.append(flow, &wanted.0)?;
                }
                _ => {}
            }
        }
        Ok((places, self.all_of(conditions)?))
    }

    pub(super) fn all_of(&self, mut conditions: Vec<Expr>) -> Result<Option<Expr>> {
        if conditions.len() < 2 {
            Ok(conditions.pop())
        } else {
            expr::call("AND", conditions, self.span()).map(Some)
        }
    }

    fn fused(
        &mut self,
        grouping: &Grouping,
        keys: &[Expr],
        calls: &[AggregateCall],
    ) -> Result<Flow> {
        let function = self.function(grouping.window)?;
        let is_session = matches!(function.windowing, Windowing::Session(_));
        let mut flow = self.flow(function.from)?;
        let (places, counted) = self.sink_chain(grouping, &mut flow, is_session)?;
        let place = |column: usize| places[column];

        let mut wanted = Wanted::default();
        let is_row_key = |&key: &usize| matches!(grouping.keys[key], Part::Row(_));
        let row_keys: Vec<usize> = (0..keys.len()).filter(is_row_key).collect();
        let key_columns = wanted.columns(row_keys.iter().map(|&key| keys[key].remap(&place)));
        let mut calls = self.calls(&mut wanted, calls, counted.as_ref(), &place)?;
        let counted = counted.map(|counted| wanted.column(counted));
        let columns = self.work_out(&mut flow, &wanted.0)?;
        resolve(&mut calls, &columns, &flow.order);
        let key_columns: Vec<usize> = key_columns.into_iter().map(|key| columns[key]).collect();

        let names =
            row_keys.iter().map(|&key| self.plan.nodes[self.current].columns[key].name.clone());
        let lanes = names.zip(key_columns.iter().copied()).collect();
        let Prepared { time, marks, probe, bounds } = self.prepare(function, &flow, lanes, true);

        let own = key_columns.iter().map(|&key| Column::of(flow.columns[key].ty));
        let mut result = grouped(&flow, own.chain(bounds).collect(), &calls);
        let (start, end, mut next_row_key) = (row_keys.len(), row_keys.len() + 1, 0..);
        let key_place = |part: &Part| match part {
            Part::Bound(bound) => start + bound,
            _ => next_row_key.next().unwrap_or_default(),
        };
        let key: Vec<usize> = grouping.keys.iter().map(key_place).collect();
        result.visible = key.iter().copied().chain(start + 3..result.width()).collect();
        result.key = Some(key);
        let window = if is_session { start..end + 1 } else { end..end + 1 };
        result.order = window.chain(0..start).map(OrderKey::ascending).collect();

        let (accumulators, seed) =
            (Accumulators::new(&calls, flow.retracts, self.seed()), self.seed());
        let operator: Box<dyn Operator> = match function.windowing {
            Windowing::Fixed(fixed) => {
                if marks.is_none() && !flow.is_bounded {
                    self.note_growth(
                        self.span(),
                        "No window of this aggregate is ever final, so all are kept.",
                        BOUND_IT,
                    );
                }
                Box::new(FixedAggregate::new(
                    Windows::new(fixed, time, marks, probe),
                    key_columns,
                    accumulators,
                    seed,
                ))
            }
            Windowing::Session(rule) => {
                let members = flow.retracts.then(|| flow.store(0, seed));
                let sessions = Sessions::new(rule, time, key_columns, members, marks, probe, seed);
                let results =
                    Results::new(result.width(), result.identity(), marks.map(|_| end), seed);
                Box::new(SessionAggregate::new(
                    sessions,
                    counted.map(|counted| columns[counted]),
                    accumulators,
                    results,
                ))
            }
        };
        let result = self.then(operator, result)?;
        Ok(self.finish_window(result, marks))
    }
}

/// The result of an aggregate over `flow`, with all its columns visible.
fn grouped(flow: &Flow, mut columns: Vec<Column>, calls: &[AccumulatorSpec]) -> Flow {
    columns.extend(calls.iter().map(|call| Column::of(call.ty)));
    let visible = (0..columns.len()).collect();
    Flow {
        node: flow.node,
        columns,
        visible,
        retracts: true,
        ..Flow::mixing(core::slice::from_ref(flow))
    }
}
