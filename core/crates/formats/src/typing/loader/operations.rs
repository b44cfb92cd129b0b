//! Which operation each record asks for: its own, its call's, or its adapter's.

use tumblehop_data::Operation;
use tumblehop_diagnostics::prelude::*;

use super::Loader;
use super::faults::{Fault, Faults};
use crate::piece::RawBatch;
use crate::typing::convert::as_text;
use crate::typing::misfit::ConversionError;

/// What a call asks for its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verb {
    Insert,
    Update,
    Upsert,
    Delete,
    /// Each row says its own operation.
    #[default]
    Apply,
}

/// How the records of some data are taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Handling {
    pub verb: Verb,
    /// Through an adapter a row is an upsert unless it says otherwise.
    pub is_adapted: bool,
    /// Makes every operation one that a keyed input can't reject.
    pub safe_operations: bool,
    pub skips_deletes: bool,
    pub reads_arrivals: bool,
    pub rejects_bad_rows: bool,
    /// Added to each record's position, for data that follows other data.
    pub first_index: usize,
}

impl Loader {
    pub(super) fn operations(
        &mut self,
        piece: &RawBatch,
        handling: Handling,
        out: &mut Vec<Operation>,
        faults: &mut Faults,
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
        for &field in &self.fields.operations {
            let values = piece.values(field);
            for (row, slot) in out[start..].iter_mut().enumerate() {
                let raw = values.get(row, &mut self.scratch);
                let misfit = match as_text(raw).and_then(operation) {
                    _ if raw.is_null() || as_text(raw) == Some("") => continue,
                    _ if handling.verb != Verb::Apply => ConversionError::OwnOperation,
                    None => ConversionError::NoOperation,
                    Some(operation) => {
                        *slot = operation;
                        continue;
                    }
                };
                faults.add(row, Fault { field, rule: self.columns.len(), misfit });
            }
        }
        if handling.safe_operations {
            for slot in &mut out[start..] {
                *slot = if deletes(*slot) { Operation::SafeDelete } else { Operation::Upsert };
            }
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
