//! One state for each partition, which rows enter and leave as the frame moves. It suits every
//! aggregate, percentiles and `DISTINCT` too.

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op, Pool};
use tumblehop_diagnostics::prelude::*;

use super::{FrameAggregates, States, View, after_change, after_eviction};
use crate::accumulate::Accumulators;
use crate::context::Context;
use crate::state::StateVisitor;

pub struct Sliding {
    /// Whether the frame starts with the partition.
    is_running: bool,
    /// A partition's slot is its key.
    states: States,
    /// By key, the rows in its state.
    covered: Vec<Range<usize>>,
}

impl Sliding {
    pub(super) fn new(states: States, is_running: bool) -> Self {
        Self { is_running, states, covered: Vec::new() }
    }

    fn slide(&mut self, view: &View, to: Range<usize>, pool: &Pool) {
        let mut from = core::mem::replace(&mut self.covered[view.key as usize], to.clone());
        if !self.is_running && (to.start >= from.end || to.end <= from.start) {
            self.states.accumulators.clear(view.key);
            from = to.start..to.start;
        }
        for (op, range) in [
            (Op::Delete, from.start..to.start),
            (Op::Delete, to.end..from.end),
            (Op::Insert, to.start..from.start),
            (Op::Insert, from.end..to.end),
        ] {
            for position in range {
                self.states.push(view.key, op, view.row(position).unwrap_or_default(), pool);
            }
        }
        self.states.update(pool);
    }
}

impl FrameAggregates for Sliding {
    fn resize(&mut self, keys: usize) {
        self.covered.resize(keys, 0..0);
        self.states.accumulators.resize(keys);
    }

    fn clear(&mut self, key: u32) {
        self.covered[key as usize] = 0..0;
        self.states.accumulators.clear(key);
    }

    fn change(&mut self, key: u32, position: usize, op: Op, row: &[Cell], pool: &Pool) {
        let covered = &mut self.covered[key as usize];
        if position < covered.start {
            *covered = after_change(covered.start, op)..after_change(covered.end, op);
        } else if position < covered.end {
            covered.end = after_change(covered.end, op);
            self.states.push(key, op, row, pool);
            self.states.update(pool);
        }
    }

    fn evict(&mut self, view: &View, range: Range<usize>, pool: &Pool) {
        let Range { start, end } = self.covered[view.key as usize];
        if self.is_running {
            self.slide(view, 0..end.max(range.end), pool);
        } else if start < range.end && range.start < end {
            self.slide(view, range.end..end.max(range.end), pool);
        }
        let covered = &mut self.covered[view.key as usize];
        *covered = after_eviction(covered.start, &range)..after_eviction(covered.end, &range);
    }

    fn compute(
        &mut self,
        view: &View,
        frames: &[Range<usize>],
        results: &mut Batch,
        cx: &mut Context,
    ) {
        for (index, frame) in frames.iter().enumerate() {
            if index > 0 && frames[index - 1] == *frame {
                results.columns.iter_mut().for_each(|column| column.push(column[column.len() - 1]));
            } else {
                self.slide(view, frame.start..frame.end.max(frame.start), cx.pool());
                self.states.accumulators.read(&[view.key], results, cx);
            }
        }
    }

    fn running_total(&self, view: &View) -> Option<(u32, usize)> {
        Some((view.key, self.covered[view.key as usize].end))
    }

    fn resume_running_total(&mut self, view: &View) -> Option<u32> {
        self.covered[view.key as usize] = 0..1;
        Some(view.key)
    }

    fn accumulators(&self) -> &Accumulators {
        &self.states.accumulators
    }

    fn accumulators_mut(&mut self) -> &mut Accumulators {
        &mut self.states.accumulators
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.states.accumulators.visit_state(visitor);
        visitor.list(&self.covered);
    }
}
