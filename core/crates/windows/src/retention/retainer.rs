//! Stores rows under a policy, in `PER` groups. A call costs time only for the rows that it adds or
//! removes.
//!
//! A row is on two linked lists, oldest first. Its group's list serves eviction by count. Under a
//! time policy, a list of all rows serves eviction by the clock.

use tumblehop_diagnostics::prelude::*;

use super::Policy;

const NONE: u32 = u32::MAX;
const GROUP: usize = 0;
const CLOCK: usize = 1;

/// Identifies a row while it is retained. After that it matches no row.
///
/// ```
/// use tumblehop::retention::{Policy, Retainer};
///
/// let mut window = Retainer::new(Policy::All)?;
/// let handle = window.insert(0, "a", drop);
///
/// assert_eq!(window.delete(handle), Some("a"));
/// assert_eq!(window.delete(handle), None);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

#[derive(Clone, Copy, Debug)]
struct List {
    oldest: u32,
    newest: u32,
    len: u32,
}

const EMPTY: List = List { oldest: NONE, newest: NONE, len: 0 };

#[derive(Clone, Debug)]
struct Entry<T> {
    row: Option<T>,
    generation: u32,
    group: usize,
    expiry: i64,
    older: [u32; 2],
    newer: [u32; 2],
}

/// The rows that a [`Policy`] keeps. Only inserts and the clock evict.
///
/// The caller numbers the `PER` groups, densely from 0. Without `PER`, every row is in group 0.
///
/// ```
/// use tumblehop::retention::{Policy, Retainer};
///
/// let mut window = Retainer::new(Policy::Rows { count: 1, slack: 1 })?;
/// let tea = window.insert(0, "tea", drop);
/// window.insert(1, "milk", drop);
/// window.update(Some(tea), 0, "green tea");
///
/// assert!(window.rows(0).chain(window.rows(1)).eq(&["green tea", "milk"]));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
pub struct Retainer<T> {
    policy: Policy,
    now: i64,
    entries: Vec<Entry<T>>,
    free: Vec<u32>,
    groups: Vec<List>,
    by_expiry: List,
}

impl<T> Retainer<T> {
    /// An empty window. Under a time policy, set its clock with [`advance`](Self::advance) first.
    ///
    /// # Errors
    /// `retention` for a count below 1; `interval` for an interval that is not positive.
    pub fn new(policy: Policy) -> Result<Self, Diagnostic> {
        let (entries, free, groups) = (Vec::new(), Vec::new(), Vec::new());
        Ok(Self {
            policy: policy.checked()?,
            now: i64::MIN,
            entries,
            free,
            groups,
            by_expiry: EMPTY,
        })
    }

    /// Adds a row, after passing the rows that it evicts to `evict`, oldest first.
    #[inline]
    pub fn insert(&mut self, group: usize, row: T, mut evict: impl FnMut(T)) -> Handle {
        for _ in 0..self.policy.evictions(self.len(group) as u64, 1) {
            self.remove(self.groups[group].oldest).map(&mut evict);
        }
        self.add(group, row)
    }

    /// Replaces the row `old`, which may have gone already, with `row` in `group`.
    ///
    /// A row that is new to its group is let in only where there is room; otherwise this returns
    /// `None`. Unless the window jumps, the row becomes the newest and its age starts again.
    pub fn update(&mut self, old: Option<Handle>, group: usize, row: T) -> Option<Handle> {
        let held = old.filter(|&handle| self.holds(handle));
        let staying = held.filter(|handle| self.entries[handle.slot as usize].group == group);
        if let Some(handle) = staying.filter(|_| self.policy.jumps()) {
            self.entries[handle.slot as usize].row = Some(row);
            return Some(handle);
        }
        held.and_then(|handle| self.remove(handle.slot));
        let fits = staying.is_some() || self.policy.has_room(self.len(group) as u64);
        fits.then(|| self.add(group, row))
    }

