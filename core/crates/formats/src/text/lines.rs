//! Scans text in which each line is a row, exactly as it is written. An empty line is a row too.

use tumblehop_diagnostics::prelude::*;

use super::cursor::{Cursor, ScanError};
use super::token::{Form, Token};
use super::token_buffer::TokenBuffer;

/// The name of the only column.
pub const LINE_COLUMN: &str = "line";

/// What came before the cursor. A line end is consumed apart from its line, so that a row never has
/// to wait for the LF that may follow a CR.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Lines {
    #[default]
    AtLineStart,
    /// The next line end closes a line that has text, and so is no empty line.
    AfterText,
    AfterCarriageReturn,
}

impl Lines {
    pub fn record(&mut self, cursor: Cursor, tokens: &mut TokenBuffer) -> Result<usize, ScanError> {
        let (start, byte) = (cursor.at, cursor.text.as_bytes()[cursor.at]);
        let before = *self;
        *self = match byte {
            b'\n' => Self::AtLineStart,
            b'\r' => Self::AfterCarriageReturn,
            _ => Self::AfterText,
        };
        let end = match (before, byte) {
            (Self::AfterText, b'\n' | b'\r') | (Self::AfterCarriageReturn, b'\n') => {
                return Ok(start + 1);
            }
            _ => cursor.line_end(start)?,
        };
        tokens.set(0, Token::new(start, end, Form::Text));
        tokens.finish_record(Span::new(start, end));
        Ok(end.max(start + 1))
    }
}
