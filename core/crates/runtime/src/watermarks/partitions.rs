//! The partitions of an input: the watermark of each, and which of them are idle.

use tumblehop_data::Cell;
use tumblehop_diagnostics::prelude::*;

use crate::context::UNSET;
use crate::state::{KeyedRows, StateVisitor, TimerQueue, entry_or_default};

#[derive(Clone, Copy)]
pub struct Partition {
    /// [`UNSET`] until it has had a row with a time.
    pub watermark: i64,
    /// The clock when its last row arrived, if it can become idle and is not.
    pub last_arrival: i64,
    pub is_idle: bool,
}

impl Default for Partition {
    fn default() -> Self {
        Self { watermark: UNSET, last_arrival: UNSET, is_idle: false }
    }
}

/// A partition is its slot in `keys`. It is never forgotten.
pub struct Partitions {
    pub keys: KeyedRows,
    states: Vec<Partition>,
    /// Those that are not idle. The earliest holds the input's watermark back.
    by_watermark: TimerQueue,
    by_last_arrival: TimerQueue,
}

impl Partitions {
    pub fn new(key_width: usize, seed: u64) -> Self {
        Self {
            keys: KeyedRows::keys(key_width, seed),
            states: Vec::new(),
            by_watermark: TimerQueue::default(),
            by_last_arrival: TimerQueue::default(),
        }
    }

    pub fn get(&self, slot: u32) -> Partition {
        self.states.get(slot as usize).copied().unwrap_or_default()
    }

    /// Makes a partition active, and raises its watermark. `arrival` is the clock, or [`UNSET`] if
    /// partitions never become idle.
    pub fn record_row(&mut self, slot: u32, watermark: i64, arrival: i64) {
        let is_new = slot as usize >= self.states.len();
        let state = entry_or_default(&mut self.states, slot);
        if is_new || state.is_idle || watermark > state.watermark {
            self.by_watermark.remove(queued(state.watermark), slot);
            (state.watermark, state.is_idle) = (state.watermark.max(watermark), false);
            self.by_watermark.add(queued(state.watermark), slot);
        }
        if arrival != state.last_arrival {
            self.by_last_arrival.remove(Cell(state.last_arrival), slot);
            self.by_last_arrival.add(Cell(arrival), slot);
            state.last_arrival = arrival;
        }
    }

    /// The active partition with the least watermark.
    pub fn slowest(&self) -> Option<u32> {
        self.by_watermark.first()
    }

    /// When the active partition that has been quiet for longest had its last row.
    pub fn earliest_arrival(&self) -> Option<i64> {
        self.by_last_arrival.earliest()
    }

    /// Makes one partition idle whose last row arrived at or before `time`, and returns it.
    pub fn make_idle(&mut self, time: i64) -> Option<u32> {
        let slot = self.by_last_arrival.pop_before(time + 1)?;
        self.set_idle(slot);
        Some(slot)
    }

    pub fn set_idle(&mut self, slot: u32) {
        let state = &mut self.states[slot as usize];
        self.by_last_arrival.remove(Cell(state.last_arrival), slot);
        (state.is_idle, state.last_arrival) = (true, UNSET);
        self.by_watermark.remove(queued(state.watermark), slot);
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.keys.visit_state(visitor);
        visitor.list(&self.states);
        self.by_watermark.visit_state(visitor);
        self.by_last_arrival.visit_state(visitor);
    }
}

/// A queue ignores [`UNSET`], which is also NULL, but a partition without a watermark is the slowest.
fn queued(watermark: i64) -> Cell {
    Cell(watermark.max(UNSET + 1))
}
