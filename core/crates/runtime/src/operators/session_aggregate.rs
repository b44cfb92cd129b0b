//! SESSION fused with the `GROUP BY` over it: one slot of accumulators a session, and a merge of
//! sessions merges them. Rows are kept only if they can leave, since a split must part them.
//!
//! Without a watermark, rows that are far out of order wait until many have come, and are then
//! taken by key and time. One by one, each would search memory that has long left the cache.
//!
//! The result is the keys, the three bounds, then the calls.

use tumblehop_data::{Batch, Cell, Op, OrderKey};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use super::results::Results;
use super::sessions::{Outcome, Sessions};
use super::window_marks::bounds;
use super::window_rows::WindowRows;
use crate::accumulate::{Accumulators, Changes};
use crate::context::Context;
use crate::state::{NONE, StateVisitor, sorted};

const MOST_WAITING_BYTES: u64 = 1 << 23;

pub struct SessionAggregate {
    sessions: Sessions,
    /// A row for which this column is not true shapes its session, but is not counted in it.
    counted: Option<usize>,
    accumulators: Accumulators,
    wanted: WindowRows,
    results: Results,
    /// For each row of the batch in hand its key's number, and then its session's slot.
    slots: Vec<u32>,
    /// How many of those rows are accumulated.
    caught_up: usize,
    /// Rows with their key's number added.
    waiting: Batch,
}

impl SessionAggregate {
    pub fn new(
        sessions: Sessions,
        counted: Option<usize>,
        accumulators: Accumulators,
        results: Results,
    ) -> Self {
        Self {
            sessions,
            counted,
            accumulators,
            wanted: WindowRows::default(),
            results,
            slots: Vec::new(),
            caught_up: 0,
            waiting: Batch::default(),
        }
    }

    #[inline]
    fn slot_if_counted(&self, slot: u32, batch: &Batch, row: usize) -> u32 {
        if self.counted.is_none_or(|column| batch.columns[column][row] == Cell::TRUE) {
            slot
        } else {
            NONE
        }
    }

    #[inline(never)]
    fn change(&mut self, batch: &Batch, row: usize, cx: &mut Context) {
        let (key, adds) = (self.slots[row], batch.ops[row].adds());
        let outcome = if adds {
            self.sessions.add(key, batch, row, cx)
        } else {
            self.sessions.remove(key, batch, row, cx)
        };
        self.slots[row] = outcome.map_or(NONE, |it| self.slot_if_counted(it.slot, batch, row));
        let Some(Outcome { slot, member, other }) = outcome else { return };
        if !adds {
            self.sessions.members.iter_mut().for_each(|members| members.remove(member));
        }
        if other != NONE {
            self.catch_up(batch, row + 1, cx);
            if adds {
                self.accumulators.merge(slot, other, cx.pool());
            } else {
                self.split(slot, other, batch.columns.len(), cx);
            }
        }
    }

    /// `slots` must have the numbers of the rows' keys.
    fn take(&mut self, batch: &Batch, may_wait: bool, cx: &mut Context) {
        self.caught_up = 0;
        let is_plain = self.counted.is_none() && self.sessions.only_counts_rows();
        let (times, mut row) = (&batch.columns[self.sessions.time][..], 0);
        while row < times.len() {
            if is_plain {
                row += self.sessions.extend_latest(&mut self.slots[row..], &times[row..]);
            }
            let Some(&time) = times.get(row) else { break };
            if is_plain && may_wait && self.sessions.can_wait(self.slots[row], time) {
                let key = Cell(core::mem::replace(&mut self.slots[row], NONE).into());
                self.waiting.push(Op::Insert, batch.row(row).chain([key]));
            } else {
                self.change(batch, row, cx);
            }
            row += 1;
        }
        self.catch_up(batch, batch.len(), cx);
    }

    fn admit_waiting(&mut self, cx: &mut Context) {
        if self.waiting.is_empty() {
            return;
        }
        let waiting = core::mem::take(&mut self.waiting);
        let key = waiting.columns.len() - 1;
        let order = [key, self.sessions.time].map(OrderKey::ascending);
        let rows = sorted((0..waiting.len() as u32).collect(), &waiting, &order, cx.pool());
        let mut batch = Batch::new(key + 1);
        batch.gather(&waiting, &rows);
        batch.ops = waiting.ops;
        self.slots = batch.columns[key].iter().map(|key| key.0 as u32).collect();
        self.take(&batch, false, cx);
    }

    /// Accumulates the rows before `end` whose sessions have been found.
    fn catch_up(&mut self, batch: &Batch, end: usize, cx: &Context) {
        self.accumulators.resize(self.sessions.entries.len());
        let first_row = core::mem::replace(&mut self.caught_up, end);
        let changes = Changes { batch, first_row, slots: &self.slots[first_row..end] };
        self.accumulators.update(changes, cx.pool());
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
}

impl Operator for SessionAggregate {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.sessions.number_keys(batch, &mut self.slots);
        self.waiting.columns.resize(batch.columns.len() + 1, Vec::new());
        self.take(batch, true, cx);
        if self.waiting.bytes() as u64 >= MOST_WAITING_BYTES.min(cx.limits.memory_bytes / 32) {
            self.admit_waiting(cx);
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.admit_waiting(cx);
        cx.afford(&self.results.current, self.sessions.dirty.len() as u64)?;
        for &slot in &self.sessions.dirty {
            let entry = &self.sessions.entries[slot as usize];
            if entry.is_open && !self.accumulators.is_empty(slot) {
                self.wanted.push(entry.key, self.sessions.window(slot), slot);
            }
        }
        self.wanted.read(&self.sessions.keys, &self.accumulators, &mut self.results.current, cx);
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

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.sessions.visit_state(audit);
        self.accumulators.visit_state(audit);
        self.results.visit_state(audit);
        audit.batch(&self.waiting);
    }
}
