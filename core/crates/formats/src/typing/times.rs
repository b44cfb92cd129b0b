//! Reads a list of times without a script, by the rules of a TIMESTAMP column.

use tumblehop_data::{Cell, Pool, Type, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::{DateOrder, EpochUnit};

use super::ambiguity::AmbiguityWarning;
use super::conversion_error::ConversionError;
use super::convert::{Context, Rule};
use super::date_like::DateLikeNumber;
use super::fast_path::{Quick, TextCache};
use crate::data::Rows;
use crate::raw_batch::Values;
use crate::raw_value::Raw;
use crate::text::Separators;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TimeProblem {
    Unreadable,
    /// Nothing says whether the day or the month comes first.
    AmbiguousOrder,
    /// A number that more likely counts this unit than milliseconds.
    Unit(EpochUnit),
    DateLike(DateLikeNumber),
}

#[derive(Default)]
pub struct Times {
    /// Microseconds from 1970, or NULL.
    pub cells: Vec<Cell>,
    /// The first row that could not be read. With one, `cells` are of no use.
    pub error: Option<(usize, TimeProblem)>,
    /// The first row that was read, but may have been meant otherwise.
    pub warning: Option<(usize, TimeProblem)>,
}

/// Reads the first field of `rows`, all of which must be at hand.
///
/// It takes all that a column takes. It also takes dates in both orders if each shows its own, and
/// with a warning a floating-point number of any size as milliseconds.
pub fn read_times(rows: &mut dyn Rows, epoch_unit: Option<EpochUnit>) -> Result<Times> {
    let mut reader = TimeReader {
        rule: Rule { epoch_unit, ..Rule::new(Type::Timestamp) },
        times: Times::default(),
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
    rule: Rule,
    times: Times,
    pool: Pool,
    /// Dates like `3/4/2026` with their rows, which wait for the others to show an order.
    ambiguous: Vec<(usize, String)>,
    orders: Vec<DateOrder>,
}

impl TimeReader {
    fn read_all(&mut self, values: Values, length: usize) {
        let start = self.times.cells.len();
        self.times.cells.resize(start + length, Cell::NULL);
        let (mut row, scratch, texts) = (0, &mut String::new(), &mut TextCache::default());
        while row < length {
            let (rule, pool, separators) = (&self.rule, &mut self.pool, Separators::Point);
            let cells = &mut self.times.cells[start + row..];
            let filled = Quick { rule, separators, pool, texts }.fill(values, row, cells);
            if filled == 0 {
                match self.read(start + row, values.get(row, scratch)) {
                    Ok(cell) => self.times.cells[start + row] = cell,
                    Err(problem) => _ = self.times.error.get_or_insert((start + row, problem)),
                }
            }
            row += filled.max(1);
        }
    }

    fn read(&mut self, row: usize, raw: Raw) -> Result<Cell, TimeProblem> {
        let plain = &mut String::new();
        let mut cx = Context::new(&mut self.pool, plain, Separators::Point);
        let cell = self.rule.cell(raw, &mut cx);
        if let Some(order) = self.rule.order.take().filter(|order| !self.orders.contains(order)) {
            self.orders.push(order);
        }
        if let Some(AmbiguityWarning::DateLike(date)) = cx.ambiguity {
            self.times.warning.get_or_insert((row, TimeProblem::DateLike(date)));
        }
        match cell {
            Ok(cell) => Ok(cell),
            Err(ConversionError::OpenOrder) => {
                self.ambiguous.extend(raw.as_text().map(|text| (row, text.to_string())));
                Ok(Cell::NULL)
            }
            Err(ConversionError::LooksLike(unit)) if matches!(raw, Raw::Number(_)) => {
                self.times.warning.get_or_insert((row, TimeProblem::Unit(unit)));
                let mut millis =
                    Rule { epoch_unit: Some(EpochUnit::Millis), ..Rule::new(Type::Timestamp) };
                millis.cell(raw, &mut cx).map_err(|_| TimeProblem::Unit(unit))
            }
            Err(ConversionError::LooksLike(unit)) => Err(TimeProblem::Unit(unit)),
            Err(_) => Err(TimeProblem::Unreadable),
        }
    }

    fn finish(mut self) -> Times {
        let order = if let [order] = self.orders[..] { Some(order) } else { None };
        for (row, text) in self.ambiguous {
            match parse::timestamp(&text, order) {
                Ok(time) => self.times.cells[row] = Cell(time),
                Err(_) => _ = self.times.error.get_or_insert((row, TimeProblem::AmbiguousOrder)),
            }
        }
        self.times
    }
}
