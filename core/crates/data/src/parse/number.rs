//! Parses exact numbers and booleans. Callers trim the text, and decide what a leading zero means.

use super::Scanner;
use crate::decimal::{self, MAX_DIGITS};

#[inline]
pub fn bigint(text: &str) -> Option<i64> {
    text.parse().ok()
}

/// The number in units of 10<sup>−`scale`</sup>, with a half rounded away from zero. `None` if it
/// is no numeral or has more than 38 digits.
pub fn decimal(text: &str, scale: u8) -> Option<i128> {
    let mut scanner = Scanner(text);
    let sign = scanner.sign().unwrap_or(1);
    let whole = scanner.digits();
    let fraction = if scanner.eat(b'.') { scanner.digits() } else { "" };
    let exponent = match scanner.one_of(b"eE") {
        Some(_) => scanner.sign().unwrap_or(1) * scanner.number(1, 4)?,
        None => 0,
    };
    if !scanner.is_done() || whole.len() + fraction.len() == 0 {
        return None;
    }
    let Ok(kept) = usize::try_from(whole.len() as i64 + exponent + i64::from(scale)) else {
        return Some(0);
    };
    let mut digits = whole.bytes().chain(fraction.bytes()).map(|digit| digit - b'0');
    let mut next = || digits.next().unwrap_or(0);
    // Most numbers fit in 64 bits, where wasm multiplies far faster.
    let short = kept.min(18);
    let mut units = i128::from((0..short).fold(0, |units, _| units * 10 + i64::from(next())));
    for _ in short..kept {
        units = units.checked_mul(10)?.checked_add(next().into())?;
    }
    units = units.checked_add((next() >= 5).into())?;
    decimal::fits(units, MAX_DIGITS).then_some(if sign < 0 { -units } else { units })
}

/// PostgreSQL's spellings, in any case. Type inference should trust only `true` and `false`.
pub fn boolean(text: &str) -> Option<bool> {
    const WORDS: [&str; 12] =
        ["true", "false", "t", "f", "yes", "no", "y", "n", "on", "off", "1", "0"];
    WORDS.iter().position(|word| word.eq_ignore_ascii_case(text)).map(|at| at % 2 == 0)
}
