//! Scans CSV and other delimited text, in which cells may be quoted.

use tumblehop_diagnostics::location::is_line_end;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::same_ignoring_case;

use super::cursor::{Cursor, ScanError};
use super::token::{Form, Token};
use super::token_buffer::TokenBuffer;
use crate::record_error::RecordError;

/// For text with one column: no byte of UTF-8 is this.
pub const NO_DELIMITER: u8 = 0xFF;

/// Where a record's text ends, and what is wrong with it.
pub struct Split {
    pub end: usize,
    pub error: Option<RecordError>,
}

/// Calls `cell` with each cell of one record.
#[inline]
pub fn split(
    cursor: Cursor,
    delimiter: u8,
    mut cell: impl FnMut(Token),
) -> Result<Split, ScanError> {
    let (text, bytes) = (cursor.text, cursor.text.as_bytes());
    let (mut start, mut error) = (cursor.at, None);
    loop {
        let mut end = cell_end(bytes, start, delimiter);
        let mut token = Token::bare(text, start, end);
        if bytes.get(token.start as usize) == Some(&b'"') && token.form == Form::Untyped {
            (token, end) = quoted(cursor, token, delimiter, &mut error)?;
        }
        cell(token);
        match bytes.get(end) {
            Some(&byte) if byte == delimiter => start = end + 1,
            None if !cursor.is_last => return Err(ScanError::Incomplete),
            _ => return Ok(Split { end, error }),
        }
    }
}

/// The next delimiter or line end, looked for eight bytes at a time.
#[inline(always)]
fn cell_end(bytes: &[u8], mut at: usize, delimiter: u8) -> usize {
    const ONES: u64 = u64::MAX / 0xFF;
    while let Some(word) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        // The lowest byte that is flagged is the first that is below `bound`.
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
        let found = below(word ^ (ONES * u64::from(delimiter)), 1) | below(word, 14);
        if found == 0 {
            at += 8;
            continue;
        }
        at += found.trailing_zeros() as usize / 8;
        if bytes[at] == delimiter || is_line_end(bytes[at]) {
            return at;
        }
        at += 1;
    }
    at + bytes[at..].iter().take_while(|&&byte| byte != delimiter && !is_line_end(byte)).count()
}

/// Rescans a cell that starts with a quote. Returns its token and the offset of its end.
fn quoted(
    cursor: Cursor,
    bare: Token,
    delimiter: u8,
    error: &mut Option<RecordError>,
) -> Result<(Token, usize), ScanError> {
    let (bytes, open) = (cursor.text.as_bytes(), bare.start as usize);
    let (mut close, mut form) = (open + 1, Form::Untyped);
    loop {
        let Some(length) = bytes[close..].iter().position(|&byte| byte == b'"') else {
            return Err(Cursor { at: open, ..cursor }.end_of_text());
        };
        close += length;
        if bytes.get(close + 1) != Some(&b'"') {
            break;
        }
        (close, form) = (close + 2, Form::DoubledQuotes);
    }
    let end = cell_end(bytes, close + 1, delimiter);
    if !Token::bare(cursor.text, close + 1, end).is_blank() {
        // Spreadsheets copy a cell like `"Hi" she said` as it is.
        if delimiter == b'\t' && close < bare.end as usize {
            return Ok((bare, end));
        }
        let problem =
            RecordError::new(Span::new(close, end), "has text after the quote that closes a cell");
        error.get_or_insert(problem.hint("Inside quotes, write a quote twice: \"6\"\" nail\"."));
    }
    Ok((Token::new(open + 1, close, form), end))
}

/// Checks the number of cells in each row against the header.
#[derive(Clone, Default)]
pub struct RowWidthCheck {
    /// Whether the last cells may be left out without a warning.
    pub allows_short_rows: bool,
}

/// How many cells a row has, up to the last with something in it, and in all.
#[derive(Clone, Copy, Default)]
pub struct CellCount {
    filled: usize,
    all: usize,
}

impl CellCount {
    #[inline(always)]
    pub fn add(&mut self, token: Token, tokens: &mut TokenBuffer) {
        if self.all < tokens.names.len() {
            tokens.set(self.all, token);
        }
        self.all += 1;
        if !token.is_blank() {
            self.filled = self.all;
        }
    }
}

impl RowWidthCheck {
    #[inline(always)]
    pub fn finish_row(&mut self, count: CellCount, span: Span, tokens: &mut TokenBuffer) {
        if count.filled > 0 && count.all == tokens.names.len() {
            tokens.finish_record(span);
        } else {
            self.finish_ragged_row(count, span, tokens);
        }
    }

    fn finish_ragged_row(&mut self, count: CellCount, span: Span, tokens: &mut TokenBuffer) {
        let width = tokens.names.len();
        let cells =
            |count| format!("has {count} cell{}, not {width}", if count == 1 { "" } else { "s" });
        if count.filled == 0 {
            return tokens.discard_record();
        } else if count.filled > width {
            let hint = "Put quotes around a value that holds the delimiter, or name every column.";
            return tokens.finish_malformed_record(
                span,
                RecordError::new(span, cells(count.filled)).hint(hint),
            );
        } else if count.all < width && !core::mem::replace(&mut self.allows_short_rows, true) {
            let hint = "The cells that a row lacks at its end are NULL.";
            tokens.warnings.push(RecordError::new(span, cells(count.all)).hint(hint));
        }
        tokens.finish_record(span);
    }
}

#[derive(Clone)]
pub struct Delimited {
    delimiter: u8,
    columns: RowWidthCheck,
    /// If records start with an input's name, the one whose records are wanted.
    only: Option<String>,
    has_skipped: bool,
}

impl Delimited {
    pub fn new(delimiter: u8, columns: RowWidthCheck, only: Option<String>) -> Self {
        Self { delimiter, columns, only, has_skipped: false }
    }

    /// Scans one record into `tokens`, and returns the offset of the next.
    pub fn record(
        &mut self,
        mut cursor: Cursor,
        tokens: &mut TokenBuffer,
    ) -> Result<usize, ScanError> {
        let (start, bytes) = (cursor.at, cursor.text.as_bytes());
        if is_line_end(bytes[start]) {
            return Ok(start + 1);
        }
        let mut is_wanted = true;
        if let Some(only) = &self.only {
            let end = cell_end(bytes, start, self.delimiter);
            let name = cursor.text[start..end].trim().trim_matches('"');
            is_wanted = name.is_empty() || same_ignoring_case(name, only);
            cursor.at = end + usize::from(bytes.get(end) == Some(&self.delimiter));
        }
        let mut count = CellCount::default();
        let Split { end, error } = split(cursor, self.delimiter, |token| count.add(token, tokens))?;
        let span = Span::new(start, end);
        if !is_wanted {
            self.skip(span, tokens);
        } else if let Some(error) = error {
            tokens.finish_malformed_record(span, error);
        } else {
            self.columns.finish_row(count, span, tokens);
        }
        Ok((end + 1).min(bytes.len()))
    }

    fn skip(&mut self, span: Span, tokens: &mut TokenBuffer) {
        tokens.discard_record();
        if !core::mem::replace(&mut self.has_skipped, true) {
            let warning =
                RecordError::new(span, "names another input, and is skipped with all like it");
            tokens.warnings.push(
                warning.hint("With expectStreamNameOpcode, a record starts with its input's name."),
            );
        }
    }
}
