//! A first pass over data: which type fits each whole column, and how it spells dates and numbers.

use tumblehop_data::parse::{self, TimestampError};
use tumblehop_data::{Field, Type, decimal};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{Indexed, Named};
use tumblehop_windows::DateOrder;

use super::date_like::{DateLikeNumber, SMALLEST_EPOCH};
use super::fast_path::{short_number, starts_with_year};
use super::field_mapping::Role;
use super::numeral::{self, DecimalMarks, Numeral};
use crate::data::{Kind, Kinds};
use crate::raw_batch::{RawBatch, Values};
use crate::raw_value::Raw;
use crate::text::Separators;

/// The types that a value fits, as bits. VARCHAR fits all.
type Fits = u8;
const BIGINT: Fits = 1;
const DOUBLE: Fits = 2;
const BOOLEAN: Fits = 4;
const TIMESTAMP: Fits = 8;

/// What one field's values have shown.
#[derive(Clone, Debug, Default)]
pub struct Evidence {
    name: String,
    /// `None` until a value that is not NULL.
    fits: Option<Fits>,
    has_time: bool,
    has_small_number: bool,
    /// What the first date that proves an order proves.
    pub order: Option<DateOrder>,
    marks: DecimalMarks,
    /// The separators of numbers like `1,234`.
    open: DecimalMarks,
    /// How many values are numbers or times, how many are strings that hold a number, and how many
    /// are other text.
    typed: usize,
    quoted: usize,
    words: usize,
    /// Whether a string is a number with a zero in front, and so more likely a code.
    has_code: bool,
    has_unsupported: bool,
    first_number: f64,
    /// The type that the host's schemas give it, while all its values have come with one.
    host_type: Option<Type>,
    /// The first value that only VARCHAR fits, and its place.
    first_text: Option<String>,
    /// How the first object or array begins.
    nested: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub struct SchemaInference {
    fields: Indexed<Evidence>,
    separators: Option<Separators>,
    pub rows: usize,
}

impl Named for Evidence {
    fn name(&self) -> &str {
        &self.name
    }
}

impl SchemaInference {
    /// With `is_strict`, a malformed record is an error at once: it may be why a column is missing.
    pub fn add(&mut self, piece: &RawBatch, is_strict: bool) -> Result<()> {
        if is_strict && let Some((row, flaw)) = piece.record_errors().first() {
            let (error, span) = piece.flaw_error(*row, flaw);
            return Err(piece.locate(error, span));
        }
        let (separators, scratch, plain) =
            (piece.separators(), &mut String::new(), &mut String::new());
        self.separators = Some(separators);
        self.rows += piece.rows;
        for (field, name) in piece.names.iter().enumerate() {
            let position = self.position(field, name).unwrap_or_else(|| {
                self.fields.push(Evidence { name: name.clone(), ..Evidence::default() });
                self.fields.len() - 1
            });
            let evidence = &mut self.fields[position];
            if piece.rows == 0 {
                continue;
            }
            let values = piece.values(field);
            evidence.add_host_type(values);
            match values {
                Values::Host(column, _) if matches!(column.kinds, Kinds::All(Kind::Number)) => {
                    let numbers = column.values.iter().take(piece.rows);
                    numbers.for_each(|&number| evidence.number(number, DOUBLE));
                }
                values => {
                    for row in 0..piece.rows {
                        let raw = values.get(row, scratch);
                        evidence.add(raw, separators, plain);
                        if evidence.first_text.is_none() && evidence.words + evidence.quoted > 0 {
                            let place = piece.place(row, piece.span(row, Some(field)));
                            evidence.first_text = Some(format!("{} in {place}", raw.excerpt()));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    fn position(&self, guess: usize, name: &str) -> Option<usize> {
        if self.fields.get(guess).is_some_and(|evidence| evidence.name == name) {
            return Some(guess);
        }
        self.fields.exactly(name)
    }

    pub(crate) fn of(&self, field: usize, name: &str) -> Option<&Evidence> {
        self.position(field, name).map(|position| &self.fields[position])
    }

    /// The decimal marks that the field's numbers show, or else those of all numeric fields.
    pub(crate) fn marks(&self, evidence: &Evidence) -> DecimalMarks {
        if evidence.open == DecimalMarks::default() {
            return evidence.marks;
        }
        let numeric =
            self.fields.iter().filter(|other| other.fits.is_some_and(|fits| fits & DOUBLE != 0));
        evidence
            .marks
            .or(numeric.fold(DecimalMarks::default(), |marks, other| marks.with(other.marks)))
    }

    /// The data's columns, each with the first type that fits it.
    pub fn columns(&self) -> Vec<Field> {
        let columns =
            self.fields.iter().filter(|evidence| Role::reserved(&evidence.name).is_none());
        columns.map(|evidence| Field::new(evidence.name.clone(), self.type_of(evidence))).collect()
    }

    fn type_of(&self, evidence: &Evidence) -> Type {
        let Some(fits) = evidence.fits else {
            let unknown = if evidence.has_unsupported { Type::Varchar } else { Type::Null };
            return evidence.host_type.unwrap_or(unknown);
        };
        match evidence.host_type {
            // DuckDB gives every sum of integers as such a decimal.
            Some(Type::Decimal { scale: 0, .. }) if fits & BIGINT != 0 => return Type::BigInt,
            Some(ty) => return ty,
            None => {}
        }
        let separators = self.separators.unwrap_or(Separators::Point);
        let is_decimal =
            |written| self.marks(evidence).resolve(written, separators) == Some(written);
        let has_fraction =
            (evidence.open.point && is_decimal('.')) || (evidence.open.comma && is_decimal(','));
        match fits {
            _ if fits & BIGINT != 0 && !has_fraction => Type::BigInt,
            _ if fits & DOUBLE != 0 => Type::Double,
            BOOLEAN => Type::Boolean,
            TIMESTAMP => Type::Timestamp,
            _ => Type::Varchar,
        }
    }

    /// Why a column that has numbers or times in it is VARCHAR, and whether that is likely a slip:
    /// a stray `n/a` would otherwise make `MAX` compare text without a word.
    pub fn why_text(&self, name: &str) -> Option<(String, bool)> {
        let evidence = self.of(0, name).filter(|evidence| evidence.typed + evidence.quoted > 0)?;
        let kind = if evidence.words == 0 { "string" } else { "value" };
        let why = format!(
            "The column {name} is VARCHAR because of the {kind} {}.",
            evidence.first_text.as_ref()?
        );
        Some((why, evidence.words > 0 && evidence.typed > 2 * (evidence.words + evidence.quoted)))
    }

    /// The first string of a column that is mostly numbers in quotes, and its place.
    pub fn first_quoted_number(&self, name: &str) -> Option<&str> {
        let evidence = self.of(0, name)?;
        let is_numeric = evidence.quoted > 2 * evidence.words && !evidence.has_code;
        evidence.first_text.as_deref().filter(|_| is_numeric)
    }

    /// The date that the first number of a column looks like.
    pub fn date_like(&self, name: &str) -> Option<DateLikeNumber> {
        DateLikeNumber::of(self.of(0, name)?.first_number)
    }

    /// The column whose nested JSON has this key.
    pub fn holder_of(&self, key: &str) -> Option<&str> {
        let key = format!("\"{key}\":");
        let holds =
            |evidence: &&Evidence| evidence.nested.as_ref().is_some_and(|json| json.contains(&key));
        self.fields.iter().find(holds).map(|evidence| evidence.name.as_str())
    }

    /// Whether a column that the script uses as a time should be read as one.
    pub fn could_be_time(&self, name: &str, has_epoch_unit: bool) -> bool {
        self.of(0, name).is_some_and(|evidence| match evidence.fits {
            None => true,
            Some(fits) if fits & DOUBLE != 0 => has_epoch_unit || !evidence.has_small_number,
            _ => evidence.has_time || (has_epoch_unit && evidence.has_small_number),
        })
    }
}

impl Evidence {
    fn narrow(&mut self, fits: Fits) {
        self.fits = Some(self.fits.map_or(fits, |before| before & fits));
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
        self.narrow(fits);
    }

    fn numeral(&mut self, plain: &str, fits: Fits) {
        match parse::bigint(plain) {
            Some(integer) => self.number(integer as f64, fits),
            None => self.number(parse::double(plain).unwrap_or(f64::NAN), fits & DOUBLE),
        }
    }

    fn add(&mut self, raw: Raw, separators: Separators, plain: &mut String) {
        match raw {
            // What is no value is reported when it is loaded, and says nothing of the others.
            Raw::Missing | Raw::Null | Raw::Invalid(_) | Raw::Untyped("") => {}
            Raw::Number(number) => self.number(number, DOUBLE),
            Raw::Unsupported(_) => self.has_unsupported = true,
            Raw::Integer(number) | Raw::Count(number, _) => {
                self.number(number as f64, BIGINT | DOUBLE)
            }
            Raw::Digits(digits) => self.numeral(digits, BIGINT | DOUBLE),
            Raw::Boolean(_) => self.narrow(BOOLEAN),
            Raw::Nested(json) => {
                self.nested.get_or_insert_with(|| json.chars().take(2000).collect());
                self.narrow(0);
            }
            Raw::Instant(_) => {
                self.has_time = true;
                self.narrow(TIMESTAMP);
            }
            Raw::Text(text) if parse::double(text).is_some() => {
                self.quoted += 1;
                self.has_code |= matches!(text.as_bytes(), [b'0', b'0'..=b'9', ..] | [b'+', ..]);
                self.numeral(text, 0);
            }
            Raw::Text(text) => self.time(text),
            Raw::Untyped(text) => self.untyped(text.trim(), separators, plain),
        }
    }

    fn untyped(&mut self, text: &str, separators: Separators, plain: &mut String) {
        if let Some((number, is_whole)) = short_number(text.as_bytes(), separators) {
            self.marks.point |= !is_whole;
            return self.number(number, if is_whole { BIGINT | DOUBLE } else { DOUBLE });
        } else if text.eq_ignore_ascii_case("true") || text.eq_ignore_ascii_case("false") {
            return self.narrow(BOOLEAN);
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
            Some(Numeral::Open(written)) => {
                self.open = self.open.with(mark(written));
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
            return self.narrow(0);
        }
        if self.order.is_none() && !starts_with_year(text) {
            self.order = parse::date_order(text);
        }
        self.typed += 1;
        self.has_time = true;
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
