//! Builds windows from rows as they come, out of order by at most a given lateness.
//!
//! ```text
//! insert ─ pending, by time ─┬─ each key's open rows ─ closed windows
//!                        watermark
//! ```
//!
//! A row waits until the watermark reaches it, since no earlier one can come after that. So each
//! key gets its rows in time order, sessions never merge, and a key has one next window to close.

use alloc::collections::{BTreeMap, BinaryHeap};
use core::cmp::Ordering;

use tumblehop_diagnostics::prelude::*;

use super::{Fixed, MAX, Session, Window};
use crate::grid::{Grid, WindowFinder};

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
    assigner: Assigner,
    lateness: i64,
    watermark: i64,
    /// How many rows have been held. It keeps rows with equal times in order of arrival.
    arrivals: u64,
    state: State<K, T>,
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

impl<K: Ord + Clone, T: Clone> LiveWindows<K, T> {
    /// TUMBLE, HOP or CUMULATE. A row is cloned for each of its windows but the last.
    pub fn fixed(windows: Fixed) -> Self {
        Self::grid(Grid::Absolute(windows))
    }

    /// SESSION, for each key apart.
    pub fn sessions(session: Session) -> Self {
        Self::new(Assigner::Sessions(session))
    }

    #[doc(hidden)]
    pub fn grid(grid: Grid) -> Self {
        Self::new(Assigner::Grid(Box::new(WindowFinder::new(grid))))
    }

    fn new(assigner: Assigner) -> Self {
        let state = State { events: BinaryHeap::new(), open: BTreeMap::new() };
        Self { assigner, lateness: 0, watermark: i64::MIN, arrivals: 0, state }
    }

    /// How far the watermark trails the latest time. The default is 0. With `u64::MAX`, only
    /// [`advance`](Self::advance) moves it.
    #[must_use]
    pub fn lateness(self, lateness: u64) -> Self {
        Self { lateness: lateness.try_into().unwrap_or(i64::MAX), ..self }
    }

    /// Adds a row, and moves the watermark by its time.
    pub fn insert(&mut self, key: K, time: i64, row: T) -> Inserted<T> {
        if !(-MAX..=MAX).contains(&time) {
            return Inserted::InNoWindow(row);
        } else if time < self.watermark {
            return Inserted::Late(row);
        }
        self.advance(time.saturating_sub(self.lateness));
        if !self.assigner.first_window(time).contains(time) {
            return Inserted::InNoWindow(row);
        }
        self.arrivals += 1;
        self.state.events.push(Event { time, arrival: self.arrivals, key, row: Some(row) });
        Inserted::Held
    }

    /// Sets the watermark, which never goes back. Call it when no rows come, so that windows still
    /// close.
    pub fn advance(&mut self, watermark: i64) {
        self.watermark = self.watermark.max(watermark);
    }

    /// Closes every window. Any later row is late.
    pub fn end(&mut self) {
        self.advance(i64::MAX);
    }

    /// No row before this time is taken any more.
    pub fn watermark(&self) -> i64 {
        self.watermark
    }

    /// Takes out the closed window that ends first. Of those that end together, the least key's
    /// comes first.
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
        self.state.pop_closed(&mut self.assigner, self.watermark)
    }

    /// Copies of the windows that have not been taken out, as they would be if no more rows came.
    pub fn current(&mut self) -> Vec<WindowRows<K, T>> {
        self.iter_current().collect()
    }

    #[doc(hidden)]
    pub fn iter_current(&mut self) -> impl Iterator<Item = WindowRows<K, T>> {
        let mut state = self.state.clone();
        core::iter::from_fn(move || state.pop_closed(&mut self.assigner, i64::MAX))
    }
}

enum Assigner {
    Grid(Box<WindowFinder>),
    Sessions(Session),
}

impl Assigner {
    /// The first window of a key whose first row is at `time`.
    fn first_window(&mut self, time: i64) -> Window {
        match self {
            Self::Grid(finder) => finder.first_ending_after(time),
            Self::Sessions(session) => session.window(time, time),
        }
    }

    /// The first time at which no row can join `window`.
    fn closing_time(&self, window: Window) -> i64 {
        match self {
            Self::Sessions(session) if session.is_inclusive() => {
                (window.end + 1).min(session.latest_end(window.start))
            }
            _ => window.end,
        }
    }
}

#[derive(Clone)]
struct State<K, T> {
    /// The pending rows, and one timer for each key in `open`.
    events: BinaryHeap<Event<K, T>>,
    open: BTreeMap<K, OpenWindow<T>>,
}

/// A key's next window to close, with its rows so far.
#[derive(Clone)]
struct OpenWindow<T> {
    window: Window,
    times: Vec<i64>,
    rows: Vec<T>,
}

impl<K: Ord + Clone, T: Clone> State<K, T> {
    fn pop_closed(&mut self, assigner: &mut Assigner, watermark: i64) -> Option<WindowRows<K, T>> {
        while self.events.peek()?.time <= watermark {
            let Event { time, key, row, .. } = self.events.pop()?;
            if let Some(row) = row {
                self.add(assigner, key, time, row);
                continue;
            }
            let closing_time = assigner.closing_time(self.open.get(&key)?.window);
            if closing_time <= time {
                return self.close(assigner, key);
            }
            // The session has grown since its timer was set.
            self.events.push(Event::timer(closing_time, key));
        }
        None
    }

    fn add(&mut self, assigner: &mut Assigner, key: K, time: i64, row: T) {
        if let Some(open) = self.open.get_mut(&key) {
            if let Assigner::Sessions(session) = assigner {
                open.window = session.window(open.window.start, time);
            }
            open.times.push(time);
            open.rows.push(row);
        } else {
            let window = assigner.first_window(time);
            self.events.push(Event::timer(assigner.closing_time(window), key.clone()));
            self.open.insert(key, OpenWindow { window, times: vec![time], rows: vec![row] });
        }
    }

    fn close(&mut self, assigner: &mut Assigner, key: K) -> Option<WindowRows<K, T>> {
        let open = self.open.get_mut(&key)?;
        let window = open.window;
        if let Assigner::Grid(finder) = assigner {
            open.window = finder.after(window);
            let evicted = open.times.partition_point(|&time| time < open.window.start);
            if evicted < open.rows.len() {
                open.times.drain(..evicted);
                let kept = open.rows[evicted..].to_vec();
                let rows = core::mem::replace(&mut open.rows, kept);
                self.events.push(Event::timer(open.window.end, key.clone()));
                return Some(WindowRows { key, window, rows, evicted });
            }
        }
        let rows = self.open.remove(&key)?.rows;
        Some(WindowRows { key, window, evicted: rows.len(), rows })
    }
}

/// A pending row, or without one the timer of a key's open window. The earliest is the greatest.
#[derive(Clone)]
struct Event<K, T> {
    time: i64,
    /// 0 for a timer, since a window does not hold the rows at its end.
    arrival: u64,
    key: K,
    row: Option<T>,
}

impl<K, T> Event<K, T> {
    fn timer(time: i64, key: K) -> Self {
        Self { time, arrival: 0, key, row: None }
    }
}

impl<K: Ord, T> Ord for Event<K, T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.arrival, &other.key).cmp(&(self.time, self.arrival, &self.key))
    }
}

impl<K: Ord, T> PartialOrd for Event<K, T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<K: Ord, T> PartialEq for Event<K, T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<K: Ord, T> Eq for Event<K, T> {}
