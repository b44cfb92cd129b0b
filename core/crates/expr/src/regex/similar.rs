//! Rewrites a pattern of `SIMILAR TO` as a regular expression.

use tumblehop_diagnostics::prelude::String;

use super::{Result, invalid};

/// `escape` is one character, or empty for none.
pub fn to_regex(pattern: &str, escape: &str) -> Result<String> {
    if escape.chars().count() > 1 {
        return invalid("the escape must be one character");
    }
    let (mut regex, mut characters) = (String::from("^(?:"), pattern.chars());
    // The open brackets, which are two inside `[[:alpha:]]`, and the open parentheses.
    let (mut brackets, mut parentheses) = (0, 0);
    // The length of `regex` while a `]` would be the first in its class, and so plain.
    let mut class_start = 0;
    while let Some(character) = characters.next() {
        match character {
            _ if escape.starts_with(character) => match characters.next() {
                Some(escaped) if escaped == character && escaped.is_alphanumeric() => {
                    regex.push(escaped)
                }
                Some(escaped) => regex.extend(['\\', escaped]),
                None => return invalid("the escape character ends the pattern"),
            },
            '\\' => regex.push_str(r"\\"),
            '[' if brackets == 0 => {
                regex.push('[');
                brackets = 1;
                class_start = regex.len() + usize::from(characters.as_str().starts_with('^'));
            }
            _ if brackets > 0 => {
                brackets += usize::from(character == '[' && characters.as_str().starts_with(':'));
                brackets -= usize::from(character == ']' && regex.len() != class_start);
                regex.push(character);
            }
            '%' => regex.push_str("(?:.*)"),
            '_' => regex.push('.'),
            '(' => {
                parentheses += 1;
                regex.push_str("(?:");
            }
            ')' if parentheses == 0 => return invalid("a `)` has no `(`"),
            ')' => {
                parentheses -= 1;
                regex.push(')');
            }
            '.' | '^' | '$' => regex.extend(['\\', character]),
            _ => regex.push(character),
        }
    }
    Ok(regex + ")$")
}
