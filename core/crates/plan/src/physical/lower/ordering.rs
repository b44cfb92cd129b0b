//! Relations that put rows in order: `OVER`, `ORDER BY` and `LIMIT`.

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::builder::Builder;
use super::emit::defer;
use super::expressions::{PendingColumns, resolve_calls};
use crate::logical::{OverCall, SortKey};
use crate::passes::RankLimit;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss};
use crate::physical::specs::{OverFunction, OverSpec, TopN};

pub fn over(
    builder: &mut Builder,
    input: PlanProperties,
    partition: &[Expr],
    order: &[SortKey],
    calls: &[OverCall],
    limit: Option<RankLimit>,
) -> Result<PlanProperties> {
    let mut properties = builder.prune_columns(input)?;
    let fields = &builder.node().columns[properties.visible.len()..];
    let mut pending = PendingColumns::default();
    let partition = pending.add_all(partition.iter().cloned());
    let keys = pending.add_order(order, &|column| column);
    let (mut functions, mut accumulators) = (Vec::new(), Vec::new());
    for (call, field) in calls.iter().zip(fields) {
        functions.push(match call {
            OverCall::RowNumber => OverFunction::RowNumber,
            OverCall::Rank => OverFunction::Rank,
            OverCall::DenseRank => OverFunction::DenseRank,
            OverCall::LagOrLead { value, offset, default } => OverFunction::LagOrLead {
                value: pending.add(value.clone()),
                offset: *offset,
                default: pending.add(default.clone()),
            },
            OverCall::Aggregate(call) => {
                accumulators.push(pending.add_call(
                    call,
                    field.ty,
                    None,
                    &|column| column,
                    builder.span(),
                )?);
                OverFunction::Aggregate
            }
        });
    }
    let columns = builder.append_hidden(&mut properties, &pending.0)?;
    let partition: Vec<usize> = partition.into_iter().map(|key| columns[key]).collect();
    if limit.is_none() && (keys.is_empty() || properties.eviction_by(&partition).is_some()) {
        properties = defer(builder, properties, &partition)?;
    }
    let order = with_tie_breakers(&keys, &columns, &properties);
    resolve_calls(&mut accumulators, &columns, &order);
    for function in &mut functions {
        if let OverFunction::LagOrLead { value, default, .. } = function {
            (*value, *default) = (columns[*value], columns[*default]);
        }
    }
    let top_n = |limit: RankLimit| {
        Some(TopN { call: Some(limit.call), range: 1..limit.loosest?.saturating_add(1) })
    };
    let spec = OverSpec {
        width: properties.width(),
        partition,
        order,
        peer_keys: keys.len(),
        calls: functions,
        accumulators,
        lookup: None,
        top: limit.and_then(top_n),
        most_rows: None,
        eviction: None,
    };
    for field in fields {
        let column = properties.push(ColumnProperties::of(field.ty));
        properties.visible.push(column);
    }
    add_over(builder, properties, spec)
}

/// Without an offset or a limit this only changes the order, which takes no operator.
pub fn sort(
    builder: &mut Builder,
    input: PlanProperties,
    order: &[SortKey],
    offset: u64,
    limit: Option<u64>,
) -> Result<PlanProperties> {
    let is_cut = offset > 0 || limit.is_some();
    let mut properties = if is_cut { builder.prune_columns(input)? } else { input };
    let mut pending = PendingColumns::default();
    let keys = pending.add_order(order, &|column| column);
    let columns = builder.append_hidden(&mut properties, &pending.0)?;
    properties.order = with_tie_breakers(&keys, &columns, &properties);
    properties.is_ordered_by_arrival &= keys.is_empty();
    if !is_cut {
        return Ok(properties);
    }
    let first = offset.saturating_add(1);
    let spec = OverSpec {
        width: properties.width(),
        partition: Vec::new(),
        order: properties.order.clone(),
        peer_keys: keys.len(),
        calls: Vec::new(),
        accumulators: Vec::new(),
        lookup: None,
        top: Some(TopN {
            call: None,
            range: first..first.saturating_add(limit.unwrap_or(u64::MAX)),
        }),
        most_rows: None,
        eviction: None,
    };
    properties.is_bounded |= limit.is_some();
    add_over(builder, properties, spec)
}

/// Fills in what `spec` may evict, and adds its operator.
fn add_over(
    builder: &mut Builder,
    mut properties: PlanProperties,
    mut spec: OverSpec,
) -> Result<PlanProperties> {
    if let Some(top) = &spec.top {
        let is_by_position =
            top.call.is_none_or(|call| spec.calls[call] == OverFunction::RowNumber);
        if is_by_position && !properties.retracts && top.range.end < u64::MAX {
            spec.most_rows = usize::try_from(top.range.end - 1).ok();
        }
    }
    spec.eviction = properties.eviction_by(&spec.partition);

    // A change reaches its own partition, and there only the rows from it on, unless one looks ahead.
    let looks_ahead =
        spec.calls.iter().any(|call| matches!(call, OverFunction::LagOrLead { offset: 1.., .. }));
    let mut with_watermark = spec.partition.clone();
    if let Some(first) = spec.order[..spec.peer_keys].first()
        && !(first.descending || first.nulls_first || looks_ahead)
    {
        with_watermark.push(first.column);
    }
    properties.keep_watermarks(&with_watermark, WatermarkLoss::Over);

    spec.lookup = properties.store().lookup;
    builder.add_unary(
        Operator::Over(Box::new(spec)),
        PlanProperties { retracts: true, keeps_record_boundaries: false, ..properties },
    )
}

/// `keys`, whose columns are positions in `columns`, and then the rest of the input's own order.
fn with_tie_breakers(
    keys: &[OrderKey],
    columns: &[usize],
    input: &PlanProperties,
) -> Vec<OrderKey> {
    let mut order: Vec<OrderKey> = keys.iter().map(|key| key.at(columns[key.column])).collect();
    let mut is_used = vec![false; input.width()];
    for key in &order {
        is_used[key.column] = true;
    }
    for key in &input.order {
        if !core::mem::replace(&mut is_used[key.column], true) {
            order.push(*key);
        }
    }
    order
}
