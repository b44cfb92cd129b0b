//! Builds windows from rows as they come, for keys that are numbered densely from 0.
//!
//! ```text
//! insert ─ pending, by time ─┬─ each key's open rows ─ closed windows
//!                        watermark
//! ```
//!
//! A row waits until the watermark reaches it, since no earlier one can come after that. So each
//! key gets its rows in time order, sessions never merge, and a key has one next window to close.

use alloc::collections::BinaryHeap;
use core::cmp::Ordering;

use tumblehop_diagnostics::prelude::*;

use super::{Inserted, WindowRows};
use crate::grid::{Grid, WindowFinder};
use crate::window::{MAX, Session, Window};

/// [`LiveWindows`](super::LiveWindows) without its map of keys and its lateness: only `advance`
/// moves the watermark. The binding numbers keys itself, and the map would add 3 kB to its wasm.
#[doc(hidden)]
pub struct DenseLiveWindows<T> {
    assigner: Assigner,
    watermark: i64,
    /// How many rows have been held. It keeps rows with equal times in order of arrival.
    arrivals: u64,
    state: State<T>,
}

#[doc(hidden)]
impl<T: Clone> DenseLiveWindows<T> {
    pub fn grid(grid: Grid) -> Self {
        Self::new(Assigner::Grid(Box::new(WindowFinder::new(grid))))
    }

    pub fn sessions(session: Session) -> Self {
        Self::new(Assigner::Sessions(session))
    }

    fn new(assigner: Assigner) -> Self {
        let state = State { events: BinaryHeap::new(), open: Vec::new() };
        Self { assigner, watermark: i64::MIN, arrivals: 0, state }
    }

    pub fn insert(&mut self, key: usize, time: i64, row: T) -> Inserted<T> {
        let is_in_range = (-MAX..=MAX).contains(&time);
        if is_in_range && time < self.watermark {
            return Inserted::Late(row);
        } else if !is_in_range || !self.assigner.first_window(time).contains(time) {
            return Inserted::InNoWindow(row);
        }
        self.arrivals += 1;
        self.state.events.push(Event { time, arrival: self.arrivals, key, row: Some(row) });
        Inserted::Held
    }

    pub fn advance(&mut self, watermark: i64) {
        self.watermark = self.watermark.max(watermark);
    }

    pub fn watermark(&self) -> i64 {
        self.watermark
    }

    pub fn pop_closed(&mut self) -> Option<WindowRows<usize, T>> {
        self.state.pop_closed(&mut self.assigner, self.watermark)
    }

    pub fn current(&mut self) -> impl Iterator<Item = WindowRows<usize, T>> {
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
struct State<T> {
    /// The pending rows, and one timer for each open window.
    events: BinaryHeap<Event<T>>,
    /// By key.
    open: Vec<Option<OpenWindow<T>>>,
}

/// A key's next window to close, with its rows so far.
#[derive(Clone)]
struct OpenWindow<T> {
    window: Window,
    times: Vec<i64>,
    rows: Vec<T>,
}

impl<T: Clone> State<T> {
    fn pop_closed(
        &mut self,
        assigner: &mut Assigner,
        watermark: i64,
    ) -> Option<WindowRows<usize, T>> {
        while self.events.peek()?.time <= watermark {
            let Event { time, key, row, .. } = self.events.pop()?;
            if let Some(row) = row {
                self.add(assigner, key, time, row);
                continue;
            }
            let closing_time = assigner.closing_time(self.open[key].as_ref()?.window);
            if closing_time <= time {
                return self.close(assigner, key);
            }
            // The session has grown since its timer was set.
            self.events.push(Event::timer(closing_time, key));
        }
        None
    }

    fn add(&mut self, assigner: &mut Assigner, key: usize, time: i64, row: T) {
        while self.open.len() <= key {
            self.open.push(None);
        }
        if let Some(open) = &mut self.open[key] {
            if let Assigner::Sessions(session) = assigner {
                open.window = session.window(open.window.start, time);
            }
            open.times.push(time);
            open.rows.push(row);
        } else {
            let window = assigner.first_window(time);
            self.events.push(Event::timer(assigner.closing_time(window), key));
            self.open[key] = Some(OpenWindow { window, times: vec![time], rows: vec![row] });
        }
    }

    fn close(&mut self, assigner: &mut Assigner, key: usize) -> Option<WindowRows<usize, T>> {
        let open = self.open[key].as_mut()?;
        let window = open.window;
        if let Assigner::Grid(finder) = assigner {
            open.window = finder.after(window);
            let evicted = open.times.partition_point(|&time| time < open.window.start);
            if evicted < open.rows.len() {
                open.times.drain(..evicted);
                let kept = open.rows[evicted..].to_vec();
                let rows = core::mem::replace(&mut open.rows, kept);
                self.events.push(Event::timer(open.window.end, key));
                return Some(WindowRows { key, window, rows, evicted });
            }
        }
        let rows = self.open[key].take()?.rows;
        Some(WindowRows { key, window, evicted: rows.len(), rows })
    }
}

/// A pending row, or without one the timer of a key's open window. The earliest is the greatest.
#[derive(Clone)]
struct Event<T> {
    time: i64,
    /// 0 for a timer, since a window does not hold the rows at its end.
    arrival: u64,
    key: usize,
    row: Option<T>,
}

impl<T> Event<T> {
    fn timer(time: i64, key: usize) -> Self {
        Self { time, arrival: 0, key, row: None }
    }
}

impl<T> Ord for Event<T> {
    fn cmp(&self, other: &Self) -> Ordering {
        (other.time, other.arrival, other.key).cmp(&(self.time, self.arrival, self.key))
    }
}

impl<T> PartialOrd for Event<T> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<T> PartialEq for Event<T> {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl<T> Eq for Event<T> {}
