//! The running state of aggregate functions: one column of states a function, one slot a group.
//!
//! Every state is exact, so neither the order of rows nor a row that has come and gone changes a
//! result, and slices of a window can be combined in any order.

mod bag;
mod best;
mod distinct;
mod exact_sum;
mod sums;

use tumblehop_data::{Batch, Cell, Op, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Aggregate;
use tumblehop_plan::physical::AccumulatorSpec;

use super::context::Context;
use super::state::StateVisitor;

/// A run of a batch's rows, and the slot that each goes to. `NONE` skips a row.
#[derive(Clone, Copy)]
pub struct Changes<'a> {
    pub batch: &'a Batch,
    pub first_row: usize,
    pub slots: &'a [u32],
}

impl<'a> Changes<'a> {
    pub fn new(batch: &'a Batch, slots: &'a [u32]) -> Self {
        Self { batch, first_row: 0, slots }
    }

    /// Visits each row whose `column` is not NULL, with its slot's state.
    #[inline]
    fn each<S>(self, column: usize, states: &mut [S], mut visit: impl FnMut(&mut S, Cell, Op)) {
        let cells = &self.batch.columns[column][self.first_row..];
        let rows = self.slots.iter().zip(cells).zip(&self.batch.ops[self.first_row..]);
        for ((&slot, &cell), &op) in rows {
            if let Some(state) = states.get_mut(slot as usize).filter(|_| !cell.is_null()) {
                visit(state, cell, op);
            }
        }
    }
}

#[inline]
fn sign(op: Op) -> i64 {
    if op.adds() { 1 } else { -1 }
}

trait Accumulator {
    /// New slots are empty.
    fn resize(&mut self, slots: usize);

    fn clear(&mut self, slot: u32);

    fn update(&mut self, changes: Changes, pool: &Pool);

    /// For each `[into, one, other]`, makes the empty `into` read as the two together. It is then
    /// fit only for reading and combining, not for updates.
    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool);

    /// Moves all of `from` to `into`, for good.
    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        self.combine(&[[into, into, from]], pool);
        self.clear(from);
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context);

    fn visit_state(&self, audit: &mut StateVisitor);
}

/// `None` for `COUNT(*)`, which needs no state of its own.
fn accumulator(call: &AccumulatorSpec, retracts: bool, seed: u64) -> Option<Box<dyn Accumulator>> {
    let argument = call.argument?;
    let plain: Box<dyn Accumulator> = match call.function {
        Aggregate::Count | Aggregate::Sum | Aggregate::Avg | Aggregate::Variance { .. } => {
            sums::accumulator(call, argument)
        }
        Aggregate::Min | Aggregate::Max if !retracts => {
            Box::new(best::Extreme::new(argument, call.function == Aggregate::Max))
        }
        Aggregate::First | Aggregate::Last if !retracts => {
            Box::new(best::First::new(best::Ranking::of(call, argument)))
        }
        _ => Box::new(bag::Bag::new(call, argument)),
    };
    Some(if call.distinct {
        Box::new(distinct::Distinct::new(argument, plain, seed))
    } else {
        plain
    })
}

/// All the calls of one aggregate, and each slot's count of rows.
pub struct Accumulators {
    counts: Vec<i64>,
    /// `None` for `COUNT(*)`, which reads `counts`.
    calls: Vec<Option<Box<dyn Accumulator>>>,
}

impl Accumulators {
    /// Where nothing `retracts`, MIN and its like keep one value and not every row.
    pub fn new(calls: &[AccumulatorSpec], retracts: bool, seed: u64) -> Self {
        let calls = calls.iter().map(|call| accumulator(call, retracts, seed)).collect();
        Self { counts: Vec::new(), calls }
    }

    pub fn width(&self) -> usize {
        self.calls.len()
    }

    pub fn is_empty(&self, slot: u32) -> bool {
        self.counts[slot as usize] == 0
    }

    fn each(&mut self) -> impl Iterator<Item = &mut Box<dyn Accumulator>> {
        self.calls.iter_mut().flatten()
    }

    pub fn resize(&mut self, slots: usize) {
        if slots != self.counts.len() {
            self.counts.resize(slots, 0);
            self.each().for_each(|call| call.resize(slots));
        }
    }

    pub fn clear(&mut self, slot: u32) {
        self.counts[slot as usize] = 0;
        self.each().for_each(|call| call.clear(slot));
    }

    pub fn update(&mut self, changes: Changes, pool: &Pool) {
        let counts = &mut self.counts[..];
        for (&slot, &op) in changes.slots.iter().zip(&changes.batch.ops[changes.first_row..]) {
            if let Some(count) = counts.get_mut(slot as usize) {
                *count += sign(op);
            }
        }
        self.each().for_each(|call| call.update(changes, pool));
    }

    /// See [`Accumulator::combine`].
    pub fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        let counts = &mut self.counts[..];
        for &[into, one, other] in steps {
            counts[into as usize] = counts[one as usize] + counts[other as usize];
        }
        self.each().for_each(|call| call.combine(steps, pool));
    }

    pub fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        self.counts[into as usize] += core::mem::take(&mut self.counts[from as usize]);
        self.each().for_each(|call| call.merge(into, from, pool));
    }

    /// Appends each slot's results to the last columns of `out`, as an insert, or as a delete if the
    /// slot has no rows. The caller fills the other columns.
    pub fn read(&self, slots: &[u32], out: &mut Batch, cx: &mut Context) {
        let op = |&slot: &u32| if self.is_empty(slot) { Op::Delete } else { Op::Insert };
        out.ops.extend(slots.iter().map(op));
        let first = out.columns.len() - self.calls.len();
        for (call, column) in self.calls.iter().zip(&mut out.columns[first..]) {
            match call {
                Some(call) => call.read(slots, column, cx),
                None => column.extend(slots.iter().map(|&slot| Cell(self.counts[slot as usize]))),
            }
        }
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        audit.list(&self.counts);
        self.calls.iter().flatten().for_each(|call| call.visit_state(audit));
    }
}
