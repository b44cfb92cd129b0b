//! MIN, MAX, FIRST_VALUE and their like over rows that never leave: just the best so far.

use alloc::borrow::ToOwned;

use tumblehop_data::{Batch, Cell, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Aggregate;
use tumblehop_plan::physical::AccumulatorSpec;

use super::{Accumulator, Changes};
use crate::context::Context;
use crate::state::{StateVisitor, compare};

/// MIN or MAX.
pub struct Extreme {
    argument: usize,
    largest: bool,
    best: Vec<Cell>,
}

impl Extreme {
    pub fn new(argument: usize, largest: bool) -> Self {
        Self { argument, largest, best: Vec::new() }
    }
}

#[inline(always)]
fn better(best: Cell, cell: Cell, largest: bool, pool: &Pool) -> Cell {
    if best.entry().is_none() & cell.entry().is_none() {
        // NULL is the least cell, and one less than it the greatest, so it never wins.
        let least = best.0.wrapping_sub(1).min(cell.0.wrapping_sub(1)).wrapping_add(1);
        Cell(if largest { best.0.max(cell.0) } else { least })
    } else if best.is_null() || outranks(cell, best, largest, pool) {
        cell
    } else {
        best
    }
}

fn outranks(cell: Cell, best: Cell, largest: bool, pool: &Pool) -> bool {
    !cell.is_null() && pool.compare(cell, best).is_gt() == largest
}

impl Accumulator for Extreme {
    fn resize(&mut self, slots: usize) {
        self.best.resize(slots, Cell::NULL);
    }

    fn clear(&mut self, slot: u32) {
        self.best[slot as usize] = Cell::NULL;
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        let largest = self.largest;
        changes.each(self.argument, &mut self.best, |best, cell, _| {
            *best = better(*best, cell, largest, pool);
        });
    }

    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        let (best, largest) = (&mut self.best[..], self.largest);
        for &[into, one, other] in steps {
            best[into as usize] = better(best[one as usize], best[other as usize], largest, pool);
        }
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, _: &mut Context) {
        out.extend(slots.iter().map(|&slot| self.best[slot as usize]));
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        audit.cells(&self.best);
    }
}

/// How a call orders rows, best first. It sees a row as a tuple: the argument, then the sort keys.
pub struct Ranking {
    columns: Vec<usize>,
    pub order: Vec<OrderKey>,
    when: Option<usize>,
    skips_null: bool,
}

impl Ranking {
    pub fn of(call: &AccumulatorSpec, argument: usize) -> Self {
        let mut columns = vec![argument];
        columns.extend(call.order.iter().map(|key| key.column));
        let mut order: Vec<_> = call.order.iter().zip(1..).map(|(key, at)| key.at(at)).collect();
        order.push(OrderKey::ascending(0));
        if matches!(call.function, Aggregate::Max | Aggregate::Last) {
            order.iter_mut().for_each(|key| *key = key.reversed());
        }
        let skips_null = !matches!(call.function, Aggregate::First | Aggregate::Last);
        Self { columns, order, when: call.when, skips_null }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Puts a row's tuple in `tuple`, unless the call skips the row.
    pub fn read(&self, batch: &Batch, row: usize, tuple: &mut Vec<Cell>) -> bool {
        tuple.clear();
        tuple.extend(self.columns.iter().map(|&column| batch.columns[column][row]));
        let passes = self.when.is_none_or(|when| batch.columns[when][row] == Cell::TRUE);
        passes && !(self.skips_null && tuple[0].is_null())
    }
}

/// The argument of the first row in some order.
pub struct First {
    ranking: Ranking,
    tuples: Vec<Cell>,
    filled: Vec<bool>,
    offered: Vec<Cell>,
}

impl First {
    pub fn new(ranking: Ranking) -> Self {
        Self { ranking, tuples: Vec::new(), filled: Vec::new(), offered: Vec::new() }
    }

    fn place(&self, slot: u32) -> core::ops::Range<usize> {
        slot as usize * self.ranking.width()..(slot as usize + 1) * self.ranking.width()
    }

    fn offer(&mut self, slot: u32, pool: &Pool) {
        let place = self.place(slot);
        let best = &mut self.tuples[place];
        let was_filled = core::mem::replace(&mut self.filled[slot as usize], true);
        if !was_filled || compare(&self.ranking.order, &self.offered, best, pool).is_lt() {
            best.copy_from_slice(&self.offered);
        }
    }
}

impl Accumulator for First {
    fn resize(&mut self, slots: usize) {
        self.tuples.resize(slots * self.ranking.width(), Cell::NULL);
        self.filled.resize(slots, false);
    }

    fn clear(&mut self, slot: u32) {
        let place = self.place(slot);
        self.tuples[place].fill(Cell::NULL);
        self.filled[slot as usize] = false;
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            if (slot as usize) < self.filled.len()
                && self.ranking.read(changes.batch, row, &mut self.offered)
            {
                self.offer(slot, pool);
            }
        }
    }

    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        for &[into, ref sources @ ..] in steps {
            for &from in sources {
                if self.filled[from as usize] {
                    let place = self.place(from);
                    self.tuples[place].clone_into(&mut self.offered);
                    self.offer(into, pool);
                }
            }
        }
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, _: &mut Context) {
        out.extend(slots.iter().map(|&slot| self.tuples[self.place(slot).start]));
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        audit.cells(&self.tuples);
        audit.list(&self.filled);
    }
}
