//! Scans XML in which a record is an element with an attribute for each column. A root is optional.
//!
//! Nothing is fetched or expanded: there are no entities but the five that XML itself has.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::same_ignoring_case;

use super::cursor::{Cursor, ScanError};
use super::escapes::unescape_xml;
use super::token::{Form, Token};
use super::token_buffer::TokenBuffer;
use crate::record_error::RecordError;

const SHAPE_HINT: &str = "Write each row as one element with attributes, such as <row id=\"1\"/>.";

#[derive(Clone, Default)]
pub struct Xml {
    /// If set, elements with another name are skipped.
    only: Option<String>,
    /// How many elements that hold records are open.
    depth: usize,
    has_begun: bool,
    scratch: String,
}

/// What an opening tag holds.
struct Tag<'t> {
    name: &'t str,
    end: usize,
    is_closed: bool,
    has_values: bool,
    error: Option<RecordError>,
}

impl Xml {
    pub fn new(only: Option<String>) -> Self {
        Self { only, ..Self::default() }
    }

    pub fn record(&mut self, cursor: Cursor, tokens: &mut TokenBuffer) -> Result<usize, ScanError> {
        let (start, rest) = (cursor.at, &cursor.text[cursor.at..]);
        let here = Span::new(start, start + 1);
        if cursor.skip_spaces(start) > start {
            return Ok(cursor.skip_spaces(start));
        } else if !rest.starts_with('<') || rest.starts_with("<![") {
            return Err(RecordError::new(here, "has text outside any attribute")
                .hint(SHAPE_HINT)
                .into());
        } else if rest.starts_with("<!--") {
            return past(cursor, start + 4, "-->");
        } else if rest.starts_with("<?") {
            return past(cursor, start, "?>");
        } else if rest.starts_with("<!") {
            let end = past(cursor, start, ">")?;
            if cursor.text[start..end].contains('[') {
                let error =
                    RecordError::new(here, "is a DOCTYPE with declarations, which are not read");
                return Err(error.hint("Remove it, and write its entities out.").into());
            }
            return Ok(end);
        } else if rest.starts_with("</") {
            let end = past(cursor, start, ">")?;
            let depth = self.depth.checked_sub(1);
            self.depth = depth
                .ok_or_else(|| RecordError::new(here, "closes an element that is not open"))?;
            return Ok(end);
        }
        self.element(cursor, tokens)
    }

    fn element(&mut self, cursor: Cursor, tokens: &mut TokenBuffer) -> Result<usize, ScanError> {
        let mut tag = self.tag(cursor, tokens)?;
        if !tag.is_closed {
            let next = cursor.skip_spaces(tag.end);
            if cursor.text.len() < next + 2 {
                return Err(cursor.end_of_text());
            } else if cursor.text[next..].starts_with("</") {
                (tag.end, tag.is_closed) = (past(cursor, next, ">")?, true);
            }
        }
        let span = Span::new(cursor.at, tag.end);
        let is_filled_record = tag.is_closed && tag.has_values;
        let is_root = !self.has_begun && !is_filled_record;
        if !tag.is_closed && tag.has_values && !is_root {
            return Err(RecordError::new(span, "is not closed, or holds more")
                .hint(SHAPE_HINT)
                .into());
        }
        self.has_begun = true;
        self.depth += usize::from(!tag.is_closed);
        let is_other = self.only.as_ref().is_some_and(|only| !same_ignoring_case(only, tag.name));
        match tag.error {
            _ if is_root || is_other || !tag.is_closed => tokens.discard_record(),
            Some(error) => tokens.finish_malformed_record(span, error),
            None => tokens.finish_record(span),
        }
        Ok(tag.end)
    }

    fn tag<'t>(
        &mut self,
        cursor: Cursor<'t>,
        tokens: &mut TokenBuffer,
    ) -> Result<Tag<'t>, ScanError> {
        let (text, bytes) = (cursor.text, cursor.text.as_bytes());
        let byte = |at: usize| bytes.get(at).copied().ok_or_else(|| cursor.end_of_text());
        let name_end = |from: usize| {
            let in_name = |byte: &&u8| **byte > b' ' && !b"=/<>\"'".contains(byte);
            from + bytes[from..].iter().take_while(in_name).count()
        };
        let malformed = |at: usize| {
            RecordError::new(Span::new(at, at + 1), "is not valid XML").hint(SHAPE_HINT)
        };

        let end = name_end(cursor.at + 1);
        let name = &text[cursor.at + 1..end];
        let mut tag = Tag { name, end, is_closed: false, has_values: false, error: None };
        let mut field = usize::MAX;
        loop {
            let start = cursor.skip_spaces(tag.end);
            tag.is_closed = byte(start)? == b'/';
            let last = start + usize::from(tag.is_closed);
            if byte(last)? == b'>' {
                return Ok(Tag { end: last + 1, ..tag });
            }
            let name = Span::new(start, name_end(start));
            let equals = cursor.skip_spaces(name.end);
            if byte(equals)? != b'=' || name.end == start {
                return Err(malformed(equals).into());
            }
            let open = cursor.skip_spaces(equals + 1);
            tag.end = match byte(open)? {
                b'"' => past(cursor, open + 1, "\"")?,
                b'\'' => past(cursor, open + 1, "'")?,
                _ => return Err(malformed(open).into()),
            };
            let mut token = Token::new(open + 1, tag.end - 1, Form::Untyped);
            let (written, value) = (&text[name.start..name.end], token.text(text));
            if written == "xmlns" || written.starts_with("xmlns:") {
                continue;
            }
            if value.bytes().any(|byte| byte == b'&' || byte < b' ') {
                token.form = Form::References;
                self.scratch.clear();
                if unescape_xml(value, &mut self.scratch).is_none() {
                    let error =
                        RecordError::new(token.span(), "has an & that starts no known reference");
                    tag.error =
                        Some(error.hint("Write & as &amp;, and other characters as they are."));
                }
            }
            field = tokens.field(written, field.wrapping_add(1), name)?;
            if tokens.has(field) {
                tag.error =
                    Some(RecordError::new(name, format!("has the attribute {written} twice")));
            }
            tokens.set(field, token);
            tag.has_values = true;
        }
    }

    pub fn finish(&self, cursor: Cursor) -> Result<usize, ScanError> {
        if self.depth > 0 { Err(cursor.end_of_text()) } else { Ok(cursor.at) }
    }
}

/// The offset just past the next occurrence of `end`.
fn past(cursor: Cursor, from: usize, end: &str) -> Result<usize, ScanError> {
    let (bytes, end) = (&cursor.text.as_bytes()[from..], end.as_bytes());
    let found = (0..bytes.len()).find(|&at| bytes[at] == end[0] && bytes[at..].starts_with(end));
    found.map(|at| from + at + end.len()).ok_or_else(|| cursor.end_of_text())
}
