//! Times that are read as a row passes, and filters that follow the clock.

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, as_shifted_column, call};

use super::builder::Builder;
use super::retention::consolidate;
use super::watermark_copies::Basis;
use crate::logical::{CurrentTime, NodeId, Plan, Relation};
use crate::passes::{ClockComparison, clock_comparisons, expires_every_row};
use crate::physical::nodes::Operator;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss, WatermarkRole};
use crate::physical::specs::{
    Crossing, DecisionStore, EvictionWatermark, StampSpec, TemporalFilterSpec, WatermarkId,
};

pub fn current_time(
    builder: &mut Builder,
    input: PlanProperties,
    time: CurrentTime,
) -> Result<PlanProperties> {
    if time == CurrentTime::Clock {
        // The filter that follows reads the clock itself.
        return Ok(input);
    }
    let mut properties = in_order_of_arrival(builder, input)?;
    let mut spec = StampSpec { watermark: None, decisions: decision_store(&properties) };
    let mut column = ColumnProperties::of(Type::Timestamp);
    if let CurrentTime::Watermark(of) = time {
        spec.watermark = Some(current_watermark(builder, &properties, properties.visible[of])?);
    } else {
        column = builder.arrival_time(properties.retracts);
        if properties.is_windowed {
            // The rows of a table function are final with their window, and no sooner.
            let window = properties.finality().first().map(|by| by.watermark);
            match column.watermark.as_mut().zip(window) {
                Some((watermark, window)) => watermark.role = WatermarkRole::WaitsFor(window),
                None => column = column.without_watermark(WatermarkLoss::TableFunction),
            }
        }
        properties.reads_watermarked_input = true;
    }
    let position = properties.push(column);
    properties.visible.push(position);
    builder.add_unary(Operator::Stamp(Box::new(spec)), properties)
}

/// For an operator that decides on arrival: `input`, with each step's net change in that step.
pub fn in_order_of_arrival(builder: &mut Builder, input: PlanProperties) -> Result<PlanProperties> {
    let input = if input.retracts { builder.prune_columns(input)? } else { input };
    if input.is_constant { Ok(input) } else { consolidate(builder, input, None) }
}

pub fn decision_store(input: &PlanProperties) -> Option<DecisionStore> {
    input
        .retracts
        .then(|| DecisionStore { identity: input.identity(), final_when: input.finality() })
}

fn current_watermark(
    builder: &mut Builder,
    input: &PlanProperties,
    column: usize,
) -> Result<WatermarkId> {
    let (message, hint) = match input.columns[column].watermark.map(|watermark| watermark.id) {
        Some(id) if builder.physical.watermarks[id.0].follows_clock => (
            "CURRENT_WATERMARK needs an event time, but this is a processing time.",
            "Its watermark is the clock, which PROCTIME() gives.",
        ),
        Some(watermark) => {
            let promised = [EvictionWatermark { column, watermark }];
            return Ok(builder.copy_watermarks(&promised, Basis::OnTime)[0].watermark);
        }
        None => (
            "CURRENT_WATERMARK needs a column that has a watermark, but this has none here.",
            "Declare one with LATENESS or WATERMARK FOR, and call it in a query of that input.",
        ),
    };
    Err(Diagnostic::error(Code::Argument, message).with_hint(hint).at(builder.span()))
}

/// Whether `node` adds the moving clock to its rows.
pub fn is_clock(plan: &Plan, node: NodeId) -> bool {
    matches!(plan.nodes[node].relation, Relation::CurrentTime { time: CurrentTime::Clock, .. })
}

/// `condition` reads the visible columns, and the clock after them.
pub fn temporal_filter(
    builder: &mut Builder,
    input: PlanProperties,
    condition: &Expr,
) -> Result<PlanProperties> {
    let mut properties = builder.prune_columns(input)?;
    let clock = properties.width();
    let condition = condition.remap(&|at| properties.visible.get(at).copied().unwrap_or(clock));
    let is_clock = |column| column == clock;
    let mut crossings = Vec::new();
    for comparison in clock_comparisons(&condition, &is_clock) {
        // An equality starts to hold as one side reaches the other, and stops as it passes that.
        for (operator, opposite) in [(">=", "<"), (">", "<=")] {
            if [operator, opposite, "=", "<>"].contains(&comparison.operator) {
                crossings.push(crossing(&comparison, operator)?);
            }
        }
    }
    let expires_every_row = expires_every_row(&condition, &is_clock);
    let spec =
        TemporalFilterSpec { condition, crossings, store: properties.store(), expires_every_row };
    properties.keep_watermarks(&[], WatermarkLoss::TemporalFilter);
    (properties.retracts, properties.keeps_record_boundaries) = (true, false);
    properties.is_bounded |= expires_every_row;
    properties.is_constant = false;
    builder.add_unary(Operator::TemporalFilter(Box::new(spec)), properties)
}

/// When `moving operator fixed` changes, where `operator` is `>=` or `>`.
fn crossing(comparison: &ClockComparison, operator: &str) -> Result<Crossing> {
    let ClockComparison { moving, fixed, .. } = *comparison;
    Ok(match as_shifted_column(moving).filter(|_| fixed.ty == Type::Timestamp) {
        Some((_, shift)) => {
            Crossing::At(fixed.clone(), i64::from(operator == ">").saturating_sub(shift))
        }
        None => Crossing::Search(call(operator, vec![moving.clone(), fixed.clone()], moving.span)?),
    })
}
