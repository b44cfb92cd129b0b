//! `GROUP BY`: on its own, or fused with the table function under it.

use tumblehop_data::OrderKey;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::builder::Builder;
use super::emit::defer;
use super::expressions::{PendingColumns, resolve_calls};
use super::windows::{self, TableFunction};
use crate::logical::{AggregateCall, Relation, Windowing};
use crate::passes::{Dependence, WindowGrouping};
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss, WindowBound};
use crate::physical::specs::{AccumulatorSpec, AggregateSpec, WindowAggregateSpec};

pub fn aggregate(
    builder: &mut Builder,
    mut input: PlanProperties,
    keys: &[Expr],
    calls: &[AggregateCall],
) -> Result<PlanProperties> {
    let mut pending = PendingColumns::default();
    let keys = pending.add_all(keys.iter().cloned());
    let mut accumulators = add_calls(builder, &mut pending, calls, None, &|column| column)?;
    let columns = builder.append_hidden(&mut input, &pending.0)?;
    resolve_calls(&mut accumulators, &columns, &input.order);
    let keys: Vec<usize> = keys.into_iter().map(|key| columns[key]).collect();
    if calls.iter().any(|call| call.function.is_cheaper_in_bulk()) {
        input.keep_watermarks(&keys, WatermarkLoss::Aggregate);
        input = defer(builder, input, &keys)?;
    }

    let mut result =
        grouped(&input, keys.iter().map(|&key| input.columns[key]).collect(), &accumulators);
    result.is_bounded |= keys.is_empty();
    result.key = builder.declared_key(&result);
    // By window first, then by the other keys.
    let rank = |key: usize| match result.columns[key].window_bound {
        Some(WindowBound::Start) => 0,
        Some(_) => 1,
        None => 2,
    };
    let count = keys.len();
    let ranked = (0..3).flat_map(|wanted| (0..count).filter(move |&key| rank(key) == wanted));
    result.order = ranked.map(OrderKey::ascending).collect();
    let (eviction, input_retracts) = (input.eviction_by(&keys), input.retracts);
    builder.add_unary(
        Operator::Aggregate(AggregateSpec { keys, accumulators, input_retracts, eviction }),
        result,
    )
}

/// An aggregate by the bounds of a table function, whose input is `input`.
pub fn over_windows(
    builder: &mut Builder,
    input: PlanProperties,
    grouping: &WindowGrouping,
    keys: &[Expr],
    calls: &[AggregateCall],
) -> Result<PlanProperties> {
    let is_deferred = builder.is_read_only_when_final
        && calls.iter().any(|call| call.function.is_cheaper_in_bulk());
    if grouping.is_fused && !is_deferred {
        return fused(builder, input, grouping, keys, calls);
    }
    // It has its own copy of the table function, which may drop late rows for it.
    let mut rows = windows::window(builder, grouping.window, input, Some(grouping))?;
    for &node in &grouping.chain {
        rows = match &builder.logical.nodes[node].relation {
            Relation::Project { exprs, .. } => builder.project(rows, exprs)?,
            Relation::Filter { condition, .. } => builder.filter(rows, condition)?,
            _ => rows,
        };
    }
    aggregate(builder, rows, keys, calls)
}

