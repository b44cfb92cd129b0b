//! `DISTINCT` in a call: passes on a value's first coming and its last going.

use tumblehop_data::{Batch, Cell, Op, Pool};
use tumblehop_diagnostics::prelude::*;

use super::{Accumulator, Changes, sign};
use crate::context::Context;
use crate::state::{Forest, KeyedRows, NONE, StateVisitor};

/// The columns of `Distinct::seen`.
const SET: usize = 0;
const VALUE: usize = 1;
const COPIES: usize = 2;

pub struct Distinct {
    argument: usize,
    inner: Box<dyn Accumulator>,
    seen: KeyedRows,
    /// Each set's entries of `seen`, by number, so that it can be cleared or merged.
    members: Forest,
    roots: Vec<u32>,
    /// Each slot's set. A merge swaps two, so that the smaller set is the one that moves.
    sets: Vec<u32>,
    passed: Vec<u32>,
}

impl Distinct {
    pub fn new(argument: usize, inner: Box<dyn Accumulator>, seed: u64) -> Self {
        let seen = KeyedRows::new(3, Some(vec![SET, VALUE]), seed);
        let (roots, sets, passed) = (Vec::new(), Vec::new(), Vec::new());
        Self { argument, inner, seen, members: Forest::default(), roots, sets, passed }
    }

    /// Adds or takes out copies of a value, and says whether that was its first or its last.
    fn count(&mut self, slot: u32, value: Cell, copies: i64) -> bool {
        let set = self.sets[slot as usize];
        let root = self.roots[set as usize];
        let position = |members: &Forest, entry| members.position(root, &|other| other < entry);
        let Some(entry) = self.seen.find(&[Cell(set.into()), value]) else {
            let entry = self.seen.add([Cell(set.into()), value, Cell(copies)]);
            self.roots[set as usize] =
                self.members.insert(root, position(&self.members, entry), entry);
            return true;
        };
        let held = &mut self.seen.get_mut(entry)[COPIES].0;
        *held += copies;
        let is_gone = *held == 0;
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
    /// Only grows: slots are given back only after combining.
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
        self.passed.clear();
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            let (value, op) = (changes.batch.columns[self.argument][row], changes.batch.ops[row]);
            let passes = slot != NONE && !value.is_null() && self.count(slot, value, sign(op));
            self.passed.push(if passes { slot } else { NONE });
        }
        self.inner.update(Changes { slots: &self.passed, ..changes }, pool);
    }

    fn combine(&mut self, steps: &[[u32; 3]], _: &Pool) {
        debug_assert!(steps.is_empty(), "a DISTINCT call is not a summary");
    }

    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        let roots = [*self.root(into), *self.root(from)];
        if self.members.len(roots[0]) < self.members.len(roots[1]) {
            self.sets.swap(into as usize, from as usize);
        }
        // Both sets' values go in, and then one copy of each that they share comes out.
        self.inner.merge(into, from, pool);
        let mut shared = Batch::new(self.argument + 1);
        let smaller = core::mem::replace(self.root(from), NONE);
        for entry in self.members.all(smaller) {
            let (value, copies) = (self.seen.get(entry)[VALUE], self.seen.get(entry)[COPIES]);
            self.seen.remove(entry);
            if !self.count(into, value, copies.0) {
                shared.push(Op::Delete, core::iter::repeat(value));
            }
        }
        self.inner.update(Changes::new(&shared, &vec![into; shared.len()]), pool);
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context) {
        self.inner.read(slots, out, cx);
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.seen.visit_state(audit);
        self.members.visit_state(audit);
        audit.list(&self.roots);
        audit.list(&self.sets);
        self.inner.visit_state(audit);
    }
}
