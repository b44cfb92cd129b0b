//! One raw value to one cell of a column's type. This is what every value means.

use alloc::rc::Rc;

use tumblehop_data::parse::{self, TimestampError};
use tumblehop_data::pattern::Pattern;
use tumblehop_data::{Cell, Pool, Type, Value, decimal, print};
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::{DateOrder, EpochUnit, time};

use super::ambiguity::{AmbiguityWarning, KeySpellings};
use super::conversion_error::ConversionError;
use super::date_like::{DateLikeNumber, SMALLEST_EPOCH};
use super::numeral::{self, DecimalMarks, Numeral};
use crate::raw_value::{Raw, scaled};
use crate::text::Separators;

/// How one column is read.
#[derive(Clone)]
pub struct Rule {
    pub ty: Type,
    /// Whether the type came from earlier rows, so that `007` must not pass as a number.
    pub is_inferred: bool,
    pub epoch_unit: Option<EpochUnit>,
    /// Set by the script, or by the first date that proves it.
    pub order: Option<DateOrder>,
    /// An adapter's spelling of times, and its text.
    pub pattern: Option<Rc<(Pattern, String)>>,
    /// Whether nothing reads the column, so that a value which no type holds may pass as NULL.
    pub is_unread: bool,
    /// Set for an inferred column of numbers that is used as a key.
    pub key_spellings: Option<KeySpellings>,
    /// Whether a time has been a small number, like no date. Such a count passes through the
    /// numbers that look like one.
    pub counts_from_zero: bool,
}

/// What a value is read with, beside its column's rule.
pub struct Context<'a> {
    pub pool: &'a mut Pool,
    pub plain: &'a mut String,
    pub separators: Separators,
    /// `None` if the data has not been surveyed.
    pub marks: Option<DecimalMarks>,
    /// Set when the value was read by the rules, but may have been meant otherwise.
    pub ambiguity: Option<AmbiguityWarning>,
}

