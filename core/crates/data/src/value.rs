//! An owned value that needs no pool, for constants, messages and Rust callers.

use tumblehop_diagnostics::prelude::*;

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
}
