//! Cells as the doubles that JavaScript reads, and back. Its other half is `../js/output/values.ts`.
//!
//! ```text
//! -0          NULL, which is free because a DOUBLE has only one zero
//! a DOUBLE    itself
//! n           in any other type, the cell's number: microseconds, days, units of a DECIMAL …
//! n + 0.5     text number n of the dictionary: a VARCHAR, or the digits of a number past 2^53
//! ```

use js_sys::Float64Array;
use serde::Serialize;
use tumblehop_data::{Batch, Cell, Field, Pool, Type, parse};
use wasm_bindgen::prelude::*;

use crate::texts::pack;

const NULL: f64 = -0.0;
const LARGEST_EXACT: u64 = 1 << 53;

/// Its seed is random, so that no texts can be made to collide.
pub fn new_pool() -> Pool {
    Pool::new(js_sys::Math::random().to_bits())
}

/// Numbers the texts that JavaScript is sent, so that each crosses once.
#[derive(Default)]
pub struct Exporter {
    /// For each entry of the pool, one more than its number, or 0.
    numbers: Vec<u32>,
    count: u32,
    bytes: usize,
    unsent: String,
}

impl Exporter {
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
            let known = cell.entry().and_then(|entry| self.numbers.get(entry as usize));
            let known = known.copied().filter(|&number| number != 0);
            f64::from(known.unwrap_or_else(|| self.add(cell, ty, pool))) - 0.5
        }
    }

    #[cold]
    fn add(&mut self, cell: Cell, ty: Type, pool: &Pool) -> u32 {
        let before = self.unsent.len();
        if ty == Type::Varchar {
            pack(&mut self.unsent, pool.text(cell));
        } else {
            let digits = tumblehop_data::Value::Decimal { units: pool.exact(cell), scale: 0 };
            pack(&mut self.unsent, &digits.to_string());
        }
        self.bytes += self.unsent.len() - before;
        self.count += 1;
        if let Some(entry) = cell.entry() {
            self.numbers.resize(self.numbers.len().max(pool.capacity()), 0);
            self.numbers[entry as usize] = self.count;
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

    /// Whether to start again, so that text that never repeats does not pile up in JavaScript.
    pub fn is_full(&self) -> bool {
        self.count > 1 << 14 || self.bytes > 1 << 20
    }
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
        _ if value == value.floor() => Cell(value as i64),
        _ => parse::decimal(text(), 0).map_or(Cell::NULL, |units| pool.intern_exact(units)),
    }
}

#[derive(Serialize)]
pub struct Column<'a> {
    name: &'a str,
    r#type: String,
}

pub fn columns(fields: &[Field]) -> Vec<Column<'_>> {
    fields.iter().map(|field| Column { name: &field.name, r#type: field.ty.to_string() }).collect()
}

/// A whole result, with a dictionary of its own.
#[derive(Serialize)]
pub struct Table<'a> {
    name: &'a str,
    columns: Vec<Column<'a>>,
    length: usize,
    /// One column after another.
    #[serde(with = "serde_wasm_bindgen::preserve")]
    values: JsValue,
    texts: String,
}

impl<'a> Table<'a> {
    pub fn new(name: &'a str, fields: &'a [Field], rows: &Batch, pool: &Pool) -> Self {
        let (length, mut exporter, mut column) = (rows.len(), Exporter::default(), Vec::new());
        let values = Float64Array::new_with_length((length * fields.len()) as u32);
        for (position, (field, cells)) in fields.iter().zip(&rows.columns).enumerate() {
            column.clear();
            exporter.extend(&mut column, cells, field.ty, pool);
            let start = (position * length) as u32;
            values.subarray(start, start + length as u32).copy_from(&column);
        }
        let (values, texts) = (values.into(), exporter.take_texts());
        Self { name, columns: columns(fields), length, values, texts }
    }
}
