//! Exact percentiles.
//!
//! A group's values wait unsorted in a buffer, which its first read sorts. For most groups that is
//! the end. One that changes after a read, or has a row retracted, moves to an order-statistic tree,
//! where each later change and read takes logarithmic time.

use core::cell::RefCell;
use core::mem;

use tumblehop_data::{Batch, Cell, Op, OrderKey, Pool, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::AccumulatorSpec;

use super::accumulator::{Accumulator, Changes};
use super::sorted_values::SortedValues;
use crate::context::Context;
use crate::state::{NONE, StateVisitor, sorted};

/// Where a percentile lies among the sorted values.
pub struct Position {
    pub fraction: f64,
    pub is_continuous: bool,
    pub descending: bool,
}

impl Position {
    /// The result over `count` values of type `ty`, which `ascending` gives by their rank.
    fn result(&self, count: usize, ty: Type, ascending: &dyn Fn(usize) -> Cell) -> Cell {
        let Some(last) = count.checked_sub(1) else { return Cell::NULL };
        if !self.is_continuous {
            let rank = (libm::ceil(self.fraction_of(count)) as usize).saturating_sub(1);
            return ascending(if self.descending { last - rank } else { rank });
        }
        let rank = self.fraction_of(last);
        let rank = if self.descending { last as f64 - rank } else { rank };
        let (below, weight) = (rank as usize, rank - libm::floor(rank));
        let low = ascending(below);
        if weight == 0.0 { low } else { interpolate(low, ascending(below + 1), weight, ty) }
    }

    /// In doubles 0.07 × 100 is a little more than 7, which would pick the eighth value.
    fn fraction_of(&self, count: usize) -> f64 {
        let product = self.fraction * count as f64;
        let nearest = libm::round(product);
        if (product - nearest).abs() <= product * 2.0 * f64::EPSILON { nearest } else { product }
    }
}

/// The value that is `weight` of the way from `low` to `high`.
fn interpolate(low: Cell, high: Cell, weight: f64, ty: Type) -> Cell {
    if ty != Type::Double {
        // A double can't hold every distance in microseconds, so a median's is halved as it is.
        let distance = high.0 - low.0;
        let part =
            if weight == 0.5 { distance / 2 } else { libm::round(distance as f64 * weight) as i64 };
        return Cell(low.0 + part.min(distance));
    }
    let (low, high) = (low.as_double(), high.as_double());
    Cell::double(if weight == 0.5 {
        low.midpoint(high)
    } else if (high - low).is_finite() {
        low + (high - low) * weight
    } else {
        low * (1.0 - weight) + high * weight
    })
}

#[derive(Default)]
struct Buffer {
    values: Vec<Cell>,
    is_sorted: bool,
}

impl Buffer {
    fn sort(&mut self, pool: &Pool) {
        if mem::replace(&mut self.is_sorted, true) || self.values.len() < 2 {
            return;
        }
        let unsorted = Batch { ops: Vec::new(), columns: vec![self.values.clone()] };
        let rows = (0..self.values.len() as u32).collect();
        let rows = sorted(rows, &unsorted, &[OrderKey::ascending(0)], pool);
        for (value, row) in self.values.iter_mut().zip(rows) {
            *value = unsorted.columns[0][row as usize];
        }
    }
}

/// Each slot's values are all in its buffer, or all in its tree.
pub struct Percentile {
    position: Position,
    argument: usize,
    ty: Type,
    /// In a `RefCell`, since a read sorts one.
    buffers: RefCell<Vec<Buffer>>,
    /// The sums of the buffers' lengths and capacities, so that memory is counted without a walk.
    buffered: usize,
    capacity: usize,
    trees: SortedValues,
    /// Scratch space: for each change its slot, or `NONE` if it went to a buffer.
    forwarded: Vec<u32>,
}

impl Percentile {
    pub fn new(position: Position, call: &AccumulatorSpec, argument: usize) -> Self {
        Self {
            position,
            argument,
            ty: call.ty,
            buffers: RefCell::default(),
            buffered: 0,
            capacity: 0,
            trees: SortedValues::new(call, argument),
            forwarded: Vec::new(),
        }
    }

    fn is_buffering(&mut self, slot: u32) -> bool {
        !self.buffers.get_mut()[slot as usize].is_sorted && self.trees.len(slot) == 0
    }

    #[inline]
    fn push(&mut self, slot: u32, value: Cell) {
        let values = &mut self.buffers.get_mut()[slot as usize].values;
        self.capacity -= values.capacity();
        values.push(value);
        self.capacity += values.capacity();
        self.buffered += 1;
    }

    fn take_buffer(&mut self, slot: u32) -> Vec<Cell> {
        let values = mem::take(&mut self.buffers.get_mut()[slot as usize]).values;
        self.buffered -= values.len();
        self.capacity -= values.capacity();
        values
    }

    fn move_to_tree(&mut self, slot: u32, pool: &Pool) {
        for value in self.take_buffer(slot) {
            self.trees.add_value(slot, value, pool);
        }
    }
}

impl Accumulator for Percentile {
    fn resize(&mut self, slots: usize) {
        (slots..self.buffers.get_mut().len()).for_each(|slot| self.clear(slot as u32));
        self.buffers.get_mut().resize_with(slots, Buffer::default);
        self.trees.resize(slots);
    }

    fn clear(&mut self, slot: u32) {
        self.take_buffer(slot);
        self.trees.clear(slot);
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        self.forwarded.clear();
        self.forwarded.resize(changes.slots.len(), NONE);
        for (at, &slot) in changes.slots.iter().enumerate() {
            let row = changes.first_row + at;
            let value = changes.batch.columns[self.argument][row];
            if slot == NONE || value.is_null() {
                continue;
            }
            if changes.batch.ops[row].adds() && self.is_buffering(slot) {
                self.push(slot, value);
            } else {
                self.move_to_tree(slot, pool);
                self.forwarded[at] = slot;
            }
        }
        self.trees.update(Changes { slots: &self.forwarded, ..changes }, pool);
    }

    fn combine(&mut self, steps: &[[u32; 3]], _: &Pool) {
        debug_assert!(steps.is_empty(), "the states of a percentile cannot be combined");
    }

    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        if !self.is_buffering(into) || !self.is_buffering(from) {
            self.move_to_tree(into, pool);
            self.move_to_tree(from, pool);
            return self.trees.merge(into, from, pool);
        }
        // The smaller buffer is the one that moves, so no value moves more than log n times.
        let buffers = self.buffers.get_mut();
        if buffers[into as usize].values.len() < buffers[from as usize].values.len() {
            buffers.swap(into as usize, from as usize);
        }
        self.take_buffer(from).into_iter().for_each(|value| self.push(into, value));
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context) {
        let mut buffers = self.buffers.borrow_mut();
        for &slot in slots {
            let buffer = &mut buffers[slot as usize];
            out.push(if buffer.values.is_empty() {
                let value = |rank| self.trees.value(slot, rank);
                self.position.result(self.trees.len(slot), self.ty, &value)
            } else {
                buffer.sort(cx.pool());
                self.position.result(buffer.values.len(), self.ty, &|rank| buffer.values[rank])
            });
        }
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        for &value in &self.buffers.borrow()[slot as usize].values {
            out.push(Op::Insert, [value]);
        }
        self.trees.save(slot, out);
    }

    fn restore(&mut self, saved: Changes, _: &Pool) -> bool {
        saved.rows().for_each(|(slot, row)| self.push(slot, saved.batch.columns[0][row]));
        saved.has_values(0)
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        let buffers = self.buffers.borrow();
        visitor.rows += self.buffered;
        visitor.list(&buffers);
        visitor.allocation(self.capacity * size_of::<Cell>());
        if let Some(marks) = &mut visitor.marks {
            buffers.iter().for_each(|buffer| marks.keep(&buffer.values));
        }
        self.trees.visit_state(visitor);
    }
}
