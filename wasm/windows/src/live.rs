//! `liveWindows`: the core's incremental assigner, over rows and keys that JavaScript has numbered.
//!
//! Windows are returned one after another in an array of doubles:
//!
//! ```text
//! key, start, end, how many of the first rows are in no later window, n, n rows
//! ```

use tumblehop_diagnostics::Limits;
use tumblehop_windows::grid::Grid;
use tumblehop_windows::retention::Policy;
use tumblehop_windows::window::{DenseLiveWindows, Fixed, Inserted, WindowRows};
use wasm_bindgen::prelude::*;

use crate::batch::{ASSIGNMENTS_HINT, MAX_WINDOWS, WindowAssigner, check_limit, session};
use crate::counted::{Batch, CountedBatches};
use crate::error::Result;
use crate::time::{micros, millis};

/// What became of a pushed row.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum RowFate {
    Held,
    Late,
    InNoWindow,
}

enum Windows {
    EventTime(DenseLiveWindows<u32>),
    /// `KEEP EVERY interval`: a row counts as being at the latest time so far, which is the
    /// watermark of these windows.
    Clocked(DenseLiveWindows<u32>),
    Counted(CountedBatches),
}

#[wasm_bindgen]
pub struct LiveAssigner {
    windows: Windows,
    /// It says which rows are late, for jumping windows too.
    watermark: i64,
    lateness: i64,
    pushed: f64,
}

#[wasm_bindgen]
impl LiveAssigner {
    /// An infinite `lateness` leaves the watermark to `advance`.
    fn new(windows: Windows, lateness: f64) -> Self {
        Self { windows, watermark: i64::MIN, lateness: micros(lateness), pushed: 0.0 }
    }

    pub fn grid(assigner: &WindowAssigner, lateness: f64) -> Self {
        Self::new(Windows::EventTime(DenseLiveWindows::grid(assigner.grid())), lateness)
    }

    pub fn sessions(gap: f64, max_duration: Option<f64>, lateness: f64) -> Result<Self> {
        let windows = DenseLiveWindows::sessions(session(gap, max_duration)?);
        Ok(Self::new(Windows::EventTime(windows), lateness))
    }

    #[wasm_bindgen(js_name = batchesOfTime)]
    pub fn batches_of_time(interval: f64, offset: f64, lateness: f64) -> Result<Self> {
        let (interval, offset) = (micros(interval), micros(offset));
        Policy::EveryTime { interval, offset }.checked()?;
        let windows =
            DenseLiveWindows::grid(Grid::Absolute(Fixed::tumble(interval)?.offset(offset)));
        Ok(Self::new(Windows::Clocked(windows), lateness))
    }

    #[wasm_bindgen(js_name = batchesOfRows)]
    pub fn batches_of_rows(count: f64, lateness: f64) -> Result<Self> {
        Ok(Self::new(Windows::Counted(CountedBatches::new(count)?), lateness))
    }

    /// Returns each row's `RowFate`. A time that is NaN is NULL.
    pub fn push(&mut self, times: &[f64], keys: &[u32], rows: &[u32]) -> Vec<u8> {
        let all = times.iter().zip(keys).zip(rows);
        all.map(|((&time, &key), &row)| self.insert(time, key, row) as u8).collect()
    }

    fn insert(&mut self, milliseconds: f64, key: u32, row: u32) -> RowFate {
        let position = self.pushed;
        self.pushed += 1.0;
        let time = (!milliseconds.is_nan()).then(|| micros(milliseconds));
        if let Some(time) = time {
            if time < self.watermark {
                return RowFate::Late;
            }
            self.watermark = self.watermark.max(time.saturating_sub(self.lateness));
        }
        let inserted = match (&mut self.windows, time) {
            (Windows::Counted(batches), _) => {
                batches.insert(key, position, row);
                Inserted::Held
            }
            (_, None) => Inserted::InNoWindow(row),
            (Windows::EventTime(windows), Some(time)) => windows.insert(key as usize, time, row),
            (Windows::Clocked(windows), Some(time)) => {
                windows.advance(time);
                windows.insert(key as usize, windows.watermark(), row)
            }
        };
        if inserted == Inserted::Held { RowFate::Held } else { RowFate::InNoWindow }
    }

    /// Infinity ends the input.
    pub fn advance(&mut self, watermark: f64) {
        self.watermark = self.watermark.max(micros(watermark));
    }

    pub fn watermark(&self) -> f64 {
        millis(self.watermark)
    }

    #[wasm_bindgen(js_name = takeClosed)]
    pub fn take_closed(&mut self) -> Result<Vec<f64>> {
        match &mut self.windows {
            Windows::EventTime(windows) | Windows::Clocked(windows) => {
                windows.advance(self.watermark);
                encode_all(&mut std::iter::from_fn(|| windows.pop_closed()))
            }
            Windows::Counted(batches) if self.watermark == i64::MAX => {
                Ok(encode_batches(&batches.filling))
            }
            Windows::Counted(batches) => Ok(encode_batches(&std::mem::take(&mut batches.full))),
        }
    }

    pub fn current(&mut self) -> Result<Vec<f64>> {
        match &mut self.windows {
            Windows::EventTime(windows) | Windows::Clocked(windows) => {
                encode_all(&mut windows.current())
            }
            Windows::Counted(batches) => Ok(encode_batches(&batches.filling)),
        }
    }
}

fn encode_all(windows: &mut dyn Iterator<Item = WindowRows<usize, u32>>) -> Result<Vec<f64>> {
    let (mut encoded, mut row_count) = (Vec::new(), 0);
    let most_rows = Limits::default().result_rows;
    for (WindowRows { key, window, rows, evicted, .. }, count) in windows.zip(1..) {
        row_count += rows.len() as u64;
        check_limit(row_count, most_rows, "rows in all the windows", ASSIGNMENTS_HINT)?;
        check_limit(count, MAX_WINDOWS, "windows", ASSIGNMENTS_HINT)?;
        encode(&mut encoded, key as u32, [window.start, window.end].map(millis), evicted, &rows);
    }
    Ok(encoded)
}

fn encode_batches(batches: &[Batch]) -> Vec<f64> {
    let mut encoded = Vec::new();
    for Batch { key, bounds, rows } in batches.iter().filter(|batch| !batch.rows.is_empty()) {
        encode(&mut encoded, *key, *bounds, rows.len(), rows);
    }
    encoded
}

fn encode(encoded: &mut Vec<f64>, key: u32, [start, end]: [f64; 2], evicted: usize, rows: &[u32]) {
    encoded.extend([key.into(), start, end, evicted as f64, rows.len() as f64]);
    encoded.extend(rows.iter().map(|&row| f64::from(row)));
}
