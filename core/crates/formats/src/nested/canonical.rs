//! Converts JSON to the canonical JSON of a nested type, and between the values in that and cells.

use tumblehop_data::path::{self, Step};
use tumblehop_data::{Cell, Field, Pool, Shape, Type, Value, parse, print};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_windows::time::DAY;

use super::json;
use crate::raw_value::RawValue;
use crate::text::{Separators, check_json};
use crate::typing::conversion_error::ConversionError;
use crate::typing::convert::{ColumnConverter, ConversionContext};

/// The most elements of an array, or entries of a map.
pub const MAX_ELEMENTS: usize = 1_000_000;

/// A value inside another one that can't be read.
#[derive(Clone)]
pub struct Mismatch {
    /// The steps that lead to it.
    pub steps: String,
    /// Those that a path was to go on by, if it is of the wrong shape for them.
    pub steps_left: String,
    pub json: String,
    pub ty: Type,
}

/// Appends a cell as JSON. What JSON has no value for is the string that it is printed as.
pub fn write_cell(out: &mut String, cell: Cell, ty: Type, pool: &Pool) {
    match ty {
        _ if cell.is_null() => out.push_str("null"),
        Type::Varchar => json::write_string(out, pool.text(cell)),
        Type::Double if cell.as_double().is_finite() => print::write(out, cell, ty, pool),
        Type::Boolean | Type::BigInt | Type::Decimal { .. } | Type::Nested(_) => {
            print::write(out, cell, ty, pool);
        }
        _ => {
            out.push('"');
            print::write(out, cell, ty, pool);
            out.push('"');
        }
    }
}

/// The value that [`write_cell`] wrote as `json`. It may be in quotes, as the key of a map is.
pub fn leaf(json: &str, ty: Type) -> Value {
    let scratch = &mut String::new();
    let value = json::text(json, scratch).and_then(|text| match ty {
        Type::Boolean => parse::boolean(text).map(Value::Boolean),
        Type::BigInt => parse::bigint(text).map(Value::BigInt),
        Type::Double => parse::double(text).map(Value::Double),
        Type::Decimal { scale, .. } => {
            Some(Value::Decimal { units: parse::decimal(text, scale)?, scale })
        }
        Type::Varchar => Some(Value::Varchar(text.into())),
        Type::Date => Some(Value::Date(parse::timestamp(text, None).ok()?.div_euclid(DAY))),
        Type::Timestamp => parse::timestamp(text, None).ok().map(Value::Timestamp),
        Type::Interval | Type::Months => parse::interval(text).ok(),
        Type::Nested(_) => Some(Value::Nested(text.into())),
        _ => None,
    });
    value.unwrap_or(Value::Null)
}

/// Copies the canonical `json` of type `ty`, but has `write` append each value that has no parts.
pub fn map_leaves(
    out: &mut String,
    json: &str,
    ty: Type,
    write: &mut dyn FnMut(&mut String, &str, Type),
) {
    let (shape, is_array) = match (ty.shape(), json.as_bytes().first()) {
        (Some(shape), Some(&first @ (b'[' | b'{'))) => (shape, first == b'['),
        _ => return write(out, json, ty),
    };
    out.push(if is_array { '[' } else { '{' });
    let (mut parts, mut position) = (json::parts(json), 0);
    while let Some(mut part) = parts.next() {
        json::separate(out);
        if !is_array {
            out.extend([part, ":"]);
            part = parts.next().unwrap_or("null");
        }
        let ty = match *shape {
            Shape::Array(ty) | Shape::Map(_, ty) => ty,
            Shape::Row(ref fields) => fields.get(position).map_or(Type::Null, |field| field.ty),
        };
        map_leaves(out, part, ty, write);
        position += 1;
    }
    out.push(if is_array { ']' } else { '}' });
}

/// The cell of a column of a nested type, from an object or array, or from text that spells one.
pub fn convert(
    converter: &mut ColumnConverter,
    raw: RawValue,
    cx: &mut ConversionContext,
) -> Result<Cell, ConversionError> {
    let json = match raw {
        RawValue::Nested(json) => json,
        RawValue::Text(text) | RawValue::Untyped(text) if text.starts_with(['[', '{']) => {
            check_json(text)?;
            text
        }
        _ => return Err(ConversionError::Unreadable),
    };
    let (ty, separators) = (converter.ty, cx.separators);
    cx.separators = Separators::Point;
    let mut writer = Writer { converter, cx, out: String::new(), scratch: String::new() };
    let (written, out) = (writer.value(json, ty), writer.out);
    (converter.ty, cx.separators) = (ty, separators);
    written.map(|()| cx.pool.intern(&out))
}

