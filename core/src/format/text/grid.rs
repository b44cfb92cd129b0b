//! What every scanner reads from and writes to: unread text in, a grid of marked values out.

use super::{json, xml};
use crate::format::piece::Raw;
use crate::place::is_line_end;
use crate::prelude::*;

/// The most fields that an input's data may have.
pub const MOST_FIELDS: usize = 10_000;

/// How a value is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Missing,
    Null,
    Untyped,
    /// Untyped, with `""` for a quote.
    DoubledQuotes,
    /// Untyped, with `\|` for a bar.
    EscapedBars,
    /// Untyped, with XML's references or line ends.
    References,
    Text,
    /// Text, with JSON's escapes.
    Escapes,
    Digits,
    Boolean,
    Nested,
}

/// A value's place in the piece's text, inside any quotes.
#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub start: u32,
    pub end: u32,
    pub form: Form,
}

impl Token {
    pub const MISSING: Self = Self { start: 0, end: 0, form: Form::Missing };

    #[inline]
    pub fn new(start: usize, end: usize, form: Form) -> Self {
        Self { start: start as u32, end: end as u32, form }
    }

    /// A cell without quotes, less the spaces around it.
    #[inline(always)]
    pub fn bare(text: &str, start: usize, end: usize) -> Self {
        match &text.as_bytes()[start..end] {
            [] | b"NULL" => Self::new(start, end, Form::Null),
            [b'!'..=b'~'] | [b'!'..=b'~', .., b'!'..=b'~'] => Self::new(start, end, Form::Untyped),
            _ => Self::trimmed(text, start, end),
        }
    }

    fn trimmed(text: &str, start: usize, end: usize) -> Self {
        let rest = text[start..end].trim_start();
        let (start, cell) = (end - rest.len(), rest.trim_end());
        let form = if matches!(cell, "" | "NULL") { Form::Null } else { Form::Untyped };
        Self::new(start, start + cell.len(), form)
    }

    /// Whether nothing at all is written: no quotes, and not `NULL`.
    #[inline]
    pub fn is_blank(self) -> bool {
        self.start == self.end && self.form == Form::Null
    }

    #[inline]
    pub fn span(self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }

    #[inline(always)]
    pub fn text(self, text: &str) -> &str {
        &text[self.start as usize..self.end as usize]
    }

    pub fn raw<'s>(self, text: &'s str, scratch: &'s mut String) -> Raw<'s> {
        let written = self.text(text);
        scratch.clear();
        match self.form {
            Form::Missing => return Raw::Missing,
            Form::Null => return Raw::Null,
            Form::Untyped => return Raw::Untyped(written),
            Form::Text => return Raw::Text(written),
            Form::Digits => return Raw::Digits(written),
            Form::Boolean => return Raw::Boolean(written == "true"),
            Form::DoubledQuotes => drop_escapes(written, '"', '"', scratch),
            Form::EscapedBars => drop_escapes(written, '\\', '|', scratch),
            Form::References => _ = xml::unescape(written, scratch),
            Form::Escapes => _ = json::unescape(written, scratch),
            Form::Nested => json::compact(written, scratch),
        }
        match self.form {
            Form::Escapes => Raw::Text(scratch),
            Form::Nested => Raw::Nested(scratch),
            _ => Raw::Untyped(scratch),
        }
    }
}

/// Copies `text` without the `escape` before each `escaped`.
fn drop_escapes(text: &str, escape: char, escaped: char, out: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        out.push(
            characters.next_if(|&next| character == escape && next == escaped).unwrap_or(character),
        );
    }
}

/// Something wrong or odd about a record as a whole.
#[derive(Clone, Debug)]
pub struct Flaw {
    pub span: Span,
    code: Code,
    /// The rest of a sentence about the text at that place.
    problem: String,
    hint: &'static str,
}

impl Flaw {
    #[cold]
    pub fn new(span: Span, problem: impl Into<String>) -> Self {
        Self { span, code: Code::Data, problem: problem.into(), hint: "" }
    }

    pub fn limit(span: Span, problem: &str, hint: &'static str) -> Self {
        Self { code: Code::Limit, hint, ..Self::new(span, problem) }
    }

    pub fn hint(self, hint: &'static str) -> Self {
        Self { hint, ..self }
    }

    pub fn moved(self, by: usize) -> Self {
        Self { span: Span::new(self.span.start + by, self.span.end + by), ..self }
    }

