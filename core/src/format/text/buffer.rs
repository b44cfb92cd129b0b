//! A window that slides over a file's text, and still knows the line of every place in it.

use core::cell::Cell;

use super::encoding::{Decoder, HINT, Undecodable};
use crate::diagnostic::Location;
use crate::format::{Data, Flow, Origin};
use crate::place::{is_line_end, line_ends, units};
use crate::prelude::*;

/// The bytes that are decoded at a time.
const CHUNK: usize = 256 << 10;

pub enum Fault {
    Host(Diagnostic),
    Undecodable(Undecodable),
}

/// For [`Data::Text`] the window is the text itself, and nothing is copied.
#[derive(Default)]
pub struct Buffer {
    text: String,
    decoder: Decoder,
    /// Of chunks, the bytes that are not yet decoded.
    pending: Vec<u8>,
    /// Of [`Data::Bytes`], how many are decoded.
    decoded: usize,
    has_ended: bool,
    /// What came before the window: UTF-16 units, line ends, and units since the last of those.
    dropped_units: usize,
    dropped_lines: usize,
    dropped_columns: usize,
    /// The last place whose line was asked for, and the line ends before it.
    bookmark: Cell<(usize, usize)>,
}

impl Buffer {
    pub fn window<'t>(&'t self, data: &'t Data) -> &'t str {
        if let Data::Text(text) = data { text } else { &self.text }
    }

    /// Whether the window reaches the end of the text.
    pub fn is_complete(&self, data: &Data) -> bool {
        self.has_ended || matches!(data, Data::Text(_))
    }

    pub fn has_dropped(&self) -> bool {
        self.dropped_units > 0
    }

    pub fn fill(&mut self, data: &mut Data) -> Result<Flow, Fault> {
        let (flow, bytes) = match data {
            Data::Chunks(chunks) => {
                (chunks.read(&mut self.pending).map_err(Fault::Host)?, &self.pending[..])
            }
            Data::Bytes(bytes) => match &bytes[self.decoded..] {
                rest if rest.len() > CHUNK => (Flow::More, &rest[..CHUNK]),
                rest => (Flow::End, rest),
            },
            Data::Text(_) | Data::Rows(_) => (Flow::End, &[][..]),
        };
        self.has_ended = flow == Flow::End;
        let used = self.decoder.decode(bytes, self.has_ended, &mut self.text);
        let used = used.map_err(Fault::Undecodable)?;
        self.decoded = self.decoded.wrapping_add(used);
        self.pending.drain(..used.min(self.pending.len()));
        Ok(flow)
    }

    /// Forgets the text before `at`, or nearly all of it, and says how many bytes went.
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

    /// From 1. Cheap for places that are asked for in order.
    pub fn line(&self, window: &str, at: usize) -> usize {
        let (from, before) =
            Some(self.bookmark.get()).filter(|mark| mark.0 <= at).unwrap_or((0, 0));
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

    pub fn error(&self, fault: Fault, origin: &Origin) -> Diagnostic {
        let problem = match fault {
            Fault::Host(error) => return error,
            Fault::Undecodable(problem) => problem,
        };
        let end = self.text.len();
        let error = Diagnostic::error(Code::Data, format!("The data of {origin} {problem}."));
        let error = error.with_hint(HINT);
        if end == 0 {
            error
        } else {
            error.with_location(self.location(&self.text, Span::new(end, end)))
        }
    }

    /// A warning if the encoding is likely not the one that it was taken for.
    pub fn doubt(&self, origin: &Origin) -> Option<Diagnostic> {
        self.decoder.looks_foreign.then(|| {
            let message = format!(
                "The data of {origin} is not UTF-8 and was read as Windows-1252, but looks like \
                 another encoding."
            );
            Diagnostic::warning(Code::Data, message).with_hint(HINT).in_input(&origin.input)
        })
    }
}
