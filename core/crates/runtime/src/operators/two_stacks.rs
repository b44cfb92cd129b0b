//! The Two-Stacks algorithm for sliding-window aggregation. It combines the slices of each window
//! in an amortised constant number of steps, however many slices a window spans.
//!
//! ```text
//! slices    a   b   c | d   e
//! tails     abc bc  c |            suffixes, rebuilt once the window's start has passed them all
//! head                | d   de     a prefix, extended as the window's end advances
//! window    b..e  =  bc + de
//! ```

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use crate::state::NONE;

/// Only plans the work, as steps that each combine two slots, so that each accumulator can then run
/// all the steps in one loop.
#[derive(Default)]
pub struct TwoStacks {
    /// Each is `[into, one, other]`.
    pub steps: Vec<[u32; 3]>,
    /// The next unused accumulator slot. The caller sets it past the slots of slices, and each step
    /// takes one.
    pub next_slot: u32,
    /// The slots of the suffixes, shortest first.
    tails: Vec<u32>,
    head: u32,
    head_slices: Range<usize>,
    /// The previous window's slices and slot.
    last: (Range<usize>, u32),
}

impl TwoStacks {
    /// Starts on a new list of slices.
    pub fn restart(&mut self) {
        self.tails.clear();
        (self.head, self.head_slices, self.last) = (NONE, 0..0, (0..0, NONE));
    }

    /// Returns the slot that will hold the combination of `slices[range]`. From one call to the
    /// next, neither end of the range may move back.
    pub fn window(&mut self, slices: &[u32], range: Range<usize>) -> u32 {
        debug_assert!(self.last.0.start <= range.start && self.last.0.end <= range.end);
        if self.last.0 == range {
            return self.last.1;
        }
        if range.start >= self.head_slices.start {
            self.tails.clear();
            for &slice in slices[range.clone()].iter().rev() {
                let tail = self.combine(slice, self.tails.last().copied().unwrap_or(NONE));
                self.tails.push(tail);
            }
            (self.head, self.head_slices) = (NONE, range.end..range.end);
        }
        for &slice in &slices[self.head_slices.end..range.end] {
            self.head = self.combine(slice, self.head);
        }
        self.head_slices.end = range.end;
        let window = self.combine(self.tails[self.head_slices.start - 1 - range.start], self.head);
        self.last = (range, window);
        window
    }

    #[inline(always)]
    fn combine(&mut self, one: u32, other: u32) -> u32 {
        if other == NONE {
            return one;
        }
        self.steps.push([self.next_slot, one, other]);
        self.next_slot += 1;
        self.next_slot - 1
    }
}
