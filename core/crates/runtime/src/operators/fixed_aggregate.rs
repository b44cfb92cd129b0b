//! TUMBLE, HOP or CUMULATE fused with the `GROUP BY` over it. A row goes into one slice, however
//! many windows it is in, and a window is worked out from its slices when it is next wanted.
//!
//! ```text
//! slices    | a | b | c | d |
//! windows   [ a + b + c )
//!               [ b + c + d )
//! ```
//!
//! The result is the keys, the three bounds, then the calls.

use core::ops::Range;

use tumblehop_data::{Batch, Cell, OrderKey};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::window::Window;

use super::Operator;
use super::assign::Windows;
use super::results::Results;
use super::slices::Slices;
use super::slide::TwoStacks;
use super::window_rows::WindowRows;
use crate::accumulate::{Accumulators, Changes};
use crate::context::Context;
use crate::state::{KeyedRows, NONE, Schedule, StateVisitor, sorted};

const NOWHERE: Window = Window { start: 0, end: 0 };
/// Windows are read in runs of about this many, which keeps the scratch slots in the cache.
const RUN: usize = 1024;

/// A slice that has changed since the last flush, and the numbers of its open windows.
#[derive(Clone)]
struct Dirty {
    slot: u32,
    key: u32,
    start: i64,
    windows: Range<i64>,
}

pub struct FixedAggregate {
    windows: Windows,
    key_columns: Vec<usize>,
    keys: KeyedRows,
    /// For each key, the slice that its last row went to, and its slot, while that is dirty.
    recent: Vec<(Window, u32)>,
    /// The last slice that any row was in, and its open windows. It saves some slow divisions.
    last_slice: (Window, Range<i64>),
    slices: Slices,
    accumulators: Accumulators,
    /// Slices by the number of their last window.
    schedule: Schedule,
    dirty: Vec<Dirty>,
    is_dirty: Vec<bool>,
    slide: TwoStacks,
    wanted: WindowRows,
    results: Results,
    /// Keys that may have no slice.
    doubtful_keys: Vec<u32>,
    slots: Vec<u32>,
}

impl FixedAggregate {
    pub fn new(windows: Windows, keys: Vec<usize>, accumulators: Accumulators, seed: u64) -> Self {
        let end = keys.len() + 1;
        let result_key = (0..keys.len()).chain([end]).collect();
        let width = keys.len() + 3 + accumulators.width();
        Self {
            results: Results::new(width, result_key, windows.marks.map(|_| end), seed),
            keys: KeyedRows::keys(keys.len(), seed),
            slices: Slices::new(seed),
            key_columns: keys,
            windows,
            accumulators,
            recent: Vec::new(),
            last_slice: (NOWHERE, 0..0),
            schedule: Schedule::default(),
            dirty: Vec::new(),
            is_dirty: Vec::new(),
            slide: TwoStacks::default(),
            wanted: WindowRows::default(),
            doubtful_keys: Vec::new(),
            slots: Vec::new(),
        }
    }

    /// The slot for a row that is not in its key's recent slice; `NONE` if it has no open window.
    #[inline(never)]
    fn find_slice(&mut self, key: u32, time: Cell, cx: &mut Context) -> u32 {
        if !self.last_slice.0.contains(time.0) {
            let open = self.windows.open(time, cx);
            if open.is_empty() {
                self.doubtful_keys.push(key);
                return NONE;
            }
            self.last_slice = (self.windows.fixed.slice(time.0), open);
        }
        let (slice, windows) = self.last_slice.clone();
        let slot = self.slices.find(key, slice.start).unwrap_or_else(|| {
            let slot = self.slices.add(key, slice.start);
            if self.windows.marks.is_some() {
                self.schedule.add(Cell(windows.end - 1), slot);
            }
            slot
        });
        self.recent[key as usize] = (slice, slot);
        if !core::mem::replace(&mut self.is_dirty[slot as usize], true) {
            self.dirty.push(Dirty { slot, key, start: slice.start, windows });
        }
        slot
    }

    fn remove_slice(&mut self, slot: u32) {
        self.accumulators.clear(slot);
        let key = self.slices.remove(slot);
        self.release_key(key);
    }

    fn release_key(&mut self, key: u32) {
        if self.slices.count(key) == 0 && self.keys.holds(key) {
            self.keys.remove(key);
        }
    }

    /// Works out the windows that are wanted so far.
    fn read_windows(&mut self, cx: &mut Context) {
        if !self.slide.steps.is_empty() {
            self.accumulators.resize(self.slide.next_slot as usize);
            self.accumulators.combine(&self.slide.steps, cx.pool());
        }
        self.wanted.read(&self.keys, &self.accumulators, &mut self.results.current, cx);
        self.accumulators.resize(self.slices.capacity());
        self.slide.steps.clear();
        self.slide.next_slot = self.slices.capacity() as u32;
    }

