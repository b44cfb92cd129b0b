//! Numbers each key's slices of time. A slice's slot is that of its accumulators.
//!
//! Rows come nearly in order, so a key remembers its two latest slices, and the hash table of the
//! rest is not built until a row needs it.

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;

use crate::state::{KeyedRows, NONE, StateVisitor};

#[derive(Clone, Copy)]
struct Key {
    /// Starts and slots, latest first. The key has no other slice from the second of them on.
    latest: [(i64, u32); 2],
    count: u32,
}

pub struct Slices {
    keys: Vec<Key>,
    /// A key's number and a start.
    names: KeyedRows,
}

impl Slices {
    pub fn new(seed: u64) -> Self {
        Self { keys: Vec::new(), names: KeyedRows::keys(2, seed) }
    }

    pub fn make_room_for_keys(&mut self, keys: usize) {
        self.keys.resize(keys, Key { latest: [(i64::MIN, NONE); 2], count: 0 });
    }

    /// One more than the highest slot.
    pub fn capacity(&self) -> usize {
        self.names.capacity()
    }

    pub fn count(&self, key: u32) -> usize {
        self.keys[key as usize].count as usize
    }

    #[inline(always)]
    pub fn find(&mut self, key: u32, start: i64) -> Option<u32> {
        let slot = match self.keys[key as usize].latest {
            [(latest, slot), _] | [_, (latest, slot)] if latest == start => slot,
            [_, (earlier, _)] if start > earlier => NONE,
            _ => {
                self.names.index_all();
                return self.names.find(&[Cell(key.into()), Cell(start)]);
            }
        };
        (slot != NONE).then_some(slot)
    }

    #[inline]
    pub fn add(&mut self, key: u32, start: i64) -> u32 {
        let slot = self.names.add_unindexed([Cell(key.into()), Cell(start)]);
        let Key { latest, count } = &mut self.keys[key as usize];
        *count += 1;
        if start > latest[0].0 {
            *latest = [(start, slot), latest[0]];
        } else if start >= latest[1].0 {
            latest[usize::from(start < latest[0].0)] = (start, slot);
        }
        slot
    }

    /// Returns its key.
    pub fn remove(&mut self, slot: u32) -> u32 {
        let key = self.names.get(slot)[0].0 as u32;
        self.names.index_all();
        self.names.remove(slot);
        let Key { latest, count } = &mut self.keys[key as usize];
        *count -= 1;
        latest.iter_mut().filter(|(_, known)| *known == slot).for_each(|(_, known)| *known = NONE);
        key
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        self.names.visit_state(audit);
        audit.list(&self.keys);
    }
}
