//! Reads text as batches of tokens: fills the buffer, detects the format and runs its scanner.

use tumblehop_diagnostics::location::floor_boundary;
use tumblehop_diagnostics::prelude::*;

use super::buffer::Buffer;
use super::cursor::{Cursor, LONGEST_RECORD, Stop};
use super::detect;
use super::dialect::Dialect;
use super::layout::{Layout, Scanner, Separators};
use super::token::{Form, Token};
use super::token_buffer::Grid;
use crate::data::{Data, Next, ReadStatus};
use crate::origin::Origin;
use crate::record_error::RecordError;

pub struct TextReader {
    buffer: Buffer,
    /// How the text begins, once that is known.
    layout: Option<Layout>,
    scanner: Option<Scanner>,
    grid: Grid,
    /// Where in the buffer's window the piece starts, and where it ends.
    base: usize,
    position: usize,
    /// Set while text that can be read only once may still be wanted again.
    keeps_text: bool,
    /// Whether the source has gone quiet, and nothing has come since.
    is_paused: bool,
    /// Set while the rest of a line that is too long is passed over.
    is_skipping_line: bool,
    /// How much unread text is worth the next scan.
    wanted: usize,
    /// What is odd about the text, though it can be read.
    pub warnings: Vec<Diagnostic>,
}

impl TextReader {
    pub fn new(data: &Data) -> Self {
        Self {
            buffer: Buffer::default(),
            layout: None,
            scanner: None,
            grid: Grid::default(),
            base: 0,
            position: 0,
            keeps_text: !data.can_rewind(),
            is_paused: false,
            is_skipping_line: false,
            wanted: 0,
            warnings: Vec::new(),
        }
    }

    pub fn rewind(&mut self, data: &mut Data) {
        if self.buffer.has_dropped() {
            if let Data::Chunks(chunks) = data {
                chunks.rewind();
            }
            *self = Self::new(data);
        }
        (self.scanner, self.keeps_text, self.wanted) = (None, false, 0);
        self.is_skipping_line = false;
        self.warnings.clear();
    }

    pub fn next(
        &mut self,
        data: &mut Data,
        dialect: Option<&Dialect>,
        origin: &Origin,
    ) -> Result<Next> {
        self.grid.clear();
        let mut flow = ReadStatus::More;
        loop {
            let unscanned = self.window(data).len() - self.position;
            let is_complete = self.buffer.is_complete(data);
            if unscanned >= self.wanted
                || is_complete
                || matches!(flow, ReadStatus::Paused | ReadStatus::End)
            {
                let is_quiet = self.is_paused && !data.can_rewind();
                let found = self.scan(data, dialect, is_quiet, origin);
                if found.map_err(|flaw| self.fatal(data, &flaw, origin))? {
                    self.wanted = 0;
                    return Ok(if self.rows() > 0 { Next::Piece } else { Next::End });
                }
                // A record that spans many chunks is scanned each time it has grown by half, which
                // keeps its cost in step with its length.
                let unscanned = self.window(data).len() - self.position;
                self.wanted = unscanned + if unscanned < 1 << 16 { 1 } else { unscanned / 2 };
            }
            match flow {
                ReadStatus::Waiting | ReadStatus::Paused if self.is_paused => {
                    return Ok(Next::Paused);
                }
                ReadStatus::Waiting => return Ok(Next::Waiting),
                _ if is_complete => continue,
                _ => {}
            }
            if !self.keeps_text && self.scanner.is_some() {
                self.position -= self.buffer.drop_before(self.position);
                self.base = self.position;
            }
            flow = self.buffer.fill(data, origin)?;
            self.is_paused =
                flow == ReadStatus::Paused || (self.is_paused && flow == ReadStatus::Waiting);
        }
    }

