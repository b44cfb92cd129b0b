//! Turns the pieces of one input's data into records for the engine.

use alloc::rc::Rc;
use core::mem::{Discriminant, discriminant};

use tumblehop_data::pattern::{Dialect, Pattern};
use tumblehop_data::{Cell, Field, Pool, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_windows::{DateOrder, TimeParseOptions};

use super::loaded::{LoadError, Loaded};
use super::operations::{deletes, read_operations};
use super::options::Handling;
use super::row_errors::{Fault, Faults, remove_bad_rows};
use crate::raw_batch::RawBatch;
use crate::raw_value::Raw;
use crate::text::TextReader;
use crate::typing::ambiguity::AmbiguityWarning;
use crate::typing::conversion_error::ConversionError;
use crate::typing::convert::{Context, Rule};
use crate::typing::fast_path::{Quick, TextCache};
use crate::typing::field_mapping::{Fields, Judging};
use crate::typing::inference::SchemaInference;

#[derive(Clone, Default)]
pub struct Loader {
    columns: Vec<Field>,
    /// One for each column, then one for `_arrival`.
    rules: Vec<Rule>,
    /// The rules' date orders as of the last data that was taken.
    settled_orders: Vec<Option<DateOrder>>,
    fields: Fields,
    texts: TextCache,
    scratch: String,
    plain: String,
    /// Whether the data in hand has had a record other than a delete.
    has_whole_rows: bool,
    /// The warnings that have been given, by column, and how many of them were of data that was taken.
    ambiguities: Vec<(String, Discriminant<AmbiguityWarning>)>,
    settled_ambiguities: usize,
}

impl Loader {
    /// Sets the input's columns. One that it had before keeps its date order.
    pub fn set_columns(
        &mut self,
        columns: &[Field],
        is_inferred: bool,
        spelling: TimeParseOptions,
    ) {
        let order = |position| self.settled_orders.get(position).copied().flatten();
        let rule = |ty, is_inferred, order: Option<DateOrder>| {
            let TimeParseOptions { epoch_unit, date_order } = spelling;
            Rule { is_inferred, epoch_unit, order: date_order.or(order), ..Rule::new(ty) }
        };
        let old = names::of(&self.columns);
        let rules = columns
            .iter()
            .map(|column| rule(column.ty, is_inferred, old.exactly(&column.name).and_then(order)));
        self.rules =
            rules.chain([rule(Type::Timestamp, false, order(self.columns.len()))]).collect();
        self.settled_orders = self.rules.iter().map(|rule| rule.order).collect();
        self.columns = columns.to_vec();
        self.fields.forget();
    }

    /// Says what the script does with an inferred column.
    pub fn set_usage(&mut self, column: usize, is_read: bool, is_key: bool) {
        let rule = &mut self.rules[column];
        rule.is_unread = !is_read;
        let spellings = rule.key_spellings.take().unwrap_or_default();
        rule.key_spellings = (is_key && rule.ty == Type::Double).then_some(spellings);
    }

    /// Sets the strftime pattern of each column of times, from its position.
    pub fn set_patterns<'a>(&mut self, pattern: &dyn Fn(usize, Type) -> Option<&'a str>) {
        for (position, rule) in self.rules.iter_mut().enumerate().take(self.columns.len()) {
            let text = pattern(position, rule.ty)
                .filter(|_| matches!(rule.ty, Type::Timestamp | Type::Date));
            rule.pattern = text.and_then(|text| {
                Some(Rc::new((Pattern::new(text, Dialect::Strftime)?, text.into())))
            });
        }
    }

    pub fn columns(&self) -> &[Field] {
        &self.columns
    }

    /// Whether the last piece had the field `_arrival`.
    pub fn has_arrivals(&self) -> bool {
        !self.fields.arrivals.is_empty()
    }

    /// Ends some data that was taken whole. `end` is its reader's last, empty piece.
    #[inline]
    pub fn accept(&mut self, end: &RawBatch, handling: Handling, warnings: &mut Vec<Diagnostic>) {
        for (order, rule) in self.settled_orders.iter_mut().zip(&self.rules) {
            *order = rule.order;
        }
        if end.first_index + end.rows > 0 {
            let is_inferred = self.rules.first().is_some_and(|rule| rule.is_inferred);
            let is_strict =
                is_inferred || handling.is_adapted || end.text().is_some_and(TextReader::is_xml);
            let judging =
                Judging { needs_all: core::mem::take(&mut self.has_whole_rows), is_strict };
            self.fields.judge(end, &self.columns, judging, warnings);
        }
        self.settled_ambiguities = self.ambiguities.len();
    }

    /// Forgets what data that was not taken has settled.
    pub fn roll_back(&mut self) {
        for (rule, order) in self.rules.iter_mut().zip(&self.settled_orders) {
            rule.order = *order;
        }
        self.has_whole_rows = false;
        self.ambiguities.truncate(self.settled_ambiguities);
    }

    /// Appends a piece's records to `out`, which is not to be used after a halt.
    pub fn load(
        &mut self,
        piece: &RawBatch,
        handling: Handling,
        survey: Option<&SchemaInference>,
        pool: &mut Pool,
        out: &mut Loaded,
    ) -> Result<(), LoadError> {
        self.fields.update(piece.names, &self.columns);
        let (start, mut faults) = (out.records.len(), Faults::default());
        let (fields, column) = (&self.fields.operations, self.columns.len());
        read_operations(
            piece,
            fields,
            handling,
            &mut self.scratch,
            &mut out.records.operations,
            &mut |row, field, misfit| faults.add(row, Fault { field, column, misfit }),
        );
        let first = handling.first_index + piece.first_index;
        out.records.indexes.extend((first..first + piece.rows).map(|index| index as u32));

        let reads_arrivals = handling.reads_arrivals && self.has_arrivals();
        let arrivals = if reads_arrivals { Some(&mut out.arrivals) } else { None };
        for (position, cells) in out.records.columns.iter_mut().chain(arrivals).enumerate() {
            cells.resize(start + piece.rows, Cell::NULL);
            let mut work =
                Work { piece, survey, pool, faults: &mut faults, warnings: &mut out.warnings };
            self.column(position, &mut cells[start..], &mut work)?;
        }
        if !faults.is_empty() || !piece.record_errors().is_empty() || handling.skips_deletes {
            remove_bad_rows(piece, handling, &faults, &self.columns, &self.rules, out)?;
        }
        let operations = &out.records.operations[start..];
        self.has_whole_rows |= operations.iter().any(|&operation| !deletes(operation));
        Ok(())
    }

    /// Fills the cells of one column, or of the arrivals.
    #[inline]
    fn column(
        &mut self,
        position: usize,
        cells: &mut [Cell],
        work: &mut Work,
    ) -> Result<(), LoadError> {
        let mut row = 0;
        let Some(&[field]) = self.fields.sources.get(position).map(Vec::as_slice) else {
            return (0..cells.len())
                .try_for_each(|row| self.cell(position, row, &mut cells[row], work));
        };
        let (values, separators) = (work.piece.values(field), work.piece.separators());
        loop {
            let mut quick = Quick {
                rule: &self.rules[position],
                separators,
                pool: work.pool,
                texts: &mut self.texts,
            };
            let filled = quick.fill(values, row, &mut cells[row..]);
            if filled == 0 {
                self.cell(position, row, &mut cells[row], work)?;
            }
            row += filled.max(1);
            if row == cells.len() {
                return Ok(());
            }
        }
    }

    /// Reads one value by the general rules, from the first matching field that the row has.
    fn cell(
        &mut self,
        position: usize,
        row: usize,
        slot: &mut Cell,
        work: &mut Work,
    ) -> Result<(), LoadError> {
        let (piece, is_arrival) = (work.piece, position == self.columns.len());
        let sources = self.fields.sources.get(position).unwrap_or(&self.fields.arrivals);
        let mut present = sources.iter().filter(|&&field| {
            sources.len() == 1 || piece.raw(field, row, &mut self.plain) != Raw::Missing
        });
        let Some(&field) = present.next() else { return Ok(()) };
        let name = &piece.names[field];
        let is_contested =
            !is_arrival && *name != self.columns[position].name && present.next().is_some();

        let rule = &mut self.rules[position];
        let raw = piece.raw(field, row, &mut self.scratch);
        let mut cx = Context::new(work.pool, &mut self.plain, piece.separators());
        let read = |rule: &mut Rule, cx: &mut Context| {
            if is_arrival { rule.arrival(raw, cx) } else { rule.cell(raw, cx) }
        };
        let mut cell =
            if is_contested { Err(ConversionError::Contested) } else { read(rule, &mut cx) };
        if cell.is_err_and(ConversionError::is_open) {
            let survey = work.survey.ok_or(LoadError::NeedsSurvey)?;
            if let Some(evidence) = survey.of(field, name) {
                (rule.order, cx.marks) =
                    (rule.order.or(evidence.order), Some(survey.marks(evidence)));
                cell = read(rule, &mut cx);
            }
        }
        if let Some(ambiguity) = cx.ambiguity
            && !self
                .ambiguities
                .iter()
                .any(|(known, kind)| known == name && *kind == discriminant(&ambiguity))
        {
            self.ambiguities.push((name.clone(), discriminant(&ambiguity)));
            let span = piece.span(row, Some(field));
            let warning = ambiguity.warning(raw, name, &piece.place(row, span));
            work.warnings.push(piece.locate(warning, span));
        }
        match cell {
            Ok(cell) => *slot = cell,
            Err(ConversionError::Unreadable) if is_arrival => work
                .faults
                .add(row, Fault { field, column: position, misfit: ConversionError::NoArrival }),
            Err(misfit) => work.faults.add(row, Fault { field, column: position, misfit }),
        }
        Ok(())
    }
}

/// What one piece is loaded with.
struct Work<'a> {
    piece: &'a RawBatch<'a>,
    survey: Option<&'a SchemaInference>,
    pool: &'a mut Pool,
    faults: &'a mut Faults,
    warnings: &'a mut Vec<Diagnostic>,
}
