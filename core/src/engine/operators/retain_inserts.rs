//! `KEEP` by rows where rows only come: each group is a plain queue. It gives what
//! [`Retain`](super::retain::Retain) does, without the means to find a row again.

use super::Operator;
use crate::data::{Batch, Cell, Op};
use crate::engine::context::Context;
use crate::engine::state::{Audit, KeyedRows};
use crate::prelude::*;
use crate::retention::Policy;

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
    group_numbers: Vec<u32>,
}

impl RetainInserts {
    pub fn new(policy: Policy, per: Vec<usize>, seed: u64) -> Self {
        let groups = KeyedRows::keys(per.len(), seed);
        let (queues, dirty, group_numbers) = (Vec::new(), Vec::new(), Vec::new());
        Self {
            policy,
            per,
            groups,
            queues,
            dirty,
            numbered: 0,
            rows_given: 0,
            capacity: 0,
            group_numbers,
        }
    }
}

impl Queue {
    fn give(&self, rows: core::ops::Range<usize>, op: Op, out: &mut Batch) {
        let width = out.columns.len();
        for row in rows {
            out.push(op, self.cells[self.first + row * width..].iter().copied());
        }
    }

    /// Returns how many of them had been given.
    #[inline]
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
        self.groups.number_all(batch, &self.per, &mut self.group_numbers);
        self.queues.resize_with(self.groups.capacity(), Queue::default);
        let width = out.columns.len();
        for (row, &group) in self.group_numbers.iter().enumerate() {
            let queue = &mut self.queues[group as usize];
            let evictions = self.policy.evictions(queue.held as u64) as usize;
            if evictions > 0 {
                self.rows_given -= queue.evict(evictions, out);
            }
            if queue.cells.capacity() < queue.cells.len() + width {
                self.capacity -= queue.cells.capacity();
                queue.cells.reserve(width);
                self.capacity += queue.cells.capacity();
            }
            self.numbered += 1;
            queue.cells.extend(batch.row(row));
            queue.cells.push(Cell(self.numbered));
            queue.held += 1;
            if !core::mem::replace(&mut queue.is_dirty, true) {
                self.dirty.push(group);
            }
        }
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        for group in self.dirty.drain(..) {
            let queue = &mut self.queues[group as usize];
            queue.give(queue.given..queue.held, Op::Insert, out);
            self.rows_given += queue.held - queue.given;
            (queue.given, queue.is_dirty) = (queue.held, false);
        }
        Ok(())
    }

    fn audit(&self, audit: &mut Audit) {
        self.groups.audit(audit);
        audit.list(&self.queues);
        audit.allocation(self.capacity * size_of::<Cell>());
        audit.rows += self.rows_given;
        if let Some(marks) = &mut audit.marks {
            self.queues.iter().for_each(|queue| marks.keep(&queue.cells[queue.first..]));
        }
    }
}
