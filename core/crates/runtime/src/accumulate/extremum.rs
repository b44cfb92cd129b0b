//! MIN, MAX, FIRST_VALUE and the like over an append-only input, where only the best value so far
//! need be kept.

use alloc::borrow::ToOwned;

use tumblehop_data::{Batch, Cell, Op, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Aggregate;
use tumblehop_plan::physical::AccumulatorSpec;

use super::accumulator::{Accumulator, Changes};
use crate::context::Context;
use crate::state::{StateVisitor, compare};

/// MIN or MAX.
pub struct Extremum {
    argument: usize,
    is_max: bool,
    best: Vec<Cell>,
}

impl Extremum {
    pub fn new(argument: usize, is_max: bool) -> Self {
        Self { argument, is_max, best: Vec::new() }
    }
}

#[inline(always)]
fn better(best: Cell, cell: Cell, is_max: bool, pool: &Pool) -> Cell {
    if best.entry().is_none() & cell.entry().is_none() {
        // NULL is `i64::MIN`, so it never wins a maximum. Subtracting 1 wraps it to `i64::MAX`, so
        // that it never wins a minimum either.
        let least = best.0.wrapping_sub(1).min(cell.0.wrapping_sub(1)).wrapping_add(1);
        Cell(if is_max { best.0.max(cell.0) } else { least })
    } else if best.is_null() || outranks(cell, best, is_max, pool) {
        cell
    } else {
        best
    }
}

fn outranks(cell: Cell, best: Cell, is_max: bool, pool: &Pool) -> bool {
    !cell.is_null() && pool.compare(cell, best).is_gt() == is_max
}

impl Accumulator for Extremum {
    fn resize(&mut self, slots: usize) {
        self.best.resize(slots, Cell::NULL);
    }

    fn clear(&mut self, slot: u32) {
        self.best[slot as usize] = Cell::NULL;
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        let is_max = self.is_max;
        changes.for_each_non_null(self.argument, &mut self.best, |best, cell, _| {
            *best = better(*best, cell, is_max, pool);
        });
    }

    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        let (best, is_max) = (&mut self.best[..], self.is_max);
        for &[into, one, other] in steps {
            best[into as usize] = better(best[one as usize], best[other as usize], is_max, pool);
        }
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, _: &mut Context) {
        out.extend(slots.iter().map(|&slot| self.best[slot as usize]));
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        if !self.best[slot as usize].is_null() {
            out.push(Op::Insert, [self.best[slot as usize]]);
        }
    }

    fn restore(&mut self, saved: Changes, pool: &Pool) -> bool {
        let is_max = self.is_max;
        saved.for_each_non_null(0, &mut self.best, |best, cell, _| {
            *best = better(*best, cell, is_max, pool)
        });
        true
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.cells(&self.best);
    }
}

/// How a call orders rows, best first. A row is reduced to a tuple: the argument, then the sort
/// keys.
pub struct TupleOrder {
    columns: Vec<usize>,
    pub order: Vec<OrderKey>,
    filter: Option<usize>,
    skips_null: bool,
}

impl TupleOrder {
    pub fn of(call: &AccumulatorSpec, argument: usize) -> Self {
        let mut columns = vec![argument];
        columns.extend(call.order.iter().map(|key| key.column));
        let mut order: Vec<_> = call.order.iter().zip(1..).map(|(key, at)| key.at(at)).collect();
        order.push(OrderKey::ascending(0));
        if matches!(call.function, Aggregate::Max | Aggregate::Last) {
            order.iter_mut().for_each(|key| *key = key.reversed());
        }
        let skips_null = !matches!(call.function, Aggregate::First | Aggregate::Last);
        Self { columns, order, filter: call.when, skips_null }
    }

    pub fn width(&self) -> usize {
        self.columns.len()
    }

    /// Copies a row's tuple to `tuple`. Returns false if the call skips the row.
    pub fn read(&self, batch: &Batch, row: usize, tuple: &mut Vec<Cell>) -> bool {
        tuple.clear();
        tuple.extend(self.columns.iter().map(|&column| batch.columns[column][row]));
        let passes = self.filter.is_none_or(|filter| batch.columns[filter][row] == Cell::TRUE);
        passes && !(self.skips_null && tuple[0].is_null())
    }
}

/// The argument of the first row in some order.
pub struct First {
    tuple_order: TupleOrder,
    tuples: Vec<Cell>,
    filled: Vec<bool>,
    /// Scratch space for the tuple being compared with the best.
    candidate: Vec<Cell>,
}

impl First {
    pub fn new(tuple_order: TupleOrder) -> Self {
        Self { tuple_order, tuples: Vec::new(), filled: Vec::new(), candidate: Vec::new() }
    }

    fn tuple_range(&self, slot: u32) -> core::ops::Range<usize> {
        slot as usize * self.tuple_order.width()..(slot as usize + 1) * self.tuple_order.width()
    }

    fn keep_if_better(&mut self, slot: u32, pool: &Pool) {
        let tuple_range = self.tuple_range(slot);
        let best = &mut self.tuples[tuple_range];
        let was_filled = core::mem::replace(&mut self.filled[slot as usize], true);
        if !was_filled || compare(&self.tuple_order.order, &self.candidate, best, pool).is_lt() {
            best.copy_from_slice(&self.candidate);
        }
    }
}

impl Accumulator for First {
    fn resize(&mut self, slots: usize) {
        self.tuples.resize(slots * self.tuple_order.width(), Cell::NULL);
        self.filled.resize(slots, false);
    }

    fn clear(&mut self, slot: u32) {
        let tuple_range = self.tuple_range(slot);
        self.tuples[tuple_range].fill(Cell::NULL);
        self.filled[slot as usize] = false;
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            if (slot as usize) < self.filled.len()
                && self.tuple_order.read(changes.batch, row, &mut self.candidate)
            {
                self.keep_if_better(slot, pool);
            }
        }
    }

    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        for &[into, ref sources @ ..] in steps {
            for &from in sources {
                if self.filled[from as usize] {
                    let tuple_range = self.tuple_range(from);
                    self.tuples[tuple_range].clone_into(&mut self.candidate);
                    self.keep_if_better(into, pool);
                }
            }
        }
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, _: &mut Context) {
        out.extend(slots.iter().map(|&slot| self.tuples[self.tuple_range(slot).start]));
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        if self.filled[slot as usize] {
            out.push(Op::Insert, self.tuples[self.tuple_range(slot)].iter().copied());
        }
    }

    fn restore(&mut self, saved: Changes, pool: &Pool) -> bool {
        for (slot, row) in saved.rows() {
            self.candidate.clear();
            self.candidate.extend(saved.batch.row(row).take(self.tuple_order.width()));
            self.keep_if_better(slot, pool);
        }
        true
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.cells(&self.tuples);
        visitor.list(&self.filled);
    }
}
