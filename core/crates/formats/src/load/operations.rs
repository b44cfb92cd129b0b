//! Which operation each record asks for: its own, its call's, or its adapter's.

use tumblehop_data::Operation;
use tumblehop_diagnostics::prelude::*;

use super::options::{Handling, Verb};
use crate::raw_batch::RawBatch;
use crate::typing::conversion_error::ConversionError;

/// Appends an operation for each record. `fields` are those in which a row may name its own.
/// `on_error` is called with the row and field of each such value that can't be used.
#[inline]
pub fn read_operations(
    piece: &RawBatch,
    fields: &[usize],
    handling: Handling,
    scratch: &mut String,
    out: &mut Vec<Operation>,
    on_error: &mut dyn FnMut(usize, usize, ConversionError),
) {
    let given = match handling.verb {
        Verb::Apply if handling.is_adapted => Operation::Upsert,
        Verb::Insert | Verb::Apply => Operation::Insert,
        Verb::Update => Operation::Update,
        Verb::Upsert => Operation::Upsert,
        Verb::Delete => Operation::Delete,
    };
    let start = out.len();
    out.resize(start + piece.rows, given);
    for &field in fields {
        let values = piece.values(field);
        for (row, slot) in out[start..].iter_mut().enumerate() {
            let raw = values.get(row, scratch);
            let misfit = match raw.as_text().and_then(operation) {
                _ if raw.is_null() || raw.as_text() == Some("") => continue,
                _ if handling.verb != Verb::Apply => ConversionError::OwnOperation,
                None => ConversionError::NoOperation,
                Some(operation) => {
                    *slot = operation;
                    continue;
                }
            };
            on_error(row, field, misfit);
        }
    }
    if handling.safe_operations {
        for slot in &mut out[start..] {
            *slot = if deletes(*slot) { Operation::SafeDelete } else { Operation::Upsert };
        }
    }
}

pub fn deletes(operation: Operation) -> bool {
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
