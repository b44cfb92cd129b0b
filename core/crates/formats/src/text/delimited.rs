//! CSV and its kin: cells between delimiters, in quotes where they need them.

use tumblehop_diagnostics::location::is_line_end;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::same_ignoring_case;

use super::cursor::{Cursor, Stop};
use super::token::{Form, Token};
use super::token_buffer::Grid;
use crate::record_error::RecordError;

/// For text with one column: no byte of UTF-8 is this.
pub const NO_DELIMITER: u8 = 0xFF;

/// Where a record's text ends, and what is wrong with it.
pub struct Split {
    pub end: usize,
    pub flaw: Option<RecordError>,
}

/// Hands each cell of one record to `cell`.
#[inline]
pub fn split(unread: Cursor, delimiter: u8, mut cell: impl FnMut(Token)) -> Result<Split, Stop> {
    let (text, bytes) = (unread.text, unread.text.as_bytes());
    let (mut start, mut flaw) = (unread.at, None);
    loop {
        let mut end = cell_end(bytes, start, delimiter);
        let mut token = Token::bare(text, start, end);
        if bytes.get(token.start as usize) == Some(&b'"') && token.form == Form::Untyped {
            (token, end) = quoted(unread, token, delimiter, &mut flaw)?;
        }
        cell(token);
        match bytes.get(end) {
            Some(&byte) if byte == delimiter => start = end + 1,
            None if !unread.is_last => return Err(Stop::Incomplete),
            _ => return Ok(Split { end, flaw }),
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

/// Reads again, as a quoted cell, one that opens with a quote. Gives the cell and its end.
fn quoted(
    unread: Cursor,
    bare: Token,
    delimiter: u8,
    flaw: &mut Option<RecordError>,
) -> Result<(Token, usize), Stop> {
    let (bytes, open) = (unread.text.as_bytes(), bare.start as usize);
    let (mut close, mut form) = (open + 1, Form::Untyped);
    loop {
        let Some(length) = bytes[close..].iter().position(|&byte| byte == b'"') else {
            return Err(Cursor { at: open, ..unread }.cut_short());
        };
        close += length;
        if bytes.get(close + 1) != Some(&b'"') {
            break;
        }
        (close, form) = (close + 2, Form::DoubledQuotes);
    }
    let end = cell_end(bytes, close + 1, delimiter);
    if !Token::bare(unread.text, close + 1, end).is_blank() {
        // Spreadsheets copy a cell like `"Hi" she said` as it is.
        if delimiter == b'\t' && close < bare.end as usize {
            return Ok((bare, end));
        }
        let problem =
            RecordError::new(Span::new(close, end), "has text after the quote that closes a cell");
        flaw.get_or_insert(problem.hint("Inside quotes, write a quote twice: \"6\"\" nail\"."));
    }
    Ok((Token::new(open + 1, close, form), end))
}

/// Sorts the cells of a row into the columns that a header has named.
#[derive(Clone, Default)]
pub struct Columns {
    /// Whether the last cells may be left out without a warning.
    pub allows_short_rows: bool,
}

/// How many cells a row has, up to the last with something in it, and in all.
#[derive(Clone, Copy, Default)]
pub struct Count {
    filled: usize,
    all: usize,
}

impl Count {
    #[inline(always)]
    pub fn add(&mut self, token: Token, grid: &mut Grid) {
        if self.all < grid.names.len() {
            grid.set(self.all, token);
        }
        self.all += 1;
        if !token.is_blank() {
            self.filled = self.all;
        }
    }
}

impl Columns {
    #[inline(always)]
    pub fn close(&mut self, count: Count, span: Span, grid: &mut Grid) {
        if count.filled > 0 && count.all == grid.names.len() {
            grid.close(span);
        } else {
            self.close_ragged(count, span, grid);
        }
    }

    fn close_ragged(&mut self, count: Count, span: Span, grid: &mut Grid) {
        let width = grid.names.len();
        let cells =
            |count| format!("has {count} cell{}, not {width}", if count == 1 { "" } else { "s" });
        if count.filled == 0 {
            return grid.abandon();
        } else if count.filled > width {
            let hint = "Put quotes around a value that holds the delimiter, or name every column.";
            return grid.close_flawed(span, RecordError::new(span, cells(count.filled)).hint(hint));
        } else if count.all < width && !core::mem::replace(&mut self.allows_short_rows, true) {
            let hint = "The cells that a row lacks at its end are NULL.";
            grid.doubts.push(RecordError::new(span, cells(count.all)).hint(hint));
        }
        grid.close(span);
    }
}

#[derive(Clone)]
pub struct Delimited {
    delimiter: u8,
    columns: Columns,
    /// If records start with an input's name, the one whose records are wanted.
    only: Option<String>,
    has_skipped: bool,
}

impl Delimited {
    pub fn new(delimiter: u8, columns: Columns, only: Option<String>) -> Self {
        Self { delimiter, columns, only, has_skipped: false }
    }

    pub fn record(&mut self, mut unread: Cursor, grid: &mut Grid) -> Result<usize, Stop> {
        let (start, bytes) = (unread.at, unread.text.as_bytes());
        if is_line_end(bytes[start]) {
            return Ok(start + 1);
        }
        let mut is_wanted = true;
        if let Some(only) = &self.only {
            let end = cell_end(bytes, start, self.delimiter);
            let name = unread.text[start..end].trim().trim_matches('"');
            is_wanted = name.is_empty() || same_ignoring_case(name, only);
            unread.at = end + usize::from(bytes.get(end) == Some(&self.delimiter));
        }
        let mut count = Count::default();
        let Split { end, flaw } = split(unread, self.delimiter, |token| count.add(token, grid))?;
        let span = Span::new(start, end);
        if !is_wanted {
            self.skip(span, grid);
        } else if let Some(flaw) = flaw {
            grid.close_flawed(span, flaw);
        } else {
            self.columns.close(count, span, grid);
        }
        Ok((end + 1).min(bytes.len()))
    }

    fn skip(&mut self, span: Span, grid: &mut Grid) {
        grid.abandon();
        if !core::mem::replace(&mut self.has_skipped, true) {
            let doubt =
                RecordError::new(span, "names another input, and is skipped with all like it");
            grid.doubts.push(
                doubt.hint("With expectStreamNameOpcode, a record starts with its input's name."),
            );
        }
    }
}
