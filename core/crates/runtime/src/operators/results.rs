//! The rows that an aggregate has emitted, by key. Comparing a group's new result with them yields
//! an insert, an update, a delete or nothing.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;

use crate::context::Context;
use crate::state::{KeyedRows, StateVisitor, TimerQueue, entry_or_default};

pub struct EmittedResults {
    // Parameters.
    /// The column by whose watermark rows become final, if there is one.
    eviction_column: Option<usize>,

    // Lasting state.
    emitted: KeyedRows,
    timers: TimerQueue,

    // Scratch space.
    /// Filled by the aggregate before [`emit_changes`](Self::emit_changes): an insert with each
    /// changed group's new result, and a delete for each emptied group, of which only the key is
    /// read.
    pub current: Batch,
    /// By slot of `emitted`.
    is_deleted: Vec<bool>,
}

impl EmittedResults {
    pub fn new(width: usize, key: Vec<usize>, eviction_column: Option<usize>, seed: u64) -> Self {
        let emitted = KeyedRows::new(width, Some(key), seed);
        Self {
            current: Batch::new(width),
            emitted,
            eviction_column,
            timers: TimerQueue::default(),
            is_deleted: Vec::new(),
        }
    }

    /// Emits the difference between `current` and the rows emitted before, deletes first.
    pub fn emit_changes(&mut self, out: &mut Batch, cx: &Context) {
        let only_inserts = self.current.only_inserts();
        if only_inserts && cx.is_ending && self.emitted.len() == 0 && out.is_empty() {
            // The only flush of a one-shot query: nothing will be compared with these rows.
            core::mem::swap(out, &mut self.current);
            return;
        }
        if !only_inserts {
            self.emit_deletes(out);
        }
        let current = &self.current;
        for row in (0..current.len()).filter(|&row| current.ops[row].adds()) {
            match self.emitted.find_row(current, row) {
                Some(slot) if self.emitted.cells(slot).eq(current.row(row)) => {}
                Some(slot) => {
                    out.push(Op::Before, self.emitted.cells(slot));
                    self.emitted.set(slot, current.row(row));
                    out.push(Op::After, self.emitted.cells(slot));
                }
                None => {
                    let slot = self.emitted.add(current.row(row));
                    if let Some(column) = self.eviction_column {
                        self.timers.add(current.columns[column][row], slot);
                    }
                    out.push(Op::Insert, self.emitted.cells(slot));
                }
            }
        }
        self.current.clear();
    }

    /// A key that `current` both deletes and inserts, as happens to sessions, is not deleted here,
    /// so that it is emitted as an update.
    fn emit_deletes(&mut self, out: &mut Batch) {
        let mut candidates = Vec::new();
        for adds in [false, true] {
            for row in (0..self.current.len()).filter(|&row| self.current.ops[row].adds() == adds) {
                if let Some(slot) = self.emitted.find_row(&self.current, row) {
                    *entry_or_default(&mut self.is_deleted, slot) = !adds;
                    if !adds {
                        candidates.push(slot);
                    }
                }
            }
        }
        for slot in candidates {
            if core::mem::take(&mut self.is_deleted[slot as usize]) {
                out.push(Op::Delete, self.emitted.cells(slot));
                if let Some(column) = self.eviction_column {
                    self.timers.remove(self.emitted.get(slot)[column], slot);
                }
                self.emitted.remove(slot);
            }
        }
    }

    /// Evicts the rows that `watermark` has made final, passing each to `on_evict` first.
    pub fn evict_before(&mut self, watermark: i64, on_evict: &mut dyn FnMut(&[Cell])) {
        debug_assert!(self.current.is_empty(), "results are evicted before they are emitted");
        while let Some(slot) = self.timers.pop_before(watermark) {
            on_evict(self.emitted.get(slot));
            self.emitted.remove(slot);
        }
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.emitted.visit_state(visitor);
        self.timers.visit_state(visitor);
        visitor.batch(&self.current);
        visitor.list(&self.is_deleted);
    }
}
