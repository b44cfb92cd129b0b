//! The types of columns.

use core::fmt;

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::Named;

use crate::NestedType;

/// The type of a column or value.
///
/// Displayed, it is its name in SQL.
///
/// ```
/// let price = tumblehop::Type::Decimal { precision: 10, scale: 2 };
///
/// assert_eq!(price.to_string(), "DECIMAL(10, 2)");
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Type {
    /// Unknown, because the column has held nothing but NULL. It fits wherever any type does.
    Null,
    /// `TRUE` or `FALSE`.
    Boolean,
    /// A 64-bit integer.
    BigInt,
    /// A 64-bit floating-point number.
    Double,
    /// An exact number of up to 38 digits.
    Decimal {
        /// All its digits.
        precision: u8,
        /// Its digits after the point.
        scale: u8,
    },
    /// Text.
    Varchar,
    /// A day.
    Date,
    /// An instant, to the microsecond.
    Timestamp,
    /// A fixed length of time.
    Interval,
    /// An interval in months, whose length depends on the calendar.
    Months,
    /// An `ARRAY`, `ROW` or `MAP`. Displayed, it names the types inside it.
    Nested(NestedType),
}

impl Type {
    #[doc(hidden)]
    pub fn is_number(self) -> bool {
        matches!(self, Self::BigInt | Self::Double | Self::Decimal { .. })
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Decimal { precision, scale } => {
                return write!(f, "DECIMAL({precision}, {scale})");
            }
            Self::Nested(nested) => return nested.fmt(f),
            Self::Null => "NULL",
            Self::Boolean => "BOOLEAN",
            Self::BigInt => "BIGINT",
            Self::Double => "DOUBLE",
            Self::Varchar => "VARCHAR",
            Self::Date => "DATE",
            Self::Timestamp => "TIMESTAMP",
            Self::Interval => "INTERVAL",
            Self::Months => "INTERVAL YEAR TO MONTH",
        })
    }
}

/// A column's name and type.
///
/// ```
/// let table = tumblehop::query("SELECT * FROM t", &[("t", "sold\n2026-03-04 10:00")])?;
/// let column = &table.columns()[0];
///
/// assert_eq!((column.name.as_str(), column.ty), ("sold", tumblehop::Type::Timestamp));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Field {
    /// The name, as it was declared.
    pub name: String,
    /// The type.
    pub ty: Type,
}

impl Named for Field {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Field {
    #[doc(hidden)]
    pub fn new(name: impl Into<String>, ty: Type) -> Self {
        Self { name: name.into(), ty }
    }
}