    /// Takes a row out, which frees its place. Returns `None` if it had gone already.
    pub fn delete(&mut self, handle: Handle) -> Option<T> {
        if self.holds(handle) { self.remove(handle.slot) } else { None }
    }

    /// Advances the clock, never backwards, and passes the expired rows to `evict`.
    pub fn advance(&mut self, now: i64, mut evict: impl FnMut(T)) {
        self.now = self.now.max(now);
        while self.next_expiry().is_some_and(|expiry| expiry <= self.now) {
            self.remove(self.by_expiry.oldest).map(&mut evict);
        }
    }

    /// When the clock will next evict a row.
    pub fn next_expiry(&self) -> Option<i64> {
        self.entries.get(self.by_expiry.oldest as usize).map(|entry| entry.expiry)
    }

    /// How many rows `group` holds.
    #[inline]
    pub fn len(&self, group: usize) -> usize {
        self.groups.get(group).map_or(0, |list| list.len as usize)
    }

    /// The rows of `group`, oldest first.
    pub fn rows(&self, group: usize) -> impl Iterator<Item = &T> {
        let oldest = self.groups.get(group).and_then(|list| self.entries.get(list.oldest as usize));
        core::iter::successors(oldest, |entry| self.entries.get(entry.newer[GROUP] as usize))
            .filter_map(|entry| entry.row.as_ref())
    }

    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        self.entries.capacity() * size_of::<Entry<T>>() + self.groups.capacity() * size_of::<List>()
    }

    fn holds(&self, handle: Handle) -> bool {
        let entry = self.entries.get(handle.slot as usize);
        entry.is_some_and(|entry| entry.generation == handle.generation && entry.row.is_some())
    }

    #[inline]
    fn add(&mut self, group: usize, row: T) -> Handle {
        if group >= self.groups.len() {
            self.groups.resize(group + 1, EMPTY);
        }
        let slot = self.free.pop().unwrap_or_else(|| {
            let (older, newer) = ([NONE; 2], [NONE; 2]);
            self.entries.push(Entry { row: None, generation: 0, group, expiry: 0, older, newer });
            self.entries.len() as u32 - 1
        });
        link(&mut self.entries, &mut self.groups[group], GROUP, slot);
        if let Some(expiry) = self.policy.expiry(self.now) {
            self.entries[slot as usize].expiry = expiry;
            link(&mut self.entries, &mut self.by_expiry, CLOCK, slot);
        }
        let entry = &mut self.entries[slot as usize];
        (entry.row, entry.group) = (Some(row), group);
        Handle { slot, generation: entry.generation }
    }

    #[inline]
    fn remove(&mut self, slot: u32) -> Option<T> {
        let entry = &mut self.entries[slot as usize];
        entry.generation = entry.generation.wrapping_add(1);
        let (row, group) = (entry.row.take(), entry.group);
        unlink(&mut self.entries, &mut self.groups[group], GROUP, slot);
        if self.policy.uses_clock() {
            unlink(&mut self.entries, &mut self.by_expiry, CLOCK, slot);
        }
        self.free.push(slot);
        row
    }
}

#[inline]
fn link<T>(entries: &mut [Entry<T>], list: &mut List, which: usize, slot: u32) {
    entries[slot as usize].older[which] = list.newest;
    entries[slot as usize].newer[which] = NONE;
    match entries.get_mut(list.newest as usize) {
        Some(newest) => newest.newer[which] = slot,
        None => list.oldest = slot,
    }
    list.newest = slot;
    list.len += 1;
}

#[inline]
fn unlink<T>(entries: &mut [Entry<T>], list: &mut List, which: usize, slot: u32) {
    let (older, newer) = (entries[slot as usize].older[which], entries[slot as usize].newer[which]);
    match entries.get_mut(older as usize) {
        Some(entry) => entry.newer[which] = newer,
        None => list.oldest = newer,
    }
    match entries.get_mut(newer as usize) {
        Some(entry) => entry.older[which] = older,
        None => list.newest = older,
    }
    list.len -= 1;
}
