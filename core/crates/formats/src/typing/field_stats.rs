//! What schema inference gathers about the values of one field or path.

use tumblehop_data::parse::{self, TimestampError};
use tumblehop_data::{Type, decimal};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::Named;
use tumblehop_windows::DateOrder;

use super::date_like::SMALLEST_EPOCH;
use super::fast_path::{short_number, starts_with_year};
use super::numeral::{self, DecimalMarks, Numeral};
use crate::data::{Kind, Kinds};
use crate::raw_batch::{RawBatch, Values};
use crate::raw_value::RawValue;
use crate::text::Separators;

/// The types that a value fits, as bits. VARCHAR fits all.
pub type Fits = u8;
pub const BIGINT: Fits = 1;
pub const DOUBLE: Fits = 2;
pub const BOOLEAN: Fits = 4;
pub const TIMESTAMP: Fits = 8;

/// What inference has gathered about one field's values.
#[derive(Clone, Debug, Default)]
pub struct FieldStats {
    pub name: String,
    /// `None` until a value that is not NULL.
    pub fits: Option<Fits>,
    pub has_time: bool,
    pub has_small_number: bool,
    /// The order of the first date that can be read in only one.
    pub order: Option<DateOrder>,
    pub marks: DecimalMarks,
    /// The separators of numbers like `1,234`.
    pub ambiguous_marks: DecimalMarks,
    /// How many values are numbers or times, how many are strings that hold a number, and how many
    /// are other text.
    pub typed: usize,
    pub quoted: usize,
    pub words: usize,
    /// Whether a string is a number with a zero in front, and so more likely a code.
    pub has_code: bool,
    pub has_unsupported: bool,
    /// Whether some value spells a number, one a time, and one neither. Blank text spells nothing.
    pub has_number: bool,
    pub has_date: bool,
    pub has_other: bool,
    /// Whether some number has a fraction, and one more digits than a DOUBLE holds.
    pub has_fraction: bool,
    pub has_wide_number: bool,
    pub first_number: f64,
    /// The type that the host's schemas give it, while all its values have come with one.
    pub host_type: Option<Type>,
    /// The first value that only VARCHAR fits, and its place.
    pub first_text: Option<String>,
    /// How the first object or array begins.
    pub nested: Option<String>,
}

impl Named for FieldStats {
    fn name(&self) -> &str {
        &self.name
    }
}

impl FieldStats {
    pub fn narrow(&mut self, fits: Fits) {
        self.fits = Some(self.fits.map_or(fits, |before| before & fits));
    }

    pub fn merge(&mut self, other: &Self) {
        self.host_type = match (self.fits, other.fits) {
            (None, _) => other.host_type,
            (_, None) => self.host_type,
            _ => self.host_type.zip(other.host_type).and_then(|(old, new)| wider(old, new)),
        };
        if let Some(fits) = other.fits {
            self.narrow(fits);
        }
        if self.typed == 0 {
            self.first_number = other.first_number;
        }
        self.has_time |= other.has_time;
        self.has_small_number |= other.has_small_number;
        self.has_code |= other.has_code;
        self.has_number |= other.has_number;
        self.has_date |= other.has_date;
        self.has_other |= other.has_other;
        self.has_fraction |= other.has_fraction;
        self.has_wide_number |= other.has_wide_number;
        self.has_unsupported |= other.has_unsupported;
        self.typed += other.typed;
        self.quoted += other.quoted;
        self.words += other.words;
        self.first_text = self.first_text.take().or(other.first_text.clone());
        self.nested = self.nested.take().or(other.nested.clone());
    }

    /// Adds a batch's values, which are at `field` or inside it.
    pub fn add_all(&mut self, batch: &RawBatch, field: usize, values: Values) {
        self.add_host_type(values);
        let (separators, scratch, plain) =
            (batch.separators(), &mut String::new(), &mut String::new());
        match values {
            Values::Host(column, _) if matches!(column.kinds, Kinds::All(Kind::Number)) => {
                let numbers = column.values.iter().take(batch.rows);
                numbers.for_each(|&number| self.number(number, DOUBLE));
            }
            // Only the first object of a field is looked into.
            values => {
                for row in (0..batch.rows).filter(|&row| !values.is_missing(row)) {
                    if self.nested.is_none() || !values.is_unwritten(row) {
                        let raw = values.get(row, scratch);
                        self.add(raw, separators, plain);
                        self.note_place(raw, batch, field, row);
                    }
                }
            }
        }
    }

    /// Call it after `raw` is added.
    #[inline]
    pub fn note_place(&mut self, raw: RawValue, batch: &RawBatch, field: usize, row: usize) {
        if self.first_text.is_none() && self.words + self.quoted > 0 {
            let place = batch.place(row, batch.span(row, Some(field)));
            self.first_text = Some(format!("{} in {place}", raw.excerpt()));
        }
    }

