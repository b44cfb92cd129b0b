//! `GROUP BY`: one slot of accumulators a group. The result is the keys, then the calls.

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::EvictionWatermark;

use super::Operator;
use super::results::Results;
use crate::accumulate::{Accumulators, Changes};
use crate::context::Context;
use crate::state::{KeyedRows, StateVisitor};

pub struct Aggregate {
    keys: Vec<usize>,
    /// Among the result's columns.
    due: Option<EvictionWatermark>,
    groups: KeyedRows,
    accumulators: Accumulators,
    results: Results,
    dirty: Vec<u32>,
    is_dirty: Vec<bool>,
    slots: Vec<u32>,
}

impl Aggregate {
    pub fn new(
        keys: Vec<usize>,
        mut accumulators: Accumulators,
        due: Option<EvictionWatermark>,
        seed: u64,
    ) -> Self {
        let width = keys.len() + accumulators.width();
        let results =
            Results::new(width, (0..keys.len()).collect(), due.map(|due| due.column), seed);
        let mut groups = KeyedRows::keys(keys.len(), seed);
        // Without keys there is one row, even over no rows.
        let dirty = if keys.is_empty() { vec![groups.number(&[])] } else { Vec::new() };
        accumulators.resize(dirty.len());
        let is_dirty = vec![true; dirty.len()];
        Self { keys, due, groups, accumulators, results, dirty, is_dirty, slots: Vec::new() }
    }
}

impl Operator for Aggregate {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.groups.number_all(batch, &self.keys, &mut self.slots);
        self.accumulators.resize(self.groups.capacity());
        self.is_dirty.resize(self.groups.capacity(), false);
        for &slot in &self.slots {
            if !core::mem::replace(&mut self.is_dirty[slot as usize], true) {
                self.dirty.push(slot);
            }
        }
        self.accumulators.update(Changes::new(batch, &self.slots), cx.pool());
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let current = &mut self.results.current;
        cx.afford(current, self.dirty.len() as u64)?;
        for (key, column) in current.columns[..self.keys.len()].iter_mut().enumerate() {
            column.extend(self.dirty.iter().map(|&slot| self.groups.get(slot)[key]));
        }
        self.accumulators.read(&self.dirty, current, cx);
        if self.keys.is_empty() {
            current.ops.fill(Op::Insert);
        }
        self.results.publish(out, cx);

        for slot in self.dirty.drain(..) {
            self.is_dirty[slot as usize] = false;
            if self.accumulators.is_empty(slot) && !self.keys.is_empty() {
                self.accumulators.clear(slot);
                self.groups.remove(slot);
            }
        }
        self.results.forget_before(cx.passed(self.due), &mut |row| {
            if let Some(slot) = self.groups.find(&row[..self.keys.len()]) {
                self.accumulators.clear(slot);
                self.groups.remove(slot);
            }
        });
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.groups.visit_state(audit);
        self.accumulators.visit_state(audit);
        self.results.visit_state(audit);
        audit.list(&self.dirty);
        audit.list(&self.is_dirty);
    }
}
