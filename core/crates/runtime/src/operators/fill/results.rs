//! The results of the windows that have rows, for each key in time order. Each is kept as it was at
//! the last flush and as it is now.

use tumblehop_data::{Batch, Cell, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;

use crate::state::{
    Forest, KeyedRows, NONE, Rows, StateVisitor, TimerQueue, entry_or_default, sorted,
};

#[derive(Clone, Copy, Default)]
pub struct Entry {
    pub key: u32,
    /// Of its window.
    pub end: i64,
    /// Its old and its new row in [`WindowResults::rows`], or `NONE` where it has none.
    pub versions: [u32; 2],
    is_dirty: bool,
}

pub struct WindowResults {
    // Parameters.
    has_watermark: bool,

    // Lasting state.
    keys: KeyedRows,
    /// By key slot, the root of its entries in `by_time`.
    roots: Vec<u32>,
    by_time: Forest,
    pub entries: Vec<Entry>,
    free: Vec<u32>,
    pub rows: Rows,
    /// The entries that have a row now and are not final, by their negated end.
    newest_first: TimerQueue,
    /// The same by their end, if there is a watermark.
    oldest_first: TimerQueue,

    // Pending since the last flush.
    dirty: Vec<u32>,
}

impl WindowResults {
    pub fn new(width: usize, keys: usize, has_watermark: bool, seed: u64) -> Self {
        Self {
            has_watermark,
            keys: KeyedRows::keys(keys, seed),
            roots: Vec::new(),
            by_time: Forest::default(),
            entries: Vec::new(),
            free: Vec::new(),
            rows: Rows::new(width),
            newest_first: TimerQueue::default(),
            oldest_first: TimerQueue::default(),
            dirty: Vec::new(),
        }
    }

    pub fn intern_keys(&mut self, batch: &Batch, columns: &[usize], keys: &mut Vec<u32>) {
        self.keys.intern_all(batch, columns, keys);
        self.roots.resize(self.keys.capacity(), NONE);
    }

    /// How many of a key's entries end before `end`.
    fn position(&self, key: u32, end: i64) -> usize {
        let is_before = |slot: u32| self.entries[slot as usize].end < end;
        self.by_time.position(self.roots[key as usize], &is_before)
    }

    /// The key's last entry that ends before `end`, and the one after that. Either may be `NONE`.
    pub fn around(&self, key: u32, end: i64) -> [u32; 2] {
        let is_before = |slot: u32| self.entries[slot as usize].end < end;
        self.by_time.neighbours(self.roots[key as usize], is_before)
    }

    /// Applies a change to the result of the key's window that ends at `end`.
    pub fn apply(&mut self, key: u32, end: i64, batch: &Batch, row: usize) {
        let mut slot = self.around(key, end)[1];
        if self.entries.get(slot as usize).is_none_or(|entry| entry.end != end) {
            slot = self.free.pop().unwrap_or(self.entries.len() as u32);
            let (root, position) = (self.roots[key as usize], self.position(key, end));
            self.roots[key as usize] = self.by_time.insert(root, position, slot);
            *entry_or_default(&mut self.entries, slot) =
                Entry { key, end, versions: [NONE; 2], is_dirty: false };
        }
        self.mark_dirty(slot);
        let [old, new] = &mut self.entries[slot as usize].versions;
        if *new != *old && *new != NONE {
            self.rows.remove(*new);
        }
        *new = if batch.ops[row].adds() { self.rows.add(batch.row(row)) } else { NONE };
    }

    fn mark_dirty(&mut self, slot: u32) {
        if !core::mem::replace(&mut self.entries[slot as usize].is_dirty, true) {
            self.dirty.push(slot);
        }
    }

    /// Marks, for every key, the last entry that ends before `end`.
    pub fn mark_last_before(&mut self, end: i64) {
        for key in 0..self.roots.len() as u32 {
            match self.around(key, end)[0] {
                NONE => {}
                slot => self.mark_dirty(slot),
            }
        }
    }

    /// Takes in this flush's changes, and returns the end of the newest window of any key that has
    /// a result and is not final.
    pub fn update_newest_end(&mut self) -> Option<i64> {
        for &slot in &self.dirty {
            let Entry { end, versions, .. } = self.entries[slot as usize];
            let update = match versions.map(|row| row != NONE) {
                [false, true] => TimerQueue::add,
                [true, false] => TimerQueue::remove,
                _ => continue,
            };
            update(&mut self.newest_first, Cell(-end), slot);
            if self.has_watermark {
                update(&mut self.oldest_first, Cell(end), slot);
            }
        }
        self.newest_first.earliest().map(|end| -end)
    }

    /// The marked entries, by key and time.
    pub fn sorted_dirty(&self, pool: &Pool) -> Vec<u32> {
        let entries = self.dirty.iter().map(|&slot| &self.entries[slot as usize]);
        let (keys, ends) = entries.map(|entry| (Cell(entry.key.into()), Cell(entry.end))).unzip();
        let sort_keys = Batch { ops: Vec::new(), columns: vec![keys, ends] };
        let all = (0..self.dirty.len() as u32).collect();
        let order = sorted(all, &sort_keys, &[0, 1].map(OrderKey::ascending), pool);
        order.into_iter().map(|at| self.dirty[at as usize]).collect()
    }

    /// Ends a flush. Of the windows that end before `first_open_end`, each key keeps its last.
    pub fn finish_flush(&mut self, first_open_end: i64) {
        while let Some(slot) = self.dirty.pop() {
            let entry = &mut self.entries[slot as usize];
            let [old, new] = entry.versions;
            (entry.versions, entry.is_dirty) = ([new; 2], false);
            if old != new && old != NONE {
                self.rows.remove(old);
            }
            if new == NONE {
                self.remove(slot);
            }
        }
        while let Some(slot) = self.oldest_first.pop_before(first_open_end) {
            let Entry { key, end, .. } = self.entries[slot as usize];
            self.newest_first.remove(Cell(-end), slot);
            let earlier = self.around(key, end)[0];
            if let Some(entry) = self.entries.get(earlier as usize) {
                self.rows.remove(entry.versions[1]);
                self.remove(earlier);
            }
        }
    }

    fn remove(&mut self, slot: u32) {
        let Entry { key, end, .. } = self.entries[slot as usize];
        let root = self.by_time.remove(self.roots[key as usize], self.position(key, end));
        self.roots[key as usize] = root;
        self.free.push(slot);
        if root == NONE {
            self.keys.remove(key);
        }
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.keys.visit_state(visitor);
        self.rows.visit_state(visitor);
        self.by_time.visit_state(visitor);
        self.newest_first.visit_state(visitor);
        self.oldest_first.visit_state(visitor);
        visitor.list(&self.entries);
        [&self.roots, &self.free, &self.dirty].into_iter().for_each(|list| visitor.list(list));
    }
}
