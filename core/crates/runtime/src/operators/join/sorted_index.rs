//! For each key, the slots of its rows in a sorted sequence.

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use crate::state::{Forest, NONE, StateVisitor};

/// The caller knows the order, and finds each place with [`position`](Self::position).
#[derive(Default)]
pub struct SortedIndex {
    forest: Forest,
    /// By key.
    roots: Vec<u32>,
}

impl SortedIndex {
    fn root(&self, key: u32) -> u32 {
        self.roots.get(key as usize).copied().unwrap_or(NONE)
    }

    /// How many slots come before the first for which `is_before` fails.
    pub fn position(&self, key: u32, is_before: &dyn Fn(u32) -> bool) -> usize {
        self.forest.position(self.root(key), is_before)
    }

    pub fn get(&self, key: u32, position: usize) -> Option<u32> {
        self.forest.get(self.root(key), position)
    }

    /// Appends the slots at `range` to `slots`.
    pub fn collect(&self, key: u32, range: Range<usize>, slots: &mut Vec<u32>) {
        self.forest.collect(self.root(key), range, slots);
    }

    pub fn insert(&mut self, key: u32, position: usize, slot: u32) {
        if key as usize >= self.roots.len() {
            self.roots.resize(key as usize + 1, NONE);
        }
        self.roots[key as usize] = self.forest.insert(self.root(key), position, slot);
    }

    pub fn remove(&mut self, key: u32, position: usize) {
        self.roots[key as usize] = self.forest.remove(self.root(key), position);
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.forest.visit_state(visitor);
        visitor.list(&self.roots);
    }
}