fn fused(
    builder: &mut Builder,
    mut input: PlanProperties,
    grouping: &WindowGrouping,
    keys: &[Expr],
    calls: &[AggregateCall],
) -> Result<PlanProperties> {
    let function = TableFunction::at(builder.logical, grouping.window)?;
    let is_session = matches!(function.windowing, Windowing::Session(_));
    let (positions, filter) = push_chain_below_windows(builder, grouping, &mut input, is_session)?;
    let position = |column: usize| positions[column];

    let mut pending = PendingColumns::default();
    let row_keys: Vec<usize> = (0..keys.len()).filter(|&key| grouping.keys[key].is_row()).collect();
    let key_columns = pending.add_all(row_keys.iter().map(|&key| keys[key].remap(&position)));
    let mut accumulators = add_calls(builder, &mut pending, calls, filter.as_ref(), &position)?;
    let filter = filter.map(|filter| pending.add(filter));
    let columns = builder.append_hidden(&mut input, &pending.0)?;
    resolve_calls(&mut accumulators, &columns, &input.order);
    let key_columns: Vec<usize> = key_columns.into_iter().map(|key| columns[key]).collect();

    let fields = &builder.node().columns;
    let names = row_keys.iter().map(|&key| fields[key].name.as_str());
    let (mut window, bounds) =
        function.spec(builder, &input, &mut key_columns.iter().copied().zip(names), true);
    // A row that comes out of order can move the cuts of a maximum duration, and rows with them.
    let moves_rows = matches!(function.windowing, Windowing::Session(session) if session.max_duration().is_some());
    let retracts = input.retracts || moves_rows;
    window.session_rows = (is_session && retracts).then(|| input.store());
    window.keeps_rows_only_to_cut = moves_rows && !input.retracts;

    let own_keys = key_columns.iter().map(|&key| {
        let key = input.columns[key];
        ColumnProperties::computed(key.ty, [key].into_iter(), WatermarkLoss::TableFunction)
    });
    let mut result = grouped(&input, own_keys.chain(bounds).collect(), &accumulators);
    let (start, end, mut next_row_key) = (row_keys.len(), row_keys.len() + 1, 0..);
    let key_position = |key: &Dependence| match key {
        Dependence::Bound(bound) => start + bound,
        _ => next_row_key.next().unwrap_or_default(),
    };
    result.visible =
        grouping.keys.iter().map(key_position).chain(start + 3..result.width()).collect();
    result.key = builder.declared_key(&result);
    let by_window = if is_session { start..end + 1 } else { end..end + 1 };
    result.order = by_window.chain(0..start).map(OrderKey::ascending).collect();
    result.is_windowed = true;

    window.keys = key_columns;
    let filter = filter.map(|filter| columns[filter]);
    let spec = WindowAggregateSpec { accumulators, retracts, filter };
    builder.add_unary(Operator::WindowAggregate(Box::new(window), spec), result)
}

/// Applies the projections and filters of `grouping` to the table function's input. Returns where
/// each of their columns that is not a bound now is among the visible ones, and for a session the
/// condition that its rows must pass to count.
fn push_chain_below_windows(
    builder: &mut Builder,
    grouping: &WindowGrouping,
    input: &mut PlanProperties,
    is_session: bool,
) -> Result<(Vec<usize>, Option<Expr>)> {
    let mut dependences = Dependence::of_table_function(input.visible.len());
    let mut positions: Vec<usize> = (0..dependences.len()).collect();
    let mut conditions = Vec::new();
    for &node in &grouping.chain {
        let lower = |expr: &Expr| expr.remap(&|column| positions[column]);
        match &builder.logical.nodes[node].relation {
            // A row that is filtered out still holds its session together.
            Relation::Filter { condition, .. } if is_session => conditions.push(lower(condition)),
            Relation::Filter { condition, .. } => {
                *input = builder.filter(core::mem::take(input), &lower(condition))?
            }
            Relation::Project { exprs, .. } => {
                dependences = exprs.iter().map(|expr| Dependence::of(expr, &dependences)).collect();
                let mut pending = PendingColumns::default();
                let position = |(expr, dependence): (&Expr, &Dependence)| match expr.as_column() {
                    Some(column) => positions[column],
                    None if dependence.is_row() => input.visible.len() + pending.add(lower(expr)),
                    // A fused aggregate reads nothing that is computed from a bound.
                    None => usize::MAX,
                };
                positions = exprs.iter().zip(&dependences).map(position).collect();
                builder.append_visible(input, &pending.0)?;
            }
            _ => {}
        }
    }
    Ok((positions, builder.conjunction(conditions)?))
}

fn add_calls(
    builder: &Builder,
    pending: &mut PendingColumns,
    calls: &[AggregateCall],
    guard: Option<&Expr>,
    position: &dyn Fn(usize) -> usize,
) -> Result<Vec<AccumulatorSpec>> {
    let fields = &builder.node().columns;
    let typed = calls.iter().zip(&fields[fields.len() - calls.len()..]);
    typed
        .map(|(call, field)| pending.add_call(call, field.ty, guard, position, builder.span()))
        .collect()
}

/// The result of an aggregate over `input`, with all its columns visible.
fn grouped(
    input: &PlanProperties,
    mut columns: Vec<ColumnProperties>,
    calls: &[AccumulatorSpec],
) -> PlanProperties {
    columns.extend(calls.iter().map(|call| {
        let argument = call.argument.map(|column| input.columns[column]);
        ColumnProperties::computed(call.ty, argument.into_iter(), WatermarkLoss::Aggregate)
    }));
    let visible = (0..columns.len()).collect();
    let combined = PlanProperties::combining(core::slice::from_ref(input));
    PlanProperties { node: input.node, columns, visible, retracts: true, ..combined }
}
