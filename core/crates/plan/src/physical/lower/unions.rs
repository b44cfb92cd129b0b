//! `UNION ALL`: one order for the rows of all branches, and the least of their watermarks.

use tumblehop_data::{OrderKey, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::builder::Builder;
use crate::logical::Relation;
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss, WatermarkRole};

/// Views that each unite the one before with itself double its rows every time.
const MOST_BRANCHES: usize = 100_000;

/// Rows go by arrival where every branch does, and then by branch and each branch's own order.
pub fn union(builder: &mut Builder, branches: &[PlanProperties]) -> Result<PlanProperties> {
    let mut result = PlanProperties::combining(branches);
    result.branches = branches.iter().map(|branch| branch.branches.max(1)).sum();
    if result.branches > MOST_BRANCHES {
        let message =
            "With its views expanded, the UNION has more branches than the limit of 100,000.";
        return Err(builder.too_large(message, "Group the rows before the next UNION."));
    }
    result.is_ordered_by_arrival = branches.iter().all(|branch| branch.is_ordered_by_arrival);
    let merged = merged_columns(branches);
    let width = branches.first().map_or(0, |branch| branch.visible.len());
    let types = builder.node().columns.iter().map(|field| field.ty).chain([Type::Timestamp]);
    result.columns.extend(types.take(merged.len()).map(ColumnProperties::of));
    result.visible.extend(0..width);
    // The order starts with the arrival number, if all branches have one, and the branch's number.
    let arrival_keys = usize::from(result.is_ordered_by_arrival);
    for _ in 0..=arrival_keys {
        let column = result.push(ColumnProperties::of(Type::BigInt));
        result.order.push(OrderKey::ascending(column));
    }
    if result.is_ordered_by_arrival && builder.options.trace {
        result.arrival = Some(result.order[0].column);
    }
    let positions_of = |branch: &PlanProperties| {
        share_order(&mut result, arrival_keys + 1, branch, &branch.order[arrival_keys..])
    };
    let order_positions: Vec<_> = branches.iter().map(positions_of).collect();

    let mut inputs = Vec::new();
    for (number, (branch, positions)) in branches.iter().zip(order_positions).enumerate() {
        let (arrival, order) = branch.order.split_at(arrival_keys);
        let own = merged.iter().map(|positions| positions[number]);
        let columns = own.clone().chain(arrival.iter().map(|key| key.column));
        let mut exprs: Vec<Expr> = columns.map(|column| builder.column(branch, column)).collect();
        exprs.push(Expr::literal(Value::BigInt(number as i64), Type::BigInt, builder.span()));
        exprs.resize(result.width(), Expr::literal(Value::Null, Type::Null, builder.span()));
        for (key, position) in order.iter().zip(positions) {
            exprs[position] = builder.column(branch, key.column);
        }
        let mut aligned =
            PlanProperties { node: branch.node, is_constant: branch.is_constant, ..result.clone() };
        for (column, position) in aligned.columns.iter_mut().zip(own) {
            column.watermark = branch.columns[position].watermark;
        }
        inputs.push(builder.add_unary(Operator::Project(exprs), aligned)?.node);
    }
    for (at, (column, positions)) in result.columns.iter_mut().zip(&merged).enumerate() {
        *column = merged_column(builder, branches, at, positions, column.ty);
    }
    wait_for_windows(&mut result, branches, &merged[..width]);
    // Only the union of grouping sets has a key. Like any groups, its rows go by window first.
    result.key = builder.declared_key(&result);
    if result.key.is_some() {
        let bounds = (0..merged.len()).filter(|&at| result.columns[at].window_bound.is_some());
        let by_window: Vec<_> = bounds.map(OrderKey::ascending).collect();
        result.order = [by_window, result.order].concat();
    }
    builder.add(Operator::Union, inputs, result)
}

