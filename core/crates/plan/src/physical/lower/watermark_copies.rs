//! Copies of a column's watermark that run ahead of it or behind it, made by applying its rules to
//! other watermarks of the same inputs.

use alloc::collections::{BTreeMap, BTreeSet};

use tumblehop_diagnostics::prelude::*;

use super::builder::Builder;
use crate::physical::nodes::Operator;
use crate::physical::specs::{EvictionWatermark, WatermarkId, WatermarkRule};

#[derive(Clone, Copy)]
pub enum Basis {
    /// The inputs' watermarks before the allowed lateness is taken off.
    OnTime,
    /// The inputs' watermarks as they were this much earlier.
    Delayed(i64),
}

impl Builder<'_> {
    /// `columns`, each with its watermark on another basis.
    pub fn copy_watermarks(
        &mut self,
        columns: &[EvictionWatermark],
        basis: Basis,
    ) -> Vec<EvictionWatermark> {
        let mut pending: BTreeSet<WatermarkId> = columns.iter().map(|it| it.watermark).collect();
        let mut needed = Vec::new();
        while let Some(id) = pending.pop_last() {
            needed.push(id);
            pending.extend(self.physical.watermarks[id.0].rule.sources().iter().map(|it| it.0));
        }
        let mut copies = BTreeMap::new();
        for id in needed.into_iter().rev() {
            let copy = self.copy_watermark(id, basis, &copies);
            copies.insert(id, copy);
        }
        let copied = |column: &EvictionWatermark| EvictionWatermark {
            watermark: copies[&column.watermark],
            ..*column
        };
        columns.iter().map(copied).collect()
    }

    /// `copies` has those of the watermarks that it follows.
    fn copy_watermark(
        &mut self,
        id: WatermarkId,
        basis: Basis,
        copies: &BTreeMap<WatermarkId, WatermarkId>,
    ) -> WatermarkId {
        use WatermarkRule::{
            Clock, Expression, Held, Input, Least, SessionStart, WindowEnd, WindowStart,
        };
        let original = self.physical.watermarks[id.0].rule.clone();
        let rule = match (original, basis) {
            (Input { input, .. }, Basis::OnTime) => {
                let Operator::Source(spec) = &self.physical.nodes[input].operator else {
                    return id;
                };
                return spec.watermarks.map_or(id, |watermarks| watermarks.on_time);
            }
            (Clock, Basis::OnTime) => return id,
            (Input { .. } | Clock, Basis::Delayed(delay)) => Least(vec![(id, -delay)]),
            (rule, _) if rule.sources().iter().all(|(of, _)| copies[of] == *of) => return id,
            (Least(all), _) => Least(all.iter().map(|(of, shift)| (copies[of], *shift)).collect()),
            (Expression { of, ty, expr }, _) => Expression { of: copies[&of], ty, expr },
            (WindowEnd { of, grid, margin }, Basis::OnTime) => {
                WindowEnd { of: copies[&of], grid, margin }
            }
            // A delay counts from the window's very end.
            (WindowEnd { of, grid, .. }, Basis::Delayed(_)) => {
                WindowEnd { of: copies[&of], grid, margin: 0 }
            }
            (WindowStart { of, grid }, _) => WindowStart { of: copies[&of], grid },
            // What an operator holds is known only on the real basis.
            (Held { of }, Basis::OnTime) => {
                Least(vec![(id, self.least_allowed_lateness(id)), (copies[&of], 0)])
            }
            // An open session's start plus the allowed lateness would be on time too soon.
            (SessionStart { .. }, Basis::OnTime) => return id,
            (Held { of }, Basis::Delayed(_)) => Least(vec![(id, 0), (copies[&of], 0)]),
            (SessionStart { of, gap }, Basis::Delayed(_)) => {
                Least(vec![(id, 0), (copies[&of], 1 - gap)])
            }
        };
        self.derive_watermark(rule)
    }

    fn least_allowed_lateness(&self, id: WatermarkId) -> i64 {
        let origins = self.physical.watermarks[id.0].origins.iter();
        let strategies = origins.filter_map(|it| self.logical.inputs[it.input].watermark.as_ref());
        strategies.map(|strategy| strategy.allowed_lateness).min().unwrap_or(0)
    }
}
