//! Converts the raw batches of one input to records for the engine.

use alloc::sync::Arc;

use tumblehop_data::pattern::{Dialect, Pattern};
use tumblehop_data::{Cell, Field, Pool, Type, Value, path};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_windows::{DateOrder, TimeParseOptions};

use super::loaded::{LoadError, LoadedBatch};
use super::operations::{is_delete, read_operations};
use super::options::LoadOptions;
use super::paths::Paths;
use super::row_errors::{RowError, RowErrors, remove_bad_rows};
use crate::data::Selection;
use crate::raw_batch::RawBatch;
use crate::raw_value::RawValue;
use crate::text::TextReader;
use crate::typing::ambiguity::AmbiguityWarning;
use crate::typing::conversion_error::ConversionError;
use crate::typing::convert::{ColumnConverter, ConversionContext};
use crate::typing::fast_path::{FastPath, TextCache};
use crate::typing::field_mapping::{FieldMapping, MappingChecks};
use crate::typing::inference::SchemaInference;

const ORDERS: [(&str, DateOrder); 2] =
    [("day first", DateOrder::DayFirst), ("month first", DateOrder::MonthFirst)];
const COUNTS_FROM_ZERO: &str = "counts from zero";

/// Loads one input. It learns from the data (date orders, warnings already reported), so each write
/// or file must end with [`commit`](Self::commit) or [`roll_back`](Self::roll_back).
#[derive(Clone, Default)]
pub struct Loader {
    /// Those that fields are loaded into, then those that [paths](path) are.
    pub(super) columns: Vec<Field>,
    /// One for each column, then one for `_arrival`.
    pub(super) converters: Vec<ColumnConverter>,
    pub(super) paths: Paths,
    /// The value that a column has in a row that lacks its field.
    defaults: Vec<(usize, Value)>,
    /// The converters' date orders as of the last commit.
    committed_orders: Vec<Option<DateOrder>>,
    fields: FieldMapping,
    pub(super) texts: TextCache,
    scratch: String,
    plain: String,
    /// Whether the uncommitted data has had a record other than a delete.
    has_non_deletes: bool,
    /// The warnings that have been reported, by column, and how many of them are committed.
    ambiguities: Vec<(String, &'static str)>,
    committed_ambiguities: usize,
}

impl Loader {
    /// Sets the input's columns. One that it had before keeps its date order.
    pub fn set_columns(
        &mut self,
        columns: &[Field],
        is_inferred: bool,
        time_options: TimeParseOptions,
    ) {
        let order = |position| self.committed_orders.get(position).copied().flatten();
        let converter = |ty, is_inferred, order: Option<DateOrder>| {
            let TimeParseOptions { epoch_unit, date_order } = time_options;
            ColumnConverter {
                is_inferred,
                epoch_unit,
                order: date_order.or(order),
                ..ColumnConverter::new(ty)
            }
        };
        let old = names::of(&self.columns);
        let converters = columns.iter().map(|column| {
            // A script that reads `007` as a number has asked for it.
            let is_code_kept = is_inferred && !path::has_steps(&column.name);
            converter(column.ty, is_code_kept, old.exactly(&column.name).and_then(order))
        });
        self.converters = converters
            .chain([converter(Type::Timestamp, false, order(self.columns.len()))])
            .collect();
        self.committed_orders = self.converters.iter().map(|converter| converter.order).collect();
        self.columns = columns.to_vec();
        self.paths = Paths::new(columns);
        self.fields.invalidate();
        self.update_selection();
    }

    /// Call it after [`set_columns`](Self::set_columns).
    pub fn set_default(&mut self, column: usize, value: Value) {
        self.fields.allow_missing(column, self.paths.first_column);
        self.defaults.push((column, value));
    }

    /// What loading needs of a host's nested values.
    #[inline]
    pub fn selection(&self) -> &Arc<Selection> {
        &self.paths.selection
    }

    /// Sets whether the script reads an inferred column, and whether it uses it as a key.
    pub fn set_usage(&mut self, column: usize, is_read: bool, is_key: bool) {
        let converter = &mut self.converters[column];
        converter.is_unread = !is_read;
        let spellings = converter.key_spellings.take().unwrap_or_default();
        converter.key_spellings = (is_key && converter.ty == Type::Double).then_some(spellings);
    }

    /// Sets the strftime pattern of each column of times. `pattern` is passed its position and
    /// type.
    pub fn set_patterns<'a>(&mut self, pattern: &dyn Fn(usize, Type) -> Option<&'a str>) {
        for (position, converter) in self.converters.iter_mut().enumerate().take(self.columns.len())
        {
            let text = pattern(position, converter.ty)
                .filter(|_| matches!(converter.ty, Type::Timestamp | Type::Date));
            converter.pattern = text.and_then(|text| {
                Some(Arc::new((Pattern::new(text, Dialect::Strftime)?, text.into())))
            });
        }
    }

    /// Call it between two files of one input, to warn if the second lacks a column of the first.
    pub fn expect_same_fields(&mut self) {
        self.fields.expect_same_fields();
    }

