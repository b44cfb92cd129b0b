//! What every scanner writes to: the marked values of one piece, by field and row.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::Indexed;

use super::token::Token;
use crate::record_error::RecordError;

/// The most fields that an input's data may have.
pub const MOST_FIELDS: usize = 10_000;

/// The most records in one piece of text.
pub const BATCH_RECORDS: usize = 4096;

/// The records of one piece.
#[derive(Default)]
pub struct Grid {
    pub names: Indexed<String>,
    /// A column stops at the last row that has the field.
    columns: Vec<Vec<Token>>,
    /// How many of `names` finished records have brought.
    named: usize,
    pub records: Vec<Span>,
    /// The records that can't be read, by row.
    pub flaws: Vec<(usize, RecordError)>,
    /// Warnings.
    pub doubts: Vec<RecordError>,
}

impl Grid {
    pub fn new(names: Vec<String>) -> Self {
        Self {
            columns: vec![Vec::new(); names.len()],
            named: names.len(),
            names: names.into(),
            ..Self::default()
        }
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// Pieces are small enough to stay in the cache while they are typed and fed.
    #[inline]
    pub fn is_full(&self, bytes: usize) -> bool {
        self.rows() >= BATCH_RECORDS
            || self.rows() * self.names.len() >= 1 << 16
            || bytes >= 1 << 20
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.records.clear();
        self.flaws.clear();
    }

    pub fn tokens(&self, field: usize) -> &[Token] {
        &self.columns[field]
    }

    /// The field with this name, which is added if it is new. It is most likely `guess`.
    #[inline]
    pub fn field(&mut self, name: &str, guess: usize, span: Span) -> Result<usize, RecordError> {
        if self.names.get(guess).is_some_and(|known| known == name) {
            return Ok(guess);
        } else if let Some(field) = self.names.exactly(name) {
            return Ok(field);
        } else if self.names.len() == MOST_FIELDS {
            return Err(too_many_fields(span));
        }
        self.names.push(name.to_string());
        self.columns.push(Vec::new());
        Ok(self.names.len() - 1)
    }

    pub fn has(&self, field: usize) -> bool {
        self.columns[field].len() > self.rows()
    }

    /// Gives the open record a value.
    #[inline(always)]
    pub fn set(&mut self, field: usize, token: Token) {
        let (row, column) = (self.records.len(), &mut self.columns[field]);
        if column.len() != row {
            column.resize(row, Token::MISSING);
        }
        column.push(token);
    }

    #[inline]
    pub fn close(&mut self, span: Span) {
        self.named = self.names.len();
        self.records.push(span);
    }

    /// Closes the open record as one that can't be read.
    pub fn close_flawed(&mut self, span: Span, flaw: RecordError) {
        self.abandon();
        self.flaws.push((self.rows(), flaw));
        self.close(span);
    }

    /// Forgets the open record.
    pub fn abandon(&mut self) {
        self.names.truncate(self.named);
        self.columns.truncate(self.named);
        self.columns.iter_mut().for_each(|column| column.truncate(self.records.len()));
    }
}

pub fn too_many_fields(span: Span) -> RecordError {
    let hint = "Each field is a column. Put what varies in a value, not in a name.";
    RecordError::limit(span, "takes the data past the limit of 10,000 fields", hint)
}
