//! The aggregates over one frame, for all partitions.
//!
//! A partition's state *covers* a range of its rows, and stays where the last flush left it. The
//! next frames are usually close by, so few rows must be added or retracted, however wide they are.
//!
//! ```text
//! sliding    · · [· · · ·] · ·     one state, over the covered rows
//! prefixes   [· · · · · ·] · ·     a state for each covered row, over all rows up to it
//! ```

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{Boundary, FrameAggregation, FrameSpec};

use super::view::View;
use crate::accumulate::{Accumulators, Changes};
use crate::context::Context;
use crate::state::StateVisitor;

/// The accumulators' slot for the prefix of no rows. That of a row is one more than its own.
const EMPTY_PREFIX: u32 = 0;
/// So many rows are copied for the accumulators at a time.
const CHUNK: usize = 1024;

pub struct FrameAggregates {
    // Parameters.
    aggregation: FrameAggregation,
    /// Whether the frame starts with the partition, so that evicted rows stay in its aggregates.
    is_running: bool,

    // Lasting state.
    accumulators: Accumulators,
    /// By partition.
    covered: Vec<Range<usize>>,

    // Scratch space.
    rows: Batch,
    slots: Vec<u32>,
    steps: Vec<[u32; 3]>,
    /// What [`compute`](Self::compute) found: a column for each aggregate, and a row for each frame.
    pub results: Batch,
}

impl FrameAggregates {
    pub fn new(frame: &FrameSpec, width: usize, seed: u64) -> Self {
        let retracts = frame.aggregation == FrameAggregation::Sliding { retracts: true };
        Self {
            aggregation: frame.aggregation,
            is_running: frame.start == Boundary::Unbounded,
            accumulators: Accumulators::new(&frame.accumulators, retracts, seed),
            covered: Vec::new(),
            rows: Batch::new(width),
            slots: Vec::new(),
            steps: Vec::new(),
            results: Batch::new(frame.accumulators.len()),
        }
    }

    fn has_prefixes(&self) -> bool {
        self.aggregation == FrameAggregation::Prefixes
    }

    pub fn resize(&mut self, keys: usize) {
        self.covered.resize(keys, 0..0);
        if !self.has_prefixes() {
            self.accumulators.resize(keys);
        }
    }

    pub fn clear(&mut self, key: u32) {
        self.covered[key as usize] = 0..0;
        if !self.has_prefixes() {
            self.accumulators.clear(key);
        }
    }

    /// Takes note that `row` has been inserted at `position`, or deleted from there.
    pub fn change(&mut self, key: u32, position: usize, op: Op, row: &[Cell], pool: &Pool) {
        let (has_prefixes, covered) = (self.has_prefixes(), &mut self.covered[key as usize]);
        let moved = |at: usize| if op.adds() { at + 1 } else { at - 1 };
        if position >= covered.end {
            return;
        }
        if has_prefixes {
            covered.end = position;
        } else if position < covered.start {
            *covered = moved(covered.start)..moved(covered.end);
        } else {
            covered.end = moved(covered.end);
            self.push(key, op, row, pool);
            self.update(pool);
        }
    }

    /// Call it before the rows at `range` are evicted.
    pub fn evict(&mut self, view: &View, range: Range<usize>, pool: &Pool) {
        let Range { start, end } = self.covered[view.key as usize];
        if self.accumulators.width() == 0 {
            return;
        } else if self.has_prefixes() {
            self.extend_prefixes(view, view.len.min(range.end + 1), pool);
        } else if self.is_running {
            self.slide(view, 0..end.max(range.end), pool);
        } else if start < range.end && range.start < end {
            self.slide(view, range.end..end.max(range.end), pool);
        }
        let moved = |at: usize| at - (at.clamp(range.start, range.end) - range.start);
        let covered = &mut self.covered[view.key as usize];
        *covered = moved(covered.start)..moved(covered.end);
    }

    /// Fills `results` for `frames`, which are those of consecutive rows.
    pub fn compute(&mut self, view: &View, frames: &[Range<usize>], cx: &mut Context) {
        self.results.clear();
        let Some(last) = frames.last().filter(|_| self.accumulators.width() > 0) else { return };
        if self.has_prefixes() {
            self.extend_prefixes(view, last.end, cx.pool());
            self.slots.extend(frames.iter().map(|frame| prefix(view, frame.end)));
            self.accumulators.read(&self.slots, &mut self.results, cx);
            return self.slots.clear();
        }
        for (index, frame) in frames.iter().enumerate() {
            if index > 0 && frames[index - 1] == *frame {
                self.results.columns.iter_mut().for_each(|column| column.push(column[index - 1]));
            } else {
                self.slide(view, frame.start..frame.end.max(frame.start), cx.pool());
                self.accumulators.read(&[view.key], &mut self.results, cx);
            }
        }
    }

    fn slide(&mut self, view: &View, to: Range<usize>, pool: &Pool) {
        let mut from = core::mem::replace(&mut self.covered[view.key as usize], to.clone());
        if !self.is_running && (to.start >= from.end || to.end <= from.start) {
            self.accumulators.clear(view.key);
            from = to.start..to.start;
        }
        for (op, range) in [
            (Op::Delete, from.start..to.start),
            (Op::Delete, to.end..from.end),
            (Op::Insert, to.start..from.start),
            (Op::Insert, from.end..to.end),
        ] {
            for position in range {
                self.push(view.key, op, view.row(position).unwrap_or_default(), pool);
            }
        }
        self.update(pool);
    }

    fn extend_prefixes(&mut self, view: &View, end: usize, pool: &Pool) {
        self.accumulators.resize(view.partitions.rows.capacity() + 1);
        let covered = &mut self.covered[view.key as usize].end;
        let start = core::mem::replace(covered, end.max(*covered));
        let mut previous = prefix(view, start.min(end));
        for position in start..end {
            let slot = prefix(view, position + 1);
            self.accumulators.clear(slot);
            self.steps.push([slot, slot, core::mem::replace(&mut previous, slot)]);
            self.push(slot, Op::Insert, view.row(position).unwrap_or_default(), pool);
        }
        self.update(pool);
    }

    #[inline]
    fn push(&mut self, slot: u32, op: Op, row: &[Cell], pool: &Pool) {
        self.rows.push(op, row.iter().copied());
        self.slots.push(slot);
        if self.slots.len() == CHUNK {
            self.update(pool);
        }
    }

    /// Hands the rows that have been pushed to the accumulators.
    fn update(&mut self, pool: &Pool) {
        self.accumulators.update(Changes::new(&self.rows, &self.slots), pool);
        if !self.steps.is_empty() {
            self.accumulators.combine(&self.steps, pool);
        }
        self.rows.clear();
        self.slots.clear();
        self.steps.clear();
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.accumulators.visit_state(visitor);
        visitor.list(&self.covered);
    }
}

/// The accumulators' slot for the partition's rows before `end`.
fn prefix(view: &View, end: usize) -> u32 {
    end.checked_sub(1).and_then(|last| view.slot(last)).map_or(EMPTY_PREFIX, |slot| slot + 1)
}
