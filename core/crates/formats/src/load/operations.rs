//! Determines each record's operation, from its `_op` field, the write's mode or its adapter.

use tumblehop_data::Operation;
use tumblehop_diagnostics::prelude::*;

use super::options::{LoadOptions, WriteMode};
use crate::raw_batch::RawBatch;
use crate::typing::conversion_error::ConversionError;

/// Appends an operation for each record. `fields` are those in which a row may name its own.
/// `on_error` is called with the row and field of each such value that can't be used.
#[inline]
pub fn read_operations(
    batch: &RawBatch,
    fields: &[usize],
    options: LoadOptions,
    scratch: &mut String,
    out: &mut Vec<Operation>,
    on_error: &mut dyn FnMut(usize, usize, ConversionError),
) {
    let default = match options.mode {
        WriteMode::Apply if options.is_from_adapter => Operation::Upsert,
        WriteMode::Insert | WriteMode::Apply => Operation::Insert,
        WriteMode::Update => Operation::Update,
        WriteMode::Upsert => Operation::Upsert,
        WriteMode::Delete => Operation::Delete,
    };
    let start = out.len();
    out.resize(start + batch.rows, default);
    for &field in fields {
        let values = batch.values(field);
        for (row, slot) in out[start..].iter_mut().enumerate() {
            let raw = values.get(row, scratch);
            let error = match raw.as_text().and_then(operation) {
                _ if raw.is_null() || raw.as_text() == Some("") => continue,
                _ if options.mode != WriteMode::Apply => ConversionError::UnexpectedOperation,
                None => ConversionError::UnknownOperation,
                Some(operation) => {
                    *slot = operation;
                    continue;
                }
            };
            on_error(row, field, error);
        }
    }
    if options.safe_operations {
        for slot in &mut out[start..] {
            *slot = if is_delete(*slot) { Operation::SafeDelete } else { Operation::Upsert };
        }
    }
}

pub fn is_delete(operation: Operation) -> bool {
    matches!(operation, Operation::Delete | Operation::SafeDelete)
}

fn operation(text: &str) -> Option<Operation> {
    use Operation::*;
    let known = [("i", Insert), ("u", Update), ("d", Delete), ("p", Upsert), ("s", SafeDelete)];
    let is_named = |(letter, operation): &(&str, Operation)| {
        text.eq_ignore_ascii_case(letter) || text.eq_ignore_ascii_case(operation.as_str())
    };
    known.into_iter().find(is_named).map(|(_, operation)| operation)
}