    /// Call it before the values are added.
    fn add_host_type(&mut self, values: Values) {
        let Values::Host(column, _) = values else { return };
        let new = column.host_type.map(|host| host.ty);
        self.host_type = match (self.host_type, new) {
            _ if self.fits.is_none() => new,
            (Some(old), Some(new)) => wider(old, new),
            (old, None) if matches!(column.kinds, Kinds::All(Kind::Missing | Kind::Null)) => old,
            _ => None,
        };
    }

    #[inline]
    fn number(&mut self, number: f64, fits: Fits) {
        if self.typed == 0 {
            self.first_number = number;
        }
        self.typed += usize::from(fits != 0);
        self.has_small_number |= number.abs() < SMALLEST_EPOCH;
        self.has_time |= number.abs() >= SMALLEST_EPOCH;
        self.has_number = true;
        self.narrow(fits);
    }

    fn other(&mut self, fits: Fits) {
        self.has_other = true;
        self.narrow(fits);
    }

    fn numeral(&mut self, plain: &str, fits: Fits) {
        match parse::bigint(plain) {
            Some(integer) => {
                self.has_wide_number |= integer.unsigned_abs() > 1 << 53;
                self.number(integer as f64, fits);
            }
            None => {
                self.has_fraction = true;
                self.number(parse::double(plain).unwrap_or(f64::NAN), fits & DOUBLE);
            }
        }
    }

    pub fn add(&mut self, raw: RawValue, separators: Separators, plain: &mut String) {
        match raw {
            // An invalid value is reported when it is loaded, and is no evidence of the type.
            RawValue::Missing | RawValue::Null | RawValue::Invalid(_) | RawValue::Untyped("") => {}
            RawValue::Number(number) => self.number(number, DOUBLE),
            RawValue::Unsupported(_) => self.has_unsupported = true,
            RawValue::Integer(number) | RawValue::Count(number, _) => {
                self.number(number as f64, BIGINT | DOUBLE)
            }
            RawValue::Digits(digits) => self.numeral(digits, BIGINT | DOUBLE),
            RawValue::Boolean(_) => self.other(BOOLEAN),
            RawValue::Nested(json) => {
                self.nested.get_or_insert_with(|| json.chars().take(2000).collect());
                self.other(0);
            }
            RawValue::Instant(_) => {
                (self.has_time, self.has_date) = (true, true);
                self.narrow(TIMESTAMP);
            }
            RawValue::Text(text) if parse::double(text).is_some() => {
                self.quoted += 1;
                self.has_code |= matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]);
                self.numeral(text, 0);
            }
            RawValue::Text(text) => self.time(text),
            RawValue::Untyped(text) => self.untyped(text.trim(), separators, plain),
        }
    }

    fn untyped(&mut self, text: &str, separators: Separators, plain: &mut String) {
        if let Some((number, is_whole)) = short_number(text.as_bytes(), separators) {
            self.marks.point |= !is_whole;
            return self.number(number, if is_whole { BIGINT | DOUBLE } else { DOUBLE });
        } else if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            return self.other(BOOLEAN);
        }
        let is_word =
            text.starts_with(|c: char| c.is_alphabetic()) && parse::double(text).is_none();
        let numeral = if is_word || starts_with_year(text) {
            None
        } else {
            numeral::classify(text, separators, plain)
        };
        let mark = |mark| DecimalMarks { point: mark == '.', comma: mark == ',' };
        match numeral {
            None => self.time(text),
            Some(Numeral::Ambiguous(written)) => {
                self.ambiguous_marks = self.ambiguous_marks.with(mark(written));
                self.number(0.0, BIGINT | DOUBLE);
            }
            Some(_) if numeral::is_code(text, plain) => self.numeral(plain, 0),
            Some(numeral) => {
                if let Numeral::Marked(decimal) = numeral {
                    self.marks = self.marks.with(mark(decimal));
                }
                self.numeral(plain, BIGINT | DOUBLE);
            }
        }
    }

    fn time(&mut self, text: &str) {
        // Most words can be ruled out far faster than they can be read.
        let has = |test: fn(&u8) -> bool| text.as_bytes().iter().any(test);
        let could_be = has(u8::is_ascii_digit) && has(|byte| b"-:/. TmM".contains(byte));
        if !could_be || parse::timestamp(text, None) == Err(TimestampError::Unreadable) {
            self.words += 1;
            self.has_other = self.has_other || !text.trim().is_empty();
            return self.narrow(0);
        }
        if self.order.is_none() && !starts_with_year(text) {
            self.order = parse::date_order(text);
        }
        self.typed += 1;
        (self.has_time, self.has_date) = (true, true);
        self.narrow(TIMESTAMP);
    }
}

/// The type that holds the values of both, if a host's schemas differ.
fn wider(a: Type, b: Type) -> Option<Type> {
    let (Type::Decimal { precision: p, scale: s }, Type::Decimal { precision: q, scale: t }) =
        (a, b)
    else {
        return (a == b).then_some(a);
    };
    let scale = s.max(t);
    let precision = scale + (p - s).max(q - t);
    (precision <= decimal::MAX_DIGITS).then_some(Type::Decimal { precision, scale })
}
