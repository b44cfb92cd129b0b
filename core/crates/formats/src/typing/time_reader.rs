//! Reads a list of times without a script, by the rules of a TIMESTAMP column.
//!
//! The functions without SQL ship it in a wasm of their own, so it must not reach the conversions
//! of other types.

use tumblehop_data::{Cell, Pool, Type, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::{DateOrder, EpochUnit};

use super::ambiguity::AmbiguityWarning;
use super::conversion_error::ConversionError;
use super::convert::{ColumnConverter, ConversionContext};
use super::date_like::{DateLikeNumber, UNMISTAKABLE_MILLIS};
use crate::raw_value::{RawValue, scaled};
use crate::text::Separators;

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
    let mut reader = TimeReader {
        converter: ColumnConverter { epoch_unit, ..ColumnConverter::new(Type::Timestamp) },
        times: ParsedTimes::default(),
        pool: Pool::default(),
        ambiguous: Vec::new(),
        orders: Vec::new(),
    };
    for (row, raw) in values.enumerate() {
        match reader.read(row, raw) {
            Ok(cell) => reader.times.cells.push(cell),
            Err(problem) => return ParsedTimes { error: Some((row, problem)), ..reader.times },
        }
    }
    reader.finish()
}

struct TimeReader<'a> {
    converter: ColumnConverter,
    times: ParsedTimes,
    pool: Pool,
    /// Dates like `3/4/2026` with their rows. They are parsed last, in the order that the others
    /// show.
    ambiguous: Vec<(usize, &'a str)>,
    orders: Vec<DateOrder>,
}

impl<'a> TimeReader<'a> {
    fn read(&mut self, row: usize, raw: RawValue<'a>) -> Result<Cell, TimeReadError> {
        let (low, high) = UNMISTAKABLE_MILLIS;
        let is_in_millis = matches!(self.converter.epoch_unit, None | Some(EpochUnit::Millis));
        let raw = match (raw, raw.as_text()) {
            (RawValue::Missing | RawValue::Null, _) | (_, Some("")) => return Ok(Cell::NULL),
            (RawValue::Instant(time), _) => return Ok(Cell(time)),
            (RawValue::Number(number), _) if is_in_millis && (low..=high).contains(&number) => {
                return Ok(Cell(scaled(number, 1000)));
            }
            (_, Some(text)) => RawValue::Text(text),
            _ => raw,
        };
        let plain = &mut String::new();
        let mut cx = ConversionContext::new(&mut self.pool, plain, Separators::Point);
        let time = self.converter.time(raw, &mut cx);
        if let Some(order) =
            self.converter.order.take().filter(|order| !self.orders.contains(order))
        {
            self.orders.push(order);
        }
        if let Some(AmbiguityWarning::DateLike(date)) = cx.ambiguity {
            self.times.warning.get_or_insert((row, TimeReadError::DateLike(date)));
        }
        match time {
            Ok(time) => Ok(Cell(time)),
            Err(ConversionError::AmbiguousDateOrder) => {
                self.ambiguous.extend(raw.as_text().map(|text| (row, text)));
                Ok(Cell::NULL)
            }
            Err(ConversionError::LikelyEpochUnit(unit)) if matches!(raw, RawValue::Number(_)) => {
                self.times.warning.get_or_insert((row, TimeReadError::Unit(unit)));
                self.converter.epoch_unit = Some(EpochUnit::Millis);
                let time = self.converter.time(raw, &mut cx);
                self.converter.epoch_unit = None;
                time.map(Cell).map_err(|_| TimeReadError::Unit(unit))
            }
            Err(ConversionError::LikelyEpochUnit(unit)) => Err(TimeReadError::Unit(unit)),
            Err(_) => Err(TimeReadError::Unreadable),
        }
    }

    fn finish(mut self) -> ParsedTimes {
        let order = if let [order] = self.orders[..] { Some(order) } else { None };
        for (row, text) in self.ambiguous {
            match parse::timestamp(text, order) {
                Ok(time) => self.times.cells[row] = Cell(time),
                Err(_) => _ = self.times.error.get_or_insert((row, TimeReadError::AmbiguousOrder)),
            }
        }
        self.times
    }
}
