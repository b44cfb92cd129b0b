//! Reads a list of times without a script, by the rules of a TIMESTAMP column.

use tumblehop_data::{Cell, Pool, Type, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::{DateOrder, EpochUnit};

use super::ambiguity::AmbiguityWarning;
use super::conversion_error::ConversionError;
use super::convert::{ColumnConverter, ConversionContext};
use super::date_like::DateLikeNumber;
use super::fast_path::{FastPath, TextCache};
use crate::data::Rows;
use crate::raw_batch::Values;
use crate::raw_value::RawValue;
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

/// Reads the first field of `rows`, all of which must be available without waiting.
///
/// It accepts all that a TIMESTAMP column does. It also accepts dates in both orders if each is
/// unambiguous, and, with a warning, a floating-point number of any size as milliseconds.
pub fn read_times(rows: &mut dyn Rows, epoch_unit: Option<EpochUnit>) -> Result<ParsedTimes> {
    let mut reader = TimeReader {
        converter: ColumnConverter { epoch_unit, ..ColumnConverter::new(Type::Timestamp) },
        times: ParsedTimes::default(),
        pool: Pool::default(),
        ambiguous: Vec::new(),
        orders: Vec::new(),
    };
    rows.rewind();
    while let Some(length @ 1..) = rows.advance()?
        && reader.times.error.is_none()
    {
        reader.read_all(Values::Host(rows.column(0), rows), length);
    }
    Ok(reader.finish())
}

struct TimeReader {
    converter: ColumnConverter,
    times: ParsedTimes,
    pool: Pool,
    /// Dates like `3/4/2026` with their rows. They are parsed last, in the order that the others
    /// show.
    ambiguous: Vec<(usize, String)>,
    orders: Vec<DateOrder>,
}

impl TimeReader {
    fn read_all(&mut self, values: Values, length: usize) {
        let start = self.times.cells.len();
        self.times.cells.resize(start + length, Cell::NULL);
        let (mut row, scratch, texts) = (0, &mut String::new(), &mut TextCache::default());
        while row < length {
            let (converter, pool, separators) =
                (&self.converter, &mut self.pool, Separators::Point);
            let cells = &mut self.times.cells[start + row..];
            let filled = FastPath { converter, separators, pool, texts }.fill(values, row, cells);
            if filled == 0 {
                match self.read(start + row, values.get(row, scratch)) {
                    Ok(cell) => self.times.cells[start + row] = cell,
                    Err(problem) => _ = self.times.error.get_or_insert((start + row, problem)),
                }
            }
            row += filled.max(1);
        }
    }

    fn read(&mut self, row: usize, raw: RawValue) -> Result<Cell, TimeReadError> {
        let plain = &mut String::new();
        let mut cx = ConversionContext::new(&mut self.pool, plain, Separators::Point);
        let cell = self.converter.convert(raw, &mut cx);
        if let Some(order) =
            self.converter.order.take().filter(|order| !self.orders.contains(order))
        {
            self.orders.push(order);
        }
        if let Some(AmbiguityWarning::DateLike(date)) = cx.ambiguity {
            self.times.warning.get_or_insert((row, TimeReadError::DateLike(date)));
        }
        match cell {
            Ok(cell) => Ok(cell),
            Err(ConversionError::AmbiguousDateOrder) => {
                self.ambiguous.extend(raw.as_text().map(|text| (row, text.to_string())));
                Ok(Cell::NULL)
            }
            Err(ConversionError::LikelyEpochUnit(unit)) if matches!(raw, RawValue::Number(_)) => {
                self.times.warning.get_or_insert((row, TimeReadError::Unit(unit)));
                let mut millis = ColumnConverter {
                    epoch_unit: Some(EpochUnit::Millis),
                    ..ColumnConverter::new(Type::Timestamp)
                };
                millis.convert(raw, &mut cx).map_err(|_| TimeReadError::Unit(unit))
            }
            Err(ConversionError::LikelyEpochUnit(unit)) => Err(TimeReadError::Unit(unit)),
            Err(_) => Err(TimeReadError::Unreadable),
        }
    }

    fn finish(mut self) -> ParsedTimes {
        let order = if let [order] = self.orders[..] { Some(order) } else { None };
        for (row, text) in self.ambiguous {
            match parse::timestamp(&text, order) {
                Ok(time) => self.times.cells[row] = Cell(time),
                Err(_) => _ = self.times.error.get_or_insert((row, TimeReadError::AmbiguousOrder)),
            }
        }
        self.times
    }
}
