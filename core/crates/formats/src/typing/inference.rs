//! Schema inference: a first pass over the data that finds each column's type, date order and
//! decimal mark.

use tumblehop_data::parse::{self, TimestampError};
use tumblehop_data::{Field, Type, decimal};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{Indexed, Named};
use tumblehop_windows::DateOrder;

use super::date_like::{DateLikeNumber, SMALLEST_EPOCH};
use super::fast_path::{short_number, starts_with_year};
use super::field_mapping::ReservedField;
use super::numeral::{self, DecimalMarks, Numeral};
use crate::data::{Kind, Kinds};
use crate::raw_batch::{RawBatch, Values};
use crate::raw_value::RawValue;
use crate::text::{Separators, TextReader};

/// The types that a value fits, as bits. VARCHAR fits all.
type Fits = u8;
const BIGINT: Fits = 1;
const DOUBLE: Fits = 2;
const BOOLEAN: Fits = 4;
const TIMESTAMP: Fits = 8;

/// What inference has gathered about one field's values.
#[derive(Clone, Debug, Default)]
pub struct FieldStats {
    name: String,
    /// `None` until a value that is not NULL.
    fits: Option<Fits>,
    has_time: bool,
    has_small_number: bool,
    /// The order of the first date that can be read in only one.
    pub order: Option<DateOrder>,
    marks: DecimalMarks,
    /// The separators of numbers like `1,234`.
    ambiguous_marks: DecimalMarks,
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

/// Accumulates statistics over batches, and infers a schema from them.
#[derive(Clone, Debug, Default)]
pub struct SchemaInference {
    fields: Indexed<FieldStats>,
    separators: Option<Separators>,
    /// Says how else to read the text, if its detected format is in doubt.
    format_advice: Option<String>,
    pub rows: usize,
}

impl Named for FieldStats {
    fn name(&self) -> &str {
        &self.name
    }
}

impl SchemaInference {
    /// Adds a batch. With `is_strict`, a malformed record is an error at once, since it may be why
    /// a column is missing.
    pub fn add(&mut self, batch: &RawBatch, is_strict: bool) -> Result<()> {
        if is_strict && let Some((row, error)) = batch.record_errors().first() {
            let (error, span) = batch.record_diagnostic(*row, error);
            return Err(batch.locate(error, span));
        }
        let (separators, scratch, plain) =
            (batch.separators(), &mut String::new(), &mut String::new());
        self.separators = Some(separators);
        self.rows += batch.rows;
        if let Some(alternative) = batch.text().and_then(|text| text.alternative(false)) {
            self.format_advice = Some(alternative.advice(batch.origin.setting_names));
        }
        let is_lines = batch.text().is_some_and(TextReader::is_lines);
        for (field, name) in batch.names.iter().enumerate() {
            let stats = self.stats_mut(field, name);
            if is_lines {
                stats.narrow(0);
            }
            if is_lines || batch.rows == 0 {
                continue;
            }
            let values = batch.values(field);
            stats.add_host_type(values);
            match values {
                Values::Host(column, _) if matches!(column.kinds, Kinds::All(Kind::Number)) => {
                    let numbers = column.values.iter().take(batch.rows);
                    numbers.for_each(|&number| stats.number(number, DOUBLE));
                }
                values => {
                    for row in 0..batch.rows {
                        let raw = values.get(row, scratch);
                        stats.add(raw, separators, plain);
                        if stats.first_text.is_none() && stats.words + stats.quoted > 0 {
                            let place = batch.place(row, batch.span(row, Some(field)));
                            stats.first_text = Some(format!("{} in {place}", raw.excerpt()));
                        }
                    }
                }
            }
        }
        Ok(())
    }

    /// Adds what was inferred from another file of the same input. The result has the columns of
    /// both, but not their decimal marks or date orders, which each file has for itself.
    pub fn merge(&mut self, file: &Self) {
        self.rows += file.rows;
        self.format_advice = self.format_advice.take().or(file.format_advice.clone());
        for (field, other) in file.fields.iter().enumerate() {
            let stats = self.stats_mut(field, &other.name);
            stats.merge(other);
            // Whether `1,234` is whole depends on the file that it is in.
            if file.type_of(other) == Type::Double {
                stats.narrow(DOUBLE);
            }
        }
    }

    /// How else to read the text, if its detected format is in doubt.
    pub fn format_advice(&self) -> Option<&str> {
        self.format_advice.as_deref()
    }

    fn stats_mut(&mut self, guess: usize, name: &str) -> &mut FieldStats {
        let position = self.position(guess, name).unwrap_or_else(|| {
            self.fields.push(FieldStats { name: name.to_string(), ..FieldStats::default() });
            self.fields.len() - 1
        });
        &mut self.fields[position]
    }

    fn position(&self, guess: usize, name: &str) -> Option<usize> {
        if self.fields.get(guess).is_some_and(|stats| stats.name == name) {
            return Some(guess);
        }
        self.fields.exactly(name)
    }

    pub(crate) fn field_stats(&self, field: usize, name: &str) -> Option<&FieldStats> {
        self.position(field, name).map(|position| &self.fields[position])
    }

