//! Windows without SQL: core's `window` and `retention` over an array of times.
//!
//! Every answer is a list of `row, start, end`, one for each window that a row is in. A time that is
//! NaN is NULL, and in no window. `keys` numbers each row's key, densely from 0.

use std::mem;

use tumblehop_diagnostics::{Code, Diagnostic, Limits};
use tumblehop_windows::calendar::Unit;
use tumblehop_windows::retention::{Policy, Retainer};
use tumblehop_windows::window::{Fixed, Session, Window};
use tumblehop_windows::zone::Zone;
use wasm_bindgen::prelude::*;

use crate::report::Result;
use crate::time::{micros, millis, zone_offset};

fn timed(times: &[f64]) -> impl Iterator<Item = (usize, i64)> {
    times.iter().enumerate().filter(|(_, time)| !time.is_nan()).map(|(row, &ms)| (row, micros(ms)))
}

fn by_key(times: &[f64], keys: &[u32]) -> Vec<Vec<i64>> {
    let mut by_key = vec![Vec::new(); keys.iter().max().map_or(0, |&last| last as usize + 1)];
    for (row, time) in timed(times) {
        by_key[keys[row] as usize].push(time);
    }
    by_key
}

/// How many windows hold any of `times`.
fn count_windows(fixed: Fixed, mut times: Vec<i64>) -> u64 {
    times.sort_unstable();
    let (mut count, mut uncounted) = (0, i64::MIN);
    for numbers in times.into_iter().map(|time| fixed.numbers(time)) {
        count += (numbers.end - numbers.start.max(uncounted)).max(0) as u64;
        uncounted = numbers.end;
    }
    count
}

fn placed(row: usize, window: Window) -> [f64; 3] {
    [row as f64, millis(window.start), millis(window.end)]
}

fn within(count: u64, limit: u64, what: &str) -> Result<()> {
    if count <= limit {
        return Ok(());
    }
    let message = format!("That would be more than {limit} {what}.");
    let hint = "Use longer windows, a longer slide or step, or a shorter range.";
    Err(Diagnostic::error(Code::Limit, message).with_hint(hint).into())
}

/// Days, weeks or months as a zone's calendar has them.
struct Calendar {
    unit: Unit,
    zone: Zone,
    offset: i64,
}

impl Calendar {
    fn window(&mut self, time: i64) -> Result<Window> {
        let period = self.zone.period(self.unit, self.offset, time).ok_or_else(|| {
            Diagnostic::error(Code::Interval, "A window would reach past the end of the calendar.")
        })?;
        Ok(Window { start: period.start, end: period.end })
    }
}

enum Layout {
    Fixed(Fixed),
    Calendar(Calendar),
}

/// Windows that are where they are whatever rows there are.
#[wasm_bindgen]
pub struct Grid(Layout);

#[wasm_bindgen]
impl Grid {
    fn fixed(fixed: Fixed, offset: f64) -> Result<Self> {
        within(fixed.most_windows() as u64, Limits::default().windows_per_row, "windows a row")?;
        Ok(Self(Layout::Fixed(fixed.offset(micros(offset)))))
    }

    pub fn tumble(size: f64, offset: f64) -> Result<Self> {
        Self::fixed(Fixed::tumble(micros(size))?, offset)
    }

    pub fn hop(slide: f64, size: f64, offset: f64) -> Result<Self> {
        Self::fixed(Fixed::hop(micros(slide), micros(size))?, offset)
    }

    pub fn cumulate(step: f64, size: f64, offset: f64) -> Result<Self> {
        Self::fixed(Fixed::cumulate(micros(step), micros(size))?, offset)
    }

    /// One of `size` and `months` is 0.
    pub fn calendar(size: f64, months: i32, offset: f64, zone: &str) -> Result<Self> {
        let (size, months) = (micros(size), i64::from(months));
        Fixed::tumble(size + months)?;
        let unit = if months == 0 { Unit::Fixed(size) } else { Unit::Months(months) };
        let zone = Zone::new(zone, Some(zone_offset))?;
        Ok(Self(Layout::Calendar(Calendar { unit, zone, offset: micros(offset) })))
    }

