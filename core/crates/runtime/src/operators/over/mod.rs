//! `OVER (…)` and top-N. `LIMIT` is a top-N over a single partition.
//!
//! - **Input:** inserts, and retractions if it is given the rows' identity. If a partition column
//!   has a watermark, no change may be behind it.
//! - **Output:** each row with one added column for each call, and with a top-N only the rows in
//!   its range. Deletes are emitted at once, and inserts and updates at the flush.
//! - **State:** every row of every partition, in order, or only the first `most_rows` if the plan
//!   sets that. A partition is evicted at the flush after it empties or the watermark passes its
//!   key. Without a watermark, the state grows with the input.
//!
//! A change only records its position. The flush recomputes just the range that it can affect.

mod partitions;
mod recompute;

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{EvictionWatermark, OverSpec, PhysicalNode};

use self::partitions::{Partition, Partitions, Status};
use super::Operator;
use crate::accumulate::{Accumulators, Changes};
use crate::build::Builder;
use crate::context::Context;
use crate::state::{NONE, StateVisitor, TimerQueue};

pub struct Over {
    // Lasting state.
    partitions: Partitions,
    /// Partitions by the watermarked part of their key.
    timers: TimerQueue,

    // Scratch space.
    /// The partition of each row of the current batch.
    key_slots: Vec<u32>,
}

pub fn build(
    spec: &OverSpec,
    _: &PhysicalNode,
    builder: &mut Builder,
) -> Result<Box<dyn Operator>> {
    let accumulators = Accumulators::new(&spec.accumulators, true, builder.seed);
    let partitions = Partitions::new(spec.clone(), spec.lookup.clone(), accumulators, builder.seed);
    Ok(Box::new(Over { partitions, timers: TimerQueue::default(), key_slots: Vec::new() }))
}

impl Operator for Over {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        let partitions = &mut self.partitions;
        partitions.keys.intern_all(batch, &partitions.spec.partition, &mut self.key_slots);
        let key_count = partitions.keys.capacity();
        partitions.by_key.resize(key_count, Partition { root: NONE, unchanged: None });
        partitions.accumulators.resize(key_count);
        for (row, op) in batch.ops.iter().enumerate() {
            let key = self.key_slots[row];
            if op.adds() {
                let slot = partitions.rows.add(batch.row(row));
                partitions.add(key, slot, out, cx.pool());
            } else if let Some(slot) = partitions.rows.find_row(batch, row) {
                if partitions.statuses[slot as usize] != Status::New {
                    let retraction = Changes { batch, first_row: row, slots: &[key] };
                    partitions.accumulators.update(retraction, cx.pool());
                }
                partitions.remove(key, partitions.position(key, slot, cx.pool()), out);
            }
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let partitions = &mut self.partitions;
        for position in 0..partitions.dirty.len() {
            let key = partitions.dirty[position];
            partitions.recompute(key, out, cx)?;
            let is_empty = partitions.by_key[key as usize].root == NONE;
            if let Some(eviction) = partitions.spec.eviction {
                let time = partitions.keys.get(key)[eviction.column];
                if is_empty { self.timers.remove(time, key) } else { self.timers.add(time, key) }
            }
            if is_empty {
                partitions.evict(key);
            }
        }
        partitions.dirty.clear();
        if let Some(EvictionWatermark { watermark, .. }) = partitions.spec.eviction {
            while let Some(key) = self.timers.pop_before(cx.watermark(watermark)) {
                partitions.evict(key);
            }
        }
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        // No `..`, so that a new field cannot be left out unnoticed.
        let Partitions { spec: _, rows, statuses, forest, keys, by_key, accumulators, dirty } =
            &self.partitions;
        rows.visit_state(visitor);
        visitor.list(statuses);
        forest.visit_state(visitor);
        keys.visit_state(visitor);
        visitor.list(by_key);
        accumulators.visit_state(visitor);
        visitor.list(dirty);
        self.timers.visit_state(visitor);
    }
}
