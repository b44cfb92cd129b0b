//! Finds the windows of a grid. A calendar's are slow to compute, so it remembers them.

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;

use super::{Grid, LocalGrid};
use crate::time::{DAY, LONGEST};
use crate::window::{MAX, Window};
use crate::zone::Zone;

/// Over twenty years of days. A cache that grows past this is cleared.
const MAX_CACHED_SLICES: usize = 8192;

/// A stretch of time in which no window starts or ends: all of it is in the same windows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Slice {
    pub bounds: Window,
    /// The first window that ends after the slice's start. It contains the slice, unless none does.
    pub first: Window,
    /// The end of the last window that starts before the slice's end.
    pub last_end: i64,
}

impl Slice {
    /// The ends of the windows that contain it.
    #[inline]
    pub fn ends(&self) -> Range<i64> {
        self.first.end..self.last_end + 1
    }
}

pub struct WindowFinder {
    grid: Grid,
    /// Both are only for a calendar. The slices are in order.
    zone: Option<Zone>,
    slices: Vec<Slice>,
}

impl WindowFinder {
    pub fn new(grid: Grid) -> Self {
        Self { grid, zone: None, slices: Vec::new() }
    }

    pub fn grid(&self) -> &Grid {
        &self.grid
    }

    #[inline]
    pub fn slice(&mut self, time: i64) -> Slice {
        match self.grid {
            Grid::Absolute(fixed) => {
                let numbers = fixed.numbers(time);
                let first = fixed.window(numbers.start);
                let last_end = first.end + (numbers.end - 1 - numbers.start) * fixed.step();
                Slice { bounds: fixed.slice(time), first, last_end }
            }
            Grid::Local(local) => self.local_slice(&local, time),
        }
    }

    #[inline(never)]
    fn local_slice(&mut self, local: &LocalGrid, time: i64) -> Slice {
        let position = self.slices.partition_point(|slice| slice.bounds.end <= time);
        if let Some(known) = self.slices.get(position).filter(|it| it.bounds.contains(time)) {
            return *known;
        }
        let zone = self.zone.get_or_insert_with(|| local.zone.into());
        // No row is this far out, but a watermark may be.
        let computed = Some(time).filter(|time| time.abs() <= MAX + 2 * LONGEST);
        let Some(slice) = computed.and_then(|time| local.slice(zone, time)) else {
            let bounds = Window { start: time, end: time + 1 };
            return Slice { bounds, first: bounds, last_end: time };
        };
        // Short slices are too many to keep, and the zone's own cache of days serves them.
        if self.slices.len() == MAX_CACHED_SLICES || local.step.length_range()[0] < DAY {
            self.slices.clear();
        }
        self.slices.insert(position.min(self.slices.len()), slice);
        slice
    }

    #[inline]
    pub fn first_ending_after(&mut self, time: i64) -> Window {
        match self.grid {
            Grid::Absolute(fixed) => fixed.window(fixed.first_ending_after(time)),
            Grid::Local(local) => self.local_slice(&local, time).first,
        }
    }

    /// The window after one of this grid's.
    #[inline]
    pub fn after(&mut self, window: Window) -> Window {
        match self.grid {
            // This saves a slow division.
            Grid::Absolute(fixed) if !fixed.is_cumulative() => {
                Window { start: window.start + fixed.step(), end: window.end + fixed.step() }
            }
            _ => self.first_ending_after(window.end),
        }
    }

    /// The windows whose ends are in `ends`, ascending.
    pub fn ending_in(&mut self, ends: Range<i64>) -> impl Iterator<Item = Window> {
        let first = self.first_ending_after(ends.start - 1);
        self.windows_from(first, ends.end - 1)
    }

    /// `first` and the windows after it, as long as they end by `last_end`.
    #[inline]
    pub fn windows_from(&mut self, first: Window, last_end: i64) -> impl Iterator<Item = Window> {
        let next = move |&window: &Window| (window.end < last_end).then(|| self.after(window));
        core::iter::successors(Some(first), next).take_while(move |window| window.end <= last_end)
    }

    /// Appends where each slice starts, of the windows from `first` to the one that ends at
    /// `last_end`.
    pub fn slice_starts(&mut self, first: Window, last_end: i64, starts: &mut Vec<i64>) {
        if let Grid::Absolute(fixed) = self.grid {
            return starts.extend(fixed.slice_starts_between(first.start, last_end));
        }
        let mut start = first.start;
        while start < last_end {
            starts.push(start);
            start = self.slice(start).bounds.end;
        }
    }

    /// The memory that it holds, beside the zone's small cache.
    pub fn bytes(&self) -> usize {
        self.slices.capacity() * size_of::<Slice>()
    }
}
