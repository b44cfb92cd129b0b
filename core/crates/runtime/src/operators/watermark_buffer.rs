//! Stores a relation's rows until a watermark passes them. `EMIT FINAL` then emits them, and an
//! output with `retain` deletes them.

use alloc::collections::BTreeSet;

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::EvictionWatermark;

use crate::state::{KeyedRows, StateVisitor, TimerQueue};

/// A row's timer is set by the first of the watermarked columns that is not NULL in it. There may
/// be several, because an outer join pads one side's with NULL.
pub struct WatermarkBuffer {
    pub rows: KeyedRows,
    timer_queues: Vec<(EvictionWatermark, TimerQueue)>,
    /// The rows added since the last `schedule_added`. They have no timer yet, so no watermark
    /// removes them.
    added: BTreeSet<u32>,
}

impl WatermarkBuffer {
    pub fn new(rows: KeyedRows, evictions: &[EvictionWatermark]) -> Self {
        let timer_queues =
            evictions.iter().map(|&eviction| (eviction, TimerQueue::default())).collect();
        Self { rows, timer_queues, added: BTreeSet::new() }
    }

    fn update_timer(&mut self, slot: u32, adds: bool) {
        let row = self.rows.get(slot);
        if let Some((eviction, timers)) =
            self.timer_queues.iter_mut().find(|(eviction, _)| !row[eviction.column].is_null())
        {
            if adds {
                timers.add(row[eviction.column], slot)
            } else {
                timers.remove(row[eviction.column], slot)
            }
        }
    }

    /// Applies inserts and retractions to the stored rows.
    pub fn apply(&mut self, batch: &Batch) {
        for (row, op) in batch.ops.iter().enumerate() {
            if op.adds() {
                let slot = self.rows.add(batch.row(row));
                if !self.timer_queues.is_empty() {
                    self.added.insert(slot);
                }
            } else if let Some(slot) = self.rows.find_row(batch, row) {
                if !self.added.remove(&slot) {
                    self.update_timer(slot, false);
                }
                self.rows.remove(slot);
            }
        }
    }

    /// Sets the timers of the rows that have been added.
    pub fn schedule_added(&mut self) {
        while let Some(slot) = self.added.pop_first() {
            self.update_timer(slot, true);
        }
    }

    /// Moves to `out` the rows whose time is before `limit`, which is called for each watermarked
    /// column with its position in the list.
    pub fn drain_before(
        &mut self,
        limit: &dyn Fn(usize, EvictionWatermark) -> i64,
        op: Op,
        out: &mut Batch,
    ) {
        for (position, (eviction, timers)) in self.timer_queues.iter_mut().enumerate() {
            let limit = limit(position, *eviction);
            while let Some(slot) = timers.pop_before(limit) {
                out.push(op, self.rows.cells(slot));
                self.rows.remove(slot);
            }
        }
    }

    /// Appends every stored row to `out`, as an insert.
    pub fn copy_to(&self, out: &mut Batch) {
        self.rows.slots().for_each(|slot| out.push(Op::Insert, self.rows.cells(slot)));
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.rows.visit_state(visitor);
        self.timer_queues.iter().for_each(|(_, timers)| timers.visit_state(visitor));
        visitor.bytes += self.added.len() * 2 * size_of::<u32>();
    }
}
