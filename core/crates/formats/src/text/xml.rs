//! XML in which a record is an element with an attribute for each column. A root is optional.
//!
//! Nothing is fetched or expanded: there are no entities but the five that XML itself has.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::same_ignoring_case;

use super::cursor::{Cursor, Stop};
use super::escapes::unescape_xml;
use super::token::{Form, Token};
use super::token_buffer::Grid;
use crate::record_error::RecordError;

const SHAPE: &str = "Write each row as one element with attributes, such as <row id=\"1\"/>.";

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
    flaw: Option<RecordError>,
}

impl Xml {
    pub fn new(only: Option<String>) -> Self {
        Self { only, ..Self::default() }
    }

    pub fn record(&mut self, unread: Cursor, grid: &mut Grid) -> Result<usize, Stop> {
        let (start, rest) = (unread.at, &unread.text[unread.at..]);
        let here = Span::new(start, start + 1);
        if unread.skip_spaces(start) > start {
            return Ok(unread.skip_spaces(start));
        } else if !rest.starts_with('<') || rest.starts_with("<![") {
            return Err(RecordError::new(here, "has text outside any attribute")
                .hint(SHAPE)
                .into());
        } else if rest.starts_with("<!--") {
            return past(unread, start + 4, "-->");
        } else if rest.starts_with("<?") {
            return past(unread, start, "?>");
        } else if rest.starts_with("<!") {
            let end = past(unread, start, ">")?;
            if unread.text[start..end].contains('[') {
                let flaw =
                    RecordError::new(here, "is a DOCTYPE with declarations, which are not read");
                return Err(flaw.hint("Remove it, and write its entities out.").into());
            }
            return Ok(end);
        } else if rest.starts_with("</") {
            let end = past(unread, start, ">")?;
            let depth = self.depth.checked_sub(1);
            self.depth = depth
                .ok_or_else(|| RecordError::new(here, "closes an element that is not open"))?;
            return Ok(end);
        }
        self.element(unread, grid)
    }

    fn element(&mut self, unread: Cursor, grid: &mut Grid) -> Result<usize, Stop> {
        let mut tag = self.tag(unread, grid)?;
        if !tag.is_closed {
            let next = unread.skip_spaces(tag.end);
            if unread.text.len() < next + 2 {
                return Err(unread.cut_short());
            } else if unread.text[next..].starts_with("</") {
                (tag.end, tag.is_closed) = (past(unread, next, ">")?, true);
            }
        }
        let span = Span::new(unread.at, tag.end);
        let is_filled_record = tag.is_closed && tag.has_values;
        let is_root = !self.has_begun && !is_filled_record;
        if !tag.is_closed && tag.has_values && !is_root {
            return Err(RecordError::new(span, "is not closed, or holds more").hint(SHAPE).into());
        }
        self.has_begun = true;
        self.depth += usize::from(!tag.is_closed);
        let is_other = self.only.as_ref().is_some_and(|only| !same_ignoring_case(only, tag.name));
        match tag.flaw {
            _ if is_root || is_other || !tag.is_closed => grid.abandon(),
            Some(flaw) => grid.close_flawed(span, flaw),
            None => grid.close(span),
        }
        Ok(tag.end)
    }

    fn tag<'t>(&mut self, unread: Cursor<'t>, grid: &mut Grid) -> Result<Tag<'t>, Stop> {
        let (text, bytes) = (unread.text, unread.text.as_bytes());
        let byte = |at: usize| bytes.get(at).copied().ok_or_else(|| unread.cut_short());
        let name_end = |from: usize| {
            let in_name = |byte: &&u8| **byte > b' ' && !b"=/<>\"'".contains(byte);
            from + bytes[from..].iter().take_while(in_name).count()
        };
        let malformed =
            |at: usize| RecordError::new(Span::new(at, at + 1), "is not valid XML").hint(SHAPE);

        let end = name_end(unread.at + 1);
        let name = &text[unread.at + 1..end];
        let mut tag = Tag { name, end, is_closed: false, has_values: false, flaw: None };
        let mut field = usize::MAX;
        loop {
            let start = unread.skip_spaces(tag.end);
            tag.is_closed = byte(start)? == b'/';
            let last = start + usize::from(tag.is_closed);
            if byte(last)? == b'>' {
                return Ok(Tag { end: last + 1, ..tag });
            }
            let name = Span::new(start, name_end(start));
            let equals = unread.skip_spaces(name.end);
            if byte(equals)? != b'=' || name.end == start {
                return Err(malformed(equals).into());
            }
            let open = unread.skip_spaces(equals + 1);
            tag.end = match byte(open)? {
                b'"' => past(unread, open + 1, "\"")?,
                b'\'' => past(unread, open + 1, "'")?,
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
                    let flaw =
                        RecordError::new(token.span(), "has an & that starts no known reference");
                    tag.flaw =
                        Some(flaw.hint("Write & as &amp;, and other characters as they are."));
                }
            }
            field = grid.field(written, field.wrapping_add(1), name)?;
            if grid.has(field) {
                tag.flaw =
                    Some(RecordError::new(name, format!("has the attribute {written} twice")));
            }
            grid.set(field, token);
            tag.has_values = true;
        }
    }

    pub fn finish(&self, unread: Cursor) -> Result<usize, Stop> {
        if self.depth > 0 { Err(unread.cut_short()) } else { Ok(unread.at) }
    }
}

/// The place just past the next `end`.
fn past(unread: Cursor, from: usize, end: &str) -> Result<usize, Stop> {
    let (bytes, end) = (&unread.text.as_bytes()[from..], end.as_bytes());
    let found = (0..bytes.len()).find(|&at| bytes[at] == end[0] && bytes[at..].starts_with(end));
    found.map(|at| from + at + end.len()).ok_or_else(|| unread.cut_short())
}
