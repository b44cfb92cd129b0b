//! The output of every scanner: the tokens of one batch, by field and row.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::Indexed;

use super::token::Token;
use crate::record_error::RecordError;

/// The most fields that an input's data may have.
pub const MAX_FIELDS: usize = 10_000;

/// The most records in one batch of text.
pub const BATCH_RECORDS: usize = 4096;

/// The finished records of one batch, and the record that is being scanned.
#[derive(Default)]
pub struct TokenBuffer {
    pub names: Indexed<String>,
    /// A column stops at the last row that has the field.
    columns: Vec<Vec<Token>>,
    /// How many of `names` come from finished records. The rest go if the current record is
    /// discarded.
    committed_fields: usize,
    pub records: Vec<Span>,
    /// The records that can't be read, by row.
    pub errors: Vec<(usize, RecordError)>,
    /// Problems that do not stop a record from being read.
    pub warnings: Vec<RecordError>,
}

impl TokenBuffer {
    pub fn new(names: Vec<String>) -> Self {
        Self {
            columns: vec![Vec::new(); names.len()],
            committed_fields: names.len(),
            names: names.into(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// Batches are kept small enough to stay in the CPU cache while they are converted and fed.
    #[inline]
    pub fn is_full(&self, bytes: usize) -> bool {
        self.rows() >= BATCH_RECORDS
            || self.rows() * self.names.len() >= 1 << 16
            || bytes >= 1 << 20
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.records.clear();
        self.errors.clear();
    }

    pub fn column(&self, field: usize) -> &[Token] {
        &self.columns[field]
    }

    /// The index of the field with this name, which is added if it is new. `guess` is tried first.
    #[inline]
    pub fn field(&mut self, name: &str, guess: usize, span: Span) -> Result<usize, RecordError> {
        if self.names.get(guess).is_some_and(|known| known == name) {
            return Ok(guess);
        } else if let Some(field) = self.names.exactly(name) {
            return Ok(field);
        } else if self.names.len() == MAX_FIELDS {
            return Err(too_many_fields(span));
        }
        self.names.push(name.to_string());
        self.columns.push(Vec::new());
        Ok(self.names.len() - 1)
    }

    /// Whether the current record already has a value for this field.
    pub fn has(&self, field: usize) -> bool {
        self.columns[field].len() > self.rows()
    }

    /// Sets a field of the current record.
    #[inline(always)]
    pub fn set(&mut self, field: usize, token: Token) {
        let (row, column) = (self.records.len(), &mut self.columns[field]);
        if column.len() != row {
            column.resize(row, Token::MISSING);
        }
        column.push(token);
    }

    #[inline]
    pub fn finish_record(&mut self, span: Span) {
        self.committed_fields = self.names.len();
        self.records.push(span);
    }

    /// Finishes the current record as one that can't be read, without its values.
    pub fn finish_malformed_record(&mut self, span: Span, error: RecordError) {
        self.discard_record();
        self.errors.push((self.rows(), error));
        self.finish_record(span);
    }

    /// Discards the current record.
    pub fn discard_record(&mut self) {
        self.names.truncate(self.committed_fields);
        self.columns.truncate(self.committed_fields);
        self.columns.iter_mut().for_each(|column| column.truncate(self.records.len()));
    }
}

pub fn too_many_fields(span: Span) -> RecordError {
    let hint = "Each field is a column. Put what varies in a value, not in a name.";
    RecordError::limit(span, "takes the data past the limit of 10,000 fields", hint)
}
