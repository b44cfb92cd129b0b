//! Every value of a group, in order: for MEDIAN and STRING_AGG, and so that MIN, MAX, FIRST_VALUE
//! and their like can fall back on the runner-up when their row leaves.

use tumblehop_data::{Cell, Pool, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Aggregate;
use tumblehop_plan::physical::AccumulatorSpec;

use super::best::Ranking;
use super::{Accumulator, Changes};
use crate::context::Context;
use crate::state::{Forest, NONE, Rows, StateVisitor, compare};

pub struct Bag {
    call: AccumulatorSpec,
    ranking: Ranking,
    tuples: Rows,
    forest: Forest,
    roots: Vec<u32>,
    tuple: Vec<Cell>,
}

impl Bag {
    pub fn new(call: &AccumulatorSpec, argument: usize) -> Self {
        let ranking = Ranking::of(call, argument);
        let tuples = Rows::new(ranking.width());
        let (forest, roots, tuple) = (Forest::default(), Vec::new(), Vec::new());
        Self { call: call.clone(), ranking, tuples, forest, roots, tuple }
    }

    fn position(&self, slot: u32, tuple: &[Cell], pool: &Pool) -> usize {
        let is_before =
            |held| compare(&self.ranking.order, self.tuples.get(held), tuple, pool).is_lt();
        self.forest.position(self.roots[slot as usize], &is_before)
    }

    fn place(&mut self, slot: u32, held: u32, pool: &Pool) {
        let position = self.position(slot, self.tuples.get(held), pool);
        self.roots[slot as usize] = self.forest.insert(self.roots[slot as usize], position, held);
    }

    /// Adds `self.tuple`.
    fn add(&mut self, slot: u32, pool: &Pool) {
        let held = self.tuples.add(self.tuple.iter().copied());
        self.place(slot, held, pool);
    }

    /// Takes `self.tuple` out.
    fn remove(&mut self, slot: u32, pool: &Pool) {
        let (root, position) = (self.roots[slot as usize], self.position(slot, &self.tuple, pool));
        if let Some(held) = self.forest.get(root, position) {
            self.roots[slot as usize] = self.forest.remove(root, position);
            self.tuples.remove(held);
        }
    }

    fn value(&self, root: u32, position: usize) -> Cell {
        self.forest.get(root, position).map_or(Cell::NULL, |held| self.tuples.get(held)[0])
    }

    fn median(&self, root: u32) -> Cell {
        let len = self.forest.len(root);
        let (low, high) = (self.value(root, (len - 1) / 2), self.value(root, len / 2));
        if self.call.ty == Type::Double {
            Cell::double(low.as_double().midpoint(high.as_double()))
        } else {
            Cell(low.0 + (high.0 - low.0) / 2)
        }
    }

    fn joined(&self, root: u32, separator: &str, cx: &mut Context) -> Cell {
        if !cx.has_room_for_text(0) {
            return Cell::NULL;
        }
        let mut text = String::new();
        for (position, held) in self.forest.all(root).into_iter().enumerate() {
            text.push_str(if position > 0 { separator } else { "" });
            text.push_str(cx.pool().text(self.tuples.get(held)[0]));
            if !cx.has_room_for_text(text.len()) {
                return Cell::NULL;
            }
        }
        cx.pool_mut().intern(&text)
    }
}

impl Accumulator for Bag {
    fn resize(&mut self, slots: usize) {
        (slots..self.roots.len()).for_each(|slot| self.clear(slot as u32));
        self.roots.resize(slots, NONE);
    }

    fn clear(&mut self, slot: u32) {
        let root = core::mem::replace(&mut self.roots[slot as usize], NONE);
        self.forest.all(root).into_iter().for_each(|held| self.tuples.remove(held));
    }

    fn update(&mut self, changes: Changes, pool: &Pool) {
        for (&slot, row) in changes.slots.iter().zip(changes.first_row..) {
            if slot != NONE && self.ranking.read(changes.batch, row, &mut self.tuple) {
                if changes.batch.ops[row].adds() {
                    self.add(slot, pool)
                } else {
                    self.remove(slot, pool)
                }
            }
        }
    }

    /// Only calls that read the best tuple are ever combined, so that one is all there is to copy.
    fn combine(&mut self, steps: &[[u32; 3]], pool: &Pool) {
        for &[into, ref sources @ ..] in steps {
            for &from in sources {
                if let Some(best) = self.forest.get(self.roots[from as usize], 0) {
                    self.tuple.clear();
                    self.tuple.extend(self.tuples.cells(best));
                    self.add(into, pool);
                }
            }
        }
    }

    fn merge(&mut self, into: u32, from: u32, pool: &Pool) {
        // The smaller moves, so no tuple moves more than log n times.
        if self.forest.len(self.roots[into as usize]) < self.forest.len(self.roots[from as usize]) {
            self.roots.swap(into as usize, from as usize);
        }
        let smaller = core::mem::replace(&mut self.roots[from as usize], NONE);
        self.forest.all(smaller).into_iter().for_each(|held| self.place(into, held, pool));
    }

    fn read(&self, slots: &[u32], out: &mut Vec<Cell>, cx: &mut Context) {
        out.extend(slots.iter().map(|&slot| {
            match (self.roots[slot as usize], &self.call.function) {
                (NONE, _) => Cell::NULL,
                (root, Aggregate::Median) => self.median(root),
                (root, Aggregate::StringAgg { separator }) => self.joined(root, separator, cx),
                (root, _) => self.value(root, 0),
            }
        }));
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.tuples.visit_state(audit);
        self.forest.visit_state(audit);
        audit.list(&self.roots);
    }
}
