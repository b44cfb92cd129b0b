//! Copies of some rows of each partition, in order: one of each group of peers for `GROUPS`, those
//! with a value for `IGNORE NULLS`, or all for `NTH_VALUE`. As copies they can outlive their rows.

use core::ops::Range;

use tumblehop_data::{Cell, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::IndexSpec;

use super::view::Side;
use crate::state::{Forest, NONE, Rows, StateVisitor, compare};

pub struct Index {
    spec: IndexSpec,
    /// No two entries are equal in it.
    pub order: Vec<OrderKey>,
    entries: Rows,
    forest: Forest,
    /// By partition.
    roots: Vec<u32>,
}

impl Index {
    pub fn new(spec: &IndexSpec, order: &[OrderKey], width: usize) -> Self {
        Self {
            spec: spec.clone(),
            order: order[..spec.keys].to_vec(),
            entries: Rows::new(width),
            forest: Forest::default(),
            roots: Vec::new(),
        }
    }

    pub fn resize(&mut self, keys: usize) {
        self.roots.resize(keys, NONE);
    }

    pub fn skips(&self, row: &[Cell]) -> bool {
        self.spec.non_null.is_some_and(|column| row[column].is_null())
    }

    /// How many entries come before `row`. At its end, one that is equal to it counts too.
    pub fn position(&self, key: u32, row: &[Cell], side: Side, pool: &Pool) -> usize {
        let is_before =
            |entry| side.follows(compare(&self.order, self.entries.get(entry), row, pool));
        self.forest.position(self.roots[key as usize], &is_before)
    }

    pub fn get(&self, key: u32, position: i64) -> Option<&[Cell]> {
        let entry = self.forest.get(self.roots[key as usize], usize::try_from(position).ok()?)?;
        Some(self.entries.get(entry))
    }

    /// The position of the entry that lies `offset` entries from `row`, counted from one of its sides.
    pub fn offset(&self, key: u32, row: &[Cell], offset: i64, side: Side, pool: &Pool) -> i64 {
        self.position(key, row, side, pool) as i64 + offset - i64::from(side == Side::End)
    }

    pub fn entries_before(
        &self,
        key: u32,
        row: &[Cell],
        pool: &Pool,
    ) -> impl Iterator<Item = &[Cell]> {
        (0..self.position(key, row, Side::Start, pool) as i64)
            .filter_map(move |at| self.get(key, at))
    }

    pub fn add(&mut self, key: u32, row: &[Cell], pool: &Pool) {
        if self.skips(row) {
            return;
        }
        let position = self.position(key, row, Side::Start, pool);
        let next = self.get(key, position as i64);
        if next.is_none_or(|next| compare(&self.order, next, row, pool).is_ne()) {
            let (entry, root) =
                (self.entries.add(row.iter().copied()), &mut self.roots[key as usize]);
            *root = self.forest.insert(*root, position, entry);
        }
    }

    /// Removes the entry of `row`, which no other row may share.
    pub fn remove(&mut self, key: u32, row: &[Cell], pool: &Pool) {
        if !self.skips(row) {
            let position = self.position(key, row, Side::Start, pool);
            self.evict(key, position..position + 1);
        }
    }

    /// Evicts what is not to be retained of the entries before `first_row`, or without one of all.
    pub fn evict_before(&mut self, key: u32, first_row: Option<&[Cell]>, pool: &Pool) {
        let all = self.forest.len(self.roots[key as usize]);
        let before = first_row.map_or(all, |row| self.position(key, row, Side::Start, pool));
        let [first, last] = [self.spec.retains_first, self.spec.retains_last]
            .map(|retained| retained.min(before as u64) as usize);
        self.evict(key, first..before - last);
    }

    pub fn evict(&mut self, key: u32, range: Range<usize>) {
        let root = &mut self.roots[key as usize];
        for _ in range.clone() {
            let Some(entry) = self.forest.get(*root, range.start) else { break };
            *root = self.forest.remove(*root, range.start);
            self.entries.remove(entry);
        }
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.entries.visit_state(visitor);
        self.forest.visit_state(visitor);
        visitor.list(&self.roots);
    }
}
