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

use super::Operator;
use super::assign::Windows;
use super::results::Results;
use super::slide::Slide;
use super::window_marks::bounds;
use crate::data::{Batch, Cell};
use crate::engine::accumulate::{Accumulators, Changes};
use crate::engine::context::Context;
use crate::engine::state::OrderKey;
use crate::engine::state::{Audit, KeyedRows, NONE, Schedule, beside, sorted};
use crate::prelude::*;
use crate::window::Window;

const NOWHERE: Window = Window { start: 0, end: 0 };
/// Windows are read in runs of about this many, which keeps the scratch slots in the cache.
const RUN: usize = 1024;

#[derive(Clone, Copy)]
struct Key {
    /// The slice that its last row went to, and most likely its next. It is dirty already.
    recent: Window,
    recent_slot: u32,
    slices: u32,
}

/// A slice that has changed since the last flush.
#[derive(Clone)]
struct Dirty {
    slot: u32,
    key: u32,
    windows: Range<i64>,
}

pub struct FixedAggregate {
    windows: Windows,
    key_columns: Vec<usize>,
    keys: KeyedRows,
    key_states: Vec<Key>,
    /// A key's number and a slice's start. Its slot is that of its accumulators.
    slices: KeyedRows,
    accumulators: Accumulators,
    /// Slices by the number of their last window.
    schedule: Schedule,
    results: Results,
    dirty: Vec<Dirty>,
    is_dirty: Vec<bool>,
    /// The last slice that any row was in, and its open windows. It saves some slow divisions.
    recent: (Window, Range<i64>),
    slots: Vec<u32>,
    slide: Slide,
}

impl FixedAggregate {
    pub fn new(windows: Windows, keys: Vec<usize>, accumulators: Accumulators, seed: u64) -> Self {
        let end = keys.len() + 1;
        let result_key = (0..keys.len()).chain([end]).collect();
        let width = keys.len() + 3 + accumulators.width();
        Self {
            results: Results::new(width, result_key, windows.marks.map(|_| end), seed),
            keys: KeyedRows::keys(keys.len(), seed),
            slices: KeyedRows::keys(2, seed),
            key_columns: keys,
            windows,
            accumulators,
            key_states: Vec::new(),
            schedule: Schedule::default(),
            dirty: Vec::new(),
            is_dirty: Vec::new(),
            recent: (NOWHERE, 0..0),
            slots: Vec::new(),
            slide: Slide::default(),
        }
    }

    /// The slot for a row that is not in its key's recent slice; `NONE` if it has no open window.
    fn find_slice(&mut self, key: u32, time: Cell, cx: &mut Context) -> u32 {
        if !self.recent.0.contains(time.0) {
            let open = self.windows.open(time, cx);
            if open.is_empty() {
                return NONE;
            }
            self.recent = (self.windows.fixed.slice(time.0), open);
        }
        let (slice, windows) = self.recent.clone();
        let name = [Cell(key.into()), Cell(slice.start)];
        let state = &mut self.key_states[key as usize];
        let slot = self.slices.find(&name).unwrap_or_else(|| {
            let slot = self.slices.add(name);
            state.slices += 1;
            if self.windows.marks.is_some() {
                self.schedule.add(Cell(windows.end - 1), slot);
            }
            slot
        });
        (state.recent, state.recent_slot) = (slice, slot);
        if !core::mem::replace(beside(&mut self.is_dirty, slot), true) {
            self.dirty.push(Dirty { slot, key, windows });
        }
        slot
    }

    fn remove_slice(&mut self, slot: u32) {
        let key = self.slices.get(slot)[0].0 as u32;
        self.slices.remove(slot);
        self.accumulators.clear(slot);
        self.key_states[key as usize].slices -= 1;
        self.release_key(key);
    }

    fn release_key(&mut self, key: u32) {
        if self.key_states[key as usize].slices == 0 && self.keys.holds(key) {
            self.keys.remove(key);
        }
    }

    /// Starts a result row, whose calls will be read from `slot`.
    fn add_result(&mut self, key: u32, window: Window, slot: u32) {
        let cells = self.keys.cells(key).chain(bounds(window));
        self.results
            .current
            .columns
            .iter_mut()
            .zip(cells)
            .for_each(|(column, cell)| column.push(cell));
        self.slots.push(slot);
    }

    fn finish_results(&mut self, cx: &mut Context) {
        if !self.slide.pairs.is_empty() {
            self.accumulators.resize(self.slide.next_slot as usize);
            self.accumulators.combine(&self.slide.pairs, cx.pool());
        }
        self.accumulators.read(&self.slots, &mut self.results.current, cx);
        self.accumulators.resize(self.slices.capacity());
        self.slide.pairs.clear();
        self.slide.next_slot = self.slices.capacity() as u32;
        self.slots.clear();
    }

