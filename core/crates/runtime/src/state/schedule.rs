//! Slots in the order in which a watermark will pass them.

use alloc::collections::BTreeSet;

use tumblehop_data::Cell;

use super::StateVisitor;

#[derive(Default)]
pub struct Schedule(BTreeSet<(i64, u32)>);

impl Schedule {
    /// No watermark passes a NULL, so that is left out.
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

    /// Takes out the earliest slot, if its time is before `watermark`.
    pub fn take_before(&mut self, watermark: i64) -> Option<u32> {
        let &(time, slot) = self.0.first().filter(|&&(time, _)| time < watermark)?;
        self.remove(Cell(time), slot);
        Some(slot)
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        // A B-tree's nodes are about half full.
        audit.bytes += self.0.len() * 2 * size_of::<(i64, u32)>();
    }
}