/// For each column of the union, its position in each branch. After the visible ones comes the time
/// by which each branch's rows are final, if all have one and it is not among those already.
fn merged_columns(branches: &[PlanProperties]) -> Vec<Vec<usize>> {
    let width = branches.first().map_or(0, |branch| branch.visible.len());
    let mut merged: Vec<Vec<usize>> = (0..width)
        .map(|column| branches.iter().map(|branch| branch.visible[column]).collect())
        .collect();
    let final_by = |branch: &PlanProperties| match branch.finality()[..] {
        [only] if branch.columns[only.column].ty == Type::Timestamp => Some(only.column),
        _ => None,
    };
    let can_wait = branches.iter().any(|branch| branch.retracts || branch.is_windowed);
    let hidden: Option<Vec<usize>> = branches.iter().map(final_by).collect();
    merged.extend(hidden.filter(|hidden| can_wait && !merged.contains(hidden)));
    merged
}

/// It has the least of the branches' watermarks. Constant rows come first and a NULL is outside the
/// promise, so neither holds it back. `column` is its position in the union.
fn merged_column(
    builder: &mut Builder,
    branches: &[PlanProperties],
    column: usize,
    positions: &[usize],
    ty: Type,
) -> ColumnProperties {
    let mut columns = Vec::new();
    for (number, node) in builder.node().relation.sources().into_iter().enumerate() {
        let is_null = matches!(&builder.logical.nodes[node].relation, Relation::Project { exprs, .. }
            if exprs.get(column).and_then(Expr::as_literal) == Some(&Value::Null));
        if !is_null && !branches[number].is_constant {
            columns.push(branches[number].columns[positions[number]]);
        }
    }
    let mut merged = ColumnProperties::computed(ty, columns.iter().copied(), WatermarkLoss::Union);
    let Some(first) = columns.first() else { return merged };
    merged.is_arrival_time = columns.iter().all(|column| column.is_arrival_time);
    merged.window_bound = first
        .window_bound
        .filter(|_| columns.iter().all(|it| it.window_bound == first.window_bound));
    if let Some(all) = columns.iter().map(|column| column.watermark).collect::<Option<Vec<_>>>() {
        builder.follow_when_idle(&all);
        let unshifted: Vec<_> = all.into_iter().map(|watermark| (watermark, 0)).collect();
        (merged.watermark, merged.lost_watermark) =
            (Some(builder.least_watermark(&unshifted)), None);
    }
    merged
}

/// A column by which no branch's rows are final, such as the time of a table function's rows, does
/// not make them final in the union either. It waits only for a visible column, because the hidden
/// one can lag far behind a branch's windows.
fn wait_for_windows(
    union: &mut PlanProperties,
    branches: &[PlanProperties],
    merged: &[Vec<usize>],
) {
    let waits = |positions: &Vec<usize>| {
        branches.iter().zip(positions).any(|(branch, &position)| {
            let role = branch.columns[position].watermark.map(|watermark| watermark.role);
            matches!(role, Some(WatermarkRole::WaitsFor(_)))
        })
    };
    let waiting: Vec<bool> = merged.iter().map(waits).collect();
    let deciding = union.finality_among(&mut (0..merged.len()).filter(|&column| !waiting[column]));
    let Some(deciding) = deciding.first() else { return };
    for (column, waits) in union.columns.iter_mut().zip(waiting) {
        if let Some(watermark) = column.watermark.as_mut().filter(|_| waits) {
            watermark.role = WatermarkRole::WaitsFor(deciding.watermark);
        }
    }
}

/// The columns of `union` for a branch's `keys`, from position `at` in its order on. Branches share
/// those that sort the same way, or each row would have a column for every branch.
fn share_order(
    union: &mut PlanProperties,
    mut at: usize,
    branch: &PlanProperties,
    keys: &[OrderKey],
) -> Vec<usize> {
    let mut positions = Vec::new();
    for key in keys {
        let ty = branch.columns[key.column].ty;
        let fits = |shared: &OrderKey| {
            *shared == key.at(shared.column) && union.columns[shared.column].ty == ty
        };
        at += union.order[at..].iter().take_while(|shared| !fits(shared)).count();
        if at == union.order.len() {
            let column = union.push(ColumnProperties::of(ty));
            union.order.push(key.at(column));
        }
        positions.push(union.order[at].column);
        at += 1;
    }
    positions
}
