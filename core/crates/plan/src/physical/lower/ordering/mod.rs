//! Relations that put rows in order: `OVER`, `ORDER BY` and `LIMIT`.

mod functions;
mod over;

use core::ops::Range;

use tumblehop_data::{OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use self::functions::ranking;
use super::builder::Builder;
use super::expressions::PendingColumns;
use crate::logical::{OverCall, SortKey};
use crate::passes::RankLimit;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss, WatermarkRole};
use crate::physical::specs::{EvictionWatermark, PartitionSpec, Ranking, TopNSpec, WatermarkId};

pub fn over(
    builder: &mut Builder,
    input: PlanProperties,
    partition: &[Expr],
    order: &[SortKey],
    calls: &[OverCall],
    limit: Option<RankLimit>,
) -> Result<PlanProperties> {
    let mut properties = builder.prune_columns(input)?;
    let Some(RankLimit { call, loosest: Some(most), .. }) = limit else {
        return over::over(builder, properties, partition, order, calls);
    };
    let mut pending = PendingColumns::default();
    let keys = pending.add_all(partition.iter().cloned());
    let order = pending.add_order(order, &|column| column);
    let columns = builder.append_hidden(&mut properties, &pending.0)?;
    let partitions = partitions(builder, &properties, &keys, &order, &columns);
    let rankings = calls.iter().filter_map(ranking).collect();
    top_n(builder, properties, partitions, rankings, Some(call), 1..most.saturating_add(1))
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
    let order = pending.add_order(order, &|column| column);
    let columns = builder.append_hidden(&mut properties, &pending.0)?;
    properties.order = with_tie_breakers(&order, &columns, &properties);
    properties.is_ordered_by_arrival &= order.is_empty();
    if !is_cut {
        return Ok(properties);
    }
    // Tracing it would make all that it reads take single records, for the sake of a plain LIMIT.
    let partitions =
        PartitionSpec { trace: None, ..partitions(builder, &properties, &[], &order, &columns) };
    let first = offset.saturating_add(1);
    let range = first..first.saturating_add(limit.unwrap_or(u64::MAX));
    properties.is_bounded |= limit.is_some();
    top_n(builder, properties, partitions, Vec::new(), None, range)
}

fn top_n(
    builder: &mut Builder,
    mut properties: PlanProperties,
    mut partitions: PartitionSpec,
    rankings: Vec<Ranking>,
    numbered_by: Option<usize>,
    range: Range<u64>,
) -> Result<PlanProperties> {
    // A change reaches only the rows from it on, and rows without a time come after all others.
    let time = first_key(&partitions).filter(|key| !key.descending && !key.nulls_first);
    pass_watermarks(builder, &mut properties, &mut partitions, time.map(|key| key.column), None);
    for _ in &rankings {
        let column = properties.push(ColumnProperties::of(Type::BigInt));
        properties.visible.push(column);
    }
    let discards_losers = !properties.retracts;
    let time = time.and_then(|OrderKey { column, .. }| {
        Some(EvictionWatermark {
            column,
            watermark: properties.columns[column].strict_watermark()?,
        })
    });
    let spec = TopNSpec { partitions, rankings, numbered_by, range, discards_losers, time };
    add(builder, Operator::TopN(Box::new(spec)), properties)
}

fn add(
    builder: &mut Builder,
    operator: Operator,
    properties: PlanProperties,
) -> Result<PlanProperties> {
    let properties =
        PlanProperties { retracts: true, keeps_record_boundaries: false, ..properties };
    builder.add_unary(operator, properties)
}

/// `keys` and the columns of `order` are positions in `columns`.
fn partitions(
    builder: &Builder,
    input: &PlanProperties,
    keys: &[usize],
    order: &[OrderKey],
    columns: &[usize],
) -> PartitionSpec {
    let keys: Vec<usize> = keys.iter().map(|&key| columns[key]).collect();
    let named = |column: usize| {
        let position = input.visible.iter().position(|&visible| visible == column);
        (column, position.map_or("", |position| builder.node().columns[position].name.as_str()))
    };
    let first = order.first().map(|key| columns[key.column]);
    let time = first.filter(|&column| input.columns[column].ty == Type::Timestamp);
    PartitionSpec {
        store: input.store(),
        order: with_tie_breakers(order, columns, input),
        peer_keys: order.len(),
        eviction: input.eviction_by(&keys),
        held: Vec::new(),
        trace: builder.trace(input, &mut keys.iter().map(|&key| named(key)), time.map(named)),
        keys,
    }
}

/// Of the `ORDER BY`.
fn first_key(partitions: &PartitionSpec) -> Option<OrderKey> {
    partitions.order[..partitions.peer_keys].first().copied()
}

/// A change stays within its partition, and never reaches a row that is before it in the column
/// `time`, so those columns keep their watermarks. Any other is held behind the rows that may still
/// change, if something ends that: the watermark `settles_rows`, or the partition's eviction.
fn pass_watermarks(
    builder: &mut Builder,
    properties: &mut PlanProperties,
    partitions: &mut PartitionSpec,
    time: Option<usize>,
    settles_rows: Option<WatermarkId>,
) {
    let kept: Vec<usize> = partitions.keys.iter().copied().chain(time).collect();
    let passing: Vec<WatermarkId> =
        kept.iter().filter_map(|&column| properties.columns[column].strict_watermark()).collect();
    let waits_for = settles_rows.or(partitions.eviction.map(|eviction| eviction.watermark));
    for (position, column) in properties.columns.iter_mut().enumerate() {
        let Some(watermark) = column.watermark else { continue };
        let passes = kept.contains(&position)
            || passing.contains(&watermark.id)
            || matches!(watermark.role, WatermarkRole::Implies(id) if passing.contains(&id));
        match waits_for {
            _ if passes => {}
            Some(id) => partitions.held.extend(builder.hold_watermark(
                column,
                position,
                id,
                WatermarkLoss::Over,
            )),
            None => *column = column.without_watermark(WatermarkLoss::Over),
        }
    }
}

/// `keys`, whose columns are positions in `columns`, and then the rest of the input's own order.
fn with_tie_breakers(
    keys: &[OrderKey],
    columns: &[usize],
    input: &PlanProperties,
) -> Vec<OrderKey> {
    let mut order: Vec<OrderKey> = keys.iter().map(|key| key.at(columns[key.column])).collect();
    // The rows of one call share their processing time, but the last of them is still the newest.
    let is_newest_first =
        order.iter().any(|key| key.descending && input.columns[key.column].is_arrival_time);
    let mut is_used = vec![false; input.width()];
    for key in &order {
        is_used[key.column] = true;
    }
    for key in &input.order {
        if !core::mem::replace(&mut is_used[key.column], true) {
            order.push(if is_newest_first && !key.descending { key.reversed() } else { *key });
        }
    }
    order
}
