//! Reads a type back from how it is displayed. The script's parser would not do: it has no name for the
//! type of NULL, and gives others in place of some.

use tumblehop_data::{Field, Shape, Type};
use tumblehop_diagnostics::prelude::*;

/// No type nests deeper.
const MAX_DEPTH: usize = 33;

pub fn read_type(mut text: &str) -> Option<Type> {
    next_type(&mut text, 0).filter(|_| text.is_empty())
}

fn skip(rest: &mut &str, prefix: &str) -> bool {
    rest.strip_prefix(prefix).map(|after| *rest = after).is_some()
}

/// All before the next `end`, which is skipped too.
fn take_until<'a>(rest: &mut &'a str, end: &str) -> Option<&'a str> {
    let before;
    (before, *rest) = rest.split_once(end)?;
    Some(before)
}

fn next_type(rest: &mut &str, depth: usize) -> Option<Type> {
    use Type::{BigInt, Boolean, Date, Double, Interval, Months, Null, Timestamp, Varchar};
    let inner = |rest: &mut &str| (depth < MAX_DEPTH).then(|| next_type(rest, depth + 1)).flatten();
    let shape = if skip(rest, "ARRAY<") {
        Shape::Array(inner(rest)?)
    } else if skip(rest, "MAP<") {
        Shape::Map(inner(rest).filter(|_| skip(rest, ", "))?, inner(rest)?)
    } else if skip(rest, "ROW<") {
        let mut fields = Vec::new();
        while fields.is_empty() || skip(rest, ", ") {
            fields.push(Field::new(next_name(rest)?, inner(rest)?));
        }
        Shape::Row(fields)
    } else if skip(rest, "DECIMAL(") {
        let (precision, scale) =
            (take_until(rest, ", ")?.parse().ok()?, take_until(rest, ")")?.parse().ok()?);
        let is_valid = (1..=38).contains(&precision) && scale <= precision;
        return is_valid.then_some(Type::Decimal { precision, scale });
    } else {
        // The name of `Months` starts with that of `Interval`.
        let plain = [Null, Boolean, BigInt, Double, Varchar, Date, Timestamp, Months, Interval];
        return plain.into_iter().find(|ty| skip(rest, &ty.to_string()));
    };
    shape.into_type().ok().filter(|_| skip(rest, ">"))
}

/// A field's name, with the space after it.
fn next_name(rest: &mut &str) -> Option<String> {
    if !skip(rest, "\"") {
        return take_until(rest, " ").map(String::from);
    }
    let mut name = String::from(take_until(rest, "\"")?);
    while skip(rest, "\"") {
        name = format!("{name}\"{}", take_until(rest, "\"")?);
    }
    skip(rest, " ").then_some(name)
}
