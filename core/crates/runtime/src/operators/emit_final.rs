//! `EMIT FINAL`: holds each row until a watermark, or the end of input, shows that it won't change.

use alloc::collections::BTreeSet;

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::EvictionWatermark;

use super::Operator;
use crate::context::Context;
use crate::state::{KeyedRows, Schedule, StateVisitor};

/// Rows by the first of some due columns that is not NULL in them, as in an outer join one may be.
pub struct Waiting {
    pub rows: KeyedRows,
    schedules: Vec<(EvictionWatermark, Schedule)>,
    /// The rows that were added since the last `schedule_added`, which `take` leaves alone.
    added: BTreeSet<u32>,
}

impl Waiting {
    pub fn new(rows: KeyedRows, due: &[EvictionWatermark]) -> Self {
        let schedules = due.iter().map(|&due| (due, Schedule::default())).collect();
        Self { rows, schedules, added: BTreeSet::new() }
    }

    fn reschedule(&mut self, slot: u32, adds: bool) {
        let row = self.rows.get(slot);
        if let Some((due, schedule)) =
            self.schedules.iter_mut().find(|(due, _)| !row[due.column].is_null())
        {
            if adds {
                schedule.add(row[due.column], slot)
            } else {
                schedule.remove(row[due.column], slot)
            }
        }
    }

    pub fn apply(&mut self, batch: &Batch) {
        for (row, op) in batch.ops.iter().enumerate() {
            if op.adds() {
                let slot = self.rows.add(batch.row(row));
                if !self.schedules.is_empty() {
                    self.added.insert(slot);
                }
            } else if let Some(slot) = self.rows.find_row(batch, row) {
                if !self.added.remove(&slot) {
                    self.reschedule(slot, false);
                }
                self.rows.remove(slot);
            }
        }
    }

    pub fn schedule_added(&mut self) {
        while let Some(slot) = self.added.pop_first() {
            self.reschedule(slot, true);
        }
    }

    /// Moves to `out` the rows before the time that `limit` gives for each due column, by position.
    pub fn take(
        &mut self,
        limit: &dyn Fn(usize, EvictionWatermark) -> i64,
        op: Op,
        out: &mut Batch,
    ) {
        for (position, (due, schedule)) in self.schedules.iter_mut().enumerate() {
            let limit = limit(position, *due);
            while let Some(slot) = schedule.take_before(limit) {
                out.push(op, self.rows.cells(slot));
                self.rows.remove(slot);
            }
        }
    }

    pub fn copy_to(&self, out: &mut Batch) {
        self.rows.slots().for_each(|slot| out.push(Op::Insert, self.rows.cells(slot)));
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        self.rows.visit_state(audit);
        self.schedules.iter().for_each(|(_, schedule)| schedule.visit_state(audit));
        audit.bytes += self.added.len() * 2 * size_of::<u32>();
    }
}

pub struct EmitFinal(pub Waiting);

impl Operator for EmitFinal {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        self.0.apply(batch);
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        if cx.is_ending {
            self.0.copy_to(out);
        } else {
            self.0.schedule_added();
            self.0.take(&|_, due| cx.watermark(due.watermark), Op::Insert, out);
        }
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.0.visit_state(audit);
    }
}
