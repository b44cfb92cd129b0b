//! Windows without SQL: the core's window assignment and retention, over an array of times.
//!
//! Every function returns assignments: `row, start, end` for each window that a row is in. A time
//! that is NaN is NULL, and in no window. `keys` has each row's key, numbered densely from 0.

use std::collections::BinaryHeap;
use std::ops::Range;

use tumblehop_diagnostics::{Code, Diagnostic, Limits};
use tumblehop_windows::calendar::Unit;
use tumblehop_windows::grid::{Grid, GridKind, WindowFinder};
use tumblehop_windows::retention::Policy;
use tumblehop_windows::window::{Fixed, Session, Window};
use tumblehop_windows::zone::ZoneId;
use wasm_bindgen::prelude::*;

use crate::counted::{Batch, CountedBatches};
use crate::error::{Result, object};
use crate::time::{micros, millis, zone_offset};

/// Each window becomes several JavaScript objects, and this many fill much of a tab's memory.
pub const MAX_WINDOWS: u64 = 5_000_000;
pub const ASSIGNMENTS_HINT: &str =
    "Use longer windows, a longer slide or step, or a shorter range.";

fn non_null(times: &[f64]) -> impl Iterator<Item = (usize, i64)> + Clone {
    times.iter().enumerate().filter(|(_, time)| !time.is_nan()).map(|(row, &ms)| (row, micros(ms)))
}

fn assignment(row: usize, window: Window) -> [f64; 3] {
    [row as f64, millis(window.start), millis(window.end)]
}

pub fn check_limit(count: u64, limit: u64, what: &str, hint: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let message = format!("That would be more than {limit} {what}.");
    Err(Diagnostic::error(Code::Limit, message).with_hint(hint).into())
}

/// A key, and some of its windows as a range of consecutive ids.
type WindowRun = (u32, Range<i64>);

/// Refuses more than `MAX_WINDOWS` distinct windows. `runs` may overlap.
fn check_window_count(runs: impl Iterator<Item = WindowRun> + Clone) -> Result<()> {
    let upper_bound: u64 = runs.clone().map(|(_, ids)| (ids.end - ids.start).max(0) as u64).sum();
    if upper_bound <= MAX_WINDOWS {
        return Ok(());
    }
    // A heap sort is a tenth of the code of the usual one, and this is seldom reached.
    let runs: BinaryHeap<_> = runs.map(|(key, ids)| (key, ids.start, ids.end)).collect();
    let runs = runs.into_sorted_vec();
    let mut count = 0;
    for runs_of_key in runs.chunk_by(|a, b| a.0 == b.0) {
        let mut first_uncounted = i64::MIN;
        for &(_, start, end) in runs_of_key {
            count += (end - start.max(first_uncounted)).max(0) as u64;
            first_uncounted = first_uncounted.max(end);
        }
    }
    let hint = "Use longer windows, fewer keys or a shorter range, or aggregate with query().";
    check_limit(count, MAX_WINDOWS, "windows", hint)
}

/// One window, identified by its end, which no other window of the key shares.
fn single_run(key: u32, end: f64) -> WindowRun {
    (key, micros(end)..micros(end).saturating_add(1))
}

fn assigned_runs(assignments: &[f64], keys: &[u32]) -> impl Iterator<Item = WindowRun> + Clone {
    assignments.as_chunks::<3>().0.iter().map(|&[row, _, end]| single_run(keys[row as usize], end))
}

/// `[milliseconds, months]`, of which one is 0.
fn length(parts: &[f64]) -> Unit {
    match *parts {
        [_, months] if months != 0.0 => Unit::Months(months as i64),
        _ => Unit::Fixed(micros(parts.first().copied().unwrap_or(0.0))),
    }
}

/// Assigns rows to aligned windows, whose bounds do not depend on the data.
#[wasm_bindgen]
pub struct WindowAssigner(WindowFinder);

