//! What becomes of the rows of a piece that can't be read: an error, or a place among the rejected.

use tumblehop_data::{Reason, Rejected};
use tumblehop_diagnostics::prelude::*;

use super::operations::deletes;
use super::{Handling, Loaded, Loader};
use crate::piece::{Raw, RawBatch};
use crate::typing::misfit::{ConversionError, declaration, widened};

/// The first value of a row that can't be read.
#[derive(Clone, Copy)]
pub struct Fault {
    pub field: usize,
    /// A position in [`Loader::rules`].
    pub rule: usize,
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

impl Loader {
    /// Takes the piece's bad rows and skipped deletes out of `out`, or fails at the first bad row.
    pub(super) fn sift(
        &mut self,
        piece: &RawBatch,
        handling: Handling,
        faults: &Faults,
        out: &mut Loaded,
    ) -> Result<()> {
        let records = &mut out.records;
        let start = records.len() - piece.rows;
        let mut flaws = piece.record_errors().iter().peekable();
        let mut kept = start;
        for (row, at) in (start..records.len()).enumerate() {
            let flaw = flaws
                .next_if(|(flawed, _)| *flawed == row)
                .map(|(_, flaw)| piece.flaw_error(row, flaw));
            if handling.skips_deletes && deletes(records.operations[at]) {
                continue;
            }
            let fault = faults.0.get(row).copied().flatten();
            if let Some((error, span)) =
                flaw.or_else(|| fault.map(|fault| self.error(piece, row, fault)))
            {
                if !handling.rejects_bad_rows {
                    return Err(piece.locate(error, span));
                }
                out.bad.push(self.rejected(piece, row, records.indexes[at], &error));
                continue;
            }
            records.operations[kept] = records.operations[at];
            records.indexes[kept] = records.indexes[at];
            for cells in records
                .columns
                .iter_mut()
                .chain([&mut out.arrivals])
                .filter(|cells| at < cells.len())
            {
                cells[kept] = cells[at];
            }
            kept += 1;
        }
        records.operations.truncate(kept);
        records.indexes.truncate(kept);
        records
            .columns
            .iter_mut()
            .chain([&mut out.arrivals])
            .for_each(|cells| cells.truncate(kept));
        Ok(())
    }

    fn error(&mut self, piece: &RawBatch, row: usize, fault: Fault) -> (Diagnostic, Option<Span>) {
        let Fault { field, rule, misfit } = fault;
        let mut columns = self.columns.clone();
        if let Some(column) = columns.get_mut(rule) {
            column.ty = widened(column.ty, misfit);
        }
        let (span, declaration) =
            (piece.span(row, Some(field)), declaration(&piece.origin.input, &columns));
        let raw = piece.raw(field, row, &mut self.scratch);
        (
            misfit.error(
                raw,
                &piece.names[field],
                &piece.place(row, span),
                &self.rules[rule],
                &declaration,
            ),
            span,
        )
    }

    fn rejected(
        &mut self,
        piece: &RawBatch,
        row: usize,
        index: u32,
        error: &Diagnostic,
    ) -> Rejected {
        let values = piece.names.iter().enumerate().filter_map(|(field, name)| {
            let raw = piece.raw(field, row, &mut self.scratch);
            (raw != Raw::Missing).then(|| (name.clone(), raw.to_value()))
        });
        let (input, message) = (piece.origin.input.clone(), error.message().to_string());
        Rejected::new(input, index as usize, Reason::Data, message, values.collect())
    }
}
