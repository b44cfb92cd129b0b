//! `KEEP` by rows where rows only come: each group is a plain queue. It gives what
//! [`Retain`](super::retain::Retain) does, without the means to find a row again.
//!
//! Rows wait until many have come, so those that are evicted by then never enter a queue.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::Operator;
use crate::context::Context;
use crate::state::{KeyedRows, StateVisitor};

const MOST_WAITING_BYTES: usize = 1 << 21;

/// `given` and `held` count rows from the oldest, which starts at `first` in `cells`.
#[derive(Clone, Default)]
struct Queue {
    cells: Vec<Cell>,
    first: usize,
    given: usize,
    held: usize,
    is_dirty: bool,
}

pub struct RetainInserts {
    policy: Policy,
    per: Vec<usize>,
    groups: KeyedRows,
    queues: Vec<Queue>,
    dirty: Vec<u32>,
    numbered: i64,
    /// Over all the queues.
    rows_given: usize,
    capacity: usize,
    waiting: Batch,
    /// The groups that have rows waiting, and for every group how many.
    waited_for: Vec<u32>,
    counts: Vec<u32>,
    group_numbers: Vec<u32>,
}

impl RetainInserts {
    pub fn new(policy: Policy, per: Vec<usize>, width: usize, seed: u64) -> Self {
        Self {
            policy,
            groups: KeyedRows::keys(per.len(), seed),
            per,
            queues: Vec::new(),
            dirty: Vec::new(),
            numbered: 0,
            rows_given: 0,
            capacity: 0,
            waiting: Batch::new(width),
            waited_for: Vec::new(),
            counts: Vec::new(),
            group_numbers: Vec::new(),
        }
    }

    fn admit_waiting(&mut self, out: &mut Batch) {
        self.groups.number_all(&self.waiting, &self.per, &mut self.group_numbers);
        self.queues.resize_with(self.groups.capacity(), Queue::default);
        self.counts.resize(self.groups.capacity(), 0);
        let counts = &mut self.counts[..];
        for &group in &self.group_numbers {
            counts[group as usize] += 1;
            if counts[group as usize] == 1 {
                self.waited_for.push(group);
            }
        }
        // From here a count is of the waiting rows that are evicted already.
        while let Some(group) = self.waited_for.pop() {
            let (queue, count) = (&mut self.queues[group as usize], &mut counts[group as usize]);
            let evictions = self.policy.evictions(queue.held as u64, (*count).into()) as usize;
            *count = evictions.saturating_sub(queue.held) as u32;
            self.rows_given -= queue.evict(evictions.min(queue.held), out);
            if !core::mem::replace(&mut queue.is_dirty, true) {
                self.dirty.push(group);
            }
        }
        for (row, &group) in self.group_numbers.iter().enumerate() {
            match &mut counts[group as usize] {
                0 => {
                    let number = Cell(self.numbered + 1 + row as i64);
                    self.capacity += self.queues[group as usize].push(&self.waiting, row, number);
                }
                evicted => *evicted -= 1,
            }
        }
        self.numbered += self.waiting.len() as i64;
        self.waiting.clear();
    }
}

impl Queue {
    fn give(&self, rows: core::ops::Range<usize>, op: Op, out: &mut Batch) {
        let width = out.columns.len();
        for row in rows {
            out.push(op, self.cells[self.first + row * width..].iter().copied());
        }
    }

    /// Returns by how many cells its capacity grew.
    fn push(&mut self, batch: &Batch, row: usize, number: Cell) -> usize {
        let before = self.cells.capacity();
        self.cells.reserve(batch.columns.len() + 1);
        batch.row(row).for_each(|cell| self.cells.push(cell));
        self.cells.push(number);
        self.held += 1;
        self.cells.capacity() - before
    }

    /// Returns how many of them had been given.
    fn evict(&mut self, rows: usize, out: &mut Batch) -> usize {
        let given = rows.min(self.given);
        if given > 0 {
            self.give(0..given, Op::Delete, out);
        }
        (self.given, self.held) = (self.given - given, self.held - rows);
        self.first += rows * out.columns.len();
        // The rest move up only once that costs less than the rows that went.
        if self.held == 0 {
            self.cells.clear();
            self.first = 0;
        } else if 2 * self.first > self.cells.len() {
            self.cells.drain(..core::mem::take(&mut self.first));
        }
        given
    }
}

impl Operator for RetainInserts {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, _: &mut Context) -> Result<()> {
        self.waiting.append(batch);
        if self.waiting.bytes() >= MOST_WAITING_BYTES {
            self.admit_waiting(out);
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        self.admit_waiting(out);
        for group in self.dirty.drain(..) {
            let queue = &mut self.queues[group as usize];
            queue.give(queue.given..queue.held, Op::Insert, out);
            self.rows_given += queue.held - queue.given;
            (queue.given, queue.is_dirty) = (queue.held, false);
        }
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.groups.visit_state(audit);
        audit.batch(&self.waiting);
        audit.list(&self.queues);
        audit.list(&self.counts);
        audit.allocation(self.capacity * size_of::<Cell>());
        audit.rows += self.rows_given;
        if let Some(marks) = &mut audit.marks {
            self.queues.iter().for_each(|queue| marks.keep(&queue.cells[queue.first..]));
        }
    }
}
