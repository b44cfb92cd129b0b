//! `GROUP BY`: a hash aggregate with one accumulator slot for each group.
//!
//! - **Input:** inserts, and retractions if the accumulators were built for them. If a key column
//!   has a watermark, no change may be behind it.
//! - **Output:** the keys, then the calls. At each flush, one change for each group whose result
//!   has changed, deletes first. Without keys there is always exactly one row, even over no input.
//! - **State:** each group's key, accumulators and last emitted row. A group is evicted at the
//!   flush after its last row is retracted, or once the watermark passes its key. Without a
//!   watermark, the state grows with the number of groups.

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::EvictionWatermark;

use super::Operator;
use super::results::EmittedResults;
use crate::accumulate::read_groups;
use crate::accumulate::{Accumulators, Changes};
use crate::context::Context;
use crate::snapshot::{Restorer, Saver, Snapshot};
use crate::state::{KeyedRows, StateVisitor};

pub struct Aggregate {
    // Parameters.
    keys: Vec<usize>,
    /// Its column is a position among the output columns.
    eviction: Option<EvictionWatermark>,

    // Lasting state.
    groups: KeyedRows,
    accumulators: Accumulators,
    results: EmittedResults,

    // Pending since the last flush.
    /// The groups that have changed, as a list and as a flag for each slot.
    dirty: Vec<u32>,
    is_dirty: Vec<bool>,

    // Scratch space.
    /// The group of each row of the current batch.
    slots: Vec<u32>,
}

impl Aggregate {
    pub fn new(
        keys: Vec<usize>,
        mut accumulators: Accumulators,
        eviction: Option<EvictionWatermark>,
        seed: u64,
    ) -> Self {
        let width = keys.len() + accumulators.width();
        let results = EmittedResults::new(
            width,
            (0..keys.len()).collect(),
            eviction.map(|eviction| eviction.column),
            seed,
        );
        let mut groups = KeyedRows::keys(keys.len(), seed);
        // Without keys there is one row, even over no rows.
        let dirty = if keys.is_empty() { vec![groups.intern(&[])] } else { Vec::new() };
        accumulators.resize(dirty.len());
        let is_dirty = vec![true; dirty.len()];
        Self { keys, eviction, groups, accumulators, results, dirty, is_dirty, slots: Vec::new() }
    }

    /// Marks the groups in `slots`.
    #[inline]
    fn mark_dirty(&mut self) {
        self.is_dirty.resize(self.groups.capacity(), false);
        for &slot in &self.slots {
            if !core::mem::replace(&mut self.is_dirty[slot as usize], true) {
                self.dirty.push(slot);
            }
        }
    }
}

impl Operator for Aggregate {
    fn process(&mut self, _: usize, batch: &Batch, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.groups.intern_all(batch, &self.keys, &mut self.slots);
        self.accumulators.resize(self.groups.capacity());
        self.mark_dirty();
        self.accumulators.update(Changes::new(batch, &self.slots), cx.pool());
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let current = &mut self.results.current;
        cx.check_room(current, self.dirty.len() as u64)?;
        for (key, column) in current.columns[..self.keys.len()].iter_mut().enumerate() {
            column.extend(self.dirty.iter().map(|&slot| self.groups.get(slot)[key]));
        }
        self.accumulators.read(&self.dirty, current, cx);
        if self.keys.is_empty() {
            current.ops.fill(Op::Insert);
        }
        self.results.emit_changes(out, cx);

        for slot in self.dirty.drain(..) {
            debug_assert!(self.is_dirty[slot as usize], "a group is listed as dirty twice");
            self.is_dirty[slot as usize] = false;
            if self.accumulators.is_empty(slot) && !self.keys.is_empty() {
                self.accumulators.clear(slot);
                self.groups.remove(slot);
            }
        }
        self.results.evict_before(cx.final_before(self.eviction), &mut |row| {
            if let Some(slot) = self.groups.find(&row[..self.keys.len()]) {
                self.accumulators.clear(slot);
                self.groups.remove(slot);
            }
        });
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.groups.visit_state(visitor);
        self.accumulators.visit_state(visitor);
        self.results.visit_state(visitor);
        visitor.list(&self.dirty);
        visitor.list(&self.is_dirty);
    }
}

impl Snapshot for Aggregate {
    fn save(&self, saver: &mut Saver) {
        // The results follow from the accumulators.
        let Self {
            keys,
            groups,
            accumulators,
            eviction: _,
            results: _,
            dirty: _,
            is_dirty: _,
            slots: _,
        } = self;
        let (slots, columns): (Vec<u32>, _) =
            (groups.slots().collect(), saver.step.output.columns.split_at(keys.len()));
        accumulators.save(saver, "groups", columns, groups.gather(&slots, keys.len()), &slots);
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        let (keys, results) = restorer.step.output.columns.split_at(self.keys.len());
        let groups = read_groups(restorer, "groups", keys)?;
        self.groups.intern_all(&groups, &(0..keys.len()).collect::<Vec<_>>(), &mut self.slots);
        self.mark_dirty();
        self.accumulators.restore(restorer, results, &groups, &self.slots)
    }
}
