//! Builds windows from rows as they come, out of order by at most a given lateness.

mod dense;

use alloc::collections::BTreeMap;

pub use dense::DenseLiveWindows;
use tumblehop_diagnostics::prelude::*;

use super::{Fixed, MAX, Session, Window};
use crate::grid::Grid;

/// Puts rows in windows one at a time, and gives each window once no later row can change it.
///
/// The watermark is the latest time so far, less the [lateness](Self::lateness). A row behind it is
/// late, and a window closes when it reaches the window's end. These are the rules of `LATENESS`
/// with `EMIT FINAL`. A key is forgotten with its last window.
///
/// ```
/// use tumblehop::window::{Inserted, LiveWindows, Session, Window};
///
/// // Ten quiet minutes end a visit, and clicks are at most one minute out of order.
/// let mut visits = LiveWindows::sessions(Session::new(10)?).lateness(1);
/// assert_eq!(visits.insert("ann", 1, "/cart"), Inserted::Held);
/// assert_eq!(visits.insert("ann", 0, "/home"), Inserted::Held);
/// assert_eq!(visits.pop_closed(), None);
///
/// assert_eq!(visits.insert("bob", 12, "/home"), Inserted::Held);
/// let visit = visits.pop_closed().unwrap();
/// assert_eq!((visit.key, visit.window), ("ann", Window { start: 0, end: 11 }));
/// assert_eq!(visit.rows, ["/home", "/cart"]);
///
/// assert_eq!(visits.insert("ann", 5, "/help"), Inserted::Late("/help"));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
pub struct LiveWindows<K, T> {
    windows: DenseLiveWindows<T>,
    lateness: i64,
    /// The id under which `windows` knows each key that has rows, and the reverse.
    ids: BTreeMap<K, usize>,
    keys: Vec<Option<KeyEntry<K>>>,
    free_ids: Vec<usize>,
}

struct KeyEntry<K> {
    key: K,
    held_rows: usize,
}

/// What [`LiveWindows::insert`] did with a row.
///
/// ```
/// use tumblehop::window::{Fixed, Inserted, LiveWindows};
///
/// // The first minute of every ten.
/// let mut samples = LiveWindows::fixed(Fixed::hop(10, 1)?);
/// assert_eq!(samples.insert((), 10, 'a'), Inserted::Held);
/// assert_eq!(samples.insert((), 15, 'b'), Inserted::InNoWindow('b'));
/// assert_eq!(samples.insert((), 10, 'c'), Inserted::Late('c'));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use = "a row that is not held is handed back"]
pub enum Inserted<T> {
    /// It is kept until its last window closes.
    Held,
    /// It is behind the watermark, and changed nothing.
    Late(T),
    /// It falls between the windows of a HOP, or is further from 0 than [`MAX`].
    InNoWindow(T),
}

/// One key's rows in one window.
///
/// ```
/// use tumblehop::window::{Fixed, LiveWindows, WindowRows};
///
/// let mut sales = LiveWindows::fixed(Fixed::tumble(60)?);
/// _ = sales.insert("north", 5, 2.5);
/// let [WindowRows { key, window, rows, .. }] = &sales.current()[..] else { unreachable!() };
/// assert_eq!((*key, window.end, &rows[..]), ("north", 60, &[2.5][..]));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct WindowRows<K, T> {
    /// The key that the rows were inserted under.
    pub key: K,
    /// Its bounds.
    pub window: Window,
    /// By time, and with equal times in order of arrival.
    pub rows: Vec<T>,
    /// How many of the first rows are in no later window.
    #[doc(hidden)]
    pub evicted: usize,
}

impl<T> WindowRows<usize, T> {
    fn with_key<K>(self, key: K) -> WindowRows<K, T> {
        let Self { window, rows, evicted, .. } = self;
        WindowRows { key, window, rows, evicted }
    }
}

impl<K: Ord + Clone, T: Clone> LiveWindows<K, T> {
    /// TUMBLE, HOP or CUMULATE. A row is cloned for each of its windows but the last.
    pub fn fixed(windows: Fixed) -> Self {
        Self::new(DenseLiveWindows::grid(Grid::Absolute(windows)))
    }

    /// SESSION, for each key apart.
    pub fn sessions(session: Session) -> Self {
        Self::new(DenseLiveWindows::sessions(session))
    }

