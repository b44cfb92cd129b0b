//! MODE. Each group's distinct values are kept in two orders: by value, to find the one that a row
//! has, and by frequency, to read the result.

use core::mem;

use tumblehop_data::{Batch, Cell, Op, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;

use super::accumulator::{Accumulator, Changes, sign};
use crate::context::Context;
use crate::state::{Forest, NONE, Rows, StateVisitor, compare};

/// The columns of an entry.
const VALUE: usize = 0;
const COUNT: usize = 1;

/// Each slot's entries in one order.
struct Index {
    order: Vec<OrderKey>,
    forest: Forest,
    roots: Vec<u32>,
}

impl Index {
    fn new(order: Vec<OrderKey>) -> Self {
        Self { order, forest: Forest::default(), roots: Vec::new() }
    }

    fn position(&self, slot: usize, wanted: &[Cell], entries: &Rows, pool: &Pool) -> usize {
        let is_before = |entry| compare(&self.order, entries.get(entry), wanted, pool).is_lt();
        self.forest.position(self.roots[slot], &is_before)
    }

    fn insert(&mut self, slot: usize, entry: u32, entries: &Rows, pool: &Pool) {
        let position = self.position(slot, entries.get(entry), entries, pool);
        self.roots[slot] = self.forest.insert(self.roots[slot], position, entry);
    }

    fn remove(&mut self, slot: usize, entry: u32, entries: &Rows, pool: &Pool) {
        let position = self.position(slot, entries.get(entry), entries, pool);
        self.roots[slot] = self.forest.remove(self.roots[slot], position);
    }
}

pub struct MostFrequent {
    argument: usize,
    /// A row for each value of each slot, with its count.
    entries: Rows,
    by_value: Index,
    by_frequency: Index,
}

impl MostFrequent {
    /// `descending` makes the greatest of equally frequent values the result.
    pub fn new(argument: usize, descending: bool) -> Self {
        let value = OrderKey { descending, ..OrderKey::ascending(VALUE) };
        Self {
            argument,
            entries: Rows::new(2),
            by_value: Index::new(vec![value]),
            by_frequency: Index::new(vec![OrderKey::ascending(COUNT).reversed(), value]),
        }
    }

    /// `copies` may be negative.
    fn add(&mut self, slot: usize, value: Cell, copies: i64, pool: &Pool) {
        let Self { entries, by_value, by_frequency, .. } = self;
        let position = by_value.position(slot, &[value], entries, pool);
        let entry = match by_value.forest.get(by_value.roots[slot], position) {
            Some(entry) if entries.get(entry)[VALUE] == value => {
                by_frequency.remove(slot, entry, entries, pool);
                entry
            }
            // A value is retracted that was never added, as only a damaged snapshot brings about.
            _ if copies <= 0 => return,
            _ => {
                let entry = entries.add([value, Cell(0)]);
                by_value.insert(slot, entry, entries, pool);
                entry
            }
        };
        entries.get_mut(entry)[COUNT].0 += copies;
        if entries.get(entry)[COUNT].0 > 0 {
            by_frequency.insert(slot, entry, entries, pool);
        } else {
            by_value.remove(slot, entry, entries, pool);
            entries.remove(entry);
        }
    }

    /// Empties a slot, and returns its entries for the caller to free.
    fn take_entries(&mut self, slot: u32) -> Vec<u32> {
        self.by_frequency.roots[slot as usize] = NONE;
        self.by_value.forest.all(mem::replace(&mut self.by_value.roots[slot as usize], NONE))
    }
}

impl Accumulator for MostFrequent {
    fn resize(&mut self, slots: usize) {
        (slots..self.by_value.roots.len()).for_each(|slot| self.clear(slot as u32));
        self.by_value.roots.resize(slots, NONE);
        self.by_frequency.roots.resize(slots, NONE);
    }

    fn clear(&mut self, slot: u32) {
        self.take_entries(slot).into_iter().for_each(|entry| self.entries.remove(entry));
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            let value = changes.batch.columns[self.argument][row];
            if slot != NONE && !value.is_null() {
                self.add(slot as usize, value, sign(changes.batch.ops[row]), pool);
            }
        }
    }

    fn combine(&mut self, steps: &[[u32; 3]], _: &Pool) {
        debug_assert!(steps.is_empty(), "the states of MODE cannot be combined");
    }

    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        // The smaller set is the one that moves.
        let len = |slot: u32| self.by_value.forest.len(self.by_value.roots[slot as usize]);
        if len(into) < len(from) {
            self.by_value.roots.swap(into as usize, from as usize);
            self.by_frequency.roots.swap(into as usize, from as usize);
        }
        for entry in self.take_entries(from) {
            let (value, count) = (self.entries.get(entry)[VALUE], self.entries.get(entry)[COUNT]);
            self.entries.remove(entry);
            self.add(into as usize, value, count.0, pool);
        }
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, _: &mut Context) {
        out.extend(slots.iter().map(|&slot| {
            let first = self.by_frequency.forest.get(self.by_frequency.roots[slot as usize], 0);
            first.map_or(Cell::NULL, |entry| self.entries.get(entry)[VALUE])
        }));
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        let root = self.by_value.roots[slot as usize];
        for entry in (0..).map_while(|position| self.by_value.forest.get(root, position)) {
            out.push(Op::Insert, self.entries.cells(entry));
        }
    }

    fn restore(&mut self, saved: Changes, pool: &Pool) -> bool {
        for (slot, row) in saved.rows() {
            let [value, copies] = [VALUE, COUNT].map(|column| saved.batch.columns[column][row]);
            self.add(slot as usize, value, copies.0, pool);
        }
        saved.has_values(VALUE)
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.entries.visit_state(visitor);
        for index in [&self.by_value, &self.by_frequency] {
            index.forest.visit_state(visitor);
            visitor.list(&index.roots);
        }
    }
}
