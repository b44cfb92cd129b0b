//! The vocabulary in which each kind of node says how watermarks pass through it.
//!
//! A column of a node's result can:
//!
//! - keep its input's watermark, if the operator emits at each flush all that it holds behind it;
//! - get a [derived](Builder::derive_watermark) one, by a rule over other watermarks;
//! - get a [held](Builder::hold_watermark) one, which stays behind the rows that the operator holds;
//! - or lose it, with the reason.
//!
//! A new watermark is set by the next node that is added.

use alloc::collections::BTreeMap;

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, as_shifted_column, watermark_expression};

use super::builder::Builder;
use crate::physical::properties::{
    ColumnProperties, ColumnWatermark, PlanProperties, WatermarkLoss, WatermarkRole,
};
use crate::physical::specs::{HeldWatermark, Origin, Watermark, WatermarkId, WatermarkRule};

impl Builder<'_> {
    pub fn derive_watermark(&mut self, rule: WatermarkRule) -> WatermarkId {
        let origins = match rule {
            WatermarkRule::Input { input, .. } => vec![Origin { input, shift: 0 }],
            _ => self.origins(&rule.sources()),
        };
        let follows_clock = matches!(rule, WatermarkRule::Clock)
            || rule.sources().iter().any(|(of, _)| self.physical.watermarks[of.0].follows_clock);
        let watermark = Watermark { rule, node: self.next_id(), origins, follows_clock };
        self.physical.watermarks.push(watermark);
        WatermarkId(self.physical.watermarks.len() - 1)
    }

    /// A column in which the next node puts the clock's time as each row comes.
    pub fn arrival_time(&mut self, is_retracted: bool) -> ColumnProperties {
        let mut column =
            ColumnProperties { is_arrival_time: true, ..ColumnProperties::of(Type::Timestamp) };
        if is_retracted {
            column.lost_watermark = Some(WatermarkLoss::Retraction);
        } else {
            let (id, role) = (self.derive_watermark(WatermarkRule::Clock), WatermarkRole::Decides);
            column.watermark = Some(ColumnWatermark { id, is_strict: true, role });
        }
        column
    }

    /// The least of some watermarks, each with a length of time added.
    pub fn least_watermark(&mut self, all: &[(ColumnWatermark, i64)]) -> ColumnWatermark {
        let shifted = all.iter().map(|(watermark, shift)| (watermark.id, *shift)).collect();
        ColumnWatermark {
            id: self.derive_watermark(WatermarkRule::Least(shifted)),
            is_strict: all.iter().all(|(watermark, _)| watermark.is_strict),
            role: WatermarkRole::Decides,
        }
    }

    /// Keeps the watermark of `properties`, if it is strict, behind the value at `position` in every
    /// row that the operator holds. Rows are final by `waits_for`, the watermark that evicts them.
    pub fn hold_watermark(
        &mut self,
        properties: &mut ColumnProperties,
        position: usize,
        waits_for: WatermarkId,
        loss: WatermarkLoss,
    ) -> Option<HeldWatermark> {
        let Some(input) = properties.strict_watermark() else {
            *properties = properties.without_watermark(loss);
            return None;
        };
        let output = self.derive_watermark(WatermarkRule::Held { of: input });
        let role = WatermarkRole::WaitsFor(waits_for);
        properties.watermark = Some(ColumnWatermark { id: output, is_strict: true, role });
        Some(HeldWatermark { column: position, input, output })
    }

    /// For an operator that holds rows until one of the watermarks `releasing` passes them. Those
    /// pass unchanged, as do the ones that imply them, and all others are held.
    pub fn hold_other_watermarks(
        &mut self,
        columns: &mut [ColumnProperties],
        releasing: &[WatermarkId],
        loss: WatermarkLoss,
    ) -> Vec<HeldWatermark> {
        let mut held = Vec::new();
        for (position, column) in columns.iter_mut().enumerate() {
            let Some(watermark) = column.watermark else { continue };
            let passes = releasing.contains(&watermark.id)
                || matches!(watermark.role, WatermarkRole::Implies(id) if releasing.contains(&id));
            match releasing.first() {
                Some(_) if passes => {}
                Some(&first) => held.extend(self.hold_watermark(column, position, first, loss)),
                None => *column = column.without_watermark(loss),
            }
        }
        held
    }

    /// Records that a union or a join waits for all of `watermarks`, so that an idle input behind
    /// one of them follows the others.
    pub fn follow_when_idle(&mut self, watermarks: &[ColumnWatermark]) {
        let unshifted: Vec<_> = watermarks.iter().map(|watermark| (watermark.id, 0)).collect();
        let group = self.origins(&unshifted);
        let can_idle = |origin: &Origin| {
            let strategy = self.logical.inputs[origin.input].watermark.as_ref();
            strategy.is_some_and(|strategy| strategy.idle.is_some())
        };
        let groups = &mut self.physical.idle_groups;
        if group.len() > 1 && group.iter().any(can_idle) && !groups.contains(&group) {
            groups.push(group);
        }
    }

    /// Each input once, with its smallest shift, which is the one that holds the most back.
    fn origins(&self, sources: &[(WatermarkId, i64)]) -> Vec<Origin> {
        let mut shifts = BTreeMap::new();
        for &(source, added) in sources {
            for origin in &self.physical.watermarks[source.0].origins {
                let shift = origin.shift.saturating_add(added);
                let least = shifts.entry(origin.input).or_insert(shift);
                *least = shift.min(*least);
            }
        }
        shifts.into_iter().map(|(input, shift)| Origin { input, shift }).collect()
    }

    /// The column that a projection makes of `expr`, which reads the columns of `input`.
    pub fn computed_column(&mut self, input: &PlanProperties, expr: &Expr) -> ColumnProperties {
        if let Some(column) = expr.as_column() {
            return input.columns[column];
        }
        let lost = computed_from(input, expr, WatermarkLoss::Expression);
        if lost.lost_watermark.is_none() {
            return lost;
        }
        let Some((column, of_watermark)) = watermark_expression(expr) else { return lost };
        // Under Flink's rule a computed time is no time attribute, so no window drops rows by it.
        let Some(source) = input.columns[column].watermark.filter(|source| source.is_strict) else {
            return lost;
        };
        let id = self.derive_watermark(match as_shifted_column(expr) {
            Some((_, shift)) => WatermarkRule::Least(vec![(source.id, shift)]),
            None => WatermarkRule::Expression {
                of: source.id,
                ty: input.columns[column].ty,
                expr: of_watermark,
            },
        });
        let role = match source.role {
            WatermarkRole::Decides => WatermarkRole::Implies(source.id),
            role => role,
        };
        let watermark = Some(ColumnWatermark { id, is_strict: true, role });
        ColumnProperties { watermark, ..ColumnProperties::of(expr.ty) }
    }
}

/// A column with the value of `expr`, and none of the watermarks of the columns that it reads.
fn computed_from(input: &PlanProperties, expr: &Expr, loss: WatermarkLoss) -> ColumnProperties {
    let found = core::cell::Cell::new(None);
    expr.reads(&|column| {
        found.set(input.columns[column].without_watermark(loss).lost_watermark);
        found.get().is_some()
    });
    ColumnProperties { lost_watermark: found.get(), ..ColumnProperties::of(expr.ty) }
}
