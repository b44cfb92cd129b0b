//! Relations that put rows in order: `OVER`, `ORDER BY` and `LIMIT`.

use core::mem::replace;

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::physical::{AccumulatorSpec, OverFunction, OverSpec, TopN};
use tumblehop_plan::{OverCall, SortKey};

use super::aggregates::{Wanted, resolve};
use super::flow::{Column, Flow};
use super::{BOUND_IT, Builder};
use crate::accumulate::Accumulators;
use crate::operators::over::Over;
use crate::state::beside;

/// `keys`, whose columns are positions in `columns`, and then `ties`.
fn then_by(keys: &[OrderKey], columns: &[usize], ties: &[OrderKey]) -> Vec<OrderKey> {
    let mut order: Vec<OrderKey> = keys.iter().map(|key| key.at(columns[key.column])).collect();
    let mut is_used = Vec::new();
    order.iter().for_each(|key| *beside(&mut is_used, key.column as u32) = true);
    order.extend(ties.iter().filter(|tie| !replace(beside(&mut is_used, tie.column as u32), true)));
    order
}

impl Builder<'_> {
    pub(super) fn over(
        &mut self,
        flow: Flow,
        partition: &[Expr],
        order: &[SortKey],
        calls: &[OverCall],
    ) -> Result<Flow> {
        let mut flow = self.narrow(flow)?;
        let fields = &self.plan.nodes[self.current].columns[flow.visible.len()..];
        let mut wanted = Wanted::default();
        let partition = wanted.columns(partition.iter().cloned());
        let keys = wanted.order(order, &|column| column);
        let (mut own, mut aggregates) = (Vec::new(), Vec::new());
        for (call, field) in calls.iter().zip(fields) {
            own.push(match call {
                OverCall::RowNumber => OverFunction::RowNumber,
                OverCall::Rank => OverFunction::Rank,
                OverCall::DenseRank => OverFunction::DenseRank,
                OverCall::Neighbour { value, offset, default } => OverFunction::Neighbour {
                    value: wanted.column(value.clone()),
                    offset: *offset,
                    default: wanted.column(default.clone()),
                },
                OverCall::Aggregate(call) => {
                    aggregates.push(wanted.call(
                        call,
                        field.ty,
                        None,
                        &|column| column,
                        self.span(),
                    )?);
                    OverFunction::Aggregate
                }
            });
        }
        let columns = self.work_out(&mut flow, &wanted.0)?;
        let order = then_by(&keys, &columns, &flow.order);
        resolve(&mut aggregates, &columns, &order);
        for call in &mut own {
            if let OverFunction::Neighbour { value, default, .. } = call {
                (*value, *default) = (columns[*value], columns[*default]);
            }
        }
        let partition = partition.into_iter().map(|key| columns[key]).collect();
        let (width, top) = (flow.width(), self.survey.top(self.current));
        let spec = OverSpec {
            width,
            partition,
            order,
            peer_keys: keys.len(),
            calls: own,
            top,
            most_rows: None,
            eviction: None,
        };
        for field in fields {
            let column = flow.push(Column::of(field.ty));
            flow.visible.push(column);
        }
        self.ranked(flow, spec, &aggregates)
    }

    pub(super) fn sort(
        &mut self,
        flow: Flow,
        order: &[SortKey],
        offset: u64,
        limit: Option<u64>,
    ) -> Result<Flow> {
        let is_cut = offset > 0 || limit.is_some();
        let mut flow = if is_cut { self.narrow(flow)? } else { flow };
        let mut wanted = Wanted::default();
        let keys = wanted.order(order, &|column| column);
        let columns = self.work_out(&mut flow, &wanted.0)?;
        flow.order = then_by(&keys, &columns, &flow.order);
        flow.is_by_arrival &= keys.is_empty();
        if !is_cut {
            return Ok(flow);
        }
        let first = offset.saturating_add(1);
        let top = Some(TopN {
            call: None,
            range: first..first.saturating_add(limit.unwrap_or(u64::MAX)),
        });
        let (width, order, partition, calls) =
            (flow.width(), flow.order.clone(), Vec::new(), Vec::new());
        let spec = OverSpec {
            width,
            partition,
            order,
            peer_keys: keys.len(),
            calls,
            top,
            most_rows: None,
            eviction: None,
        };
        let flow = self.ranked(flow, spec, &[])?;
        Ok(Flow { is_bounded: flow.is_bounded || limit.is_some(), ..flow })
    }

    fn ranked(
        &mut self,
        mut flow: Flow,
        mut spec: OverSpec,
        aggregates: &[AccumulatorSpec],
    ) -> Result<Flow> {
        let by_position = spec
            .top
            .as_ref()
            .filter(|top| top.call.is_none_or(|call| spec.calls[call] == OverFunction::RowNumber));
        let most_rows = by_position.filter(|top| !flow.retracts && top.range.end < u64::MAX);
        spec.most_rows = most_rows.and_then(|top| usize::try_from(top.range.end - 1).ok());
        spec.eviction = flow.due_part(&spec.partition).map(|(column, watermark)| {
            tumblehop_plan::physical::EvictionWatermark { column, watermark }
        });
        if spec.eviction.is_none()
            && !flow.is_bounded
            && !(spec.most_rows.is_some() && spec.partition.is_empty())
        {
            self.note_growth(
                self.span(),
                "No partition of these ordered rows is ever final, so all are kept.",
                BOUND_IT,
            );
        }

        // A change reaches its own partition, and there only the rows from it on, unless one looks ahead.
        let looks_ahead = spec
            .calls
            .iter()
            .any(|call| matches!(call, OverFunction::Neighbour { offset: 1.., .. }));
        let first = spec.order[..spec.peer_keys]
            .first()
            .filter(|key| !key.descending && !key.nulls_first && !looks_ahead);
        let marked: Vec<usize> =
            spec.partition.iter().copied().chain(first.map(|key| key.column)).collect();
        flow.keep_marks(&marked);

        let over = Over::new(
            spec,
            flow.lookup(),
            Accumulators::new(aggregates, true, self.seed()),
            self.seed(),
        );
        self.then(Box::new(over), Flow { retracts: true, is_direct: false, ..flow })
    }
}
