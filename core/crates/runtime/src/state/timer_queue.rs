//! Event-time timers: slots, ordered by the time at which a watermark makes each one final.

use alloc::collections::BTreeSet;

use tumblehop_data::Cell;

use super::StateVisitor;

#[derive(Default)]
pub struct TimerQueue(BTreeSet<(i64, u32)>);

impl TimerQueue {
    /// A NULL time is ignored, since no watermark ever passes it.
    pub fn add(&mut self, time: Cell, slot: u32) {
        if !time.is_null() {
            self.0.insert((time.0, slot));
        }
    }

    pub fn remove(&mut self, time: Cell, slot: u32) {
        self.0.remove(&(time.0, slot));
    }

    pub fn earliest(&self) -> Option<i64> {
        self.0.first().map(|&(time, _)| time)
    }

    /// The slot with the earliest time.
    pub fn first(&self) -> Option<u32> {
        self.0.first().map(|&(_, slot)| slot)
    }

    /// Removes and returns the earliest slot, if its time is before `watermark`.
    pub fn pop_before(&mut self, watermark: i64) -> Option<u32> {
        let &(time, slot) = self.0.first()?;
        if time >= watermark {
            return None;
        }
        self.remove(Cell(time), slot);
        Some(slot)
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        // A B-tree's nodes are about half full.
        visitor.bytes += self.0.len() * 2 * size_of::<(i64, u32)>();
    }
}
