//! Parses the times and durations in rows, arguments and options, by the rules that queries use.

use tumblehop_data::{Cell, Value, parse};
use tumblehop_formats::{self as format, RawValue, TimeReadError};
use tumblehop_windows::time::in_range;
use wasm_bindgen::prelude::*;

use crate::error::object;
use crate::packed_strings::unpack;
use crate::time::{EPOCH_UNITS, micros, millis};

/// What a value that should be a time is in JavaScript.
#[wasm_bindgen]
#[derive(Clone, Copy)]
pub enum TimeKind {
    Null,
    Number,
    Date,
    /// A bigint that a double holds exactly.
    Integer,
    /// This and `Digits`, a larger bigint, stand for the next of the packed texts.
    Text,
    Digits,
    Other,
}

/// Reads values as a query reads a TIMESTAMP column. Returns `RawTimes` of `../../js/time.ts`.
#[wasm_bindgen(js_name = readTimes)]
pub fn read_times(
    kinds: &[u8],
    numbers: &[f64],
    texts: &str,
    epoch_unit: Option<String>,
) -> JsValue {
    use TimeKind::{Date, Digits, Integer, Null, Number, Text};
    let unit = EPOCH_UNITS.into_iter().find(|unit| Some(unit.symbol()) == epoch_unit.as_deref());
    let mut texts = unpack(texts);
    let mut values = kinds.iter().zip(numbers).map(|(&kind, &number)| {
        match [Null, Number, Date, Integer, Text, Digits].get(usize::from(kind)) {
            Some(Null) => RawValue::Null,
            Some(Number) => RawValue::Number(number),
            Some(Date) if !number.is_nan() && in_range(micros(number)) => {
                RawValue::Instant(micros(number))
            }
            Some(Integer) => RawValue::Integer(number as i64),
            Some(Text) => RawValue::Text(texts.next().unwrap_or_default()),
            Some(Digits) => RawValue::Digits(texts.next().unwrap_or_default()),
            _ => RawValue::Invalid(""),
        }
    });
    let times = format::read_times(&mut values, unit);
    let value = |cell: &Cell| if cell.is_null() { f64::NAN } else { millis(cell.0) };
    let milliseconds: Vec<f64> = times.cells.iter().map(value).collect();
    object(&[
        ("milliseconds", milliseconds.into()),
        ("error", times.error.map(problem).into()),
        ("warning", times.warning.map(problem).into()),
    ])
}

fn problem((row, problem): (usize, TimeReadError)) -> JsValue {
    let (looks_like, unit) = match problem {
        TimeReadError::Unit(unit) => (Some(unit.plural()), Some(unit.symbol())),
        TimeReadError::DateLike(date) => (Some(date.description()), None),
        TimeReadError::Unreadable | TimeReadError::AmbiguousOrder => (None, None),
    };
    object(&[
        ("row", (row as f64).into()),
        ("isOrderAmbiguous", (problem == TimeReadError::AmbiguousOrder).into()),
        ("looksLike", looks_like.into()),
        ("unit", unit.into()),
    ])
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