#[wasm_bindgen]
impl WindowAssigner {
    fn new(kind: GridKind, size: &[f64], offset: f64, zone: Option<String>) -> Result<Self> {
        let zone = zone.map(|name| ZoneId::new(&name, Some(zone_offset))).transpose()?;
        let grid = Grid::new(kind, length(size), micros(offset), zone)?;
        let limit = Limits::default().windows_per_row;
        check_limit(grid.most_windows() as u64, limit, "windows a row", ASSIGNMENTS_HINT)?;
        Ok(Self(WindowFinder::new(grid)))
    }

    pub(crate) fn grid(&self) -> Grid {
        *self.0.grid()
    }

    pub fn tumble(size: &[f64], offset: f64, zone: Option<String>) -> Result<Self> {
        Self::new(GridKind::Tumble, size, offset, zone)
    }

    pub fn hop(slide: &[f64], size: &[f64], offset: f64, zone: Option<String>) -> Result<Self> {
        Self::new(GridKind::Hop { slide: length(slide) }, size, offset, zone)
    }

    pub fn cumulate(step: &[f64], size: &[f64], offset: f64, zone: Option<String>) -> Result<Self> {
        Self::new(GridKind::Cumulate { step: length(step) }, size, offset, zone)
    }

    /// Returns `{ assignments, filled }`. If `fill` is a range `from, to` and not empty, `filled` has
    /// the start and end of each window that overlaps it, and each of `key_count` keys gets them all.
    pub fn assign(
        &mut self,
        times: &[f64],
        keys: &[u32],
        key_count: u32,
        fill: &[f64],
        includes_to: bool,
    ) -> Result<JsValue> {
        let mut filled = Vec::new();
        if let [from, to] = *fill {
            let (from, to) = (micros(from), micros(to) + i64::from(includes_to));
            // Any more would be refused too, so there is no need to list them.
            let enough_to_refuse = MAX_WINDOWS as usize / key_count.max(1) as usize + 1;
            // Test the start: windows that end after the range may still overlap it.
            let overlaps = |window: &Window| from < to && window.start < to;
            let later = self.0.ending_in(from + 1..i64::MAX);
            filled = later.take_while(overlaps).take(enough_to_refuse).collect();
        }
        let assignments = match *self.0.grid() {
            Grid::Absolute(fixed) => assign_fixed(fixed, times, keys, key_count, &filled)?,
            Grid::Local(_) => assign_local(&mut self.0, times, keys, key_count, &filled)?,
        };
        let bounds = filled.iter().flat_map(|window| [millis(window.start), millis(window.end)]);
        let bounds: Vec<f64> = bounds.collect();
        Ok(object(&[("assignments", assignments.into()), ("filled", bounds.into())]))
    }
}

/// A row may be in very many fixed windows, so the limits are checked before any is listed.
fn assign_fixed(
    fixed: Fixed,
    times: &[f64],
    keys: &[u32],
    key_count: u32,
    filled: &[Window],
) -> Result<Vec<f64>> {
    let runs = non_null(times).map(|(row, time)| (keys[row], fixed.numbers(time)));
    let count = runs.clone().map(|(_, ids)| (ids.end - ids.start).max(0) as u64).sum();
    check_limit(count, Limits::default().result_rows, "rows in all the windows", ASSIGNMENTS_HINT)?;
    let first_filled = filled.first().map_or(0, |window| fixed.first_ending_after(window.end - 1));
    let filled_ids = first_filled..first_filled + filled.len() as i64;
    check_window_count(runs.chain((0..key_count).map(|key| (key, filled_ids.clone()))))?;

    let mut assignments = Vec::with_capacity(3 * count as usize);
    for (row, time) in non_null(times) {
        assignments.extend(fixed.windows(time).flat_map(|window| assignment(row, window)));
    }
    Ok(assignments)
}

