//! Converts between JavaScript's milliseconds and the core's microseconds, and looks up time zones.

use tumblehop_windows::EpochUnit;
use tumblehop_windows::time::MILLISECOND;
use wasm_bindgen::prelude::*;

/// Indexed by Arrow's `TimeUnit`, which JavaScript passes on as it is.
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
