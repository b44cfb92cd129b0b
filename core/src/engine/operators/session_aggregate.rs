//! SESSION fused with the `GROUP BY` over it: one slot of accumulators a session, and a merge of
//! sessions merges them. Rows are kept only if they can leave, since a split must part them.
//!
//! The result is the keys, the three bounds, then the calls.

use super::Operator;
use super::results::Results;
use super::sessions::{Outcome, Sessions};
use super::window_marks::bounds;
use crate::data::{Batch, Cell, Op};
use crate::engine::accumulate::{Accumulators, Changes};
use crate::engine::context::Context;
use crate::engine::state::{Audit, NONE};
use crate::prelude::*;
use crate::window::Window;

pub struct SessionAggregate {
    sessions: Sessions,
    /// A row for which this column is not true shapes its session, but is not counted in it.
    counted: Option<usize>,
    accumulators: Accumulators,
    results: Results,
    keys: Vec<u32>,
    slots: Vec<u32>,
}

impl SessionAggregate {
    pub fn new(
        sessions: Sessions,
        counted: Option<usize>,
        accumulators: Accumulators,
        results: Results,
    ) -> Self {
        Self { sessions, counted, accumulators, results, keys: Vec::new(), slots: Vec::new() }
    }

    #[inline]
    fn slot_if_counted(&self, slot: u32, batch: &Batch, row: usize) -> u32 {
        if self.counted.is_none_or(|column| batch.columns[column][row] == Cell::TRUE) {
            slot
        } else {
            NONE
        }
    }

    /// Accumulates the rows before `end` whose sessions have been found.
    fn catch_up(&mut self, batch: &Batch, end: usize, cx: &Context) {
        self.accumulators.resize(self.sessions.entries.len());
        let changes = Changes { batch, first_row: end - self.slots.len(), slots: &self.slots };
        self.accumulators.update(changes, cx.pool());
        self.slots.clear();
    }

    /// Moves what the rows of the session `other` added from `slot`, which they were in, to it.
    fn split(&mut self, slot: u32, other: u32, width: usize, cx: &Context) {
        let Some(members) = &self.sessions.members else { return };
        let mut moved = Batch::new(width);
        self.sessions
            .members_of(other)
            .into_iter()
            .for_each(|member| moved.push(Op::Delete, members.cells(member)));
        for (op, session) in [(Op::Delete, slot), (Op::Insert, other)] {
            moved.ops.fill(op);
            let slots: Vec<_> =
                (0..moved.len()).map(|row| self.slot_if_counted(session, &moved, row)).collect();
            self.accumulators.update(Changes::new(&moved, &slots), cx.pool());
        }
    }

    fn add_bounds(&mut self, key: u32, window: Window) {
        let cells = self.sessions.keys.cells(key).chain(bounds(window));
        self.results
            .current
            .columns
            .iter_mut()
            .zip(cells)
            .for_each(|(column, cell)| column.push(cell));
    }
}

impl Operator for SessionAggregate {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.sessions.number_keys(batch, &mut self.keys);
        for (row, op) in batch.ops.iter().enumerate() {
            let key = self.keys[row];
            let outcome = if op.adds() {
                self.sessions.add(key, batch, row, cx)
            } else {
                self.sessions.remove(key, batch, row, cx)
            };
            let Outcome { slot, member, other } =
                outcome.unwrap_or(Outcome { slot: NONE, member: NONE, other: NONE });
            self.slots.push(self.slot_if_counted(slot, batch, row));
            if member != NONE && !op.adds() {
                self.sessions.members.iter_mut().for_each(|members| members.remove(member));
            }
            if other != NONE {
                self.catch_up(batch, row + 1, cx);
                if op.adds() {
                    self.accumulators.merge(slot, other, cx.pool());
                } else {
                    self.split(slot, other, batch.columns.len(), cx);
                }
            }
        }
        self.catch_up(batch, batch.len(), cx);
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        cx.afford(&self.results.current, self.sessions.dirty.len() as u64)?;
        for position in 0..self.sessions.dirty.len() {
            let slot = self.sessions.dirty[position];
            let entry = self.sessions.entries[slot as usize];
            if entry.is_open && !self.accumulators.is_empty(slot) {
                self.add_bounds(entry.key, self.sessions.window(slot));
                self.slots.push(slot);
            }
        }
        self.accumulators.read(&self.slots, &mut self.results.current, cx);
        self.slots.clear();
        // Where a session's bounds have not moved, `Results` makes an update of the two.
        for &slot in &self.sessions.dirty {
            let entry = &self.sessions.entries[slot as usize];
            if let Some(given) = entry.given {
                let cells = self.sessions.keys.cells(entry.key).chain(bounds(given));
                self.results.current.push(Op::Delete, cells.chain(core::iter::repeat(Cell::NULL)));
            }
        }
        self.results.publish(out, cx);
        if !cx.is_ending {
            let final_before = self.sessions.settle(cx, &mut |slot| self.accumulators.clear(slot));
            self.results.forget_before(final_before, &mut |_| {});
        }
        Ok(())
    }

    fn audit(&self, audit: &mut Audit) {
        self.sessions.audit(audit);
        self.accumulators.audit(audit);
        self.results.audit(audit);
    }
}