impl<'a> Context<'a> {
    pub fn new(pool: &'a mut Pool, plain: &'a mut String, separators: Separators) -> Self {
        Self { pool, plain, separators, marks: None, ambiguity: None }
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

impl Rule {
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

    pub fn cell(&mut self, raw: Raw, cx: &mut Context) -> Result<Cell, ConversionError> {
        let raw = match raw {
            Raw::Missing | Raw::Null => return Ok(Cell::NULL),
            Raw::Unsupported(_) if self.is_unread => return Ok(Cell::NULL),
            Raw::Invalid(_) | Raw::Unsupported(_) => return Err(ConversionError::NoValue),
            _ if self.ty == Type::Varchar => return Ok(text(raw, cx)),
            Raw::Untyped(text) | Raw::Text(text) if text.trim().is_empty() => {
                return Ok(Cell::NULL);
            }
            Raw::Untyped(text) => Raw::Untyped(text.trim()),
            Raw::Text(text) => Raw::Text(text.trim()),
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
                if let (Some(spellings), Raw::Untyped(written)) = (&mut self.key_spellings, raw) {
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
                    return Err(ConversionError::Places);
                }
                let units =
                    parse::decimal(text, scale).filter(|&units| decimal::fits(units, precision));
                Ok(cx.pool.intern_exact(units.ok_or(ConversionError::OutOfRange)?))
            }
            Type::Timestamp => self.time(raw, cx).map(Cell),
            Type::Date => self.time(raw, cx).map(|time| Cell(time.div_euclid(time::DAY))),
            Type::Interval => self.length(raw, cx).map(Cell),
            Type::Months => match raw.as_text().map(parse::interval) {
                Some(Ok(Value::Months(months))) => Ok(Cell(months)),
                _ => Err(ConversionError::Unreadable),
            },
            _ => Err(ConversionError::Untyped),
        }
    }

    /// When a row arrives: a timestamp, a number of milliseconds, or a length of time from 0.
    pub fn arrival(&mut self, raw: Raw, cx: &mut Context) -> Result<Cell, ConversionError> {
        let arrival = match self.length(raw, cx) {
            Err(ConversionError::Unreadable) => return self.cell(raw, cx),
            length => length?,
        };
        if time::in_range(arrival) { Ok(Cell(arrival)) } else { Err(ConversionError::OutOfRange) }
    }

    fn number<'a>(&self, raw: Raw<'a>, cx: &'a mut Context) -> Result<Number<'a>, ConversionError> {
        let text = match raw {
            Raw::Number(number) => return Ok(Number::Float(number)),
            Raw::Integer(number) => return Ok(Number::Float(number as f64)),
            Raw::Count(count, _) => {
                *cx.plain = count.to_string();
                return Ok(Number::Plain(cx.plain));
            }
            Raw::Digits(digits) => return Ok(Number::Plain(digits)),
            // Nothing says which locale wrote a string, so it has no separators.
            Raw::Text(text) if parse::double(text).is_some() => text,
            Raw::Untyped(text) => text,
            _ => return Err(ConversionError::Unreadable),
        };
        match numeral::classify(text, cx.separators, cx.plain) {
            None => return Err(ConversionError::Unreadable),
            Some(Numeral::Open(written)) => {
                let marks = cx.marks.ok_or(ConversionError::OpenMark)?;
                let mark =
                    marks.resolve(written, cx.separators).ok_or(ConversionError::OpenMark)?;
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

    fn time(&mut self, raw: Raw, cx: &mut Context) -> Result<i64, ConversionError> {
        if let Raw::Instant(time) = raw {
            return Ok(time);
        } else if let Raw::Count(count, unit) = raw {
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
                Err(TimestampError::Ambiguous) => return Err(ConversionError::OpenOrder),
                Err(_) if parse::date_order(text).is_some() => {
                    return Err(ConversionError::OtherOrder);
                }
                Err(_) => {}
            }
        }
        let number = self.number(raw, cx)?;
        let count = number.double()?;
        let micros = match (self.epoch_unit, count.abs()) {
            (_, size) if !size.is_finite() => return Err(ConversionError::Unreadable),
            (None, SMALLEST_EPOCH..1e11) => {
                return Err(ConversionError::LooksLike(EpochUnit::Seconds));
            }
            (None, 1e14..1e17) => return Err(ConversionError::LooksLike(EpochUnit::Micros)),
            (None, 1e17..) => return Err(ConversionError::LooksLike(EpochUnit::Nanos)),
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
        date.filter(|_| {
            !(is_small && self.counts_from_zero) && !(is_round && number == libm::floor(number))
        })
    }

    /// A number of milliseconds, or text such as `4.9s`.
    fn length(&self, raw: Raw, cx: &mut Context) -> Result<i64, ConversionError> {
        let micros = match self.number(raw, cx) {
            Ok(number) => match raw {
                Raw::Count(count, unit) => unit.to_micros(count),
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
            Err(misfit) => return Err(misfit),
        };
        micros
            .filter(|micros| (-time::LONGEST..=time::LONGEST).contains(micros))
            .ok_or(ConversionError::OutOfRange)
    }
}

fn boolean(raw: Raw) -> Option<bool> {
    match raw {
        Raw::Boolean(value) => Some(value),
        Raw::Number(0.0) | Raw::Integer(0) => Some(false),
        Raw::Number(1.0) | Raw::Integer(1) => Some(true),
        Raw::Untyped(text) | Raw::Text(text) | Raw::Digits(text) => parse::boolean(text),
        _ => None,
    }
}

fn printed<'a>(cell: Cell, ty: Type, cx: &'a mut Context) -> &'a str {
    cx.plain.clear();
    print::write(cx.plain, cell, ty, cx.pool);
    cx.plain
}

fn text(raw: Raw, cx: &mut Context) -> Cell {
    match raw {
        Raw::Untyped(text) | Raw::Text(text) | Raw::Digits(text) | Raw::Nested(text) => {
            return cx.pool.intern(text);
        }
        Raw::Missing | Raw::Null | Raw::Invalid(_) | Raw::Unsupported(_) => return Cell::NULL,
        Raw::Number(number) => printed(Cell::double(number), Type::Double, cx),
        Raw::Integer(number) => printed(Cell(number), Type::BigInt, cx),
        Raw::Count(count, _) => return cx.pool.intern(&count.to_string()),
        Raw::Boolean(value) => printed(Cell::boolean(value), Type::Boolean, cx),
        Raw::Instant(time) => printed(Cell(time), Type::Timestamp, cx),
    };
    cx.pool.intern(cx.plain)
}
