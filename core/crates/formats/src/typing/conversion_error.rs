//! The reasons why a raw value can't be converted to its column's type.

use tumblehop_windows::EpochUnit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConversionError {
    Unreadable,
    /// The host had something that is no value of any type.
    NoValue,
    Fraction,
    /// More places than a DECIMAL has that was inferred from earlier rows.
    Places,
    OutOfRange,
    /// Text like `007`, in a column that earlier rows made numeric.
    Code,
    /// The column has had no value so far, and so has no type.
    Untyped,
    /// Nothing has said whether the day or the month comes first.
    OpenOrder,
    /// A date in the order that its column does not have.
    OtherOrder,
    /// Nothing has said whether its separator is the decimal one.
    OpenMark,
    /// A number that is not likely to be milliseconds.
    LooksLike(EpochUnit),
    /// Two fields match the column when case is ignored, and neither exactly.
    Contested,
    NoOperation,
    /// A row says its operation, in a call that says it too.
    OwnOperation,
    NoArrival,
}

impl ConversionError {
    /// Whether a survey of the whole data may settle it.
    pub fn is_open(self) -> bool {
        matches!(self, Self::Untyped | Self::OpenOrder | Self::OpenMark)
    }
}
