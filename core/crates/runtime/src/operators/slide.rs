//! Combines the slices under a moving window with a fixed number of steps a window, however many
//! slices it spans.
//!
//! ```text
//! slices    a   b   c | d   e
//! tails     abc bc  c |            built backwards, once the window has left the last ones behind
//! head                | d   de     grows as the window's end moves on
//! window    b..e  =  bc + de
//! ```

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use crate::state::NONE;

/// Only plans the work, as steps that each combine two slots, so that each accumulator does it in one loop.
#[derive(Default)]
pub struct TwoStacks {
    pub steps: Vec<[u32; 3]>,
    /// The next unused slot. Those from where it started up to here are scratch.
    pub next_slot: u32,
    /// From the last slice before the head, backwards.
    tails: Vec<u32>,
    head: u32,
    head_slices: Range<usize>,
    last: (Range<usize>, u32),
}

impl TwoStacks {
    /// Starts on a new list of slices.
    pub fn restart(&mut self) {
        self.tails.clear();
        (self.head, self.head_slices, self.last) = (NONE, 0..0, (0..0, NONE));
    }

    /// The slot that will hold `slices[range]` combined. From one call to the next, neither end of
    /// the range may move back.
    pub fn window(&mut self, slices: &[u32], range: Range<usize>) -> u32 {
        if self.last.0 == range {
            return self.last.1;
        }
        if range.start >= self.head_slices.start {
            self.tails.clear();
            for &slice in slices[range.clone()].iter().rev() {
                let tail = self.both(slice, self.tails.last().copied().unwrap_or(NONE));
                self.tails.push(tail);
            }
            (self.head, self.head_slices) = (NONE, range.end..range.end);
        }
        for &slice in &slices[self.head_slices.end..range.end] {
            self.head = self.both(slice, self.head);
        }
        self.head_slices.end = range.end;
        let window = self.both(self.tails[self.head_slices.start - 1 - range.start], self.head);
        self.last = (range, window);
        window
    }

    #[inline(always)]
    fn both(&mut self, one: u32, other: u32) -> u32 {
        if other == NONE {
            return one;
        }
        self.steps.push([self.next_slot, one, other]);
        self.next_slot += 1;
        self.next_slot - 1
    }
}
