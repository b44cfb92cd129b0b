//! Records what a `KEEP` does. It identifies its rows by slot.

use alloc::collections::BTreeMap;

use tumblehop_data::{Batch, Pool};
use tumblehop_diagnostics::prelude::*;

use super::Recorder;
use crate::trace::StageEvent;

impl Recorder {
    fn take_slot(&mut self, stage: usize, slot: u32) -> Option<usize> {
        self.stage_states[stage].rows.remove([slot.into()].as_slice())
    }

    /// Records that `row` was stored in `slot`, or was dropped if that is `None`. It replaces the
    /// row in `old_slot`, if any.
    pub fn record_kept(
        &mut self,
        stage: usize,
        row: usize,
        slot: Option<u32>,
        old_slot: Option<u32>,
        held: usize,
        expiry: Option<i64>,
    ) {
        let replaces = old_slot.and_then(|slot| self.take_slot(stage, slot));
        if let Some(row) = replaces {
            self.record(stage, StageEvent::Removed { row });
        }
        let Some(slot) = slot else {
            return self.record(stage, StageEvent::UpdateDropped { row, held });
        };
        self.stage_states[stage].rows.insert(vec![slot.into()], row);
        self.record(stage, StageEvent::Kept { row, held, replaces, expiry });
    }

    pub fn record_deleted(&mut self, stage: usize, slot: u32) {
        if let Some(row) = self.take_slot(stage, slot) {
            self.record(stage, StageEvent::Removed { row });
        }
    }

    pub fn record_ignored_delete(&mut self, stage: usize, batch: &Batch, row: usize, pool: &Pool) {
        let lane = self.lane(stage, batch, row, pool);
        self.record(stage, StageEvent::DeleteIgnored { lane });
    }

    pub fn record_evicted(&mut self, stage: usize, slots: &[u32], by: Option<usize>) {
        let mut lanes: BTreeMap<usize, Vec<usize>> = BTreeMap::new();
        for &slot in slots {
            if let Some(row) = self.take_slot(stage, slot) {
                lanes.entry(self.trace.stages[stage].rows[row].lane).or_default().push(row);
            }
        }
        for (lane, rows) in lanes {
            self.record(stage, StageEvent::Evicted { lane, rows, by });
        }
    }
}