    pub fn error(&self, place: &str) -> Diagnostic {
        self.diagnostic(Diagnostic::error, place)
    }

    pub fn warning(&self, place: &str) -> Diagnostic {
        self.diagnostic(Diagnostic::warning, place)
    }

    fn diagnostic(&self, new: fn(Code, String) -> Diagnostic, place: &str) -> Diagnostic {
        let diagnostic = new(self.code, format!("The record in {place} {}.", self.problem));
        if self.hint.is_empty() { diagnostic } else { diagnostic.with_hint(self.hint) }
    }
}

/// Why a scanner found no record.
pub enum Stop {
    /// The text at hand ends inside it.
    Incomplete,
    /// There is no telling where the next one starts.
    Fatal(Flaw),
}

impl From<Flaw> for Stop {
    fn from(flaw: Flaw) -> Self {
        Self::Fatal(flaw)
    }
}

/// Where a scanner is in the piece's text.
#[derive(Clone, Copy)]
pub struct Unread<'t> {
    pub text: &'t str,
    pub at: usize,
    /// Whether nothing comes after `text`.
    pub is_last: bool,
}

impl Unread<'_> {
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
        let flaw =
            Flaw::new(Span::new(self.at, self.at + 1), "is cut short by the end of the data");
        flaw.hint("Look for a quote or bracket that is not closed.").into()
    }
}

/// The records of one piece.
#[derive(Default)]
pub struct Grid {
    pub names: Vec<String>,
    /// A column stops at the last row that has the field.
    columns: Vec<Vec<Token>>,
    /// How many of `names` finished records have brought.
    named: usize,
    pub records: Vec<Span>,
    /// The records that can't be read, by row.
    pub flaws: Vec<(usize, Flaw)>,
    /// Warnings.
    pub doubts: Vec<Flaw>,
}

impl Grid {
    pub fn new(names: Vec<String>) -> Self {
        Self {
            columns: vec![Vec::new(); names.len()],
            named: names.len(),
            names,
            ..Self::default()
        }
    }

    #[inline]
    pub fn rows(&self) -> usize {
        self.records.len()
    }

    /// Pieces are small enough to stay in the cache while they are typed and fed.
    #[inline]
    pub fn is_full(&self, bytes: usize) -> bool {
        self.rows() >= 4096 || self.rows() * self.names.len() >= 1 << 16 || bytes >= 1 << 20
    }

    pub fn clear(&mut self) {
        self.columns.iter_mut().for_each(Vec::clear);
        self.records.clear();
        self.flaws.clear();
    }

    pub fn tokens(&self, field: usize) -> &[Token] {
        &self.columns[field]
    }

    /// The field with this name, which is added if it is new. It is most likely `guess`.
    #[inline]
    pub fn field(&mut self, name: &str, guess: usize, span: Span) -> Result<usize, Flaw> {
        if self.names.get(guess).is_some_and(|known| known == name) {
            return Ok(guess);
        } else if let Some(field) = self.names.iter().position(|known| known == name) {
            return Ok(field);
        } else if self.names.len() == MOST_FIELDS {
            return Err(too_many_fields(span));
        }
        self.names.push(name.to_string());
        self.columns.push(Vec::new());
        Ok(self.names.len() - 1)
    }

    pub fn has(&self, field: usize) -> bool {
        self.columns[field].len() > self.rows()
    }

    /// Gives the open record a value.
    #[inline(always)]
    pub fn set(&mut self, field: usize, token: Token) {
        let (row, column) = (self.records.len(), &mut self.columns[field]);
        if column.len() != row {
            column.resize(row, Token::MISSING);
        }
        column.push(token);
    }

    #[inline]
    pub fn close(&mut self, span: Span) {
        self.named = self.names.len();
        self.records.push(span);
    }

    /// Closes the open record as one that can't be read.
    pub fn close_flawed(&mut self, span: Span, flaw: Flaw) {
        self.abandon();
        self.flaws.push((self.rows(), flaw));
        self.close(span);
    }

    /// Forgets the open record.
    pub fn abandon(&mut self) {
        self.names.truncate(self.named);
        self.columns.truncate(self.named);
        self.columns.iter_mut().for_each(|column| column.truncate(self.records.len()));
    }
}

pub fn too_many_fields(span: Span) -> Flaw {
    let hint = "Each field is a column. Put what varies in a value, not in a name.";
    Flaw::limit(span, "takes the data past the limit of 10,000 fields", hint)
}
