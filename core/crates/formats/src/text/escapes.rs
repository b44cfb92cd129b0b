//! Decodes the escapes of CSV, printed tables, JSON and XML.

use tumblehop_diagnostics::prelude::*;

/// Copies `text` without the `escape` before each `escaped`.
pub fn drop_escapes(text: &str, escape: char, escaped: char, out: &mut String) {
    let mut characters = text.chars().peekable();
    while let Some(character) = characters.next() {
        out.push(
            characters.next_if(|&next| character == escape && next == escaped).unwrap_or(character),
        );
    }
}

/// Appends the decoded content of a JSON string. `None` at an invalid escape.
pub fn unescape_json(mut text: &str, out: &mut String) -> Option<()> {
    let unit = |text: &str| {
        let digits = text.strip_prefix("\\u")?.get(..4)?;
        digits.chars().try_fold(0, |unit, digit| Some(unit << 4 | digit.to_digit(16)? as u16))
    };
    while let Some(at) = text.find('\\') {
        out.push_str(&text[..at]);
        text = &text[at..];
        let (character, length) = match *text.as_bytes().get(1)? {
            b'u' => {
                let units = [unit(text)?, unit(&text[6..]).unwrap_or(0)];
                let character =
                    char::decode_utf16(units).next()?.unwrap_or(char::REPLACEMENT_CHARACTER);
                (character, 6 * character.len_utf16())
            }
            letter => {
                let at = b"\"\\/bfnrt".iter().position(|&known| known == letter)?;
                (char::from(b"\"\\/\x08\x0C\n\r\t"[at]), 2)
            }
        };
        out.push(character);
        text = &text[length..];
    }
    out.push_str(text);
    Some(())
}

/// Appends valid JSON without its white space, so that a value is the same however it was laid out.
pub fn compact_json(text: &str, out: &mut String) {
    let (mut is_in_string, mut is_escaped) = (false, false);
    for character in text.chars() {
        if is_in_string || !character.is_ascii_whitespace() {
            out.push(character);
        }
        is_in_string ^= character == '"' && !is_escaped;
        is_escaped = character == '\\' && !is_escaped;
    }
}

/// Appends the decoded value of an XML attribute. `None` at an unknown reference.
pub fn unescape_xml(mut text: &str, out: &mut String) -> Option<()> {
    while let Some(at) = text.find(['&', '\t', '\r', '\n']) {
        out.push_str(&text[..at]);
        text = &text[at..];
        let Some(reference) = text.strip_prefix('&') else {
            out.push(' ');
            text = text.strip_prefix("\r\n").unwrap_or(&text[1..]);
            continue;
        };
        let name;
        (name, text) = reference.split_once(';')?;
        out.push(match name {
            "amp" => '&',
            "lt" => '<',
            "gt" => '>',
            "quot" => '"',
            "apos" => '\'',
            _ => {
                let number = name.strip_prefix('#')?;
                let (digits, radix) =
                    number.strip_prefix('x').map_or((number, 10), |hex| (hex, 16));
                char::from_u32(u32::from_str_radix(digits, radix).ok()?)?
            }
        });
    }
    out.push_str(text);
    Some(())
}