/// A calendar's windows have no numbers, so they are counted after they are listed.
fn assign_local(
    finder: &mut WindowFinder,
    times: &[f64],
    keys: &[u32],
    key_count: u32,
    filled: &[Window],
) -> Result<Vec<f64>> {
    let grid = *finder.grid();
    let slices = non_null(times).map(|(_, time)| finder.slice(time));
    let count = slices.map(|slice| grid.count(slice.first.end, slice.last_end)).sum();
    check_limit(count, Limits::default().result_rows, "rows in all the windows", ASSIGNMENTS_HINT)?;
    let mut assignments = Vec::new();
    for (row, time) in non_null(times) {
        let slice = finder.slice(time);
        let windows = finder.windows_from(slice.first, slice.last_end);
        assignments.extend(windows.flat_map(|window| assignment(row, window)));
    }
    let filled_runs = (0..key_count)
        .flat_map(|key| filled.iter().map(move |window| single_run(key, millis(window.end))));
    check_window_count(assigned_runs(&assignments, keys).chain(filled_runs))?;
    Ok(assignments)
}

pub fn session(gap: f64, max_duration: Option<f64>) -> Result<Session> {
    let session = Session::new(micros(gap))?;
    Ok(max_duration.map_or(Ok(session), |length| session.with_max_duration(micros(length)))?)
}

#[wasm_bindgen]
pub fn sessions(
    times: &[f64],
    keys: &[u32],
    gap: f64,
    max_duration: Option<f64>,
) -> Result<Vec<f64>> {
    let session = session(gap, max_duration)?;
    let key_count = keys.iter().max().map_or(0, |&last| last as usize + 1);
    let mut times_by_key = vec![Vec::new(); key_count];
    for (row, time) in non_null(times) {
        times_by_key[keys[row] as usize].push(time);
    }
    let by_key: Vec<_> = times_by_key.into_iter().map(|times| split(session, times)).collect();
    let mut assignments = Vec::new();
    for (row, time) in non_null(times) {
        let windows = &by_key[keys[row] as usize];
        assignments
            .extend(assignment(row, windows[windows.partition_point(|window| window.end <= time)]));
    }
    check_window_count(assigned_runs(&assignments, keys))?;
    Ok(assignments)
}

/// As `Session::windows`, whose sort would add 2 kB to the wasm.
fn split(session: Session, mut times: Vec<i64>) -> Vec<Window> {
    if !times.is_sorted() {
        times = BinaryHeap::from(times).into_sorted_vec();
    }
    let mut windows: Vec<Window> = Vec::new();
    for time in times {
        match windows.last_mut() {
            Some(last) if last.contains(time) => *last = session.window(last.start, time),
            _ => windows.push(session.window(time, time)),
        }
    }
    windows
}

/// `KEEP EVERY count ROWS`. A batch's bounds are the positions of its first row and past its last.
#[wasm_bindgen(js_name = batchesOfRows)]
pub fn batches_of_rows(keys: &[u32], count: f64) -> Result<Vec<f64>> {
    let mut batches = CountedBatches::new(count)?;
    for (&key, row) in keys.iter().zip(0..) {
        batches.insert(key, row.into(), row);
    }
    let mut assignments = Vec::with_capacity(3 * keys.len());
    for Batch { bounds: [start, end], rows, .. } in batches.full.iter().chain(&batches.filling) {
        for &row in rows {
            assignments.extend([row.into(), *start, *end]);
        }
    }
    check_window_count(assigned_runs(&assignments, keys))?;
    Ok(assignments)
}

/// `KEEP EVERY interval`, on a clock that is the latest of the rows' times so far.
#[wasm_bindgen(js_name = batchesOfTime)]
pub fn batches_of_time(
    times: &[f64],
    keys: &[u32],
    interval: f64,
    offset: f64,
) -> Result<Vec<f64>> {
    let interval = micros(interval);
    let policy = Policy::EveryTime { interval, offset: micros(offset) }.checked()?;
    let (mut assignments, mut clock) = (Vec::new(), i64::MIN);
    for (row, time) in non_null(times) {
        clock = clock.max(time);
        let batch = policy.expiry(clock).map(|end| Window { start: end - interval, end });
        assignments.extend(batch.into_iter().flat_map(|batch| assignment(row, batch)));
    }
    check_window_count(assigned_runs(&assignments, keys))?;
    Ok(assignments)
}
