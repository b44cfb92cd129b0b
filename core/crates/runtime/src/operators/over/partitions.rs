//! The state of `OVER`: each partition's rows in order, and where they have changed.

use tumblehop_data::{Batch, Op, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::OverSpec;

use crate::accumulate::Accumulators;
use crate::state::{Forest, KeyedRows, NONE, compare, entry_or_default};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Status {
    /// Its calls have not been computed yet.
    #[default]
    New,
    /// Before the range of a top-N, as when `OFFSET` skips it.
    BeforeTop,
    Emitted,
    /// After the range of a top-N. Its calls' values are stale.
    AfterTop,
}

#[derive(Clone, Copy)]
pub struct Partition {
    pub root: u32,
    /// How many rows at its start and at its end are unchanged since the last flush. `None` if all
    /// are.
    pub unchanged: Option<(usize, usize)>,
}

pub struct Partitions {
    // Parameters.
    pub spec: OverSpec,

    // Lasting state.
    /// Each input row, followed by its calls' values as last computed.
    pub rows: KeyedRows,
    /// By slot of `rows`.
    pub statuses: Vec<Status>,
    pub forest: Forest,
    pub keys: KeyedRows,
    /// By slot of `keys`.
    pub by_key: Vec<Partition>,
    /// One slot for each partition, over all its rows that are not `New`.
    pub accumulators: Accumulators,

    // Pending since the last flush.
    /// The partitions that have changed.
    pub dirty: Vec<u32>,
}

impl Partitions {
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
            by_key: Vec::new(),
            dirty: Vec::new(),
        }
    }

    pub fn position(&self, key: u32, slot: u32, pool: &Pool) -> usize {
        let row = self.rows.get(slot);
        let is_before = |other| compare(&self.spec.order, self.rows.get(other), row, pool).is_lt();
        self.forest.position(self.by_key[key as usize].root, &is_before)
    }

    /// Records a change that has `before` rows before it and `after` rows after it.
    fn mark_dirty(&mut self, key: u32, before: usize, after: usize) {
        let unchanged = &mut self.by_key[key as usize].unchanged;
        if unchanged.is_none() {
            self.dirty.push(key);
        }
        *unchanged = Some(
            unchanged.map_or((before, after), |(head, tail)| (head.min(before), tail.min(after))),
        );
    }

    /// Links the stored row `slot` into its partition. If that is then over its limit, the last row
    /// is dropped.
    pub fn add(&mut self, key: u32, slot: u32, out: &mut Batch, pool: &Pool) {
        let (root, position) = (self.by_key[key as usize].root, self.position(key, slot, pool));
        let (len, max_rows) = (self.forest.len(root), self.spec.most_rows.unwrap_or(usize::MAX));
        debug_assert!(len <= max_rows);
        *entry_or_default(&mut self.statuses, slot) = Status::New;
        self.mark_dirty(key, position, len - position);
        if position >= max_rows {
            return self.rows.remove(slot);
        }
        self.by_key[key as usize].root = self.forest.insert(root, position, slot);
        if len == max_rows {
            self.remove(key, len, out);
        }
    }

    pub fn remove(&mut self, key: u32, position: usize, out: &mut Batch) {
        let root = self.by_key[key as usize].root;
        let Some(slot) = self.forest.get(root, position) else { return };
        self.mark_dirty(key, position, self.forest.len(root) - position - 1);
        self.by_key[key as usize].root = self.forest.remove(root, position);
        if self.statuses[slot as usize] == Status::Emitted {
            out.push(Op::Delete, self.rows.cells(slot));
        }
        self.rows.remove(slot);
    }

    /// Evicts a partition without emitting anything.
    pub fn evict(&mut self, key: u32) {
        debug_assert!(self.by_key[key as usize].unchanged.is_none(), "changes would be lost");
        let root = core::mem::replace(&mut self.by_key[key as usize].root, NONE);
        self.forest.all(root).into_iter().for_each(|slot| self.rows.remove(slot));
        self.accumulators.clear(key);
        self.keys.remove(key);
    }
}
