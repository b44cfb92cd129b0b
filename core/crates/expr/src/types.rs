//! The rules for combining types, and for the digits of a DECIMAL.

use tumblehop_data::decimal::MAX_DIGITS;
use tumblehop_data::{Field, Shape, Type};
use tumblehop_diagnostics::prelude::*;

use super::kernel::scale_of;

/// The type that holds values of both, if there is one.
pub fn common_type(a: Type, b: Type) -> Option<Type> {
    Some(match (a, b) {
        _ if a == b => a,
        (Type::Null, other) | (other, Type::Null) => other,
        (Type::Date, Type::Timestamp) | (Type::Timestamp, Type::Date) => Type::Timestamp,
        (Type::Nested(_), Type::Nested(_)) => {
            common_shape(a.shape()?, b.shape()?)?.into_type().ok()?
        }
        _ if !a.is_number() || !b.is_number() => return None,
        (Type::Double, _) | (_, Type::Double) => Type::Double,
        _ => decimal_type(whole_digits(a).max(whole_digits(b)), scale_of(a).max(scale_of(b))),
    })
}

/// Rows go by position, and have the names of the first.
fn common_shape(a: &Shape, b: &Shape) -> Option<Shape> {
    Some(match (a, b) {
        (Shape::Array(a), Shape::Array(b)) => Shape::Array(common_type(*a, *b)?),
        (Shape::Map(a, x), Shape::Map(b, y)) => {
            Shape::Map(common_type(*a, *b)?, common_type(*x, *y)?)
        }
        (Shape::Row(a), Shape::Row(b)) if a.len() == b.len() => {
            let field =
                |(a, b): (&Field, &Field)| Some(Field::new(&a.name, common_type(a.ty, b.ty)?));
            Shape::Row(a.iter().zip(b).map(field).collect::<Option<Vec<_>>>()?)
        }
        _ => return None,
    })
}

/// The digits before the point in a column of exact numbers.
pub(crate) fn whole_digits(ty: Type) -> u8 {
    if let Type::Decimal { precision, scale } = ty { precision.saturating_sub(scale) } else { 19 }
}

/// A DECIMAL with `scale`, and as many of the `whole` digits as there is room for.
pub(crate) fn decimal_type(whole: u8, scale: u8) -> Type {
    Type::Decimal { precision: (whole + scale).clamp(1, MAX_DIGITS), scale }
}
