//! Counting places in text, in lines and in the UTF-16 units that an editor uses.

use memchr::memchr_iter;

#[inline]
pub fn is_line_end(byte: u8) -> bool {
    byte == b'\n' || byte == b'\r'
}

pub fn units(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.chars().map(char::len_utf16).sum() }
}

/// Counts LF, CRLF and CR between two places.
pub fn line_ends(bytes: &[u8], from: usize, to: usize) -> usize {
    let stands_alone = |at: &usize| bytes.get(from + at + 1) != Some(&b'\n');
    let here = &bytes[from..to];
    memchr_iter(b'\n', here).count() + memchr_iter(b'\r', here).filter(stands_alone).count()
}

/// The nearest place, at or before `at`, where `text` can be cut.
pub fn floor_boundary(text: &str, at: usize) -> usize {
    (0..=at.min(text.len())).rfind(|&at| text.is_char_boundary(at)).unwrap_or(0)
}
