//! Stored rows that are found by a key which several may share.

use alloc::collections::BTreeSet;

use tumblehop_data::{Batch, Cell};
use tumblehop_diagnostics::prelude::*;

use crate::operators::watermark_buffer::WatermarkBuffer;
use crate::state::{KeyedRows, StateVisitor};

pub struct GroupedRows {
    // Parameters.
    key_columns: Vec<usize>,

    // Lasting state.
    /// Rows must be added and removed through this type's own methods.
    pub stored: WatermarkBuffer,
    keys: KeyedRows,
    /// The slot of each row, after that of its key.
    members: BTreeSet<(i64, u32)>,

    // Scratch space.
    key: Vec<Cell>,
}

impl GroupedRows {
    pub fn new(stored: WatermarkBuffer, key_columns: Vec<usize>, seed: u64) -> Self {
        let keys = KeyedRows::keys(key_columns.len(), seed);
        Self { key_columns, stored, keys, members: BTreeSet::new(), key: Vec::new() }
    }

    pub fn add(&mut self, batch: &Batch, row: usize) {
        let slot = self.stored.add(batch, row);
        let key = self.key_of(slot);
        self.members.insert((key.into(), slot));
    }

    pub fn remove(&mut self, slot: u32) {
        let key = self.key_of(slot);
        self.members.remove(&(key.into(), slot));
        if self.members_of(key).next().is_none() {
            self.keys.remove(key);
        }
        self.stored.remove(slot);
    }

    /// Replaces `slots` with those of the rows whose key is in the `columns` of a row of `batch`.
    pub fn find(&mut self, batch: &Batch, row: usize, columns: &[usize], slots: &mut Vec<u32>) {
        self.key.clear();
        self.key.extend(columns.iter().map(|&column| batch.columns[column][row]));
        slots.clear();
        if let Some(key) = self.keys.find(&self.key) {
            slots.extend(self.members_of(key));
        }
    }

    fn key_of(&mut self, slot: u32) -> u32 {
        let row = self.stored.rows.get(slot);
        self.key.clear();
        self.key.extend(self.key_columns.iter().map(|&column| row[column]));
        self.keys.intern(&self.key)
    }

    fn members_of(&self, key: u32) -> impl Iterator<Item = u32> {
        self.members.range((key.into(), 0)..=(key.into(), u32::MAX)).map(|&(_, slot)| slot)
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.stored.visit_state(visitor);
        self.keys.visit_state(visitor);
        // A B-tree's nodes are about half full.
        visitor.bytes += self.members.len() * 2 * size_of::<(i64, u32)>();
    }
}
