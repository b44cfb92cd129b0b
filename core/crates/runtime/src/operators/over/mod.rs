//! `OVER (…)`, and `LIMIT`, which is the first rows of one partition. Adds a column a call.
//!
//! Each partition is a sequence in the `ORDER BY`'s order. A change only marks where it happened;
//! the flush works out again just the stretch that it can have altered.

mod refresh;

use tumblehop_data::{Batch, Op, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{EvictionWatermark, OverSpec};

use super::Operator;
use crate::accumulate::{Accumulators, Changes};
use crate::context::Context;
use crate::state::{Forest, KeyedRows, NONE, Schedule, StateVisitor, beside, compare};

#[derive(Clone, Copy, Default, PartialEq)]
enum Status {
    /// Not worked out yet.
    #[default]
    New,
    /// Ahead of the top, as an `OFFSET` skips it.
    Skipped,
    Given,
    /// Behind the top. Its calls' values are stale.
    Beyond,
}

#[derive(Clone, Copy)]
struct Partition {
    root: u32,
    /// How many rows at its start and at its end no change has touched since the last flush.
    untouched: Option<(usize, usize)>,
}

pub struct Over {
    spec: OverSpec,
    /// With their calls' values as last worked out.
    rows: KeyedRows,
    statuses: Vec<Status>,
    forest: Forest,
    keys: KeyedRows,
    partitions: Vec<Partition>,
    /// One slot a partition, over all its rows that are not new.
    accumulators: Accumulators,
    schedule: Schedule,
    dirty: Vec<u32>,
    numbers: Vec<u32>,
}

impl Over {
    pub fn new(
        spec: OverSpec,
        identity: Option<Vec<usize>>,
        accumulators: Accumulators,
        seed: u64,
    ) -> Self {
        Self {
            rows: KeyedRows::new(spec.width + spec.calls.len(), identity, seed),
            keys: KeyedRows::keys(spec.partition.len(), seed),
            spec,
            accumulators,
            statuses: Vec::new(),
            forest: Forest::default(),
            partitions: Vec::new(),
            schedule: Schedule::default(),
            dirty: Vec::new(),
            numbers: Vec::new(),
        }
    }

    fn position(&self, key: u32, slot: u32, pool: &Pool) -> usize {
        let row = self.rows.get(slot);
        let is_before = |other| compare(&self.spec.order, self.rows.get(other), row, pool).is_lt();
        self.forest.position(self.partitions[key as usize].root, &is_before)
    }

    /// Notes a change with `before` rows ahead of it and `after` rows behind.
    fn touch(&mut self, key: u32, before: usize, after: usize) {
        let untouched = &mut self.partitions[key as usize].untouched;
        if untouched.is_none() {
            self.dirty.push(key);
        }
        *untouched = Some(
            untouched.map_or((before, after), |(head, tail)| (head.min(before), tail.min(after))),
        );
    }

    fn add(&mut self, key: u32, slot: u32, out: &mut Batch, pool: &Pool) {
        let (root, position) = (self.partitions[key as usize].root, self.position(key, slot, pool));
        let (len, most) = (self.forest.len(root), self.spec.most_rows.unwrap_or(usize::MAX));
        *beside(&mut self.statuses, slot) = Status::New;
        self.touch(key, position, len - position);
        if position >= most {
            return self.rows.remove(slot);
        }
        self.partitions[key as usize].root = self.forest.insert(root, position, slot);
        if len == most {
            self.remove(key, len, out);
        }
    }

    fn remove(&mut self, key: u32, position: usize, out: &mut Batch) {
        let root = self.partitions[key as usize].root;
        let Some(slot) = self.forest.get(root, position) else { return };
        self.touch(key, position, self.forest.len(root) - position - 1);
        self.partitions[key as usize].root = self.forest.remove(root, position);
        if self.statuses[slot as usize] == Status::Given {
            out.push(Op::Delete, self.rows.cells(slot));
        }
        self.rows.remove(slot);
    }

    fn forget(&mut self, key: u32) {
        let root = core::mem::replace(&mut self.partitions[key as usize].root, NONE);
        self.forest.all(root).into_iter().for_each(|slot| self.rows.remove(slot));
        self.accumulators.clear(key);
        self.keys.remove(key);
    }
}

impl Operator for Over {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.keys.number_all(batch, &self.spec.partition, &mut self.numbers);
        self.partitions.resize(self.keys.capacity(), Partition { root: NONE, untouched: None });
        self.accumulators.resize(self.keys.capacity());
        for (row, op) in batch.ops.iter().enumerate() {
            let key = self.numbers[row];
            if op.adds() {
                let slot = self.rows.add(batch.row(row));
                self.add(key, slot, out, cx.pool());
            } else if let Some(slot) = self.rows.find_row(batch, row) {
                if self.statuses[slot as usize] != Status::New {
                    self.accumulators
                        .update(Changes { batch, first_row: row, slots: &[key] }, cx.pool());
                }
                self.remove(key, self.position(key, slot, cx.pool()), out);
            }
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        for position in 0..self.dirty.len() {
            let key = self.dirty[position];
            self.refresh(key, out, cx)?;
            let time = self.spec.eviction.map(|eviction| self.keys.get(key)[eviction.column]);
            if self.partitions[key as usize].root == NONE {
                time.inspect(|&time| self.schedule.remove(time, key));
                self.forget(key);
            } else {
                time.inspect(|&time| self.schedule.add(time, key));
            }
        }
        self.dirty.clear();
        if let Some(EvictionWatermark { watermark, .. }) = self.spec.eviction {
            while let Some(key) = self.schedule.take_before(cx.watermark(watermark)) {
                self.forget(key);
            }
        }
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.rows.visit_state(audit);
        self.keys.visit_state(audit);
        self.forest.visit_state(audit);
        self.accumulators.visit_state(audit);
        self.schedule.visit_state(audit);
        audit.list(&self.partitions);
        audit.list(&self.statuses);
        audit.list(&self.dirty);
    }
}
