//! Walks and writes JSON. What is walked must be valid; if it is not, the walk still ends.

use tumblehop_diagnostics::prelude::*;

use crate::raw_value::RawValue;
use crate::text::{Form, Token, check_json};

pub fn is_valid(json: &str) -> bool {
    check_json(json).is_ok()
}

/// The position of the next value or closing bracket.
#[inline]
pub(super) fn skip_separators(bytes: &[u8], mut at: usize) -> usize {
    while let Some(b',' | b':' | 0..=b' ') = bytes.get(at) {
        at += 1;
    }
    at
}

/// The string whose opening quote is at `start`, and the position after its closing one.
#[inline]
fn string_at(bytes: &[u8], start: usize) -> (Token, usize) {
    let (mut end, mut form) = (start + 1, Form::Text);
    loop {
        match bytes.get(end) {
            Some(b'"') => return (Token::new(start + 1, end, form), end + 1),
            Some(b'\\') => (end, form) = (end + 2, Form::Escapes),
            Some(_) => end += 1,
            None => return (Token::MISSING, bytes.len()),
        }
    }
}

/// The value that starts at `start`, and the position after it.
#[inline]
pub(super) fn value_at(bytes: &[u8], start: usize) -> (Token, usize) {
    let form = match bytes.get(start) {
        None => return (Token::MISSING, bytes.len()),
        Some(b'"') => return string_at(bytes, start),
        Some(b'{' | b'[') => return container_at(bytes, start),
        Some(b'n') => Form::Null,
        Some(b't' | b'f') => Form::Boolean,
        Some(_) => Form::Digits,
    };
    let mut end = start + 1;
    while !matches!(bytes.get(end), None | Some(b',' | b']' | b'}' | 0..=b' ')) {
        end += 1;
    }
    (Token::new(start, end, form), end)
}

fn container_at(bytes: &[u8], start: usize) -> (Token, usize) {
    let (mut end, mut depth) = (start + 1, 1_usize);
    while let Some(byte) = bytes.get(end).filter(|_| depth > 0) {
        end = if *byte == b'"' { string_at(bytes, end).1 } else { end + 1 };
        depth = depth + usize::from(matches!(byte, b'{' | b'['))
            - usize::from(matches!(byte, b'}' | b']'));
    }
    (Token::new(start, end, Form::Nested), end)
}

/// The values directly inside an array, or the names and values inside an object by turns.
#[derive(Clone)]
pub struct Parts<'a> {
    json: &'a str,
    at: usize,
}

pub fn parts(json: &str) -> Parts<'_> {
    Parts { json, at: 1 }
}

impl<'a> Iterator for Parts<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let start = skip_separators(self.json.as_bytes(), self.at);
        if matches!(self.json.as_bytes().get(start)?, b']' | b'}') {
            return None;
        }
        self.at = value_at(self.json.as_bytes(), start).1;
        self.json.get(start..self.at)
    }
}

/// An object's members, each as the JSON of its name and of its value.
pub fn members(json: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut parts = parts(json);
    core::iter::from_fn(move || Some((parts.next()?, parts.next()?)))
}

/// What a value stands for. Text with escapes, or an object or array, is written out to `scratch`.
pub fn raw<'a>(json: &'a str, scratch: &'a mut String) -> RawValue<'a> {
    value_at(json.as_bytes(), 0).0.raw(json, scratch)
}

/// A string's content, or the JSON of anything else. `None` for `null`.
pub fn text<'a>(json: &'a str, scratch: &'a mut String) -> Option<&'a str> {
    match raw(json, scratch) {
        RawValue::Text(text) | RawValue::Nested(text) => Some(text),
        RawValue::Missing | RawValue::Null => None,
        _ => Some(json),
    }
}

/// Appends `text` as a JSON string.
pub fn write_string(out: &mut String, text: &str) {
    out.push('"');
    for character in text.chars() {
        match character {
            '"' | '\\' => out.extend(['\\', character]),
            '\n' => out.push_str("\\n"),
            '\r' => out.push_str("\\r"),
            '\t' => out.push_str("\\t"),
            '\0'..' ' => out.push_str(&format!("\\u{:04x}", u32::from(character))),
            _ => out.push(character),
        }
    }
    out.push('"');
}

/// Appends a comma, unless `out` ends with an opening bracket.
pub fn separate(out: &mut String) {
    if !out.ends_with(['[', '{']) {
        out.push(',');
    }
}

/// Appends the object with these names and values, both as JSON. Of two with one name, the first
/// has the place and the last the value.
pub fn write_object(out: &mut String, members: Vec<(String, String)>) {
    let (mut names, mut values) = (tumblehop_names::Indexed::<String>::default(), Vec::new());
    for (name, value) in members {
        match names.exactly(&name) {
            Some(position) => values[position] = value,
            None => {
                names.push(name);
                values.push(value);
            }
        }
    }
    out.push('{');
    for (name, value) in names.iter().zip(&values) {
        separate(out);
        out.extend([name, ":", value]);
    }
    out.push('}');
}