    /// The decimal marks that the field's numbers show, or else those of all numeric fields.
    pub(crate) fn marks(&self, stats: &FieldStats) -> DecimalMarks {
        if stats.ambiguous_marks == DecimalMarks::default() {
            return stats.marks;
        }
        let numeric =
            self.fields.iter().filter(|other| other.fits.is_some_and(|fits| fits & DOUBLE != 0));
        stats
            .marks
            .or(numeric.fold(DecimalMarks::default(), |marks, other| marks.with(other.marks)))
    }

    /// The data's columns, each with the first type that fits it.
    pub fn columns(&self) -> Vec<Field> {
        let columns =
            self.fields.iter().filter(|stats| ReservedField::from_name(&stats.name).is_none());
        columns.map(|stats| Field::new(stats.name.clone(), self.type_of(stats))).collect()
    }

    fn type_of(&self, stats: &FieldStats) -> Type {
        let Some(fits) = stats.fits else {
            let unknown = if stats.has_unsupported { Type::Varchar } else { Type::Null };
            return stats.host_type.unwrap_or(unknown);
        };
        match stats.host_type {
            // DuckDB gives every sum of integers as such a decimal.
            Some(Type::Decimal { scale: 0, .. }) if fits & BIGINT != 0 => return Type::BigInt,
            Some(ty) => return ty,
            None => {}
        }
        let separators = self.separators.unwrap_or(Separators::Point);
        let is_decimal = |written| self.marks(stats).resolve(written, separators) == Some(written);
        let has_fraction = (stats.ambiguous_marks.point && is_decimal('.'))
            || (stats.ambiguous_marks.comma && is_decimal(','));
        match fits {
            _ if fits & BIGINT != 0 && !has_fraction => Type::BigInt,
            _ if fits & DOUBLE != 0 => Type::Double,
            BOOLEAN => Type::Boolean,
            TIMESTAMP => Type::Timestamp,
            _ => Type::Varchar,
        }
    }

    /// Explains why a column that has numbers or times in it is VARCHAR, and says whether that is
    /// likely a mistake. A stray `n/a` would otherwise make `MAX` compare text with no warning.
    pub fn explain_varchar(&self, name: &str) -> Option<(String, bool)> {
        let stats = self.field_stats(0, name).filter(|stats| stats.typed + stats.quoted > 0)?;
        let kind = if stats.words == 0 { "string" } else { "value" };
        let why = format!(
            "The column {name} is VARCHAR because of the {kind} {}.",
            stats.first_text.as_ref()?
        );
        Some((why, stats.words > 0 && stats.typed > 2 * (stats.words + stats.quoted)))
    }

    /// The first string of a column that is mostly numbers in quotes, and its place.
    pub fn first_quoted_number(&self, name: &str) -> Option<&str> {
        let stats = self.field_stats(0, name)?;
        let is_numeric = stats.quoted > 2 * stats.words && !stats.has_code;
        stats.first_text.as_deref().filter(|_| is_numeric)
    }

    /// The date that the first number of a column looks like.
    pub fn date_like(&self, name: &str) -> Option<DateLikeNumber> {
        DateLikeNumber::of(self.field_stats(0, name)?.first_number)
    }

    /// The column whose nested JSON has this key.
    pub fn column_with_nested_key(&self, key: &str) -> Option<&str> {
        let key = format!("\"{key}\":");
        let holds =
            |stats: &&FieldStats| stats.nested.as_ref().is_some_and(|json| json.contains(&key));
        self.fields.iter().find(holds).map(|stats| stats.name.as_str())
    }

    /// Whether a column that the script uses as a time should be read as one.
    pub fn could_be_time(&self, name: &str, has_epoch_unit: bool) -> bool {
        self.field_stats(0, name).is_some_and(|stats| match stats.fits {
            None => true,
            Some(fits) if fits & DOUBLE != 0 => has_epoch_unit || !stats.has_small_number,
            _ => stats.has_time || (has_epoch_unit && stats.has_small_number),
        })
    }
}

impl FieldStats {
    fn narrow(&mut self, fits: Fits) {
        self.fits = Some(self.fits.map_or(fits, |before| before & fits));
    }

    fn merge(&mut self, other: &Self) {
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
        self.has_unsupported |= other.has_unsupported;
        self.typed += other.typed;
        self.quoted += other.quoted;
        self.words += other.words;
        self.first_text = self.first_text.take().or(other.first_text.clone());
        self.nested = self.nested.take().or(other.nested.clone());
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

    fn add(&mut self, raw: RawValue, separators: Separators, plain: &mut String) {
        match raw {
            // An invalid value is reported when it is loaded, and is no evidence of the type.
            RawValue::Missing | RawValue::Null | RawValue::Invalid(_) | RawValue::Untyped("") => {}
            RawValue::Number(number) => self.number(number, DOUBLE),
            RawValue::Unsupported(_) => self.has_unsupported = true,
            RawValue::Integer(number) | RawValue::Count(number, _) => {
                self.number(number as f64, BIGINT | DOUBLE)
            }
            RawValue::Digits(digits) => self.numeral(digits, BIGINT | DOUBLE),
            RawValue::Boolean(_) => self.narrow(BOOLEAN),
            RawValue::Nested(json) => {
                self.nested.get_or_insert_with(|| json.chars().take(2000).collect());
                self.narrow(0);
            }
            RawValue::Instant(_) => {
                self.has_time = true;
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
