//! Converts one raw value to a cell of its column's type. This is the general path, and defines
//! what every value means.

use alloc::sync::Arc;

use tumblehop_data::parse::{self, TimestampError};
use tumblehop_data::pattern::Pattern;
use tumblehop_data::{Cell, Pool, Type, Value, decimal, print};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::{DateOrder, EpochUnit, time};

use super::ambiguity::{AmbiguityWarning, KeySpellings};
use super::conversion_error::ConversionError;
use super::date_like::{DateLikeNumber, SMALLEST_EPOCH};
use super::numeral::{self, DecimalMarks, Numeral};
use crate::nested::{self, Mismatch};
use crate::raw_value::{RawValue, scaled};
use crate::text::Separators;

/// Converts the values of one column.
#[derive(Clone)]
pub struct ColumnConverter {
    pub ty: Type,
    /// Whether the type came from earlier rows, so that `007` must not pass as a number.
    pub is_inferred: bool,
    pub epoch_unit: Option<EpochUnit>,
    /// Set by the script, or by the first date that proves it.
    pub order: Option<DateOrder>,
    /// An adapter's time pattern, parsed and as written.
    pub pattern: Option<Arc<(Pattern, String)>>,
    /// Whether nothing reads the column, so that a value which no type holds may pass as NULL.
    pub is_unread: bool,
    /// Set for an inferred column of numbers that is used as a key.
    pub key_spellings: Option<KeySpellings>,
    /// Whether the column has had a small number that looks like no date. Then it is a counter from
    /// zero, and its later values draw no warning for happening to look like dates.
    pub counts_from_zero: bool,
}

/// What a conversion needs besides its column's converter.
pub struct ConversionContext<'a> {
    pub pool: &'a mut Pool,
    /// Scratch space for a number in plain form: with a decimal point and no thousands separators.
    pub plain: &'a mut String,
    pub separators: Separators,
    /// The decimal marks that inference found. `None` if there has been no inference pass.
    pub marks: Option<DecimalMarks>,
    /// Set when the value was converted, but may have been meant otherwise.
    pub ambiguity: Option<AmbiguityWarning>,
    /// Set with an error that is about a value inside the one that was converted.
    pub mismatch: Option<Box<Mismatch>>,
}

impl<'a> ConversionContext<'a> {
    pub fn new(pool: &'a mut Pool, plain: &'a mut String, separators: Separators) -> Self {
        Self { pool, plain, separators, marks: None, ambiguity: None, mismatch: None }
    }
}

/// A number, as exactly as its source has it.
#[derive(Clone, Copy)]
enum Number<'a> {
    Float(f64),
    Plain(&'a str),
}

impl Number<'_> {
    fn double(self) -> Result<f64, ConversionError> {
        match self {
            Self::Float(number) => Ok(number),
            Self::Plain(text) => parse::double(text).ok_or(ConversionError::Unreadable),
        }
    }

    /// The number times 10<sup>`scale`</sup>, rounded.
    fn scaled(self, scale: u8) -> Option<i64> {
        match self {
            Self::Float(number) => {
                number.is_finite().then(|| scaled(number, 10i64.pow(scale.into())))
            }
            Self::Plain(text) => parse::decimal(text, scale)?.try_into().ok(),
        }
    }

    fn integer(self) -> Result<i64, ConversionError> {
        let (is_whole, integer) = match self {
            Self::Float(number) if number.abs() >= i64::MAX as f64 => {
                return Err(ConversionError::OutOfRange);
            }
            Self::Float(number) => (number as i64 as f64 == number, number as i64),
            Self::Plain(text) => {
                let integer = self.scaled(0).ok_or(ConversionError::OutOfRange)?;
                (
                    parse::decimal(text, 18) == Some(i128::from(integer) * decimal::power(18)),
                    integer,
                )
            }
        };
        if is_whole { Ok(integer) } else { Err(ConversionError::Fraction) }
    }
}

impl ColumnConverter {
    pub fn new(ty: Type) -> Self {
        Self {
            ty,
            is_inferred: false,
            epoch_unit: None,
            order: None,
            pattern: None,
            is_unread: false,
            key_spellings: None,
            counts_from_zero: false,
        }
    }

