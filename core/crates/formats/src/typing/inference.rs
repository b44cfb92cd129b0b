//! Schema inference: a first pass over the data that finds each column's type, date order and
//! decimal mark.

use tumblehop_data::path::{self, Role, Step};
use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::Indexed;

use super::date_like::DateLikeNumber;
use super::field_mapping::ReservedField;
use super::field_stats::{BIGINT, BOOLEAN, DOUBLE, FieldStats, TIMESTAMP};
use super::numeral::DecimalMarks;
use crate::nested::PathReader;
use crate::raw_batch::RawBatch;
use crate::text::{Separators, TextReader};

/// Accumulates statistics over batches, and infers a schema from them.
#[derive(Clone, Debug, Default)]
pub struct SchemaInference {
    fields: Indexed<FieldStats>,
    paths: PathReader,
    separators: Option<Separators>,
    /// Says how else to read the text, if its detected format is in doubt.
    format_advice: Option<String>,
    pub rows: usize,
}

impl SchemaInference {
    /// One that also infers the type of each of these [paths](path).
    pub fn with_paths(paths: &[String]) -> Self {
        Self { paths: PathReader::new(paths), ..Self::default() }
    }

    /// Adds a batch. With `is_strict`, a malformed record is an error at once, since it may be why
    /// a column is missing.
    pub fn add(&mut self, batch: &RawBatch, is_strict: bool) -> Result<()> {
        if is_strict && let Some((row, error)) = batch.record_errors().first() {
            let (error, span) = batch.record_diagnostic(*row, error);
            return Err(batch.locate(error, span));
        }
        self.separators = Some(batch.separators());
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
            stats.add_all(batch, field, batch.values(field));
        }
        let mut paths = core::mem::take(&mut self.paths);
        paths.scan(batch);
        (0..paths.len()).for_each(|position| self.add_path(batch, &paths, position));
        self.paths = paths;
        Ok(())
    }

    /// A value of the wrong shape is no evidence of a type. It is reported when it is loaded.
    fn add_path(&mut self, batch: &RawBatch, paths: &PathReader, position: usize) {
        let Some(field) = paths.field(position) else { return };
        let (steps, values) = (path::split(paths.path(position)).1, paths.values(position, batch));
        let name = [&batch.names[field], steps].concat();
        self.stats_mut(0, &name).add_all(batch, field, values);
        let other_case =
            (path::join(&name, Step::Role(Role::OtherCase)), &*path::in_any_case(steps));
        for (name, steps) in [(name, steps), other_case] {
            let (stats, plain) = (self.stats_mut(0, &name), &mut String::new());
            for row in (0..batch.rows).filter(|&row| values.is_missing(row)) {
                _ = PathReader::select(batch, field, row, steps, &mut |raw| {
                    stats.add(raw, Separators::Point, plain);
                    stats.note_place(raw, batch, field, row);
                });
            }
            // Other letter cases count only while the data has no value under the exact name.
            if stats.fits.is_some() {
                break;
            }
        }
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
        let stats = &self.fields[self.position(field, name)?];
        let other_case = || self.position(0, &path::join(name, Step::Role(Role::OtherCase)));
        let other = if stats.fits.is_none() { other_case() } else { None };
        other.map(|other| &self.fields[other]).filter(|it| it.fits.is_some()).or(Some(stats))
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
        let is_column = |name| ReservedField::from_name(name).is_none() && !path::has_steps(name);
        let columns = self.fields.iter().filter(|stats| is_column(&stats.name));
        columns.map(|stats| Field::new(stats.name.clone(), self.type_of(stats))).collect()
    }

    /// The columns, then the paths, then the facts about both that a [`Role`] marks.
    pub fn schema(&self) -> Vec<Field> {
        let (mut schema, mut facts) = (self.columns(), Vec::new());
        for name in self.fields.iter().map(|stats| &stats.name) {
            if path::has_steps(name) && path::role(name).is_none() {
                let stats = self.field_stats(0, name);
                schema.extend(stats.map(|stats| Field::new(name, self.type_of(stats))));
            }
        }
        for (guess, Field { name, ty, .. }) in schema.iter().enumerate() {
            let Some(stats) = self.field_stats(guess, name) else { continue };
            let mut add = |role, ty| facts.push(Field::new(path::join(name, Step::Role(role)), ty));
            if stats.name != *name {
                add(Role::OtherCase, Type::Boolean);
            }
            if stats.has_other || !(*ty == Type::Varchar || ty.is_number()) {
                continue;
            }
            if stats.has_number && !stats.has_date {
                // Whole numbers in quotes may be followed by prices, so only their size rules out DOUBLE.
                let quoted = if stats.has_wide_number && !stats.has_fraction {
                    Type::BigInt
                } else {
                    Type::Double
                };
                add(Role::SpellsNumbers, if ty.is_number() { *ty } else { quoted });
            }
            if stats.has_time && !stats.has_small_number {
                add(Role::SpellsTimes, Type::Timestamp);
            }
        }
        schema.append(&mut facts);
        schema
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
            "The column {} is VARCHAR because of the {kind} {}.",
            path::display(name),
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
        self.fields
            .iter()
            .filter(|stats| path::role(&stats.name).is_none())
            .find(holds)
            .map(|stats| stats.name.as_str())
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
