//! The rows that an aggregate has given, so that it can say how each one changes.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;

use crate::context::Context;
use crate::state::{KeyedRows, Schedule, StateVisitor, beside};

pub struct Results {
    /// Filled by the aggregate before `publish`: an insert for a group as it is now, and a delete,
    /// of which only the key counts, for one that is no more.
    pub current: Batch,
    given: KeyedRows,
    /// The column by which rows become final, if any do.
    due: Option<usize>,
    schedule: Schedule,
    is_doomed: Vec<bool>,
}

impl Results {
    pub fn new(width: usize, key: Vec<usize>, due: Option<usize>, seed: u64) -> Self {
        let given = KeyedRows::new(width, Some(key), seed);
        Self {
            current: Batch::new(width),
            given,
            due,
            schedule: Schedule::default(),
            is_doomed: Vec::new(),
        }
    }

    /// Gives the difference between `current` and what was given before, deletes first.
    pub fn publish(&mut self, out: &mut Batch, cx: &Context) {
        let only_inserts = self.current.only_inserts();
        if only_inserts && cx.is_ending && self.given.len() == 0 && out.is_empty() {
            core::mem::swap(out, &mut self.current);
            return;
        }
        if !only_inserts {
            self.delete(out);
        }
        let current = &self.current;
        for row in (0..current.len()).filter(|&row| current.ops[row].adds()) {
            match self.given.find_row(current, row) {
                Some(slot) if self.given.cells(slot).eq(current.row(row)) => {}
                Some(slot) => {
                    out.push(Op::Before, self.given.cells(slot));
                    self.given.set(slot, current.row(row));
                    out.push(Op::After, self.given.cells(slot));
                }
                None => {
                    let slot = self.given.add(current.row(row));
                    self.due.inspect(|&due| self.schedule.add(current.columns[due][row], slot));
                    out.push(Op::Insert, self.given.cells(slot));
                }
            }
        }
        self.current.clear();
    }

    /// A key that is both deleted and inserted, as a session can be, is left to be updated.
    fn delete(&mut self, out: &mut Batch) {
        let mut doomed = Vec::new();
        for adds in [false, true] {
            for row in (0..self.current.len()).filter(|&row| self.current.ops[row].adds() == adds) {
                if let Some(slot) = self.given.find_row(&self.current, row) {
                    *beside(&mut self.is_doomed, slot) = !adds;
                    doomed.extend((!adds).then_some(slot));
                }
            }
        }
        for slot in doomed {
            if core::mem::take(&mut self.is_doomed[slot as usize]) {
                out.push(Op::Delete, self.given.cells(slot));
                self.due.inspect(|&due| self.schedule.remove(self.given.get(slot)[due], slot));
                self.given.remove(slot);
            }
        }
    }

    /// Forgets the rows that are final, showing each to `forget` first.
    pub fn forget_before(&mut self, watermark: i64, forget: &mut dyn FnMut(&[Cell])) {
        while let Some(slot) = self.schedule.take_before(watermark) {
            forget(self.given.get(slot));
            self.given.remove(slot);
        }
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        self.given.visit_state(audit);
        self.schedule.visit_state(audit);
        audit.batch(&self.current);
        audit.list(&self.is_doomed);
    }
}
