//! Keeps every value of a group, sorted. Percentiles and STRING_AGG need them all. So do MIN,
//! MAX, FIRST_VALUE and the like over retractions, to find the next value when the current one is
//! retracted.

use tumblehop_data::{Batch, Cell, Op, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Aggregate;
use tumblehop_plan::physical::AccumulatorSpec;

use super::accumulator::{Accumulator, Changes};
use super::extremum::TupleOrder;
use crate::context::Context;
use crate::state::{Forest, NONE, Rows, StateVisitor, compare};

pub struct SortedValues {
    call: AccumulatorSpec,
    tuple_order: TupleOrder,
    tuples: Rows,
    forest: Forest,
    /// By slot, the root of its sorted tuples in `forest`.
    roots: Vec<u32>,
    /// Scratch space for the tuple being added or removed.
    tuple: Vec<Cell>,
}

impl SortedValues {
    pub fn new(call: &AccumulatorSpec, argument: usize) -> Self {
        let tuple_order = TupleOrder::of(call, argument);
        let tuples = Rows::new(tuple_order.width());
        let (forest, roots, tuple) = (Forest::default(), Vec::new(), Vec::new());
        Self { call: call.clone(), tuple_order, tuples, forest, roots, tuple }
    }

    fn position(&self, slot: u32, tuple: &[Cell], pool: &Pool) -> usize {
        let is_before = |tuple_slot| {
            compare(&self.tuple_order.order, self.tuples.get(tuple_slot), tuple, pool).is_lt()
        };
        self.forest.position(self.roots[slot as usize], &is_before)
    }

    fn insert_sorted(&mut self, slot: u32, tuple_slot: u32, pool: &Pool) {
        let position = self.position(slot, self.tuples.get(tuple_slot), pool);
        self.roots[slot as usize] =
            self.forest.insert(self.roots[slot as usize], position, tuple_slot);
    }

    /// Adds `self.tuple`.
    fn add(&mut self, slot: u32, pool: &Pool) {
        let tuple_slot = self.tuples.add(self.tuple.iter().copied());
        self.insert_sorted(slot, tuple_slot, pool);
    }

    /// Removes one copy of `self.tuple`.
    fn remove(&mut self, slot: u32, pool: &Pool) {
        let (root, position) = (self.roots[slot as usize], self.position(slot, &self.tuple, pool));
        if let Some(tuple_slot) = self.forest.get(root, position) {
            self.roots[slot as usize] = self.forest.remove(root, position);
            self.tuples.remove(tuple_slot);
        }
    }

    /// For a call that has no sort keys.
    pub fn add_value(&mut self, slot: u32, value: Cell, pool: &Pool) {
        let tuple_slot = self.tuples.add([value]);
        self.insert_sorted(slot, tuple_slot, pool);
    }

    pub fn len(&self, slot: u32) -> usize {
        self.forest.len(self.roots[slot as usize])
    }

    pub fn value(&self, slot: u32, position: usize) -> Cell {
        self.forest
            .get(self.roots[slot as usize], position)
            .map_or(Cell::NULL, |tuple_slot| self.tuples.get(tuple_slot)[0])
    }

    fn concatenate(&self, root: u32, separator: &str, cx: &mut Context) -> Cell {
        if !cx.has_room_for_text(0) {
            return Cell::NULL;
        }
        let mut text = String::new();
        for (position, tuple_slot) in self.forest.all(root).into_iter().enumerate() {
            text.push_str(if position > 0 { separator } else { "" });
            text.push_str(cx.pool().text(self.tuples.get(tuple_slot)[0]));
            if !cx.has_room_for_text(text.len()) {
                return Cell::NULL;
            }
        }
        cx.pool_mut().intern(&text)
    }
}

impl Accumulator for SortedValues {
    fn resize(&mut self, slots: usize) {
        (slots..self.roots.len()).for_each(|slot| self.clear(slot as u32));
        self.roots.resize(slots, NONE);
    }

    fn clear(&mut self, slot: u32) {
        let root = core::mem::replace(&mut self.roots[slot as usize], NONE);
        self.forest.all(root).into_iter().for_each(|tuple_slot| self.tuples.remove(tuple_slot));
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            if slot != NONE && self.tuple_order.read(changes.batch, row, &mut self.tuple) {
                if changes.batch.ops[row].adds() {
                    self.add(slot, pool)
                } else {
                    self.remove(slot, pool)
                }
            }
        }
    }

    /// Only calls that read just the first tuple are ever combined, so only that one is copied.
    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        for &[into, ref sources @ ..] in steps {
            for &from in sources {
                if let Some(first) = self.forest.get(self.roots[from as usize], 0) {
                    self.tuple.clear();
                    self.tuple.extend(self.tuples.cells(first));
                    self.add(into, pool);
                }
            }
        }
    }

    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        // The smaller set is the one that moves, so no tuple moves more than log n times.
        if self.forest.len(self.roots[into as usize]) < self.forest.len(self.roots[from as usize]) {
            self.roots.swap(into as usize, from as usize);
        }
        let smaller = core::mem::replace(&mut self.roots[from as usize], NONE);
        self.forest
            .all(smaller)
            .into_iter()
            .for_each(|tuple_slot| self.insert_sorted(into, tuple_slot, pool));
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context) {
        out.extend(slots.iter().map(|&slot| {
            match (self.roots[slot as usize], &self.call.function) {
                (NONE, _) => Cell::NULL,
                (root, Aggregate::StringAgg { separator }) => self.concatenate(root, separator, cx),
                _ => self.value(slot, 0),
            }
        }));
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        for position in 0..self.len(slot) {
            let tuple_slot =
                self.forest.get(self.roots[slot as usize], position).unwrap_or_default();
            out.push(Op::Insert, self.tuples.cells(tuple_slot));
        }
    }

    fn restore(&mut self, saved: Changes, pool: &Pool) -> bool {
        for (slot, row) in saved.rows() {
            let tuple_slot = self.tuples.add(saved.batch.row(row));
            self.insert_sorted(slot, tuple_slot, pool);
        }
        true
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.tuples.visit_state(visitor);
        self.forest.visit_state(visitor);
        visitor.list(&self.roots);
    }
}
