//! Handles the rows of a batch that can't be read: each is either an error or a rejected row.

use tumblehop_data::{Field, Reason, Rejected, path};
use tumblehop_diagnostics::prelude::*;

use super::loaded::LoadedBatch;
use super::operations::is_delete;
use super::options::LoadOptions;
use crate::nested::{Mismatch, json};
use crate::raw_batch::RawBatch;
use crate::raw_value::RawValue;
use crate::typing::conversion_error::ConversionError;
use crate::typing::convert::ColumnConverter;
use crate::typing::error_messages::{declaration, widened};

/// The first value of a row that can't be read.
#[derive(Clone)]
pub struct RowError {
    pub field: usize,
    /// The index of its column. One past the last stands for `_arrival` and `_op`.
    pub column: usize,
    pub cause: ConversionError,
    /// Set if the value is inside the field's.
    pub mismatch: Option<Box<Mismatch>>,
}

impl RowError {
    pub fn new(field: usize, column: usize, cause: ConversionError) -> Self {
        Self { field, column, cause, mismatch: None }
    }
}

/// The first error of each row in a batch. Empty if there are none.
#[derive(Default)]
pub struct RowErrors(Vec<Option<RowError>>);

impl RowErrors {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cold]
    pub fn add(&mut self, row: usize, row_error: RowError) {
        self.0.resize(self.0.len().max(row + 1), None);
        self.0[row].get_or_insert(row_error);
    }
}

/// Removes the last batch's bad rows and skipped deletes from `out`. Unless bad rows are to be
/// rejected, it fails at the first of them.
pub fn remove_bad_rows(
    batch: &RawBatch,
    options: LoadOptions,
    row_errors: &RowErrors,
    columns: &[Field],
    converters: &[ColumnConverter],
    out: &mut LoadedBatch,
) -> Result<()> {
    let records = &mut out.records;
    let start = records.len() - batch.rows;
    let mut record_errors = batch.record_errors().iter().peekable();
    let mut kept = start;
    for (row, at) in (start..records.len()).enumerate() {
        let malformed = record_errors.next_if(|(malformed_row, _)| *malformed_row == row);
        if options.skips_deletes && is_delete(records.operations[at]) {
            continue;
        }
        let failure = match (malformed, row_errors.0.get(row)) {
            (Some((_, error)), _) => Some(batch.record_diagnostic(row, error)),
            (None, Some(Some(row_error))) => {
                Some(value_diagnostic(batch, row, row_error, columns, converters))
            }
            _ => None,
        };
        if let Some((error, span)) = failure {
            if !options.rejects_bad_rows {
                return Err(batch.locate(error, span));
            }
            out.rejected.push(rejected_row(batch, row, records.indexes[at], &error));
            continue;
        }
        records.operations[kept] = records.operations[at];
        records.indexes[kept] = records.indexes[at];
        for cells in
            records.columns.iter_mut().chain([&mut out.arrivals]).filter(|cells| at < cells.len())
        {
            cells[kept] = cells[at];
        }
        kept += 1;
    }
    records.operations.truncate(kept);
    records.indexes.truncate(kept);
    records.columns.iter_mut().chain([&mut out.arrivals]).for_each(|cells| cells.truncate(kept));
    Ok(())
}

/// The message for a value that could not be converted, and the value's span in the text.
fn value_diagnostic(
    batch: &RawBatch,
    row: usize,
    row_error: &RowError,
    columns: &[Field],
    converters: &[ColumnConverter],
) -> (Diagnostic, Option<Span>) {
    let RowError { field, column, cause, ref mismatch } = *row_error;
    let mut suggested = columns.to_vec();
    if let Some(column) = suggested.get_mut(column) {
        column.ty = widened(column.ty, cause);
    }
    suggested.retain(|column| !path::has_steps(&column.name));
    let (span, scratch) = (batch.span(row, Some(field)), &mut String::new());
    let (mut name, mut converter) = (batch.names[field].clone(), converters[column].clone());
    let raw = match mismatch.as_deref() {
        Some(Mismatch { steps, json, ty, .. }) => {
            (name, converter.ty) = (path::display(&(name + steps)), *ty);
            match json.as_bytes() {
                [b'"', .., b'"'] => json::raw(json, scratch),
                [b'[' | b'{', ..] => RawValue::Nested(json),
                _ => RawValue::Digits(json),
            }
        }
        None => batch.raw(field, row, scratch),
    };
    let diagnostic = cause.to_diagnostic(
        raw,
        &name,
        &batch.place(row, span),
        &converter,
        &declaration(&batch.origin.input, &suggested),
        batch.origin.setting_names,
    );
    let Some(obstacle) = mismatch.as_ref().filter(|it| !it.steps_left.is_empty()) else {
        return (diagnostic, span);
    };
    let wanted =
        path::display(&[&*batch.names[field], &obstacle.steps, &obstacle.steps_left].concat());
    let message =
        format!("{}, so {wanted} can't be read.", diagnostic.message().trim_end_matches('.'));
    (Diagnostic::error(diagnostic.code(), message).with_hint(diagnostic.hint().unwrap_or("")), span)
}

fn rejected_row(batch: &RawBatch, row: usize, index: u32, error: &Diagnostic) -> Rejected {
    let (mut values, scratch) = (Vec::new(), &mut String::new());
    for (field, name) in batch.names.iter().enumerate() {
        let raw = batch.raw(field, row, scratch);
        if raw != RawValue::Missing {
            values.push((name.clone(), raw.to_value()));
        }
    }
    let (input, message) = (batch.origin.input.clone(), error.message().to_string());
    Rejected::new(input, index as usize, Reason::Data, message, values)
}
