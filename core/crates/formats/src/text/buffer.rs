//! Buffers part of a file's text, and maps offsets in it to lines and columns of the whole file.

use core::cell::Cell;

use tumblehop_diagnostics::Location;
use tumblehop_diagnostics::location::{is_line_end, line_ends, units};
use tumblehop_diagnostics::prelude::*;

use crate::data::{Data, ReadStatus};
use crate::origin::Origin;

/// The buffered text is called the window. For [`Data::Text`] it is the whole text, and nothing is
/// copied.
#[derive(Default)]
pub struct Buffer {
    text: String,
    /// The start of a character that the last chunk cut short.
    pending: Vec<u8>,
    has_ended: bool,
    /// What came before the window: UTF-16 units, line ends, and units since the last of those.
    dropped_units: usize,
    dropped_lines: usize,
    dropped_columns: usize,
    /// The last offset whose line was asked for, and the number of line ends before it.
    bookmark: Cell<(usize, usize)>,
}

impl Buffer {
    pub fn window<'t>(&'t self, data: &'t Data) -> &'t str {
        if let Data::Text(text) = data { &text.content } else { &self.text }
    }

    /// Whether the window reaches the end of the text.
    pub fn is_complete(&self, data: &Data) -> bool {
        self.has_ended || matches!(data, Data::Text(_))
    }

    pub fn has_dropped(&self) -> bool {
        self.dropped_units > 0
    }

    pub fn len(&self) -> usize {
        self.text.len()
    }

    pub fn fill(&mut self, data: &mut Data, origin: &Origin) -> Result<ReadStatus> {
        let Data::Chunks(chunks) = data else { return Ok(ReadStatus::End) };
        let status = chunks.read(&mut self.pending)?;
        self.has_ended = status == ReadStatus::End;
        let (valid, is_broken) = match str::from_utf8(&self.pending) {
            Ok(valid) => (valid, false),
            Err(error) => (
                str::from_utf8(&self.pending[..error.valid_up_to()]).unwrap_or_default(),
                self.has_ended || error.error_len().is_some(),
            ),
        };
        self.text.push_str(valid);
        self.pending.drain(..valid.len());
        if is_broken { Err(self.not_utf8(origin)) } else { Ok(status) }
    }

    /// Drops the text before `at`, apart from a trailing CR, and returns how many bytes it dropped.
    pub fn drop_before(&mut self, at: usize) -> usize {
        // A CR stays with the LF that may follow it.
        let gone = &self.text[..at];
        let gone = gone.strip_suffix('\r').unwrap_or(gone);
        let last_line = gone.bytes().rposition(is_line_end).map(|end| &gone[end + 1..]);
        self.dropped_columns = last_line.map_or_else(|| self.dropped_columns + units(gone), units);
        self.dropped_units = self.dropped_units.saturating_add(units(gone));
        self.dropped_lines += line_ends(self.text.as_bytes(), 0, gone.len());
        self.bookmark.take();
        let length = gone.len();
        self.text.drain(..length);
        length
    }

    /// The line number, from 1, of an offset. Cheap if offsets are asked for in ascending order.
    pub fn line(&self, window: &str, at: usize) -> usize {
        let bookmark = self.bookmark.get();
        let (from, before) = if bookmark.0 <= at { bookmark } else { (0, 0) };
        let ends = before + line_ends(window.as_bytes(), from, at);
        self.bookmark.set((at, ends));
        self.dropped_lines + ends + 1
    }

    pub fn location(&self, window: &str, span: Span) -> Location {
        let mut location = Location::find(window, span);
        if location.line == 1 {
            location.column += self.dropped_columns;
        }
        location.line += self.dropped_lines;
        location.start = location.start.saturating_add(self.dropped_units);
        location.end = location.end.saturating_add(self.dropped_units);
        location
    }

    #[cold]
    fn not_utf8(&self, origin: &Origin) -> Diagnostic {
        let message =
            format!("The data of {origin} is read as UTF-8, but has bytes that are not UTF-8.");
        let end = Span::new(self.text.len(), self.text.len());
        let option = origin.setting_names.get(Setting::Encoding);
        let hint =
            format!("Save all of it in one encoding. If that is not UTF-8, name it with {option}.");
        Diagnostic::error(Code::Data, message)
            .with_hint(hint)
            .with_location(self.location(&self.text, end))
    }
}
