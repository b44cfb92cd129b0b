//! Encodes cells as doubles, which `../js/output/values.ts` decodes.
//!
//! ```text
//! -0          NULL; no value needs it, because a DOUBLE's zero has no sign
//! a DOUBLE    itself
//! n           in any other type, the cell's number: microseconds, days, units of a DECIMAL …
//! n + 0.5     text number n of the dictionary: a VARCHAR, or the digits of a number past 2^53
//! ```
//!
//! The text of an array, row or map is its JSON. If `JSON.parse` would get some of its values wrong,
//! a line follows with the same JSON, in which those are strings: [`MARK`], the type's tag and scale,
//! and the cell's number or the text.

use tumblehop_data::{Cell, Pool, Type, Value, parse};
use tumblehop_formats::nested::{json, leaf, map_leaves};

use crate::packed_strings::pack;
use crate::protocol::encode_type;

const MARK: char = '\u{fdd0}';
const NULL: f64 = -0.0;
const LARGEST_EXACT: u64 = 1 << 53;

/// A string pool with a random hash seed, so that nobody can craft texts that collide.
pub fn new_pool() -> Pool {
    Pool::new(js_sys::Math::random().to_bits())
}

/// Encodes cells, and builds the dictionary by which each text is sent to JavaScript only once.
#[derive(Default)]
pub struct CellEncoder {
    /// For each entry of the pool, its dictionary code plus one, or 0 if it has none.
    codes: Vec<u32>,
    count: u32,
    bytes: usize,
    /// The texts that JavaScript does not have yet, packed.
    unsent: String,
}

impl CellEncoder {
    #[inline]
    pub fn extend(&mut self, out: &mut Vec<f64>, cells: &[Cell], ty: Type, pool: &Pool) {
        out.extend(cells.iter().map(|&cell| self.encode(cell, ty, pool)));
    }

    #[inline(always)]
    pub fn encode(&mut self, cell: Cell, ty: Type, pool: &Pool) -> f64 {
        if cell.is_null() {
            NULL
        } else if matches!(ty, Type::Double) {
            cell.as_double()
        } else if cell.0.unsigned_abs() <= LARGEST_EXACT {
            cell.0 as f64
        } else {
            let known = cell.entry().and_then(|entry| self.codes.get(entry as usize));
            let known = known.copied().filter(|&code| code != 0 && !ty.is_nested());
            f64::from(known.unwrap_or_else(|| self.add(cell, ty, pool))) - 0.5
        }
    }

    #[cold]
    fn add(&mut self, cell: Cell, ty: Type, pool: &Pool) -> u32 {
        let before = self.unsent.len();
        if ty == Type::Varchar {
            pack(&mut self.unsent, pool.text(cell));
        } else if ty.is_nested() {
            pack(&mut self.unsent, &nested_text(pool.text(cell), ty));
        } else {
            let digits = Value::Decimal { units: pool.exact(cell), scale: 0 };
            pack(&mut self.unsent, &digits.to_string());
        }
        self.bytes += self.unsent.len() - before;
        self.count += 1;
        // The same text may be a cell of several nested types, each of which sends it in its own way.
        if let Some(entry) = cell.entry().filter(|_| !ty.is_nested()) {
            self.codes.resize(self.codes.len().max(pool.capacity()), 0);
            self.codes[entry as usize] = self.count;
        }
        self.count
    }

    pub fn has_texts(&self) -> bool {
        !self.unsent.is_empty()
    }

    /// The dictionary's new texts, packed.
    pub fn take_texts(&mut self) -> String {
        std::mem::take(&mut self.unsent)
    }

    /// Whether to start a new dictionary, so that unique texts do not accumulate in JavaScript.
    pub fn is_full(&self) -> bool {
        self.count > 1 << 14 || self.bytes > 1 << 20
    }
}

fn nested_text(json: &str, ty: Type) -> String {
    let mut marked = String::new();
    map_leaves(&mut marked, json, ty, &mut |out, json, ty| {
        let content = match leaf(json, ty) {
            Value::BigInt(n) if n.unsigned_abs() > LARGEST_EXACT => n.to_string(),
            Value::Date(n) | Value::Timestamp(n) | Value::Interval(n) | Value::Months(n) => {
                n.to_string()
            }
            Value::Decimal { units, .. } => Value::Decimal { units, scale: 0 }.to_string(),
            value @ Value::Double(number) if !number.is_finite() => value.to_string(),
            Value::Varchar(text) if text.starts_with(MARK) => text,
            _ => return out.push_str(json),
        };
        let [tag, _, scale] = encode_type(ty);
        json::write_string(out, &format!("{MARK}{tag} {scale} {content}"));
    });
    if marked == json { marked } else { format!("{json}\n{marked}") }
}

/// The cell that `value` was encoded from.
pub fn decode(value: f64, ty: Type, texts: &[&str], pool: &mut Pool) -> Cell {
    if value.to_bits() == NULL.to_bits() {
        return Cell::NULL;
    }
    let text = || texts.get(value as usize).copied().unwrap_or_default();
    match ty {
        Type::Double => Cell::double(value),
        Type::Varchar => pool.intern(text()),
        Type::Nested(_) => pool.intern(text().split('\n').next().unwrap_or_default()),
        _ if value == value.floor() => Cell(value as i64),
        _ => parse::decimal(text(), 0).map_or(Cell::NULL, |units| pool.intern_exact(units)),
    }
}