    pub fn columns(&self) -> &[Field] {
        &self.columns
    }

    /// Whether the last batch had the field `_arrival`.
    pub fn has_arrivals(&self) -> bool {
        !self.fields.arrivals.is_empty()
    }

    /// Keeps what was learnt from the data since the last commit, and warns of unmatched fields.
    /// `end` is the reader's last batch.
    #[inline]
    pub fn commit(&mut self, end: &RawBatch, options: LoadOptions, warnings: &mut Vec<Diagnostic>) {
        for (order, converter) in self.committed_orders.iter_mut().zip(&self.converters) {
            *order = converter.order;
        }
        if end.first_index + end.rows > 0 {
            let is_inferred =
                self.converters.first().is_some_and(|converter| converter.is_inferred);
            let is_strict = is_inferred
                || options.is_from_adapter
                || end.text().is_some_and(TextReader::is_xml);
            let checks =
                MappingChecks { needs_all: core::mem::take(&mut self.has_non_deletes), is_strict };
            let columns = &self.columns[..self.paths.first_column];
            self.fields.warn_of_mismatches(end, columns, checks, warnings);
        }
        self.committed_ambiguities = self.ambiguities.len();
    }

    /// What it has learnt that bears on later data, as facts about columns and fields. Snapshots
    /// store these words, so none may change.
    pub fn learnt(&self) -> Vec<(&'static str, String)> {
        let mut facts = Vec::new();
        for (position, name) in self.converter_names().enumerate().take(self.converters.len()) {
            let order =
                ORDERS.iter().find(|(_, order)| Some(*order) == self.committed_orders[position]);
            let counts = self.converters[position].counts_from_zero.then_some(COUNTS_FROM_ZERO);
            facts.extend(
                order
                    .map(|(fact, _)| *fact)
                    .into_iter()
                    .chain(counts)
                    .map(|fact| (fact, name.into())),
            );
        }
        facts.extend(self.ambiguities.iter().map(|(name, kind)| (*kind, name.clone())));
        self.fields.learnt(&self.columns, &mut facts);
        facts
    }

    /// Takes up a fact of [`learnt`](Self::learnt), unless it is not known.
    pub fn recall(&mut self, fact: &str, name: &str) {
        if let Some(kind) = AmbiguityWarning::KINDS.into_iter().find(|kind| *kind == fact) {
            self.ambiguities.push((name.into(), kind));
            self.committed_ambiguities = self.ambiguities.len();
        }
        self.fields.recall(&self.columns[..self.paths.first_column], fact, name);
        let position = self.converter_names().take(self.converters.len()).position(|it| it == name);
        let Some(position) = position else { return };
        self.converters[position].counts_from_zero |= fact == COUNTS_FROM_ZERO;
        if let Some(&(_, order)) = ORDERS.iter().find(|(known, _)| *known == fact) {
            (self.converters[position].order, self.committed_orders[position]) =
                (Some(order), Some(order));
        }
    }

