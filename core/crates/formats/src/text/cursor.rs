//! What every scanner reads from: text that may end in the middle of a record.

use tumblehop_diagnostics::location::is_line_end;
use tumblehop_diagnostics::prelude::*;

use crate::record_error::RecordError;

/// The longest record, in bytes.
pub const LONGEST_RECORD: usize = 32 << 20;

/// Why a scanner found no record.
pub enum Stop {
    /// The text at hand ends inside it.
    Incomplete,
    /// There is no telling where the next one starts.
    Fatal(RecordError),
}

impl From<RecordError> for Stop {
    fn from(flaw: RecordError) -> Self {
        Self::Fatal(flaw)
    }
}

/// Where a scanner is in the piece's text.
#[derive(Clone, Copy)]
pub struct Cursor<'t> {
    pub text: &'t str,
    pub at: usize,
    /// Whether nothing comes after `text`.
    pub is_last: bool,
}

impl Cursor<'_> {
    /// The end of the line that `from` is in.
    pub fn line_end(self, from: usize) -> Result<usize, Stop> {
        let length = self.text.as_bytes()[from..].iter().position(|&byte| is_line_end(byte));
        let end = length.map(|length| from + length);
        end.or(self.is_last.then_some(self.text.len())).ok_or(Stop::Incomplete)
    }

    pub fn next_line(self, from: usize) -> Result<usize, Stop> {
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

    /// What running out of text means for the record that starts here.
    pub fn cut_short(self) -> Stop {
        if !self.is_last {
            return Stop::Incomplete;
        }
        let flaw = RecordError::new(
            Span::new(self.at, self.at + 1),
            "is cut short by the end of the data",
        );
        flaw.hint("Look for a quote or bracket that is not closed.").into()
    }
}
