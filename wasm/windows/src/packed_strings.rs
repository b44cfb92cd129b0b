//! Packs many strings into one, because passing a string between wasm and JavaScript has a high
//! fixed cost.
//!
//! Each is its length in UTF-16 units, a colon and its text: `3:tea0:4:Café`.

use std::iter;

pub fn pack(packed: &mut String, text: &str) {
    let units = if text.is_ascii() { text.len() } else { text.encode_utf16().count() };
    push_digits(packed, units);
    packed.push(':');
    packed.push_str(text);
}

/// Several times as fast as `write!`.
fn push_digits(packed: &mut String, number: usize) {
    if number >= 10 {
        push_digits(packed, number / 10);
    }
    packed.push(char::from(b'0' + (number % 10) as u8));
}

pub fn unpack(mut packed: &str) -> impl Iterator<Item = &str> {
    iter::from_fn(move || {
        let colon = packed.bytes().position(|byte| byte == b':')?;
        let (units, rest) = (packed[..colon].parse().ok()?, &packed[colon + 1..]);
        let text;
        (text, packed) = rest.split_at(bytes_in(rest, units));
        Some(text)
    })
}

/// The length in bytes of the first `units` UTF-16 units.
fn bytes_in(text: &str, units: usize) -> usize {
    if text.as_bytes().get(..units).is_some_and(<[u8]>::is_ascii) {
        return units;
    }
    let mut passed = 0;
    let past = text.char_indices().find(|(_, character)| {
        passed += character.len_utf16();
        passed > units
    });
    past.map_or(text.len(), |(at, _)| at)
}
