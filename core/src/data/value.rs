//! A value that stands alone, for constants, messages and Rust callers.

use crate::prelude::*;

/// One value of any [`Type`](super::Type).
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
}
