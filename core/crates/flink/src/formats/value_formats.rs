//! How the values of one column are spelt in a sample, and whether Flink's formats read them so.

use tumblehop_data::{Type, parse};
use tumblehop_formats::RawValue;

/// What a Flink `CAST` reads as a BOOLEAN. Its formats read all but `true` as false.
const BOOLEAN_WORDS: [&str; 10] = ["true", "false", "t", "f", "yes", "no", "y", "n", "1", "0"];

/// The characters of a value that a note quotes.
const EXAMPLE_LENGTH: usize = 40;

#[derive(Clone, Default)]
pub struct ValueFormats {
    /// Whether some value must be stored as text and cast, since Flink's formats don't read it.
    pub needs_cast: bool,
    /// Text with spaces around it, or nothing else, in a column that is not of text.
    pub has_spaces: bool,
    /// A cell of CSV that says `NULL`.
    pub has_null_word: bool,
    /// Of times as text: whether there are any, and which parts of ISO 8601 they use.
    pub has_text_time: bool,
    pub has_t_or_z: bool,
    pub has_offset: bool,
    pub lacks_seconds: bool,
    /// Of times as numbers.
    pub has_epoch: bool,
    pub has_fractional_epoch: bool,
    /// The first value that no conversion reads.
    pub unreadable: Option<String>,
    /// The first number like `1.200`, whose point may separate thousands.
    pub ambiguous: Option<String>,
}

impl ValueFormats {
    /// `pattern` is an adapter's spelling of times.
    pub fn add(&mut self, raw: RawValue, ty: Type, pattern: Option<&str>) {
        let printed;
        let written = match raw {
            RawValue::Missing | RawValue::Null => return,
            _ if matches!(ty, Type::Varchar | Type::Null | Type::Nested(_)) => return,
            RawValue::Instant(_) => {
                (self.needs_cast, self.has_text_time, self.has_t_or_z) = (true, true, true);
                return;
            }
            RawValue::Untyped(text) | RawValue::Text(text) | RawValue::Digits(text) => text,
            _ => {
                printed = raw.to_value().to_string();
                &printed
            }
        };
        let text = written.trim();
        self.has_spaces |= text.is_empty() || text != written;
        let is_readable = match ty {
            _ if text.is_empty() => true,
            Type::Timestamp | Type::Date => self.add_time(text, ty, pattern),
            Type::Boolean => {
                let word = BOOLEAN_WORDS.iter().position(|word| word.eq_ignore_ascii_case(text));
                self.needs_cast |= word > Some(1);
                word.is_some()
            }
            Type::BigInt | Type::Interval => {
                let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
                self.needs_cast |= whole != text;
                whole.parse::<i64>().is_ok() && fraction.bytes().all(|digit| digit == b'0')
            }
            // JSON has these words only in quotes, which is also how a host's would be written.
            Type::Double if matches!(text, "NaN" | "Infinity" | "-Infinity") => {
                matches!(raw, RawValue::Untyped(_) | RawValue::Text(_))
            }
            _ => is_number(text),
        };
        self.needs_cast |= self.has_spaces || !is_readable;
        if !is_readable {
            self.unreadable.get_or_insert_with(|| text.chars().take(EXAMPLE_LENGTH).collect());
        } else if may_be_grouped(text) {
            self.ambiguous.get_or_insert_with(|| text.into());
        }
    }

    /// Returns whether the time is ISO 8601 or a number.
    fn add_time(&mut self, text: &str, ty: Type, pattern: Option<&str>) -> bool {
        if is_number(text) && pattern.is_none() {
            (self.needs_cast, self.has_epoch) = (true, true);
            self.has_fractional_epoch |= text.parse::<i64>().is_err();
            return true;
        }
        self.has_text_time = true;
        let is_iso = |pattern: &str| pattern.starts_with("%Y-%m-%d") || pattern.starts_with("%F");
        pattern.is_none_or(is_iso)
            && parse::timestamp(text, None).is_ok()
            && self.add_iso_time(text, ty).is_some()
    }

    fn add_iso_time(&mut self, text: &str, ty: Type) -> Option<()> {
        let shape = text.replace(|letter: char| letter.is_ascii_digit(), "0");
        let time = shape.strip_prefix("0000-00-00")?;
        if time.is_empty() {
            self.needs_cast |= ty != Type::Date;
            return Some(());
        }
        let rest = time.strip_prefix([' ', 'T'])?.strip_prefix("00:00")?;
        let (seconds, zone) = rest.split_at(rest.find([' ', 'Z', '+', '-']).unwrap_or(rest.len()));
        let offset = zone.strip_prefix(' ').unwrap_or(zone).strip_prefix(['+', '-']);
        let has_offset = matches!(offset, Some("00" | "0000" | "00:00"));
        let is_known = ":00.000000000".starts_with(seconds)
            && (has_offset || matches!(zone, "" | "Z"))
            // Java has neither 24:00 nor a leap second.
            && &text[11..13] != "24"
            && text.get(16..19) != Some(":60");
        is_known.then(|| {
            self.has_t_or_z |= text.contains(['T', 'Z']);
            self.has_offset |= has_offset;
            self.lacks_seconds |= seconds.is_empty();
            self.needs_cast |=
                ty == Type::Date || self.has_t_or_z || has_offset || seconds.is_empty();
        })
    }
}

/// Whether it is a number as Java reads one, with no separators and no word.
fn is_number(text: &str) -> bool {
    text.parse::<f64>().is_ok_and(f64::is_finite)
}

/// Whether a number has three digits after its point, and at most three before it.
fn may_be_grouped(text: &str) -> bool {
    let parts = text.trim_start_matches('-').split_once('.');
    parts.is_some_and(|(whole, fraction)| whole.len() <= 3 && fraction.len() == 3)
}
