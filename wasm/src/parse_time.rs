//! Parses the times and durations in arguments and options, by the rules that queries use.

use js_sys::Float64Array;
use serde::Serialize;
use tumblehop_data::{Cell, Value, parse};
use tumblehop_formats::{self as format, TimeReadError};
use wasm_bindgen::prelude::*;

use crate::host_rows::HostRows;
use crate::report::{Result, to_js};
use crate::source::Source;
use crate::time::{EPOCH_UNITS, millis};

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
    is_order_ambiguous: bool,
    looks_like: Option<&'static str>,
    unit: Option<&'static str>,
}

impl From<(usize, TimeReadError)> for Problem {
    fn from((row, problem): (usize, TimeReadError)) -> Self {
        let (looks_like, unit) = match problem {
            TimeReadError::Unit(unit) => (Some(unit.plural()), Some(unit.symbol())),
            TimeReadError::DateLike(date) => (Some(date.description()), None),
            TimeReadError::Unreadable | TimeReadError::AmbiguousOrder => (None, None),
        };
        Self { row, is_order_ambiguous: problem == TimeReadError::AmbiguousOrder, looks_like, unit }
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

/// Milliseconds and months, of which one is 0. Empty if the text is not an interval.
#[wasm_bindgen(js_name = parseInterval)]
pub fn parse_interval(text: &str) -> Vec<f64> {
    match parse::interval(text) {
        Ok(Value::Interval(length)) => vec![millis(length), 0.0],
        Ok(Value::Months(months)) => vec![0.0, months as f64],
        _ => Vec::new(),
    }
}
