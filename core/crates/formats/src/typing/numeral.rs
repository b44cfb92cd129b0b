//! Parses numbers as locales write them: `1,234.5`, `1.234,5`, `1 234,5`.
//!
//! In most numbers it is clear which character is the decimal mark. `1,234` and `1.234` are
//! ambiguous, and are resolved by the other numbers in their column, or else in their file.

use tumblehop_data::parse;
use tumblehop_diagnostics::prelude::*;

use crate::text::Separators;

/// Which decimal marks some numbers have shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct DecimalMarks {
    pub point: bool,
    pub comma: bool,
}

impl DecimalMarks {
    pub fn with(self, other: Self) -> Self {
        Self { point: self.point || other.point, comma: self.comma || other.comma }
    }

    pub fn or(self, other: Self) -> Self {
        if self == Self::default() { other } else { self }
    }

    /// The decimal mark for a number like `1,234`, whose one separator is `written`.
    pub fn resolve(self, written: char, separators: Separators) -> Option<char> {
        match (self.point, self.comma) {
            (true, false) => Some('.'),
            (false, true) => Some(','),
            (false, false) if written == '.' || separators == Separators::LikelyComma => {
                Some(written)
            }
            _ => None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Numeral {
    /// It has no point or comma.
    Plain,
    /// It is a number only with this decimal mark.
    Marked(char),
    /// It has just this one separator, which may be a decimal mark or separate thousands.
    Ambiguous(char),
}

/// Classifies `text`, or returns `None` if it is no number. Unless it is ambiguous, `plain`
/// receives it with a decimal point and no thousands separators.
pub fn classify(text: &str, separators: Separators, plain: &mut String) -> Option<Numeral> {
    let with_comma = separators != Separators::Point && rewrite(text, ',', plain);
    let separator = text.chars().find(|c| matches!(c, '.' | ','));
    match (rewrite(text, '.', plain), with_comma, separator) {
        (true, _, None) => Some(Numeral::Plain),
        (true, true, Some(written)) => Some(Numeral::Ambiguous(written)),
        (true, false, _) => Some(Numeral::Marked('.')),
        (false, true, _) => rewrite(text, ',', plain).then_some(Numeral::Marked(',')),
        (false, false, _) => None,
    }
}

/// Writes `text` with a decimal point and no thousands separators. False if it is no number with
/// that decimal `mark`.
pub fn rewrite(text: &str, mark: char, plain: &mut String) -> bool {
    plain.clear();
    let unsigned = text.strip_prefix(['-', '−']).inspect(|_| plain.push('-'));
    let unsigned = unsigned.or(text.strip_prefix('+')).unwrap_or(text);
    let (whole, fraction) =
        unsigned.split_once(mark).map_or((unsigned, None), |(a, b)| (a, Some(b)));
    let separator = whole.chars().find(|c| ",.' ’\u{a0}\u{202f}\u{2009}".contains(*c));
    match separator {
        None if whole.starts_with(['-', '+']) => return false,
        None => plain.push_str(whole),
        Some(separator) => {
            for (position, group) in whole.split(separator).enumerate() {
                let is_first =
                    position == 0 && (1..=3).contains(&group.len()) && !group.starts_with('0');
                if !(is_first || (position > 0 && group.len() == 3))
                    || !group.bytes().all(|b| b.is_ascii_digit())
                {
                    return false;
                }
                plain.push_str(group);
            }
        }
    }
    plain.extend(fraction.into_iter().flat_map(|fraction| [".", fraction]));
    is_integer(plain) || parse::double(plain).is_some()
}

pub fn is_integer(plain: &str) -> bool {
    let digits = plain.strip_prefix('-').unwrap_or(plain);
    !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit())
}

/// How many decimal places a number in plain form needs.
pub fn places(plain: &str) -> i64 {
    let (digits, exponent) = plain.split_once(['e', 'E']).unwrap_or((plain, "0"));
    let fraction =
        digits.split_once('.').map_or("", |(_, fraction)| fraction.trim_end_matches('0'));
    (fraction.len() as i64).saturating_sub(parse::bigint(exponent).unwrap_or(0))
}

/// Whether a number's text is more likely a code, which would lose something as a number: `007`,
/// a telephone number, an address of four parts, or more digits than any number holds.
pub fn is_code(text: &str, plain: &str) -> bool {
    let digits = plain.trim_start_matches('-');
    let has_leading_zero = matches!(digits.as_bytes(), [b'0', b'0'..=b'9', ..]);
    has_leading_zero
        || (is_integer(plain)
            && ((text.starts_with('+') && digits.len() >= 9)
                || text.contains(' ')
                || text.bytes().filter(|&byte| byte == b'.').count() == 3
                || (digits.trim_end_matches('0').len() > 17 && parse::bigint(plain).is_none())))
}
