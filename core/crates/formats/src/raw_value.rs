//! One input value before it is converted to a SQL type.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::EpochUnit;

/// A value as its source holds it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum RawValue<'a> {
    Missing,
    Null,
    /// Text in a format without types, where `1` may be a number.
    Untyped(&'a str),
    /// A string in a format that has numbers too, so that `"1"` is not one.
    Text(&'a str),
    /// A number's decimal text.
    Digits(&'a str),
    Number(f64),
    Integer(i64),
    /// A count of some unit of time. Read as a number, it is the count.
    Count(i64, EpochUnit),
    Boolean(bool),
    /// Microseconds from 1970.
    Instant(i64),
    /// An object or array, as JSON.
    Nested(&'a str),
    /// A description of a value that is broken.
    Invalid(&'a str),
    /// A description of a value that no type of ours holds.
    Unsupported(&'a str),
}

impl<'a> RawValue<'a> {
    pub fn is_null(self) -> bool {
        matches!(self, Self::Missing | Self::Null)
    }

    /// The trimmed text, if the source holds this value as text.
    pub(crate) fn as_text(self) -> Option<&'a str> {
        if let Self::Untyped(text) | Self::Text(text) = self { Some(text.trim()) } else { None }
    }

    /// The value as a message shows it: on one line, at most 80 characters, and quoted if text.
    pub(crate) fn excerpt(self) -> String {
        let whole = self.to_value().to_string();
        let mut text: String =
            whole.chars().take(80).map(|c| if c.is_control() { ' ' } else { c }).collect();
        if whole.chars().nth(80).is_some() {
            text.push('…');
        }
        if self.as_text().is_some() { format!("'{text}'") } else { text }
    }

    pub fn to_value(self) -> Value {
        match self {
            Self::Missing | Self::Null => Value::Null,
            Self::Untyped(text)
            | Self::Text(text)
            | Self::Digits(text)
            | Self::Nested(text)
            | Self::Invalid(text)
            | Self::Unsupported(text) => Value::Varchar(text.to_string()),
            Self::Number(number) => Value::Double(number),
            Self::Integer(number) | Self::Count(number, _) => Value::BigInt(number),
            Self::Boolean(value) => Value::Boolean(value),
            Self::Instant(time) => Value::Timestamp(time),
        }
    }
}

/// `number` times `factor`, to the nearest integer. The whole part is multiplied exactly.
pub fn scaled(number: f64, factor: i64) -> i64 {
    let whole = number as i64;
    let fraction = libm::round((number - whole as f64) * factor as f64) as i64;
    whole.saturating_mul(factor).saturating_add(fraction)
}
