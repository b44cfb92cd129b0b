//! Times, lengths and zones, between JavaScript's milliseconds and core's microseconds.

use tumblehop::Value;
use tumblehop::data::parse;
use tumblehop::data::time::MILLISECOND;
use wasm_bindgen::prelude::*;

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

/// NaN if the text is no time, or if its day and month could be swapped.
#[wasm_bindgen(js_name = parseTime)]
pub fn parse_time(text: &str) -> f64 {
    parse::timestamp(text.trim(), None).map_or(f64::NAN, millis)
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