    /// The windows that the dirty slices are in, as runs of one key's consecutive windows.
    fn dirty_runs(&self, cx: &Context) -> Vec<Dirty> {
        let column =
            |cell: fn(&Dirty) -> i64| self.dirty.iter().map(|dirty| Cell(cell(dirty))).collect();
        let columns = vec![column(|dirty| dirty.key.into()), column(|dirty| dirty.windows.start)];
        let (all, order) =
            ((0..self.dirty.len() as u32).collect(), [0, 1].map(OrderKey::ascending));
        let mut runs: Vec<Dirty> = Vec::new();
        for position in sorted(all, &Batch { ops: Vec::new(), columns }, &order, cx.pool()) {
            let next = &self.dirty[position as usize];
            match runs.last_mut() {
                Some(run) if run.key == next.key && next.windows.start <= run.windows.end => {
                    run.windows.end = run.windows.end.max(next.windows.end);
                }
                _ => runs.push(next.clone()),
            }
        }
        runs
    }

    /// Adds a result for each dirty window where windows overlap.
    fn combine_slices(&mut self, cx: &mut Context) -> Result<()> {
        let fixed = self.windows.fixed;
        let (mut starts, mut slices) = (Vec::new(), Vec::new());
        for Dirty { key, windows, .. } in self.dirty_runs(cx) {
            cx.afford(&self.results.current, (windows.end - windows.start) as u64)?;
            starts.clear();
            slices.clear();
            for start in fixed.slice_starts(windows.clone()) {
                if let Some(slot) = self.slices.find(&[Cell(key.into()), Cell(start)]) {
                    starts.push(start);
                    slices.push(slot);
                }
            }
            self.slide.restart();
            let mut inside = 0..0;
            for window in windows.map(|number| fixed.window(number)) {
                inside.start +=
                    starts[inside.start..].iter().take_while(|&&at| at < window.start).count();
                inside.end +=
                    starts[inside.end..].iter().take_while(|&&at| at < window.end).count();
                let slot = self.slide.window(&slices, inside.clone());
                self.add_result(key, window, slot);
            }
            if self.slots.len() >= RUN {
                self.finish_results(cx);
            }
        }
        Ok(())
    }
}

impl Operator for FixedAggregate {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, cx: &mut Context) -> Result<()> {
        self.windows.trace(batch, cx);
        let mut slots = core::mem::take(&mut self.slots);
        self.keys.number_all(batch, &self.key_columns, &mut slots);
        self.key_states
            .resize(self.keys.capacity(), Key { recent: NOWHERE, recent_slot: NONE, slices: 0 });
        let mut skipped = Vec::new();
        for (slot, &time) in slots.iter_mut().zip(&batch.columns[self.windows.time]) {
            let key = *slot;
            let state = &self.key_states[key as usize];
            if state.recent.contains(time.0) {
                *slot = state.recent_slot;
            } else {
                *slot = self.find_slice(key, time, cx);
                skipped.extend((*slot == NONE).then_some(key));
            }
        }
        skipped.into_iter().for_each(|key| self.release_key(key));
        self.accumulators.resize(self.slices.capacity());
        self.accumulators.update(Changes::new(batch, &slots), cx.pool());
        slots.clear();
        self.slots = slots;
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.slide.next_slot = self.slices.capacity() as u32;
        if self.windows.fixed.overlaps() {
            self.combine_slices(cx)?;
        } else {
            cx.afford(&self.results.current, self.dirty.len() as u64)?;
            for position in 0..self.dirty.len() {
                let Dirty { slot, key, ref windows } = self.dirty[position];
                self.add_result(key, self.windows.fixed.window(windows.start), slot);
            }
        }
        self.finish_results(cx);
        self.results.publish(out, cx);
        if cx.is_ending {
            return Ok(());
        }

        while let Some(Dirty { slot, key, windows }) = self.dirty.pop() {
            self.is_dirty[slot as usize] = false;
            self.key_states[key as usize].recent = NOWHERE;
            if self.accumulators.is_empty(slot) {
                self.schedule.remove(Cell(windows.end - 1), slot);
                self.remove_slice(slot);
            }
        }
        if self.windows.advance(cx) {
            self.recent.0 = NOWHERE;
            while let Some(slot) = self.schedule.take_before(self.windows.first_open) {
                self.remove_slice(slot);
            }
            let first_open = self.windows.fixed.window(self.windows.first_open);
            self.results.forget_before(first_open.end, &mut |_| {});
        }
        Ok(())
    }

    fn audit(&self, audit: &mut Audit) {
        self.keys.audit(audit);
        self.slices.audit(audit);
        self.accumulators.audit(audit);
        self.schedule.audit(audit);
        self.results.audit(audit);
        audit.list(&self.key_states);
        audit.list(&self.dirty);
    }
}