    fn new(windows: DenseLiveWindows<T>) -> Self {
        Self { windows, lateness: 0, ids: BTreeMap::new(), keys: Vec::new(), free_ids: Vec::new() }
    }

    /// How far the watermark trails the latest time. The default is 0. With `u64::MAX`, only
    /// [`advance`](Self::advance) moves it.
    #[must_use]
    pub fn lateness(self, lateness: u64) -> Self {
        Self { lateness: lateness.try_into().unwrap_or(i64::MAX), ..self }
    }

    /// Adds a row, and moves the watermark by its time.
    pub fn insert(&mut self, key: K, time: i64, row: T) -> Inserted<T> {
        let known = self.ids.get(&key).copied();
        let id = known.or(self.free_ids.last().copied()).unwrap_or(self.keys.len());
        let inserted = self.windows.insert(id, time, row);
        if (-MAX..=MAX).contains(&time) {
            self.advance(time.saturating_sub(self.lateness));
        }
        if matches!(inserted, Inserted::Held) {
            if known.is_none() {
                if self.free_ids.pop().is_none() {
                    self.keys.push(None);
                }
                self.ids.insert(key.clone(), id);
            }
            self.keys[id].get_or_insert(KeyEntry { key, held_rows: 0 }).held_rows += 1;
        }
        inserted
    }

    /// Sets the watermark, which never goes back. Call it when no rows come, so that windows still
    /// close.
    pub fn advance(&mut self, watermark: i64) {
        self.windows.advance(watermark);
    }

    /// Closes every window. Any later row is late.
    pub fn end(&mut self) {
        self.advance(i64::MAX);
    }

    /// No row before this time is taken any more.
    pub fn watermark(&self) -> i64 {
        self.windows.watermark()
    }

    /// Takes out the closed window that ends first.
    ///
    /// ```
    /// use tumblehop::window::{Fixed, LiveWindows};
    ///
    /// let mut windows = LiveWindows::fixed(Fixed::hop(5, 10)?);
    /// _ = (windows.insert((), 1, 'a'), windows.insert((), 6, 'b'));
    /// windows.end();
    /// let closed = std::iter::from_fn(|| windows.pop_closed());
    /// assert!(closed.map(|it| String::from_iter(it.rows)).eq(["a", "ab", "b"]));
    /// # Ok::<(), tumblehop::Diagnostic>(())
    /// ```
    pub fn pop_closed(&mut self) -> Option<WindowRows<K, T>> {
        let closed = self.windows.pop_closed()?;
        let (id, entry) = (closed.key, self.keys[closed.key].as_mut()?);
        entry.held_rows -= closed.evicted;
        let closed = closed.with_key(entry.key.clone());
        if entry.held_rows == 0 {
            self.ids.remove(&closed.key);
            self.keys[id] = None;
            self.free_ids.push(id);
        }
        Some(closed)
    }

    /// Copies of the windows that have not been taken out, as they would be if no more rows came.
    pub fn current(&mut self) -> Vec<WindowRows<K, T>> {
        let with_key = |open: WindowRows<usize, T>| {
            let key = self.keys[open.key].as_ref()?.key.clone();
            Some(open.with_key(key))
        };
        self.windows.current().filter_map(with_key).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sessions_are_those_of_all_the_rows_that_were_not_late() {
        let gap = Session::new(4).unwrap();
        for session in [gap, gap.inclusive(), gap.inclusive().with_max_duration(9).unwrap()] {
            let mut live = LiveWindows::sessions(session).lateness(3);
            let (mut accepted, mut closed) = (Vec::new(), Vec::new());
            for step in 0..2000_i64 {
                let (key, time) = (step * step / 3 % 7 + step / 100, step - step * step % 11);
                if live.insert(key, time, time) == Inserted::Held {
                    accepted.push((key, time));
                }
                closed.extend(core::iter::from_fn(|| live.pop_closed()));
            }
            assert!(live.keys.len() <= 8, "keys are forgotten");
            closed.extend(live.current());
            assert_eq!(closed.iter().map(|it| it.rows.len()).sum::<usize>(), accepted.len());
            for key in 0..27 {
                let times = accepted.iter().filter(|row| row.0 == key).map(|row| row.1);
                let windows = closed.iter().filter(|it| it.key == key).map(|it| it.window);
                assert!(windows.eq(session.windows(times)), "key {key}");
            }
        }
    }
}
