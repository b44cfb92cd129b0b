//! Holding changes back: as `EMIT` asks, or because nothing reads them before they are final.

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use super::watermark_copies::Basis;
use crate::logical::EmitPolicy;
use crate::physical::explain::missing_watermark;
use crate::physical::nodes::Operator;
use crate::physical::properties::{PlanProperties, WatermarkLoss, WatermarkRole};
use crate::physical::specs::{EmitSpec, EvictionWatermark, StoreSpec, WatermarkId};

pub fn emit(
    builder: &mut Builder,
    input: PlanProperties,
    policy: EmitPolicy,
) -> Result<PlanProperties> {
    if policy.on_time && input.finality().is_empty() {
        let message = "EMIT ON TIME waits for a watermark, but these rows have none.";
        let hint = missing_watermark(&input, &input.visible);
        return Err(Diagnostic::error(Code::Argument, message).with_hint(hint).at(builder.span()));
    }
    // Each row is final as it comes.
    if !input.retracts && !input.is_windowed {
        return Ok(input);
    }
    let input = builder.prune_columns(input)?;
    let final_when = input.finality();
    hold_back(builder, input, policy, final_when, false)
}

/// If only `EMIT FINAL` reads the node that is being lowered, holds the rows of `input` back until
/// they are final by `columns`. An operator that groups by those then gets each group's rows in one
/// transaction, and does its work once. No row becomes final any later.
pub fn defer(
    builder: &mut Builder,
    input: PlanProperties,
    columns: &[usize],
) -> Result<PlanProperties> {
    // A later window aggregate would drop the held rows as late by such a watermark.
    let admits_late_rows =
        input.columns.iter().any(|column| column.watermark.is_some_and(|it| !it.is_strict));
    if !builder.is_read_only_when_final || input.is_constant || admits_late_rows {
        return Ok(input);
    }
    let final_when = input.finality_among(&mut columns.iter().copied());
    hold_back(builder, input, EmitPolicy::FINAL, final_when, true)
}

fn hold_back(
    builder: &mut Builder,
    mut properties: PlanProperties,
    policy: EmitPolicy,
    final_when: Vec<EvictionWatermark>,
    is_deferral: bool,
) -> Result<PlanProperties> {
    let emit_when = match policy.on_time {
        true => builder.copy_watermarks(&final_when, Basis::OnTime),
        false => final_when.clone(),
    };
    let emits_early = policy.every.is_some() || emit_when != final_when;
    let store = match &properties.key {
        Some(key) if emits_early && properties.retracts => {
            StoreSpec { width: properties.width(), lookup: Some(key.clone()) }
        }
        _ => properties.store(),
    };
    let needs_single_records = policy.every.is_some()
        && emit_when != final_when
        && store.lookup.as_ref().is_some_and(|key| can_change(&properties, key, &emit_when));
    let releasing: Vec<WatermarkId> = final_when.iter().map(|column| column.watermark).collect();
    let mut also_retract_when = Vec::new();
    if emits_early && properties.retracts {
        for (column, found) in properties.columns.iter().enumerate() {
            let implying = found.watermark.filter(|it| {
                it.is_strict
                    && matches!(it.role, WatermarkRole::Implies(id) if releasing.contains(&id))
            });
            also_retract_when
                .extend(implying.map(|it| EvictionWatermark { column, watermark: it.id }));
        }
    }
    let held =
        builder.hold_other_watermarks(&mut properties.columns, &releasing, WatermarkLoss::Emit);
    let is_traced = builder.options.trace && !is_deferral;
    let spec = EmitSpec {
        policy,
        store,
        emit_when,
        also_retract_when,
        final_when,
        retractable_if: properties
            .retractable_if
            .filter(|_| !properties.is_windowed && !is_deferral),
        held,
        needs_single_records,
        is_deferral,
        traced_outputs: is_traced.then(|| builder.dependent_outputs.to_vec()),
    };
    properties.retracts &= emits_early;
    (properties.keeps_record_boundaries, properties.is_constant) = (false, false);
    builder.add_unary(Operator::Emit(Box::new(spec)), properties)
}

/// Whether two rows with one `key` may differ in any of `columns`. One bound of a window fixes the
/// others.
fn can_change(properties: &PlanProperties, key: &[usize], columns: &[EvictionWatermark]) -> bool {
    let is_bound = |column: usize| properties.columns[column].window_bound.is_some();
    let has_bound = key.iter().any(|&column| is_bound(column));
    columns.iter().any(|it| !(key.contains(&it.column) || has_bound && is_bound(it.column)))
}
