//! What becomes of the rows of a piece that can't be read: an error, or a place among the rejected.

use tumblehop_data::{Field, Reason, Rejected};
use tumblehop_diagnostics::prelude::*;

use super::loaded::Loaded;
use super::operations::deletes;
use super::options::Handling;
use crate::raw_batch::RawBatch;
use crate::raw_value::Raw;
use crate::typing::conversion_error::ConversionError;
use crate::typing::convert::Rule;
use crate::typing::error_messages::{declaration, widened};

/// The first value of a row that can't be read.
#[derive(Clone, Copy)]
pub struct Fault {
    pub field: usize,
    /// The index of its column. One past the last stands for `_arrival` and `_op`.
    pub column: usize,
    pub misfit: ConversionError,
}

/// The faults of one piece, by row. Empty if there are none.
#[derive(Default)]
pub struct Faults(Vec<Option<Fault>>);

impl Faults {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[cold]
    pub fn add(&mut self, row: usize, fault: Fault) {
        self.0.resize(self.0.len().max(row + 1), None);
        self.0[row].get_or_insert(fault);
    }
}

/// Removes the last batch's bad rows and skipped deletes from `out`. Unless bad rows are to be
/// rejected, it fails at the first of them.
pub fn remove_bad_rows(
    piece: &RawBatch,
    handling: Handling,
    faults: &Faults,
    columns: &[Field],
    rules: &[Rule],
    out: &mut Loaded,
) -> Result<()> {
    let records = &mut out.records;
    let start = records.len() - piece.rows;
    let mut flaws = piece.record_errors().iter().peekable();
    let mut kept = start;
    for (row, at) in (start..records.len()).enumerate() {
        let malformed = flaws.next_if(|(malformed_row, _)| *malformed_row == row);
        if handling.skips_deletes && deletes(records.operations[at]) {
            continue;
        }
        let failure = match (malformed, faults.0.get(row)) {
            (Some((_, flaw)), _) => Some(piece.flaw_error(row, flaw)),
            (None, Some(&Some(fault))) => Some(value_diagnostic(piece, row, fault, columns, rules)),
            _ => None,
        };
        if let Some((error, span)) = failure {
            if !handling.rejects_bad_rows {
                return Err(piece.locate(error, span));
            }
            out.bad.push(rejected_row(piece, row, records.indexes[at], &error));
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
    piece: &RawBatch,
    row: usize,
    fault: Fault,
    columns: &[Field],
    rules: &[Rule],
) -> (Diagnostic, Option<Span>) {
    let Fault { field, column, misfit } = fault;
    let mut suggested = columns.to_vec();
    if let Some(column) = suggested.get_mut(column) {
        column.ty = widened(column.ty, misfit);
    }
    let (span, scratch) = (piece.span(row, Some(field)), &mut String::new());
    let diagnostic = misfit.to_diagnostic(
        piece.raw(field, row, scratch),
        &piece.names[field],
        &piece.place(row, span),
        &rules[column],
        &declaration(&piece.origin.input, &suggested),
        piece.origin.setting_names,
    );
    (diagnostic, span)
}

fn rejected_row(piece: &RawBatch, row: usize, index: u32, error: &Diagnostic) -> Rejected {
    let (mut values, scratch) = (Vec::new(), &mut String::new());
    for (field, name) in piece.names.iter().enumerate() {
        let raw = piece.raw(field, row, scratch);
        if raw != Raw::Missing {
            values.push((name.clone(), raw.to_value()));
        }
    }
    let (input, message) = (piece.origin.input.clone(), error.message().to_string());
    Rejected::new(input, index as usize, Reason::Data, message, values)
}
