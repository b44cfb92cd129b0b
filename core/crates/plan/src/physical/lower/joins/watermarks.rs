//! How watermarks pass through a join, and when it evicts.
//!
//! A bound says `x + gap <= y`, of a time x on one side and a time y on the other. No later change
//! has an x below W(x), so none matches a row whose y is below W(x) + gap. Therefore:
//!
//! - such a row is evicted. If it is retracted later, that change brings its cells along, and its
//!   matches are still stored;
//! - y has the watermark min(W(y), W(x) + gap) in the result;
//! - the other columns of its side have theirs held behind the rows that are still stored.

use tumblehop_diagnostics::prelude::*;

use crate::physical::lower::builder::Builder;
use crate::physical::properties::{ColumnProperties, PlanProperties, WatermarkLoss};
use crate::physical::specs::{
    EvictionWatermark, HeldWatermark, JoinSide, TimeBound, WatermarkId, WatermarkRule,
};

/// Fills in the eviction of `sides` and the watermarks of `result`. Only the columns of the first
/// `emitted_sides` get any.
pub fn derive(
    builder: &mut Builder,
    inputs: &[PlanProperties; 2],
    bounds: &[TimeBound],
    sides: &mut [JoinSide; 2],
    result: &mut PlanProperties,
    emitted_sides: usize,
) {
    for (side, spec) in sides.iter_mut().enumerate() {
        let (input, columns) = (&inputs[side], columns_of(inputs, side, result));
        let mut derived = None;
        for bound in bounds.iter().filter(|bound| bound.earlier != side) {
            let column = bound.columns[side];
            let Some(theirs) = inputs[1 - side].columns[bound.columns[1 - side]].watermark else {
                continue;
            };
            if theirs.is_strict {
                let rule = WatermarkRule::Least(vec![(theirs.id, bound.gap)]);
                let watermark = builder.derive_watermark(rule);
                spec.eviction.push(EvictionWatermark { column, watermark });
            }
            let Some(ours) = input.columns[column].watermark else { continue };
            // Under Flink's rule a watermark promises nothing, and only tells later windows which
            // rows to drop. It does so after a join on equal times alone.
            let passes =
                (ours.is_strict && theirs.is_strict) || (bound.is_equality && bound.gap == 0);
            if passes && side < emitted_sides && columns[column].watermark.is_none() {
                builder.follow_when_idle(&[ours, theirs]);
                let least = builder.least_watermark(&[(ours, 0), (theirs, bound.gap)]);
                columns[column].watermark = Some(least);
                derived.get_or_insert(least.id);
            }
        }
        if let Some(by) = spec.eviction.first().filter(|_| side < emitted_sides) {
            spec.held = hold(builder, input, columns, derived.unwrap_or(by.watermark));
        }
    }
}

/// Gives a held watermark to each of a side's `columns` in the result that has none yet.
pub fn hold(
    builder: &mut Builder,
    input: &PlanProperties,
    columns: &mut [ColumnProperties],
    waits_for: WatermarkId,
) -> Vec<HeldWatermark> {
    // A hidden column serves only to make rows final, which one that is derived does already.
    let is_derived = columns.iter().any(|column| column.watermark.is_some());
    let mut is_wanted = vec![!is_derived; columns.len()];
    input.visible.iter().for_each(|&position| is_wanted[position] = true);
    let mut held = Vec::new();
    for (position, column) in columns.iter_mut().enumerate() {
        if is_wanted[position] && column.watermark.is_none() {
            *column = input.columns[position];
            held.extend(builder.hold_watermark(column, position, waits_for, WatermarkLoss::Join));
        }
    }
    held
}

/// For a join in which only the changes of `side` cause any: its promises still hold.
pub fn pass(inputs: &[PlanProperties; 2], side: usize, result: &mut PlanProperties) {
    for (column, input) in columns_of(inputs, side, result).iter_mut().zip(&inputs[side].columns) {
        if input.strict_watermark().is_some() {
            *column = *input;
        }
    }
}

/// Those columns of `result` that come from `side`.
pub fn columns_of<'a>(
    inputs: &[PlanProperties; 2],
    side: usize,
    result: &'a mut PlanProperties,
) -> &'a mut [ColumnProperties] {
    &mut result.columns[side * inputs[0].width()..][..inputs[side].width()]
}
