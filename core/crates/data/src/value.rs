//! An owned value that needs no pool, for constants, messages and Rust callers.

use tumblehop_diagnostics::prelude::*;

use crate::Type;

/// One value of any [`Type`](super::Type).
///
/// Displayed, it is what `CAST` to VARCHAR gives, or `NULL`.
///
/// ```
/// use tumblehop::Value;
///
/// let row = tumblehop::query("SELECT 1.50, DATE '1970-01-02'", &[])?.rows().next().unwrap();
///
/// assert_eq!(row, [Value::Decimal { units: 150, scale: 2 }, Value::Date(1)]);
/// assert_eq!(row[1].to_string(), "1970-01-02");
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// SQL's NULL.
    Null,
    /// `TRUE` or `FALSE`.
    Boolean(bool),
    /// A 64-bit integer.
    BigInt(i64),
    /// A 64-bit floating-point number.
    Double(f64),
    /// The exact number `units` × 10<sup>−`scale`</sup>.
    Decimal {
        /// The digits, without the point.
        units: i128,
        /// How many of them come after the point.
        scale: u8,
    },
    /// Text.
    Varchar(String),
    /// Days from 1970-01-01.
    Date(i64),
    /// Microseconds from 1970-01-01 00:00 UTC.
    Timestamp(i64),
    /// Microseconds.
    Interval(i64),
    /// Calendar months.
    Months(i64),
    /// An array, row or map, as JSON. As a parameter, a JSON array is a list for `IN (:name)`.
    Nested(String),
}

impl Value {
    /// The narrowest type that holds it. JSON does not say its types, so a nested value has that
    /// of an array of unknown ones.
    ///
    /// ```
    /// assert_eq!(tumblehop::Value::Decimal { units: 150, scale: 2 }.ty().to_string(), "DECIMAL(3, 2)");
    /// ```
    pub fn ty(&self) -> Type {
        match *self {
            Self::Null => Type::Null,
            Self::Boolean(_) => Type::Boolean,
            Self::BigInt(_) => Type::BigInt,
            Self::Double(_) => Type::Double,
            Self::Decimal { units, scale } => {
                let digits = units.unsigned_abs().checked_ilog10().map_or(1, |log| log as u8 + 1);
                Type::Decimal { precision: digits.max(scale), scale }
            }
            Self::Varchar(_) => Type::Varchar,
            Self::Date(_) => Type::Date,
            Self::Timestamp(_) => Type::Timestamp,
            Self::Interval(_) => Type::Interval,
            Self::Months(_) => Type::Months,
            Self::Nested(_) => Type::array(Type::Null),
        }
    }
}