    /// Scans a piece from the text at hand. False if it takes more text to find a record or the end.
    fn scan(
        &mut self,
        data: &Data,
        dialect: Option<&Dialect>,
        is_quiet: bool,
        origin: &Origin,
    ) -> Result<bool, RecordError> {
        let (window, is_complete) = (self.buffer.window(data), self.buffer.is_complete(data));
        if self.layout.is_none() {
            self.layout = detect::layout(window, is_complete, is_quiet, dialect)?;
        }
        let Some(layout) = &self.layout else { return Ok(false) };
        let scanner = self.scanner.get_or_insert_with(|| {
            (self.position, self.grid) = (layout.start, Grid::new(layout.names.clone()));
            self.grid.doubts.clone_from(&layout.doubts);
            layout.scanner.clone()
        });
        let mut doubts = core::mem::take(&mut self.grid.doubts);

        if self.is_skipping_line {
            let rest = Cursor { text: window, at: self.position, is_last: is_complete };
            let end = rest.line_end(self.position).ok();
            (self.position, self.is_skipping_line) = (end.unwrap_or(window.len()), end.is_none());
        }
        self.base = self.position;
        let end = floor_boundary(window, self.base.saturating_add(LONGEST_RECORD));
        let (text, is_cut) = (&window[self.base..end], end < window.len());
        let mut unread = Cursor { text, at: 0, is_last: is_complete && !is_cut };
        let mut is_at_end = false;
        while !self.grid.is_full(unread.at) && !is_at_end {
            is_at_end = unread.at == text.len();
            let scanned = match (is_at_end, unread.is_last) {
                (true, true) => scanner.finish(unread),
                (true, false) => Err(Stop::Incomplete),
                _ if layout.is_fenced && unread.is_at_fence() => unread.next_line(unread.at),
                _ => scanner.record(unread, &mut self.grid),
            };
            match scanned {
                Ok(next) => unread.at = next,
                // The records before a fault come first, as they would in smaller chunks.
                Err(Stop::Fatal(flaw)) if self.grid.rows() == 0 => return Err(flaw),
                Err(_) => {
                    self.grid.abandon();
                    is_at_end = false;
                    break;
                }
            }
        }
        self.position += unread.at;
        if is_cut && unread.at == 0 {
            let hint = "Look for a quote or bracket that is not closed, or split the record.";
            let flaw =
                RecordError::limit(Span::new(0, 1), "is longer than the limit of 32 MB", hint);
            // Only where it is one line is there a place at which the next record surely starts.
            if !scanner.has_a_record_a_line() || unread.line_end(0).is_ok() {
                return Err(flaw);
            }
            self.grid.close_flawed(flaw.span, flaw);
            self.is_skipping_line = true;
        }
        doubts.extend(self.grid.doubts.drain(..).map(|doubt| doubt.moved(self.base)));
        for doubt in doubts {
            let place = format!("line {} of {origin}", self.line(window, doubt.span.start));
            let diagnostic = doubt.warning(&place).in_input(&origin.input);
            self.warnings.push(self.locate(window, diagnostic, doubt.span));
        }
        Ok(is_at_end || self.rows() > 0)
    }

    fn fatal(&self, data: &Data, flaw: &RecordError, origin: &Origin) -> Diagnostic {
        let (window, span) = (self.window(data), self.in_window(flaw.span));
        let place = format!("line {} of {origin}", self.line(window, span.start));
        self.locate(window, flaw.error(&place), span)
    }

    /// The text at hand. Spans count in it.
    pub fn window<'t>(&'t self, data: &'t Data) -> &'t str {
        self.buffer.window(data)
    }

    /// The part of the window that the piece's tokens count in.
    pub fn scanned<'t>(&self, window: &'t str) -> &'t str {
        &window[self.base..]
    }

    pub fn in_window(&self, span: Span) -> Span {
        Span::new(self.base + span.start, self.base + span.end)
    }

    /// The place of a row's field, or if it has none, of its whole record.
    pub fn span(&self, row: usize, field: Option<usize>) -> Span {
        let cell = field.and_then(|field| self.cell_span(row, field));
        cell.unwrap_or(self.in_window(self.grid.records[row]))
    }

    pub fn cell_span(&self, row: usize, field: usize) -> Option<Span> {
        let token = self.tokens(field).get(row).filter(|token| token.form != Form::Missing)?;
        Some(self.in_window(token.span()))
    }

    pub fn line(&self, window: &str, at: usize) -> usize {
        self.buffer.line(window, at)
    }

    pub fn locate(&self, window: &str, diagnostic: Diagnostic, span: Span) -> Diagnostic {
        diagnostic.with_location(self.buffer.location(window, span))
    }

    pub fn buffered_bytes(&self) -> usize {
        self.buffer.len()
    }

    pub fn rows(&self) -> usize {
        self.grid.rows()
    }

    pub fn names(&self) -> &[String] {
        &self.grid.names
    }

    pub fn tokens(&self, field: usize) -> &[Token] {
        self.grid.tokens(field)
    }

    pub fn record_errors(&self) -> &[(usize, RecordError)] {
        &self.grid.flaws
    }

    /// Such as `CSV` or `JSON Lines`.
    pub fn format(&self) -> &'static str {
        self.layout.as_ref().map_or("text", |layout| layout.format)
    }

    pub fn separators(&self) -> Separators {
        self.layout.as_ref().map_or(Separators::Point, |layout| layout.separators)
    }

    pub fn is_xml(&self) -> bool {
        matches!(self.scanner, Some(Scanner::Xml(_)))
    }
}