    fn converter_names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str()).chain(["_arrival"])
    }

    /// Forgets what was learnt from the data since the last commit.
    pub fn roll_back(&mut self) {
        for (converter, order) in self.converters.iter_mut().zip(&self.committed_orders) {
            converter.order = *order;
        }
        self.has_non_deletes = false;
        self.ambiguities.truncate(self.committed_ambiguities);
    }

    /// Appends a batch's records to `out`, which is not to be used after an error.
    pub fn load(
        &mut self,
        batch: &RawBatch,
        options: LoadOptions,
        inference: Option<&SchemaInference>,
        pool: &mut Pool,
        out: &mut LoadedBatch,
    ) -> Result<(), LoadError> {
        self.fields.update(batch.names, &self.columns[..self.paths.first_column]);
        let (start, mut row_errors) = (out.records.len(), RowErrors::default());
        self.paths
            .scan(batch, inference.is_some(), &mut |row, error| row_errors.add(row, error))?;
        let (fields, column) = (&self.fields.operations, self.columns.len());
        read_operations(
            batch,
            fields,
            options,
            &mut self.scratch,
            &mut out.records.operations,
            &mut |row, field, cause| row_errors.add(row, RowError::new(field, column, cause)),
        );
        let first = options.first_index + batch.first_index;
        out.records.indexes.extend((first..first + batch.rows).map(|index| index as u32));

        let reads_arrivals = options.reads_arrivals && self.has_arrivals();
        let arrivals = if reads_arrivals { Some(&mut out.arrivals) } else { None };
        for (position, cells) in out.records.columns.iter_mut().chain(arrivals).enumerate() {
            cells.resize(start + batch.rows, Cell::NULL);
            let mut context = LoadContext {
                batch,
                inference,
                pool,
                row_errors: &mut row_errors,
                warnings: &mut out.warnings,
            };
            if (self.paths.first_column..self.columns.len()).contains(&position) {
                self.load_path(position, &mut cells[start..], &mut context)?;
            } else if !self.is_replaced(position) || self.converters[position].ty == Type::Timestamp
            {
                self.load_column(position, &mut cells[start..], &mut context)?;
            }
        }
        for (column, default) in &self.defaults {
            let (cell, sources) = (pool.cell(default), &self.fields.sources[*column]);
            let sources: Vec<_> = sources.iter().map(|&field| batch.values(field)).collect();
            for (row, slot) in out.records.columns[*column][start..].iter_mut().enumerate() {
                if sources.iter().all(|values| values.is_missing(row)) {
                    *slot = cell;
                }
            }
        }
        if !row_errors.is_empty() || !batch.record_errors().is_empty() || options.skips_deletes {
            remove_bad_rows(batch, options, &row_errors, &self.columns, &self.converters, out)?;
        }
        let operations = &out.records.operations[start..];
        self.has_non_deletes |= operations.iter().any(|&operation| !is_delete(operation));
        Ok(())
    }

    /// Fills the cells of one column, or of the arrivals.
    #[inline]
    fn load_column(
        &mut self,
        position: usize,
        cells: &mut [Cell],
        context: &mut LoadContext,
    ) -> Result<(), LoadError> {
        let mut row = 0;
        let Some(&[field]) = self.fields.sources.get(position).map(Vec::as_slice) else {
            return (0..cells.len())
                .try_for_each(|row| self.load_cell(position, row, &mut cells[row], context));
        };
        let (values, separators) = (context.batch.values(field), context.batch.separators());
        loop {
            let mut fast_path = FastPath {
                converter: &self.converters[position],
                separators,
                pool: context.pool,
                texts: &mut self.texts,
            };
            let filled = fast_path.fill(values, row, &mut cells[row..]);
            if filled == 0 {
                self.load_cell(position, row, &mut cells[row], context)?;
            }
            row += filled.max(1);
            if row == cells.len() {
                return Ok(());
            }
        }
    }

    /// Converts one value on the general path, from the first matching field that the row has.
    fn load_cell(
        &mut self,
        position: usize,
        row: usize,
        slot: &mut Cell,
        context: &mut LoadContext,
    ) -> Result<(), LoadError> {
        let (batch, is_arrival) = (context.batch, position == self.columns.len());
        let sources = self.fields.sources.get(position).unwrap_or(&self.fields.arrivals);
        let mut present = sources.iter().filter(|&&field| {
            sources.len() == 1 || batch.raw(field, row, &mut self.plain) != RawValue::Missing
        });
        let Some(&field) = present.next() else { return Ok(()) };
        let name = &batch.names[field];
        let is_ambiguous =
            !is_arrival && *name != self.columns[position].name && present.next().is_some();

        // Such a column is loaded only because a replay may take its clock from it.
        let is_replaced = self.is_replaced(position);
        let converter = &mut self.converters[position];
        let raw = batch.raw(field, row, &mut self.scratch);
        let mut cx = ConversionContext::new(context.pool, &mut self.plain, batch.separators());
        let read = |converter: &mut ColumnConverter, cx: &mut ConversionContext| {
            if is_arrival { converter.convert_arrival(raw, cx) } else { converter.convert(raw, cx) }
        };
        let mut cell = if is_ambiguous {
            Err(ConversionError::AmbiguousField)
        } else {
            read(converter, &mut cx)
        };
        if is_replaced {
            *slot = cell.unwrap_or(Cell::NULL);
            return Ok(());
        }
        if cell.is_err_and(ConversionError::needs_inference) {
            let inference = context.inference.ok_or(LoadError::NeedsInference)?;
            if let Some(stats) = inference.field_stats(field, name) {
                (converter.order, cx.marks) =
                    (converter.order.or(stats.order), Some(inference.marks(stats)));
                cell = read(converter, &mut cx);
            }
        }
        if let Some(ambiguity) = cx.ambiguity
            && !self
                .ambiguities
                .iter()
                .any(|(known, kind)| known == name && *kind == ambiguity.kind())
        {
            self.ambiguities.push((name.clone(), ambiguity.kind()));
            let span = batch.span(row, Some(field));
            let warning = ambiguity.warning(raw, name, &batch.place(row, span));
            context.warnings.push(batch.locate(warning, span));
        }
        match cell {
            Ok(cell) => *slot = cell,
            Err(ConversionError::Unreadable) if is_arrival => {
                context
                    .row_errors
                    .add(row, RowError::new(field, position, ConversionError::InvalidArrival));
            }
            Err(cause) => {
                let mismatch = cx.mismatch;
                context.row_errors.add(row, RowError { field, column: position, cause, mismatch });
            }
        }
        Ok(())
    }
}

/// What the columns of one batch share while they are loaded.
pub(super) struct LoadContext<'a> {
    pub batch: &'a RawBatch<'a>,
    pub inference: Option<&'a SchemaInference>,
    pub pool: &'a mut Pool,
    pub row_errors: &'a mut RowErrors,
    pub warnings: &'a mut Vec<Diagnostic>,
}
