//! A scanner's position in text, which may end in the middle of a record.

use tumblehop_diagnostics::location::is_line_end;
use tumblehop_diagnostics::prelude::*;

use crate::record_error::RecordError;

/// The longest record, in bytes.
pub const MAX_RECORD_BYTES: usize = 32 << 20;

/// Why a scanner found no record.
pub enum ScanError {
    /// The buffered text ends inside the record.
    Incomplete,
    /// The record is malformed, and the start of the next can't be found.
    Fatal(RecordError),
}

impl From<RecordError> for ScanError {
    fn from(error: RecordError) -> Self {
        Self::Fatal(error)
    }
}

/// Where a scanner is in the batch's text.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    /// Whether nothing comes after `text`.
    pub is_last: bool,
}

impl Cursor<'_> {
    /// The end of the line that `from` is in.
    pub fn line_end(self, from: usize) -> Result<usize, ScanError> {
        let length = self.text.as_bytes()[from..].iter().position(|&byte| is_line_end(byte));
        let end = length.map(|length| from + length);
        end.or(self.is_last.then_some(self.text.len())).ok_or(ScanError::Incomplete)
    }

    pub fn next_line(self, from: usize) -> Result<usize, ScanError> {
        Ok((self.line_end(from)? + 1).min(self.text.len()))
    }

    /// Whether this is the line that opens or closes a Markdown code block, or may turn out to be.
    pub fn is_at_fence(self) -> bool {
        let rest = &self.text[self.at..];
        rest.starts_with("```") || (!self.is_last && matches!(rest, "`" | "``"))
    }

    /// The end of the white space at `from`.
    #[inline]
    pub fn skip_spaces(self, from: usize) -> usize {
        self.text.len() - self.text.as_bytes()[from..].trim_ascii_start().len()
    }

    /// The error for reaching the end of the text inside the record that starts here.
    pub fn end_of_text(self) -> ScanError {
        if !self.is_last {
            return ScanError::Incomplete;
        }
        let error = RecordError::new(
            Span::new(self.at, self.at + 1),
            "is cut short by the end of the data",
        );
        error.hint("Look for a quote or bracket that is not closed.").into()
    }
}
