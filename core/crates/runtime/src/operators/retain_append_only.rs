//! `KEEP` by row count over an append-only input. It emits the same as
//! [`Retain`](super::retain::Retain), but each group is a plain queue, since no row need be looked
//! up.
//!
//! - **Input:** inserts only, and a policy that does not use the clock.
//! - **Output:** the retained rows, with a sequence number as an added column. New rows are emitted
//!   at the flush. Deletes of evicted rows are emitted then, or earlier if the input buffer fills.
//! - **State:** a queue for each group, from which the policy evicts rows. Groups are never
//!   evicted.
//!
//! Input is buffered and applied in bulk, so that rows which would be evicted again at once never
//! enter a queue.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::Operator;
use super::retain::snapshot::{NUMBERED, ROWS};
use crate::context::Context;
use crate::snapshot::{Restorer, Saver, Snapshot};
use crate::state::entry_or_default;
use crate::state::{KeyedRows, StateVisitor};

const MAX_BUFFER_BYTES: usize = 1 << 21;

/// A group's rows, oldest first.
#[derive(Clone, Default)]
struct Queue {
    cells: Vec<Cell>,
    /// Where the oldest row starts in `cells`.
    first: usize,
    /// How many rows, from the oldest, have been emitted.
    emitted: usize,
    len: usize,
    is_dirty: bool,
}

pub struct AppendOnlyRetain {
    // Parameters.
    policy: Policy,
    per: Vec<usize>,

    // Lasting state.
    groups: KeyedRows,
    queues: Vec<Queue>,
    last_sequence_number: i64,
    /// Totals over all the queues, so that counting memory need not visit each.
    emitted_rows: usize,
    capacity: usize,

    // Pending since the last flush.
    /// Input that has not been applied to the queues.
    buffer: Batch,
    /// The groups whose queues have changed.
    dirty: Vec<u32>,

    // Scratch space.
    /// The groups that have buffered rows, and by group how many.
    buffered_groups: Vec<u32>,
    counts: Vec<u32>,
    /// The group of each buffered row.
    group_slots: Vec<u32>,
}

impl AppendOnlyRetain {
    pub fn new(policy: Policy, per: Vec<usize>, width: usize, seed: u64) -> Self {
        Self {
            policy,
            groups: KeyedRows::keys(per.len(), seed),
            per,
            queues: Vec::new(),
            dirty: Vec::new(),
            last_sequence_number: 0,
            emitted_rows: 0,
            capacity: 0,
            buffer: Batch::new(width),
            buffered_groups: Vec::new(),
            counts: Vec::new(),
            group_slots: Vec::new(),
        }
    }

    fn apply_buffer(&mut self, out: &mut Batch) {
        self.groups.intern_all(&self.buffer, &self.per, &mut self.group_slots);
        self.queues.resize_with(self.groups.capacity(), Queue::default);
        self.counts.resize(self.groups.capacity(), 0);
        let counts = &mut self.counts[..];
        for &group in &self.group_slots {
            counts[group as usize] += 1;
            if counts[group as usize] == 1 {
                self.buffered_groups.push(group);
            }
        }
        // From here on, a count is of the buffered rows that are evicted without entering the
        // queue.
        while let Some(group) = self.buffered_groups.pop() {
            let (queue, count) = (&mut self.queues[group as usize], &mut counts[group as usize]);
            let evictions = self.policy.evictions(queue.len as u64, (*count).into()) as usize;
            *count = evictions.saturating_sub(queue.len) as u32;
            self.emitted_rows -= queue.evict(evictions.min(queue.len), out);
            if !core::mem::replace(&mut queue.is_dirty, true) {
                self.dirty.push(group);
            }
        }
        for (row, &group) in self.group_slots.iter().enumerate() {
            match &mut counts[group as usize] {
                0 => {
                    let number = Cell(self.last_sequence_number + 1 + row as i64);
                    self.capacity += self.queues[group as usize].push(&self.buffer, row, number);
                }
                evicted => *evicted -= 1,
            }
        }
        self.last_sequence_number += self.buffer.len() as i64;
        self.buffer.clear();
    }
}