struct Writer<'w, 'c> {
    /// It is given the type of each value in turn, so all of them share one order of dates.
    converter: &'w mut ColumnConverter,
    cx: &'w mut ConversionContext<'c>,
    out: String,
    scratch: String,
}

impl Writer<'_, '_> {
    fn value(&mut self, json: &str, ty: Type) -> Result<(), ConversionError> {
        let written = match (ty.shape(), json.as_bytes().first()) {
            (Some(&Shape::Array(element)), Some(b'[')) => self.array(json, element),
            (Some(Shape::Row(fields)), Some(b'{')) => self.row(json, fields),
            (Some(&Shape::Map(key, value)), Some(b'{')) => self.map(json, key, value),
            (Some(_), Some(b'[' | b'{')) => Err(ConversionError::Unreadable),
            _ => self.cell(json, ty).map(|cell| write_cell(&mut self.out, cell, ty, self.cx.pool)),
        };
        if written.is_err() && self.cx.mismatch.is_none() {
            let json = json.chars().take(200).collect();
            self.cx.mismatch = Some(Box::new(Mismatch {
                steps: String::new(),
                steps_left: String::new(),
                json,
                ty,
            }));
        }
        written
    }

    fn cell(&mut self, json: &str, ty: Type) -> Result<Cell, ConversionError> {
        self.converter.ty = ty;
        self.converter.convert(json::raw(json, &mut self.scratch), self.cx)
    }

    fn part(&mut self, step: Step, json: &str, ty: Type) -> Result<(), ConversionError> {
        let written = self.value(json, ty);
        if let (Err(_), Some(mismatch)) = (written, &mut self.cx.mismatch) {
            mismatch.steps.insert_str(0, &path::join("", step));
        }
        written
    }

    fn array(&mut self, json: &str, element: Type) -> Result<(), ConversionError> {
        check_length(json, 1)?;
        self.out.push('[');
        for (part, index) in json::parts(json).zip(1..) {
            json::separate(&mut self.out);
            self.part(Step::Index(index), part, element)?;
        }
        self.out.push(']');
        Ok(())
    }

    /// Members are matched to fields as a record's are to columns. Any other is left out.
    fn row(&mut self, json: &str, fields: &[Field]) -> Result<(), ConversionError> {
        let mut found = vec![("null", false); fields.len()];
        for (position, (name, value)) in json::members(json).enumerate() {
            let name = json::text(name, &mut self.scratch).unwrap_or("");
            let field = match fields.get(position) {
                Some(field) if field.name == name => Some(position),
                _ => names::find(name, fields.iter().map(|field| field.name.as_str())).position(),
            };
            let Some(field) = field else { continue };
            let is_exact = fields[field].name == name;
            if is_exact || !found[field].1 {
                found[field] = (value, is_exact);
            }
        }
        self.out.push('{');
        for (Field { name, ty, .. }, (value, _)) in fields.iter().zip(found) {
            json::separate(&mut self.out);
            json::write_string(&mut self.out, name);
            self.out.push(':');
            self.part(Step::Key(name), value, *ty)?;
        }
        self.out.push('}');
        // Each `{}` in the data may stand for thousands of fields.
        if self.out.len() > 32 << 20 { Err(ConversionError::TooLong) } else { Ok(()) }
    }

    fn map(&mut self, json: &str, key: Type, value: Type) -> Result<(), ConversionError> {
        check_length(json, 2)?;
        let (start, mut members) = (self.out.len(), Vec::new());
        let mut bytes = start;
        for (name, part) in json::members(json) {
            let (mut printed, mut quoted) = (String::new(), String::new());
            print::write(&mut printed, self.cell(name, key)?, key, self.cx.pool);
            json::write_string(&mut quoted, &printed);
            self.part(Step::Key(&printed), part, value)?;
            bytes += self.out.len() - start;
            if bytes > 32 << 20 {
                return Err(ConversionError::TooLong);
            }
            members.push((quoted, self.out.split_off(start)));
        }
        json::write_object(&mut self.out, members);
        Ok(())
    }
}

/// An element of an array is one part, and an entry of a map two.
fn check_length(json: &str, parts_each: usize) -> Result<(), ConversionError> {
    let is_long =
        json.len() > MAX_ELEMENTS && json::parts(json).nth(parts_each * MAX_ELEMENTS).is_some();
    if is_long { Err(ConversionError::TooLong) } else { Ok(()) }
}
