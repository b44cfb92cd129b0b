//! Rows that can be found by some of their columns. With every column in the key, it numbers groups.

use core::ops::Deref;

use hashbrown::HashTable;
use tumblehop_data::{Batch, Cell};
use tumblehop_diagnostics::prelude::*;

use super::{NONE, Rows, StateVisitor};

pub struct KeyedRows {
    rows: Rows,
    /// `None` where no row is ever looked up, which saves the hashing.
    key: Option<Vec<usize>>,
    table: HashTable<u32>,
    /// A key that is one entry of the pool, as a symbol or a user's name is, needs no hash.
    by_entry: Vec<u32>,
    seed: u64,
    wanted: Vec<Cell>,
    unindexed: Vec<u32>,
}

impl Deref for KeyedRows {
    type Target = Rows;

    fn deref(&self) -> &Rows {
        &self.rows
    }
}

impl KeyedRows {
    pub fn new(width: usize, key: Option<Vec<usize>>, seed: u64) -> Self {
        let (table, by_entry, wanted) = (HashTable::new(), Vec::new(), Vec::new());
        Self { rows: Rows::new(width), key, table, by_entry, seed, wanted, unindexed: Vec::new() }
    }

    /// For rows that are all key.
    pub fn keys(width: usize, seed: u64) -> Self {
        Self::new(width, Some((0..width).collect()), seed)
    }

    #[inline]
    pub fn has_key(&self) -> bool {
        self.key.is_some()
    }

    pub fn find(&self, wanted: &[Cell]) -> Option<u32> {
        let key = self.key.as_deref()?;
        if let [cell] = wanted
            && let Some(entry) = cell.entry()
        {
            return self.by_entry.get(entry as usize).copied().filter(|&slot| slot != NONE);
        }
        let matches = |&slot: &u32| {
            let row = self.rows.get(slot);
            key.iter().zip(wanted).all(|(&column, &cell)| row[column] == cell)
        };
        self.table.find(hash(self.seed, wanted.iter().copied()), matches).copied()
    }

    /// Finds the row with the key of a row of `batch`, whose key columns are where ours are.
    pub fn find_row(&mut self, batch: &Batch, row: usize) -> Option<u32> {
        self.wanted.clear();
        self.wanted.extend(self.key.iter().flatten().map(|&column| batch.columns[column][row]));
        self.find(&self.wanted)
    }

    #[inline]
    pub fn add(&mut self, cells: impl IntoIterator<Item = Cell>) -> u32 {
        let slot = self.rows.add(cells);
        if self.key.is_some() {
            self.index(slot);
        }
        slot
    }

    /// Adds a row that can't be found or removed until [`index_all`](Self::index_all).
    #[inline]
    pub fn add_unindexed(&mut self, cells: impl IntoIterator<Item = Cell>) -> u32 {
        let slot = self.rows.add(cells);
        self.unindexed.push(slot);
        slot
    }

    pub fn index_all(&mut self) {
        while let Some(slot) = self.unindexed.pop() {
            self.index(slot);
        }
    }

    #[inline]
    pub fn remove(&mut self, slot: u32) {
        if self.key.is_some() {
            self.unindex(slot);
        }
        self.rows.remove(slot);
    }

    /// A row's cells, to change those outside the key.
    #[inline]
    pub fn get_mut(&mut self, slot: u32) -> &mut [Cell] {
        self.rows.get_mut(slot)
    }

    /// Overwrites a row's first cells, with the key that it has.
    #[inline]
    pub fn set(&mut self, slot: u32, cells: impl IntoIterator<Item = Cell>) {
        self.rows.set(slot, cells);
    }

    /// The slot of a row that is all key, which is added if it is new.
    pub fn number(&mut self, key: &[Cell]) -> u32 {
        self.find(key).unwrap_or_else(|| self.add(key.iter().copied()))
    }

    /// Puts in `slots` the [`number`](Self::number) of every row's `columns`.
    pub fn number_all(&mut self, batch: &Batch, columns: &[usize], slots: &mut Vec<u32>) {
        slots.clear();
        match *columns {
            [] => slots.resize(batch.len(), self.number(&[])),
            [column] => slots.extend(batch.columns[column].iter().map(|&cell| {
                match cell.entry().and_then(|entry| self.by_entry.get(entry as usize)) {
                    Some(&slot) if slot != NONE => slot,
                    _ => self.number(&[cell]),
                }
            })),
            _ => {
                let mut key = core::mem::take(&mut self.wanted);
                slots.extend((0..batch.len()).map(|row| {
                    key.clear();
                    key.extend(columns.iter().map(|&column| batch.columns[column][row]));
                    self.number(&key)
                }));
                self.wanted = key;
            }
        }
    }

    fn entry_of(&self, slot: u32) -> Option<usize> {
        let [column] = *self.key.as_deref()? else { return None };
        self.rows.get(slot)[column].entry().map(|entry| entry as usize)
    }

    fn index(&mut self, slot: u32) {
        if let Some(entry) = self.entry_of(slot) {
            if entry >= self.by_entry.len() {
                self.by_entry.resize(entry + 1, NONE);
            }
            self.by_entry[entry] = slot;
            return;
        }
        let hash_of = |&slot: &u32| hash_row(self.seed, self.key.as_deref(), self.rows.get(slot));
        self.table.insert_unique(hash_of(&slot), slot, hash_of);
    }

    fn unindex(&mut self, slot: u32) {
        if let Some(entry) = self.entry_of(slot) {
            self.by_entry[entry] = NONE;
            return;
        }
        let hash = hash_row(self.seed, self.key.as_deref(), self.rows.get(slot));
        if let Ok(found) = self.table.find_entry(hash, |&other| other == slot) {
            found.remove();
        }
    }

    pub fn visit_state(&self, audit: &mut StateVisitor) {
        self.rows.visit_state(audit);
        audit.allocation(self.table.allocation_size());
        audit.list(&self.by_entry);
        audit.list(&self.unindexed);
    }
}

fn hash_row(seed: u64, key: Option<&[usize]>, row: &[Cell]) -> u64 {
    hash(seed, key.unwrap_or_default().iter().map(|&column| row[column]))
}

/// Shifts and 64-bit products only: wasm has no wide multiplication, which the usual hashes need.
#[inline]
fn hash(seed: u64, cells: impl Iterator<Item = Cell>) -> u64 {
    let mix = |bits: u64| (bits ^ (bits >> 32)).wrapping_mul(0xd6e8_feb8_6659_fd93);
    let hash = cells.fold(seed, |hash, cell| mix(mix(hash ^ cell.0 as u64)));
    hash ^ (hash >> 32)
}
