//! `DISTINCT` in an aggregate call. Counts the copies of each value, and forwards to the inner
//! accumulator only the first insert and the last retraction.

use tumblehop_data::{Batch, Cell, Op, Pool};
use tumblehop_diagnostics::prelude::*;

use super::accumulator::{Accumulator, Changes, sign};
use crate::context::Context;
use crate::state::{Forest, KeyedRows, NONE, StateVisitor};

/// The columns of `Distinct::seen`.
const SET: usize = 0;
const VALUE: usize = 1;
const COPIES: usize = 2;

pub struct Distinct {
    argument: usize,
    inner: Box<dyn Accumulator>,
    /// A row for each value of each set, with its number of copies.
    seen: KeyedRows,
    /// Each set's rows of `seen`, ordered by slot, so that a set can be cleared or merged.
    members: Forest,
    /// By set, its root in `members`.
    roots: Vec<u32>,
    /// Each slot's set. A merge swaps two, so that the smaller set is the one that moves.
    sets: Vec<u32>,
    /// Scratch space: for each change its slot, or `NONE` if it is not forwarded.
    forwarded: Vec<u32>,
}

impl Distinct {
    pub fn new(argument: usize, inner: Box<dyn Accumulator>, seed: u64) -> Self {
        let seen = KeyedRows::new(3, Some(vec![SET, VALUE]), seed);
        let (roots, sets, forwarded) = (Vec::new(), Vec::new(), Vec::new());
        Self { argument, inner, seen, members: Forest::default(), roots, sets, forwarded }
    }

    /// Adds `copies` of a value, which may be negative. Returns whether the value entered or left
    /// the set.
    fn add_copies(&mut self, slot: u32, value: Cell, copies: i64) -> bool {
        let set = self.sets[slot as usize];
        let root = self.roots[set as usize];
        let position = |members: &Forest, entry| members.position(root, &|other| other < entry);
        let Some(entry) = self.seen.find(&[Cell(set.into()), value]) else {
            // A value is retracted that was never added, as only a damaged snapshot brings about.
            if copies <= 0 {
                return false;
            }
            let entry = self.seen.add([Cell(set.into()), value, Cell(copies)]);
            self.roots[set as usize] =
                self.members.insert(root, position(&self.members, entry), entry);
            return true;
        };
        let total = &mut self.seen.get_mut(entry)[COPIES].0;
        *total += copies;
        let is_gone = *total == 0;
        if is_gone {
            self.roots[set as usize] = self.members.remove(root, position(&self.members, entry));
            self.seen.remove(entry);
        }
        is_gone
    }

    fn root(&mut self, slot: u32) -> &mut u32 {
        &mut self.roots[self.sets[slot as usize] as usize]
    }
}

impl Accumulator for Distinct {
    /// The sets never shrink: the number of slots falls only after `combine`, which is not used
    /// here.
    fn resize(&mut self, slots: usize) {
        self.sets.extend(self.sets.len() as u32..slots as u32);
        self.roots.resize(self.sets.len(), NONE);
        self.inner.resize(slots);
    }

    fn clear(&mut self, slot: u32) {
        let root = core::mem::replace(self.root(slot), NONE);
        self.members.all(root).into_iter().for_each(|entry| self.seen.remove(entry));
        self.inner.clear(slot);
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        self.forwarded.clear();
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            let (value, op) = (changes.batch.columns[self.argument][row], changes.batch.ops[row]);
            let is_forwarded =
                slot != NONE && !value.is_null() && self.add_copies(slot, value, sign(op));
            self.forwarded.push(if is_forwarded { slot } else { NONE });
        }
        self.inner.update(Changes { slots: &self.forwarded, ..changes }, pool);
    }

    fn combine(&mut self, steps: &[[u32; 3]], _: &Pool) {
        debug_assert!(steps.is_empty(), "DISTINCT states cannot be combined");
    }

    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        let roots = [*self.root(into), *self.root(from)];
        if self.members.len(roots[0]) < self.members.len(roots[1]) {
            self.sets.swap(into as usize, from as usize);
        }
        // Merges the inner states, and then retracts one copy of each value that was in both sets.
        self.inner.merge(into, from, pool);
        let mut shared = Batch::new(self.argument + 1);
        let smaller = core::mem::replace(self.root(from), NONE);
        for entry in self.members.all(smaller) {
            let (value, copies) = (self.seen.get(entry)[VALUE], self.seen.get(entry)[COPIES]);
            self.seen.remove(entry);
            if !self.add_copies(into, value, copies.0) {
                shared.push(Op::Delete, core::iter::repeat(value));
            }
        }
        self.inner.update(Changes::new(&shared, &vec![into; shared.len()]), pool);
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context) {
        self.inner.read(slots, out, cx);
    }

    fn save(&self, slot: u32, out: &mut Batch) {
        let root = self.roots[self.sets[slot as usize] as usize];
        for entry in (0..).map_while(|position| self.members.get(root, position)) {
            out.push(Op::Insert, self.seen.cells(entry).skip(VALUE));
        }
    }

    fn restore(&mut self, saved: Changes, pool: &Pool) -> bool {
        let mut values = Batch::new(self.argument + 1);
        self.forwarded.clear();
        for (slot, row) in saved.rows() {
            let [value, copies] = [0, 1].map(|column| saved.batch.columns[column][row]);
            if self.add_copies(slot, value, copies.0) {
                values.push(Op::Insert, core::iter::repeat(value));
                self.forwarded.push(slot);
            }
        }
        self.inner.update(Changes::new(&values, &self.forwarded), pool);
        saved.has_values(0)
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.seen.visit_state(visitor);
        self.members.visit_state(visitor);
        visitor.list(&self.roots);
        visitor.list(&self.sets);
        self.inner.visit_state(visitor);
    }
}
