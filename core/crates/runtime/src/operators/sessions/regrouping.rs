//! Moves rows between sessions: merges, splits, and the cuts that a maximum duration makes.
//!
//! Each cut depends on the one before it, so one row can move all the later cuts of its key. Rows
//! are therefore put in whatever session is near, and the cuts are settled once for each flush.

use tumblehop_data::{Batch, Cell, Op, OrderKey, Pool};

use super::{Move, SessionState, Sessions};
use crate::state::{NONE, sorted};

impl Sessions {
    /// Merges the session `next` into `slot`, the one before it.
    pub(super) fn merge(&mut self, slot: u32, next: u32) {
        self.mark_dirty(slot);
        let SessionState { key, last, members, .. } = self.entries[next as usize];
        self.close(next, self.position(key, self.first_times[next as usize]) - 1);
        let entry = &mut self.entries[slot as usize];
        entry.members = self.members_by_time.concat(entry.members, members);
        (entry.last, entry.has_merged) = (last, true);
        self.moves.push(Move::Merged { from: next, to: slot });
    }

    /// Splits a session into its rows before `time` and the others, and returns the two slots. It
    /// must have rows on both sides. The side with fewer is the one that moves.
    pub(super) fn split(&mut self, slot: u32, time: i64) -> [u32; 2] {
        self.mark_dirty(slot);
        let SessionState { key, last, members, .. } = self.entries[slot as usize];
        let first = self.first_times[slot as usize];
        let count = self.members_by_time.position(members, &|member| self.time_of(member) < time);
        let [earlier_last, later_first] = [count - 1, count]
            .map(|at| self.time_of(self.members_by_time.get(members, at).unwrap_or(NONE)));
        let (earlier, later) = self.members_by_time.split(members, count);

        let position = self.position(key, first);
        let entry = &mut self.entries[slot as usize];
        let slots = if count < self.members_by_time.len(later) {
            (self.first_times[slot as usize], entry.members) = (later_first, later);
            [self.open(key, position - 1, first, earlier_last, earlier), slot]
        } else {
            (entry.last, entry.members) = (earlier_last, earlier);
            [slot, self.open(key, position, later_first, last, later)]
        };
        let to = slots[usize::from(slots[0] == slot)];
        self.moves.push(Move::Split { from: slot, to, members: self.members_of(to) });
        slots
    }

    /// Makes the sessions that have changed, and those after them, what the maximum duration says.
    /// Call it before a flush reads them.
    pub fn settle_cuts(&mut self, pool: &Pool) {
        if self.rule.max_duration().is_none() {
            return;
        }
        // In time order, so that no stretch of sessions is cut twice.
        let mut unsettled = Batch::new(2);
        for &slot in self.dirty.iter().filter(|&&slot| self.is_unsettled(slot)) {
            unsettled.push(Op::Insert, [self.first_times[slot as usize], slot.into()].map(Cell));
        }
        let all = (0..unsettled.len() as u32).collect();
        for row in sorted(all, &unsettled, &[0, 1].map(OrderKey::ascending), pool) {
            self.settle_from(unsettled.columns[1][row as usize].0 as u32);
        }
    }

    fn latest_end(&self, slot: u32) -> i64 {
        self.rule.latest_end(self.first_times[slot as usize])
    }

    /// The session after `slot`, if its first row belongs in `slot`.
    fn next_to_join(&self, slot: u32) -> Option<u32> {
        let (first, entry) = (self.first_times[slot as usize], &self.entries[slot as usize]);
        let root = self.by_key[entry.key as usize].root;
        let next = self.by_time.get(root, self.position(entry.key, first))?;
        self.rule.extends(first, entry.last, self.first_times[next as usize]).then_some(next)
    }

    fn is_unsettled(&self, slot: u32) -> bool {
        let entry = &self.entries[slot as usize];
        entry.is_open && (entry.last >= self.latest_end(slot) || self.next_to_join(slot).is_some())
    }

    /// Takes the first row of `slot` as a session's start, and moves the cuts after it until one
    /// stays where it is.
    pub(super) fn settle_from(&mut self, mut slot: u32) {
        while self.entries[slot as usize].is_open {
            let end = self.latest_end(slot);
            if self.entries[slot as usize].last >= end {
                slot = self.split(slot, end)[1];
                continue;
            }
            let Some(next) = self.next_to_join(slot) else { return };
            if self.entries[next as usize].last < end {
                self.merge(slot, next);
            } else {
                let [joining, rest] = self.split(next, end);
                self.merge(slot, joining);
                slot = rest;
            }
        }
    }
}
