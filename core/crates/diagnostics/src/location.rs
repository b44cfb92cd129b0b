//! Converts byte offsets to lines, columns and the UTF-16 offsets that an editor uses.

use alloc::string::String;

use memchr::memchr_iter;

use crate::span::Span;

/// A place in a script or in an input's text, as an editor counts it.
///
/// ```
/// let error = tumblehop::query("SELECT\n  oops", &[]).unwrap_err();
/// let place = error.location().unwrap();
///
/// assert_eq!((place.line, place.column), (2, 3));
/// assert_eq!(place.excerpt, "  oops\n  ^^^^");
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The first UTF-16 unit.
    pub start: usize,
    /// One past the last UTF-16 unit.
    pub end: usize,
    /// The line, from 1.
    pub line: usize,
    /// The column, from 1, in UTF-16 units.
    pub column: usize,
    /// Two lines: the text around the place, and carets under it.
    pub excerpt: String,
}

impl Location {
    /// Characters shown on either side of the place, so that a long line stays readable.
    const CONTEXT: usize = 60;

    #[doc(hidden)]
    pub fn find(text: &str, span: Span) -> Self {
        let start = floor_boundary(text, span.start);
        let end = floor_boundary(text, span.end).max(start);
        let (before, marked) = (&text[..start], &text[start..end]);
        let is_break = |c: char| c == '\n' || c == '\r';

        let lead = before.rsplit(is_break).next().unwrap_or("");
        let skipped = lead.chars().count().saturating_sub(Self::CONTEXT);
        let indent = lead.chars().count() - skipped;
        let rest = text[start..].chars().take_while(|&c| !is_break(c)).take(2 * Self::CONTEXT);
        let shown = lead.chars().skip(skipped).chain(rest);
        let mut excerpt: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let width = marked.chars().take_while(|&c| !is_break(c)).take(2 * Self::CONTEXT).count();
        excerpt.push('\n');
        excerpt.push_str(&" ".repeat(indent));
        excerpt.push_str(&"^".repeat(width.max(1)));

        Self {
            start: units(before),
            end: units(before) + units(marked),
            line: 1 + line_ends(before.as_bytes(), 0, start),
            column: 1 + units(lead),
            excerpt,
        }
    }
}

#[inline]
pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

/// The length of `text` in UTF-16 units.
pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// Counts the line ends (LF, CRLF or CR) between two offsets.
pub fn line_ends(bytes: &[u8], from: usize, to: usize) -> usize {
    let stands_alone = |at: &usize| bytes.get(from + at + 1) != Some(&b'\n');
    let here = &bytes[from..to];
    memchr_iter(b'\n', here).count() + memchr_iter(b'\r', here).filter(stands_alone).count()
}

/// The nearest character boundary at or before `at`.
pub fn floor_boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}
