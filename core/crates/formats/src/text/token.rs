//! A scanned value: its span in the text, and how to decode it.

use tumblehop_diagnostics::prelude::*;

use super::escapes::{compact_json, drop_escapes, unescape_json, unescape_xml};
use crate::raw_value::RawValue;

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

/// A value's span in the batch's text, without any quotes.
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

    pub fn raw<'s>(self, text: &'s str, scratch: &'s mut String) -> RawValue<'s> {
        let written = self.text(text);
        scratch.clear();
        match self.form {
            Form::Missing => return RawValue::Missing,
            Form::Null => return RawValue::Null,
            Form::Untyped => return RawValue::Untyped(written),
            Form::Text => return RawValue::Text(written),
            Form::Digits => return RawValue::Digits(written),
            Form::Boolean => return RawValue::Boolean(written == "true"),
            Form::DoubledQuotes => drop_escapes(written, '"', '"', scratch),
            Form::EscapedBars => drop_escapes(written, '\\', '|', scratch),
            Form::References => _ = unescape_xml(written, scratch),
            Form::Escapes => _ = unescape_json(written, scratch),
            Form::Nested => compact_json(written, scratch),
        }
        match self.form {
            Form::Escapes => RawValue::Text(scratch),
            Form::Nested => RawValue::Nested(scratch),
            _ => RawValue::Untyped(scratch),
        }
    }
}