    /// Fixed windows are refused before any is made, if the keys have more than `most` in all.
    pub fn assign(&mut self, times: &[f64], keys: &[u32], most: u32) -> Result<Vec<f64>> {
        let mut places = Vec::new();
        match &mut self.0 {
            Layout::Fixed(fixed) => {
                let count = timed(times).map(|(_, time)| fixed.numbers(time));
                let count = count.map(|numbers| (numbers.end - numbers.start).max(0) as u64).sum();
                within(count, Limits::default().result_rows, "rows in all the windows")?;
                if count > u64::from(most) {
                    let each = by_key(times, keys).into_iter();
                    let windows = each.map(|times| count_windows(*fixed, times)).sum();
                    within(windows, most.into(), "windows")?;
                }
                places.reserve_exact(3 * count as usize);
                for (row, time) in timed(times) {
                    places.extend(fixed.windows(time).flat_map(|window| placed(row, window)));
                }
            }
            Layout::Calendar(calendar) => {
                let mut window = Window { start: 0, end: 0 };
                for (row, time) in timed(times) {
                    if !window.contains(time) {
                        window = calendar.window(time)?;
                    }
                    places.extend(placed(row, window));
                }
            }
        }
        Ok(places)
    }

    /// The start and end of each window that overlaps `from` up to `to`, if there are at `most`.
    pub fn between(
        &mut self,
        from: f64,
        to: f64,
        includes_to: bool,
        most: u32,
    ) -> Result<Vec<f64>> {
        let (mut time, to) = (micros(from), micros(to) + i64::from(includes_to));
        let mut bounds = Vec::new();
        // Later windows may start before `to` though they end after it.
        while time < to || !bounds.is_empty() {
            let window = match &mut self.0 {
                Layout::Fixed(fixed) => fixed.window(fixed.first_ending_after(time)),
                Layout::Calendar(calendar) => calendar.window(time)?,
            };
            if window.start >= to {
                break;
            }
            bounds.extend([millis(window.start), millis(window.end)]);
            within(bounds.len() as u64 / 2, most.into(), "windows for each key")?;
            time = window.end;
        }
        Ok(bounds)
    }
}

#[wasm_bindgen]
pub fn sessions(times: &[f64], keys: &[u32], gap: f64) -> Result<Vec<f64>> {
    let session = Session::new(micros(gap))?;
    let by_key: Vec<_> =
        by_key(times, keys).into_iter().map(|times| session.windows(times)).collect();
    let place = |(row, time): (usize, i64)| {
        let windows = &by_key[keys[row] as usize];
        placed(row, windows[windows.partition_point(|window| window.end <= time)])
    };
    Ok(timed(times).flat_map(place).collect())
}

/// `KEEP EVERY count ROWS`. A batch's bounds are the positions of its first row and past its last.
#[wasm_bindgen(js_name = batchesOfRows)]
pub fn batches_of_rows(keys: &[u32], count: f64) -> Result<Vec<f64>> {
    let mut window = Retainer::new(Policy::EveryRows { count: count as u64 })?;
    let (mut places, mut batch) = (Vec::new(), Vec::new());
    let mut finish = |batch: Vec<usize>| {
        if let (Some(&first), Some(&last)) = (batch.first(), batch.last()) {
            places.extend(batch.iter().flat_map(|&row| [row, first, last + 1].map(|n| n as f64)));
        }
    };
    for (row, &key) in keys.iter().enumerate() {
        window.insert(key as usize, row, |evicted| batch.push(evicted));
        finish(mem::take(&mut batch));
    }
    for key in 0..=keys.iter().copied().max().unwrap_or(0) {
        finish(window.rows(key as usize).copied().collect());
    }
    Ok(places)
}

/// `KEEP EVERY interval`, on a clock that the rows' times move and that never goes back.
#[wasm_bindgen(js_name = batchesOfTime)]
pub fn batches_of_time(times: &[f64], interval: f64, offset: f64) -> Result<Vec<f64>> {
    let interval = micros(interval);
    let policy = Policy::EveryTime { interval, offset: micros(offset) }.checked()?;
    let (mut places, mut clock) = (Vec::new(), i64::MIN);
    for (row, time) in timed(times) {
        clock = clock.max(time);
        let batch = policy.expiry(clock).map(|end| Window { start: end - interval, end });
        places.extend(batch.into_iter().flat_map(|batch| placed(row, batch)));
    }
    Ok(places)
}