    /// Puts the dirty slices in order of key and time.
    fn sort_dirty(&mut self, cx: &Context) {
        let keys = self.dirty.iter().map(|dirty| Cell(dirty.key.into())).collect();
        let starts = self.dirty.iter().map(|dirty| Cell(dirty.start)).collect();
        let names = Batch { ops: Vec::new(), columns: vec![keys, starts] };
        let all = (0..self.dirty.len() as u32).collect();
        let order = sorted(all, &names, &[0, 1].map(OrderKey::ascending), cx.pool());
        self.dirty = order.into_iter().map(|at| self.dirty[at as usize].clone()).collect();
    }

    /// Where windows overlap, works out every window of every dirty slice.
    fn combine_slices(&mut self, cx: &mut Context) -> Result<()> {
        self.sort_dirty(cx);
        self.slide.next_slot = self.slices.capacity() as u32;
        let (fixed, dirty) = (self.windows.fixed, core::mem::take(&mut self.dirty));
        let (mut starts, mut slots) = (Vec::new(), Vec::new());
        for of_key in dirty.chunk_by(|a, b| a.key == b.key) {
            let key = of_key[0].key;
            for run in of_key.chunk_by(|a, b| b.windows.start < a.windows.end) {
                let windows = run[0].windows.start..run[run.len() - 1].windows.end;
                cx.afford(&self.results.current, (windows.end - windows.start) as u64)?;
                starts.clear();
                slots.clear();
                if of_key.len() == self.slices.count(key) {
                    starts.extend(run.iter().map(|dirty| dirty.start));
                    slots.extend(run.iter().map(|dirty| dirty.slot));
                } else {
                    for start in fixed.slice_starts(windows.clone()) {
                        if let Some(slot) = self.slices.find(key, start) {
                            starts.push(start);
                            slots.push(slot);
                        }
                    }
                }

                self.slide.restart();
                let mut inside = 0..0;
                for window in windows.map(|number| fixed.window(number)) {
                    let is_before =
                        |at: usize, time| starts.get(at).is_some_and(|&start| start < time);
                    while is_before(inside.start, window.start) {
                        inside.start += 1;
                    }
                    while is_before(inside.end, window.end) {
                        inside.end += 1;
                    }
                    self.wanted.push(key, window, self.slide.window(&slots, inside.clone()));
                }
                if self.wanted.len() >= RUN {
                    self.read_windows(cx);
                }
            }
        }
        self.dirty = dirty;
        Ok(())
    }
}

impl Operator for FixedAggregate {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.windows.trace(batch, cx);
        let mut slots = core::mem::take(&mut self.slots);
        self.keys.number_all(batch, &self.key_columns, &mut slots);
        self.recent.resize(self.keys.capacity(), (NOWHERE, NONE));
        self.slices.make_room_for_keys(self.keys.capacity());
        self.is_dirty.resize(self.slices.capacity() + batch.len(), false);
        for (slot, &time) in slots.iter_mut().zip(&batch.columns[self.windows.time]) {
            *slot = match self.recent[*slot as usize] {
                (slice, recent) if slice.contains(time.0) => recent,
                _ => self.find_slice(*slot, time, cx),
            };
        }
        while let Some(key) = self.doubtful_keys.pop() {
            self.release_key(key);
        }
        self.accumulators.resize(self.slices.capacity());
        self.accumulators.update(Changes::new(batch, &slots), cx.pool());
        self.slots = slots;
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        if self.windows.fixed.overlaps() {
            self.combine_slices(cx)?;
        } else {
            cx.afford(&self.results.current, self.dirty.len() as u64)?;
            for dirty in &self.dirty {
                self.wanted.push(
                    dirty.key,
                    self.windows.fixed.window(dirty.windows.start),
                    dirty.slot,
                );
            }
        }
        self.read_windows(cx);
        self.results.publish(out, cx);
        if cx.is_ending {
            return Ok(());
        }

        while let Some(Dirty { slot, key, windows, .. }) = self.dirty.pop() {
            self.is_dirty[slot as usize] = false;
            self.recent[key as usize].0 = NOWHERE;
            if self.accumulators.is_empty(slot) {
                self.schedule.remove(Cell(windows.end - 1), slot);
                self.remove_slice(slot);
            }
        }
        if self.windows.advance(cx) {
            self.last_slice.0 = NOWHERE;
            while let Some(slot) = self.schedule.take_before(self.windows.first_open) {
                self.remove_slice(slot);
            }
            let first_open = self.windows.fixed.window(self.windows.first_open);
            self.results.forget_before(first_open.end, &mut |_| {});
        }
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.keys.visit_state(audit);
        self.slices.visit_state(audit);
        self.accumulators.visit_state(audit);
        self.schedule.visit_state(audit);
        self.results.visit_state(audit);
        audit.list(&self.recent);
        audit.list(&self.dirty);
        audit.list(&self.is_dirty);
    }
}
