//! The types of arrays, rows and maps.
//!
//! A [`Type`] is `Copy` and is displayed without any context, so each distinct nested type is
//! interned once for the life of the process. Binding a script again allocates none.

use core::fmt;

use once_cell::race::OnceBox;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::quoted;
use tumblehop_names::{digest, mix};

use crate::{Field, Type};

/// How deep a type may nest, and how many types it may be made of.
const MAX_DEPTH: usize = 32;
const MAX_PARTS: usize = 4096;

/// What a nested value holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Array(Type),
    Row(Vec<Field>),
    /// The types of its keys and its values.
    Map(Type, Type),
}

/// The type of an array, row or map. It is opaque, but for how it is displayed.
///
/// ```
/// let table = tumblehop::query("SELECT ARRAY[1, 2]", &[])?;
///
/// assert_eq!(table.columns()[0].ty.to_string(), "ARRAY<BIGINT>");
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy)]
pub struct NestedType(&'static Definition);

struct Definition {
    shape: Shape,
    depth: usize,
    parts: usize,
}

/// A node of an append-only tree, in which the bits of a shape's hash lead to it.
struct Interned {
    definition: Definition,
    children: [OnceBox<Interned>; 2],
}

static INTERNED: OnceBox<Interned> = OnceBox::new();

impl Shape {
    fn types(&self) -> Vec<Type> {
        match *self {
            Self::Array(element) => vec![element],
            Self::Row(ref fields) => fields.iter().map(|field| field.ty).collect(),
            Self::Map(key, value) => vec![key, value],
        }
    }

    fn digest(&self) -> i64 {
        let of_type = |ty: Type| match ty {
            Type::Nested(nested) => core::ptr::from_ref(nested.0).addr() as i64,
            _ => digest(&ty.to_string()),
        };
        let fields = if let Self::Row(fields) = self { &fields[..] } else { &[] };
        let names = fields.iter().map(|field| digest(&field.name));
        self.types().into_iter().map(of_type).chain(names).fold(0, mix)
    }

    /// The type of such values, unless it is past the limits.
    pub fn into_type(self) -> Result<Type> {
        let (mut depth, mut parts) = (1, 1);
        for ty in self.types() {
            let inner = if let Type::Nested(nested) = ty { Some(nested.0) } else { None };
            depth = depth.max(1 + inner.map_or(0, |inner| inner.depth));
            parts += inner.map_or(1, |inner| inner.parts);
        }
        if depth > MAX_DEPTH || parts > MAX_PARTS {
            let message = "The type passes the limit of 32 levels or 4,096 parts.";
            let hint = "Declare only the fields that you need, or keep the rest as VARCHAR.";
            return Err(Diagnostic::error(Code::Limit, message).with_hint(hint));
        }
        if let Self::Map(Type::Nested(_), _) = self {
            let error =
                Diagnostic::error(Code::Type, "A map's keys can't be arrays, rows or maps.");
            return Err(error.with_hint("Use text or numbers."));
        }
        let (mut slot, mut bits) = (&INTERNED, self.digest());
        loop {
            let node = slot.get_or_init(|| {
                let definition = Definition { shape: self.clone(), depth, parts };
                Box::new(Interned { definition, children: Default::default() })
            });
            if node.definition.shape == self {
                return Ok(Type::Nested(NestedType(&node.definition)));
            }
            (slot, bits) = (&node.children[usize::from(bits < 0)], bits.rotate_left(1));
        }
    }
}

#[doc(hidden)]
impl Type {
    /// An array of `element`, or [`Type::Null`] if that would be past the limits.
    pub fn array(element: Self) -> Self {
        Shape::Array(element).into_type().unwrap_or(Self::Null)
    }

    pub fn shape(self) -> Option<&'static Shape> {
        if let Self::Nested(nested) = self { Some(&nested.0.shape) } else { None }
    }

    pub fn element(self) -> Option<Self> {
        if let Shape::Array(element) = self.shape()? { Some(*element) } else { None }
    }

    pub fn is_nested(self) -> bool {
        matches!(self, Self::Nested(_))
    }

    /// Whether `test` holds for any type without parts that is in it.
    pub fn has_leaf(self, test: fn(Self) -> bool) -> bool {
        match self.shape() {
            Some(shape) => shape.types().into_iter().any(|ty| ty.has_leaf(test)),
            None => test(self),
        }
    }
}

impl PartialEq for NestedType {
    fn eq(&self, other: &Self) -> bool {
        core::ptr::eq(self.0, other.0)
    }
}

impl Eq for NestedType {}

impl fmt::Display for NestedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0.shape {
            Shape::Array(element) => write!(f, "ARRAY<{element}>"),
            Shape::Map(key, value) => write!(f, "MAP<{key}, {value}>"),
            Shape::Row(fields) => {
                f.write_str("ROW<")?;
                for (position, Field { name, ty }) in fields.iter().enumerate() {
                    write!(f, "{}{} {ty}", if position == 0 { "" } else { ", " }, quoted(name))?;
                }
                f.write_str(">")
            }
        }
    }
}

impl fmt::Debug for NestedType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn types_are_equal_where_their_shapes_are() {
        let row = |name: &str| Shape::Row(vec![Field::new(name, Type::array(Type::Date))]);
        assert_eq!(row("a").into_type(), row("a").into_type());
        assert_ne!(row("a").into_type(), row("A").into_type());
        assert_eq!(row("a b").into_type().unwrap().to_string(), r#"ROW<"a b" ARRAY<DATE>>"#);
    }

    #[test]
    fn a_type_that_doubles_is_soon_refused() {
        let double = |ty| Shape::Row(vec![Field::new("a", ty), Field::new("b", ty)]).into_type();
        let largest = (0..11).try_fold(Type::BigInt, |ty, _| double(ty)).unwrap();
        assert_eq!(double(largest).unwrap_err().code(), Code::Limit);
    }
}