    pub fn convert(
        &mut self,
        raw: RawValue,
        cx: &mut ConversionContext,
    ) -> Result<Cell, ConversionError> {
        let raw = match raw {
            RawValue::Missing | RawValue::Null => return Ok(Cell::NULL),
            RawValue::Unsupported(_) if self.is_unread => return Ok(Cell::NULL),
            RawValue::Invalid(_) | RawValue::Unsupported(_) => {
                return Err(ConversionError::InvalidValue);
            }
            _ if self.ty == Type::Varchar => return Ok(text(raw, cx)),
            RawValue::Untyped(text) | RawValue::Text(text) if text.trim().is_empty() => {
                return Ok(Cell::NULL);
            }
            RawValue::Untyped(text) => RawValue::Untyped(text.trim()),
            RawValue::Text(text) => RawValue::Text(text.trim()),
            raw => raw,
        };
        match self.ty {
            Type::Boolean => boolean(raw).map(Cell::boolean).ok_or(ConversionError::Unreadable),
            Type::BigInt => {
                let integer = self.number(raw, cx)?.integer()?;
                Ok(cx.pool.intern_exact(integer.into()))
            }
            Type::Double => {
                let cell = Cell::double(self.number(raw, cx)?.double()?);
                if let (Some(spellings), RawValue::Untyped(written)) =
                    (&mut self.key_spellings, raw)
                {
                    cx.ambiguity = cx.ambiguity.take().or(spellings.check(cell, written));
                }
                Ok(cell)
            }
            Type::Decimal { precision, scale } => {
                let text = match self.number(raw, cx)? {
                    Number::Plain(text) => text,
                    Number::Float(number) => printed(Cell::double(number), Type::Double, cx),
                };
                if self.is_inferred && numeral::places(text) > scale.into() {
                    return Err(ConversionError::TooManyPlaces);
                }
                let units =
                    parse::decimal(text, scale).filter(|&units| decimal::fits(units, precision));
                Ok(cx.pool.intern_exact(units.ok_or(ConversionError::OutOfRange)?))
            }
            Type::Timestamp => self.time(raw, cx).map(Cell),
            Type::Date => self.time(raw, cx).map(|time| Cell(time.div_euclid(time::DAY))),
            Type::Interval => self.duration(raw, cx).map(Cell),
            Type::Months => match raw.as_text().map(parse::interval) {
                Some(Ok(Value::Months(months))) => Ok(Cell(months)),
                _ => Err(ConversionError::Unreadable),
            },
            Type::Nested(_) => nested::convert(self, raw, cx),
            _ => Err(ConversionError::Untyped),
        }
    }

    /// Converts an `_arrival`: a timestamp, a number of milliseconds, or a duration from 0.
    pub fn convert_arrival(
        &mut self,
        raw: RawValue,
        cx: &mut ConversionContext,
    ) -> Result<Cell, ConversionError> {
        let arrival = match self.duration(raw, cx) {
            Err(ConversionError::Unreadable) => return self.convert(raw, cx),
            duration => duration?,
        };
        if time::in_range(arrival) { Ok(Cell(arrival)) } else { Err(ConversionError::OutOfRange) }
    }

