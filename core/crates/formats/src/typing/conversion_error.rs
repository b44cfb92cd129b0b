//! The reasons why a raw value can't be converted to its column's type.

use tumblehop_windows::EpochUnit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ConversionError {
    Unreadable,
    /// The host had something that is no value of any type.
    InvalidValue,
    Fraction,
    /// More places than a DECIMAL has that was inferred from earlier rows.
    TooManyPlaces,
    OutOfRange,
    /// Text like `007`, in a column that earlier rows made numeric.
    Code,
    /// The column has had no value so far, and so has no type.
    Untyped,
    /// It is not known whether the day or the month comes first.
    AmbiguousDateOrder,
    /// A date in the order that its column does not have.
    ConflictingDateOrder,
    /// It is not known whether its separator is a decimal mark or separates thousands.
    AmbiguousDecimalMark,
    /// A number that is not likely to be milliseconds.
    LikelyEpochUnit(EpochUnit),
    /// A path goes on through a value of another shape.
    NotAnObject,
    NotAnArray,
    /// Text that starts as an object or array does, and is none.
    InvalidJson,
    TooDeep,
    /// An array or map past the limit on its length.
    TooLong,
    /// Two fields match the column when case is ignored, and neither exactly.
    AmbiguousField,
    /// An `_op` that names no operation.
    UnknownOperation,
    /// A row has an `_op`, in a write that sets the operation itself.
    UnexpectedOperation,
    /// An `_arrival` that is no time.
    InvalidArrival,
}

impl ConversionError {
    /// Whether an inference pass over all the data may resolve it.
    pub fn needs_inference(self) -> bool {
        matches!(self, Self::Untyped | Self::AmbiguousDateOrder | Self::AmbiguousDecimalMark)
    }
}
