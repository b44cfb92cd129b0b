//! Maps a key and the start of a time slice to a slot, which is also the slice's accumulator slot.
//!
//! Rows usually arrive almost in order, so each key caches its two latest slices. The hash index of
//! the others is not built until a lookup or a removal needs it.

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;

use crate::state::{KeyedRows, NONE, StateVisitor};

#[derive(Clone, Copy)]
struct KeySlices {
    /// Starts and slots, latest first. The key has no other slice at or after the second start. A
    /// removed slice's slot is `NONE`.
    latest: [(i64, u32); 2],
    count: u32,
}

pub struct Slices {
    keys: Vec<KeySlices>,
    /// A row for each slice: its key's slot and its start.
    index: KeyedRows,
}

impl Slices {
    pub fn new(seed: u64) -> Self {
        Self { keys: Vec::new(), index: KeyedRows::keys(2, seed) }
    }

    pub fn resize_keys(&mut self, keys: usize) {
        self.keys.resize(keys, KeySlices { latest: [(i64::MIN, NONE); 2], count: 0 });
    }

    /// One more than the highest slot.
    pub fn capacity(&self) -> usize {
        self.index.capacity()
    }

    /// How many slices a key has.
    pub fn count(&self, key: u32) -> usize {
        self.keys[key as usize].count as usize
    }

    #[inline(always)]
    pub fn find(&mut self, key: u32, start: i64) -> Option<u32> {
        let slot = match self.keys[key as usize].latest {
            [(latest, slot), _] | [_, (latest, slot)] if latest == start => slot,
            [_, (earlier, _)] if start > earlier => NONE,
            _ => {
                self.index.index_all();
                return self.index.find(&[Cell(key.into()), Cell(start)]);
            }
        };
        (slot != NONE).then_some(slot)
    }

    #[inline]
    pub fn add(&mut self, key: u32, start: i64) -> u32 {
        let slot = self.index.add_unindexed([Cell(key.into()), Cell(start)]);
        let KeySlices { latest, count } = &mut self.keys[key as usize];
        *count += 1;
        if start > latest[0].0 {
            *latest = [(start, slot), latest[0]];
        } else if start >= latest[1].0 {
            latest[usize::from(start < latest[0].0)] = (start, slot);
        }
        slot
    }

    /// The slot of each slice, with its key's slot and its start.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32, i64)> {
        self.index
            .slots()
            .map(|slot| (slot, self.index.get(slot)[0].0 as u32, self.index.get(slot)[1].0))
    }

    /// Removes a slice, and returns its key's slot.
    pub fn remove(&mut self, slot: u32) -> u32 {
        let key = self.index.get(slot)[0].0 as u32;
        self.index.index_all();
        self.index.remove(slot);
        let KeySlices { latest, count } = &mut self.keys[key as usize];
        debug_assert!(*count > 0);
        *count -= 1;
        latest.iter_mut().filter(|(_, known)| *known == slot).for_each(|(_, known)| *known = NONE);
        key
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.index.visit_state(visitor);
        visitor.list(&self.keys);
    }
}