    fn number<'a>(
        &self,
        raw: RawValue<'a>,
        cx: &'a mut ConversionContext,
    ) -> Result<Number<'a>, ConversionError> {
        let text = match raw {
            RawValue::Number(number) => return Ok(Number::Float(number)),
            RawValue::Integer(number) => return Ok(Number::Float(number as f64)),
            RawValue::Count(count, _) => {
                *cx.plain = count.to_string();
                return Ok(Number::Plain(cx.plain));
            }
            RawValue::Digits(digits) => return Ok(Number::Plain(digits)),
            // Nothing says which locale wrote a string, so it has no separators.
            RawValue::Text(text) if parse::double(text).is_some() => text,
            RawValue::Untyped(text) => text,
            _ => return Err(ConversionError::Unreadable),
        };
        match numeral::classify(text, cx.separators, cx.plain) {
            None => return Err(ConversionError::Unreadable),
            Some(Numeral::Ambiguous(written)) => {
                let marks = cx.marks.ok_or(ConversionError::AmbiguousDecimalMark)?;
                let mark = marks
                    .resolve(written, cx.separators)
                    .ok_or(ConversionError::AmbiguousDecimalMark)?;
                if marks == DecimalMarks::default()
                    && (written, cx.separators) == ('.', Separators::LikelyComma)
                {
                    cx.ambiguity = Some(AmbiguityWarning::DecimalPoint);
                }
                numeral::rewrite(text, mark, cx.plain);
            }
            Some(_) if self.is_inferred && numeral::is_code(text, cx.plain) => {
                return Err(ConversionError::Code);
            }
            Some(_) => {}
        }
        Ok(Number::Plain(cx.plain))
    }

    pub(super) fn time(
        &mut self,
        raw: RawValue,
        cx: &mut ConversionContext,
    ) -> Result<i64, ConversionError> {
        if let RawValue::Instant(time) = raw {
            return Ok(time);
        } else if let RawValue::Count(count, unit) = raw {
            return unit
                .to_micros(count)
                .filter(|&time| time::in_range(time))
                .ok_or(ConversionError::OutOfRange);
        } else if let Some(text) = raw.as_text() {
            if let Some(pattern) = &self.pattern {
                return pattern.0.read(text).ok_or(ConversionError::Unreadable);
            }
            match parse::timestamp(text, self.order) {
                Ok(time) => {
                    self.order = self.order.or_else(|| parse::date_order(text));
                    return Ok(time);
                }
                Err(TimestampError::Ambiguous) => return Err(ConversionError::AmbiguousDateOrder),
                Err(_) if parse::date_order(text).is_some() => {
                    return Err(ConversionError::ConflictingDateOrder);
                }
                Err(_) => {}
            }
        }
        let number = self.number(raw, cx)?;
        let count = number.double()?;
        let micros = match (self.epoch_unit, count.abs()) {
            (_, size) if !size.is_finite() => return Err(ConversionError::Unreadable),
            (None, SMALLEST_EPOCH..1e11) => {
                return Err(ConversionError::LikelyEpochUnit(EpochUnit::Seconds));
            }
            (None, 1e14..1e17) => return Err(ConversionError::LikelyEpochUnit(EpochUnit::Micros)),
            (None, 1e17..) => return Err(ConversionError::LikelyEpochUnit(EpochUnit::Nanos)),
            // `20260304` and a spreadsheet's `46085` would both be the first day of 1970.
            (None, size @ ..SMALLEST_EPOCH)
                if self.ty == Type::Date && size as i64 * 1000 % time::DAY != 0 =>
            {
                return Err(ConversionError::Unreadable);
            }
            (Some(EpochUnit::Seconds), _) => number.scaled(6),
            (Some(EpochUnit::Millis) | None, _) => number.scaled(3),
            (Some(EpochUnit::Micros), _) => number.scaled(0),
            (Some(EpochUnit::Nanos), size) => number
                .scaled(0)
                .filter(|_| size < i64::MAX as f64)
                .map(|nanos| nanos.div_euclid(1000)),
        };
        if self.epoch_unit.is_none() {
            cx.ambiguity =
                self.likely_date(count).map(AmbiguityWarning::DateLike).or(cx.ambiguity.take());
        }
        micros.filter(|&time| time::in_range(time)).ok_or(ConversionError::OutOfRange)
    }

    /// The date that a number, about to be read as milliseconds, more likely is.
    fn likely_date(&mut self, number: f64) -> Option<DateLikeNumber> {
        let is_small = number.abs() < SMALLEST_EPOCH;
        let date = DateLikeNumber::of(number);
        self.counts_from_zero |= is_small && date.is_none();
        // 45000 is as likely 45 seconds as it is a midnight in 2023.
        let is_round = date == Some(DateLikeNumber::SerialDay) && number as i64 % 100 == 0;
        let is_elapsed_time =
            (is_small && self.counts_from_zero) || (is_round && number == libm::floor(number));
        if is_elapsed_time { None } else { date }
    }

    /// Converts a duration: a number of milliseconds, or text such as `4.9s`.
    fn duration(&self, raw: RawValue, cx: &mut ConversionContext) -> Result<i64, ConversionError> {
        let micros = match self.number(raw, cx) {
            Ok(number) => match raw {
                RawValue::Count(count, unit) => unit.to_micros(count),
                _ => number.scaled(3),
            },
            Err(ConversionError::Unreadable) => {
                // For an arrival, `10:04` is a time of day.
                let text =
                    raw.as_text().filter(|text| self.ty == Type::Interval || !text.contains(':'));
                let Some(Ok(Value::Interval(micros))) = text.map(parse::interval) else {
                    return Err(ConversionError::Unreadable);
                };
                Some(micros)
            }
            Err(error) => return Err(error),
        };
        micros
            .filter(|micros| (-time::LONGEST..=time::LONGEST).contains(micros))
            .ok_or(ConversionError::OutOfRange)
    }
}

fn boolean(raw: RawValue) -> Option<bool> {
    match raw {
        RawValue::Boolean(value) => Some(value),
        RawValue::Number(0.0) | RawValue::Integer(0) => Some(false),
        RawValue::Number(1.0) | RawValue::Integer(1) => Some(true),
        RawValue::Untyped(text) | RawValue::Text(text) | RawValue::Digits(text) => {
            parse::boolean(text)
        }
        _ => None,
    }
}

fn printed<'a>(cell: Cell, ty: Type, cx: &'a mut ConversionContext) -> &'a str {
    cx.plain.clear();
    print::write(cx.plain, cell, ty, cx.pool);
    cx.plain
}

fn text(raw: RawValue, cx: &mut ConversionContext) -> Cell {
    match raw {
        RawValue::Untyped(text)
        | RawValue::Text(text)
        | RawValue::Digits(text)
        | RawValue::Nested(text) => {
            return cx.pool.intern(text);
        }
        RawValue::Missing | RawValue::Null | RawValue::Invalid(_) | RawValue::Unsupported(_) => {
            return Cell::NULL;
        }
        RawValue::Number(number) => printed(Cell::double(number), Type::Double, cx),
        RawValue::Integer(number) => printed(Cell(number), Type::BigInt, cx),
        RawValue::Count(count, _) => return cx.pool.intern(&count.to_string()),
        RawValue::Boolean(value) => printed(Cell::boolean(value), Type::Boolean, cx),
        RawValue::Instant(time) => printed(Cell(time), Type::Timestamp, cx),
    };
    cx.pool.intern(cx.plain)
}
