//! Times, lengths and zones, between JavaScript's milliseconds and core's microseconds.

use js_sys::Float64Array;
use serde::Serialize;
use tumblehop_data::{Cell, Value, parse};
use tumblehop_formats::{self as format, TimeProblem};
use tumblehop_windows::EpochUnit;
use tumblehop_windows::time::MILLISECOND;
use wasm_bindgen::prelude::*;

use crate::report::{Result, to_js};
use crate::source::{HostRows, Source};

/// By the number that each crosses as, which is also Arrow's.
pub const EPOCH_UNITS: [EpochUnit; 4] =
    [EpochUnit::Seconds, EpochUnit::Millis, EpochUnit::Micros, EpochUnit::Nanos];

#[wasm_bindgen(raw_module = "../js/zones.js")]
extern "C" {
    #[wasm_bindgen(js_name = zoneOffset)]
    fn offset_in_zone(zone: &str, milliseconds: f64) -> Option<i32>;
}

pub fn zone_offset(zone: &str, instant: i64) -> Option<i32> {
    offset_in_zone(zone, instant.div_euclid(MILLISECOND) as f64)
}

/// Whole milliseconds stay exact even where their microseconds do not fit a double.
#[inline]
pub fn micros(milliseconds: f64) -> i64 {
    let whole = milliseconds.floor();
    let part = ((milliseconds - whole) * 1e3 + 0.5) as i64;
    (whole as i64).saturating_mul(MILLISECOND).saturating_add(part)
}

#[inline]
pub fn millis(micros: i64) -> f64 {
    micros.div_euclid(MILLISECOND) as f64 + micros.rem_euclid(MILLISECOND) as f64 / 1e3
}

/// `RawTimes` in `../js/time.ts`.
#[derive(Serialize)]
struct Times {
    /// NaN stands for NULL.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    milliseconds: JsValue,
    error: Option<Problem>,
    warning: Option<Problem>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Problem {
    row: usize,
    is_order_open: bool,
    looks_like: Option<&'static str>,
    unit: Option<&'static str>,
}

impl From<(usize, TimeProblem)> for Problem {
    fn from((row, problem): (usize, TimeProblem)) -> Self {
        let (looks_like, unit) = match problem {
            TimeProblem::Unit(unit) => (Some(unit.plural()), Some(unit.symbol())),
            TimeProblem::DateLike(date) => (Some(date.description()), None),
            TimeProblem::Unreadable | TimeProblem::AmbiguousOrder => (None, None),
        };
        Self { row, is_order_open: problem == TimeProblem::AmbiguousOrder, looks_like, unit }
    }
}

/// Reads the one field of `source` as a query would read a TIMESTAMP column.
#[wasm_bindgen(js_name = readTimes)]
pub fn read_times(source: Source, epoch_unit: Option<String>) -> Result<JsValue> {
    let unit = EPOCH_UNITS.into_iter().find(|unit| Some(unit.symbol()) == epoch_unit.as_deref());
    let times = format::read_times(&mut HostRows::new(source), unit)?;
    let value = |cell: &Cell| if cell.is_null() { f64::NAN } else { millis(cell.0) };
    let milliseconds: Vec<f64> = times.cells.iter().map(value).collect();
    Ok(to_js(&Times {
        milliseconds: Float64Array::from(&milliseconds[..]).into(),
        error: times.error.map(Problem::from),
        warning: times.warning.map(Problem::from),
    }))
}

/// Milliseconds and months, of which one is 0. Empty if the text is no length of time.
#[wasm_bindgen(js_name = parseLength)]
pub fn parse_length(text: &str) -> Vec<f64> {
    match parse::interval(text) {
        Ok(Value::Interval(length)) => vec![millis(length), 0.0],
        Ok(Value::Months(months)) => vec![0.0, months as f64],
        _ => Vec::new(),
    }
}
