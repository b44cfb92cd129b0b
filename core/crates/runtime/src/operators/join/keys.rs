//! The keys that either side of a join has a row for.

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;

use crate::state::{KeyedRows, StateVisitor, entry_or_default};

/// Each key has a number, for as long as it is in use.
pub struct JoinKeys {
    // Lasting state.
    keys: KeyedRows,
    /// By number.
    uses: Vec<u32>,

    // Scratch space.
    key: Vec<Cell>,
}

impl JoinKeys {
    pub fn new(width: usize, seed: u64) -> Self {
        Self { keys: KeyedRows::keys(width, seed), uses: Vec::new(), key: Vec::new() }
    }

    /// The number of the key in `columns` of `row`.
    #[inline]
    pub fn find(&mut self, row: &[Cell], columns: &[usize]) -> Option<u32> {
        self.key.clear();
        self.key.extend(columns.iter().map(|&column| row[column]));
        self.keys.find(&self.key)
    }

    /// Counts one more use of the key that was last looked for, and which was `found` or not.
    #[inline]
    pub fn acquire(&mut self, found: Option<u32>) -> u32 {
        let key = found.unwrap_or_else(|| self.keys.add(self.key.iter().copied()));
        *entry_or_default(&mut self.uses, key) += 1;
        key
    }

    pub fn release(&mut self, key: u32) {
        self.uses[key as usize] -= 1;
        if self.uses[key as usize] == 0 {
            self.keys.remove(key);
        }
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.keys.visit_state(visitor);
        visitor.list(&self.uses);
    }
}