impl Queue {
    fn emit(&self, rows: core::ops::Range<usize>, op: Op, out: &mut Batch) {
        let width = out.columns.len();
        for row in rows {
            out.push(op, self.cells[self.first + row * width..].iter().copied());
        }
    }

    /// Returns how many cells its capacity grew by.
    fn push(&mut self, batch: &Batch, row: usize, number: Cell) -> usize {
        let before = self.cells.capacity();
        self.cells.reserve(batch.columns.len() + 1);
        batch.row(row).for_each(|cell| self.cells.push(cell));
        self.cells.push(number);
        self.len += 1;
        self.cells.capacity() - before
    }

    /// Evicts the oldest `rows`, and returns how many of them had been emitted.
    fn evict(&mut self, rows: usize, out: &mut Batch) -> usize {
        debug_assert!(rows <= self.len && self.emitted <= self.len);
        debug_assert_eq!(self.cells.len(), self.first + self.len * out.columns.len());
        let emitted = rows.min(self.emitted);
        if emitted > 0 {
            self.emit(0..emitted, Op::Delete, out);
        }
        (self.emitted, self.len) = (self.emitted - emitted, self.len - rows);
        self.first += rows * out.columns.len();
        // Compacts only when more cells have been evicted than remain, which keeps the cost
        // amortised.
        if self.len == 0 {
            self.cells.clear();
            self.first = 0;
        } else if 2 * self.first > self.cells.len() {
            self.cells.drain(..core::mem::take(&mut self.first));
        }
        emitted
    }
}

impl Operator for AppendOnlyRetain {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        debug_assert!(cx.is_restored || batch.only_inserts());
        self.buffer.append(batch);
        if self.buffer.bytes() >= MAX_BUFFER_BYTES {
            self.apply_buffer(out);
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        self.apply_buffer(out);
        for group in self.dirty.drain(..) {
            let queue = &mut self.queues[group as usize];
            queue.emit(queue.emitted..queue.len, Op::Insert, out);
            self.emitted_rows += queue.len - queue.emitted;
            (queue.emitted, queue.is_dirty) = (queue.len, false);
        }
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.groups.visit_state(visitor);
        visitor.batch(&self.buffer);
        visitor.list(&self.queues);
        visitor.list(&self.counts);
        visitor.allocation(self.capacity * size_of::<Cell>());
        visitor.rows += self.emitted_rows;
        if let Some(marks) = &mut visitor.marks {
            self.queues.iter().for_each(|queue| marks.keep(&queue.cells[queue.first..]));
        }
    }
}

impl Snapshot for AppendOnlyRetain {
    fn save(&self, saver: &mut Saver) {
        let Self {
            queues,
            last_sequence_number,
            policy: _,
            per: _,
            // Rebuilt.
            groups: _,
            emitted_rows: _,
            capacity: _,
            // Of no use after a flush.
            buffer: _,
            dirty: _,
            buffered_groups: _,
            counts: _,
            group_slots: _,
        } = self;
        let output = saver.step.output;
        let mut rows = Batch::new(output.columns.len());
        queues.iter().for_each(|queue| queue.emit(0..queue.len, Op::Insert, &mut rows));
        saver.table(ROWS, &output.columns, &rows, &output.order);
        saver.count(NUMBERED, *last_sequence_number);
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        let mut rows = restorer.table(ROWS, &restorer.step.output.columns)?;
        let (numbers, mut groups) = (rows.columns.pop().unwrap_or_default(), Vec::new());
        self.groups.intern_all(&rows, &self.per, &mut groups);
        for (row, (group, number)) in groups.into_iter().zip(numbers).enumerate() {
            restorer.check_memory_at(row, &|visitor| self.visit_state(visitor))?;
            let queue = entry_or_default(&mut self.queues, group);
            self.capacity += queue.push(&rows, row, number);
            queue.emitted += 1;
        }
        self.emitted_rows = rows.len();
        self.last_sequence_number = restorer.count(NUMBERED)?;
        Ok(())
    }
}
