//! `OVER (…)`, and `LIMIT`, which is the first rows of one partition. Adds a column a call.
//!
//! Each partition is a sequence in the `ORDER BY`'s order. A change only marks where it happened;
//! the flush works out again just the stretch that it can have altered.

mod refresh;

use core::ops::Range;

use super::Operator;
use crate::data::{Batch, Op, Pool};
use crate::engine::accumulate::{Accumulators, Changes};
use crate::engine::context::{Context, Watermark};
use crate::engine::state::{Audit, Forest, KeyedRows, NONE, OrderKey, Schedule, beside, compare};
use crate::prelude::*;

/// A call whose expressions have become columns.
#[derive(Clone, Copy, PartialEq)]
pub enum Call {
    RowNumber,
    Rank,
    DenseRank,
    Neighbour {
        value: usize,
        offset: i64,
        default: usize,
    },
    /// The next of the accumulators' calls.
    Aggregate,
}

/// Which rows of a partition are wanted: those whose number, from 1, is in `range`.
pub struct Top {
    /// The call that gives the number. Without one it is the row's position.
    pub call: Option<usize>,
    pub range: Range<u64>,
}

pub struct Spec {
    /// The source's.
    pub width: usize,
    pub partition: Vec<usize>,
    /// The `ORDER BY`, then the source's own order to break ties.
    pub order: Vec<OrderKey>,
    /// How many of those keys are the `ORDER BY`. Rows that are equal in them are peers.
    pub peer_keys: usize,
    pub calls: Vec<Call>,
    pub top: Option<Top>,
    /// Where no row ever leaves and the top goes by position, a partition need hold only so many.
    pub most_rows: Option<usize>,
    /// A part of the partition key that has a watermark.
    pub due: Option<(usize, Watermark)>,
}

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
    spec: Spec,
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
        spec: Spec,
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
            let time = self.spec.due.map(|(part, _)| self.keys.get(key)[part]);
            if self.partitions[key as usize].root == NONE {
                time.inspect(|&time| self.schedule.remove(time, key));
                self.forget(key);
            } else {
                time.inspect(|&time| self.schedule.add(time, key));
            }
        }
        self.dirty.clear();
        if let Some((_, watermark)) = self.spec.due {
            while let Some(key) = self.schedule.take_before(cx.watermark(watermark)) {
                self.forget(key);
            }
        }
        Ok(())
    }

    fn audit(&self, audit: &mut Audit) {
        self.rows.audit(audit);
        self.keys.audit(audit);
        self.forest.audit(audit);
        self.accumulators.audit(audit);
        self.schedule.audit(audit);
        audit.list(&self.partitions);
    }
}
