//! Reads a list of times without a script, by the rules of a TIMESTAMP column.
//!
//! The functions without SQL ship it in a wasm of their own. It does not use a `ColumnConverter`,
//! whose patterns, locales and parser of doubles would make that wasm a third larger.

use tumblehop_data::Cell;
use tumblehop_data::parse::{self, TimestampError};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::{DateOrder, EpochUnit, time};

use super::date_like::{DateLikeNumber, SMALLEST_EPOCH, UNMISTAKABLE_MILLIS};
use crate::raw_value::{RawValue, scaled};

/// Why a time could not be read, or may have been misread.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeReadError {
    Unreadable,
    /// Nothing says whether the day or the month comes first.
    AmbiguousOrder,
    /// A number that more likely counts this unit than milliseconds.
    Unit(EpochUnit),
    DateLike(DateLikeNumber),
}

/// The result of [`read_times`].
#[derive(Default)]
pub struct ParsedTimes {
    /// Microseconds from 1970, or NULL.
    pub cells: Vec<Cell>,
    /// The first row that could not be read. With one, `cells` are of no use.
    pub error: Option<(usize, TimeReadError)>,
    /// The first row that was read, but may have been meant otherwise.
    pub warning: Option<(usize, TimeReadError)>,
}

/// Accepts all that a TIMESTAMP column does. It also accepts dates in both orders if each is
/// unambiguous, and, with a warning, a floating-point number of any size as milliseconds.
pub fn read_times(
    values: &mut dyn Iterator<Item = RawValue>,
    epoch_unit: Option<EpochUnit>,
) -> ParsedTimes {
    let mut reader = TimeReader { epoch_unit, ..TimeReader::default() };
    for (row, raw) in values.enumerate() {
        match reader.read(row, raw) {
            Ok(cell) => reader.times.cells.push(cell),
            Err(problem) => return ParsedTimes { error: Some((row, problem)), ..reader.times },
        }
    }
    reader.finish()
}

#[derive(Default)]
struct TimeReader<'a> {
    epoch_unit: Option<EpochUnit>,
    times: ParsedTimes,
    /// Dates like `3/4/2026` with their rows. They are parsed last, in the order that the others
    /// show.
    ambiguous: Vec<(usize, &'a str)>,
    order: Option<DateOrder>,
    has_both_orders: bool,
    /// Whether there has been a small number that looks like no date.
    counts_from_zero: bool,
}

impl<'a> TimeReader<'a> {
    fn read(&mut self, row: usize, raw: RawValue<'a>) -> Result<Cell, TimeReadError> {
        let digits = match (raw, raw.as_text()) {
            (RawValue::Missing | RawValue::Null, _) | (_, Some("")) => return Ok(Cell::NULL),
            (RawValue::Instant(time), _) => return Ok(Cell(time)),
            (RawValue::Number(count), _) => return self.read_count(row, raw, count, None),
            (RawValue::Integer(count), _) => return self.read_count(row, raw, count as f64, None),
            (RawValue::Digits(digits), _) => digits,
            (_, Some(text)) => match parse::timestamp(text, None) {
                Ok(time) => {
                    let order = parse::date_order(text);
                    self.order = self.order.or(order);
                    self.has_both_orders |= order.is_some() && order != self.order;
                    return Ok(Cell(time));
                }
                Err(TimestampError::Ambiguous) => {
                    self.ambiguous.push((row, text));
                    return Ok(Cell::NULL);
                }
                Err(_) => text,
            },
            _ => return Err(TimeReadError::Unreadable),
        };
        let millionths = parse::decimal(digits, 6).ok_or(TimeReadError::Unreadable)?;
        self.read_count(row, raw, millionths as f64 / 1e6, Some(digits))
    }

    /// `digits` are more exact than `count`.
    fn read_count(
        &mut self,
        row: usize,
        raw: RawValue,
        count: f64,
        digits: Option<&str>,
    ) -> Result<Cell, TimeReadError> {
        let (low, high) = UNMISTAKABLE_MILLIS;
        let mut error = TimeReadError::Unreadable;
        if !count.is_finite() {
            return Err(error);
        } else if self.epoch_unit.is_none() && !(low..=high).contains(&count) {
            let doubt = likely_unit(count).map(TimeReadError::Unit);
            error = doubt.unwrap_or(error);
            if doubt.is_some() && !matches!(raw, RawValue::Number(_)) {
                return Err(error);
            }
            let doubt = doubt.or_else(|| self.likely_date(count).map(TimeReadError::DateLike));
            self.times.warning = self.times.warning.or(doubt.map(|doubt| (row, doubt)));
        }
        let (scale, divisor) = match self.epoch_unit {
            Some(EpochUnit::Seconds) => (6, 1),
            Some(EpochUnit::Millis) | None => (3, 1),
            Some(EpochUnit::Micros) => (0, 1),
            Some(EpochUnit::Nanos) => (0, 1000),
        };
        let units = match digits {
            Some(digits) => parse::decimal(digits, scale).and_then(|units| units.try_into().ok()),
            None => (count.abs() < i64::MAX as f64).then(|| scaled(count, 10i64.pow(scale.into()))),
        };
        let micros = units.map(|units| units.div_euclid(divisor));
        micros.filter(|&micros| time::in_range(micros)).map(Cell).ok_or(error)
    }

    /// The date that a number, about to be read as milliseconds, more likely is.
    fn likely_date(&mut self, number: f64) -> Option<DateLikeNumber> {
        let (date, is_small) = (DateLikeNumber::of(number), number.abs() < SMALLEST_EPOCH);
        self.counts_from_zero |= is_small && date.is_none();
        // 45000 is as likely 45 seconds as it is a midnight in 2023.
        let is_round =
            date == Some(DateLikeNumber::SerialDay) && number == (number as i64 / 100 * 100) as f64;
        if (is_small && self.counts_from_zero) || is_round { None } else { date }
    }

    fn finish(mut self) -> ParsedTimes {
        let order = if self.has_both_orders { None } else { self.order };
        for (row, text) in self.ambiguous {
            match parse::timestamp(text, order) {
                Ok(time) => self.times.cells[row] = Cell(time),
                Err(_) => _ = self.times.error.get_or_insert((row, TimeReadError::AmbiguousOrder)),
            }
        }
        self.times
    }
}

/// The unit that a number from 1970 more likely counts than milliseconds.
fn likely_unit(count: f64) -> Option<EpochUnit> {
    match count.abs() {
        SMALLEST_EPOCH..1e11 => Some(EpochUnit::Seconds),
        1e14..1e17 => Some(EpochUnit::Micros),
        1e17.. => Some(EpochUnit::Nanos),
        _ => None,
    }
}
