//! Formats rows of a result as text.
//!
//! A JavaScript `Table` holds no wasm memory, so it passes its encoded rows back a batch at a time.
//! Formatting them in JavaScript would need a second implementation of each type's text form.

use tumblehop_data::{Batch, Field, Op, Pool, Type, print};
use tumblehop_formats::write_csv;
use wasm_bindgen::prelude::*;

use crate::encoding::{decode, new_pool};
use crate::packed_strings::{pack, unpack};
use crate::protocol::decode_type;

/// A batch of rows to format.
#[wasm_bindgen]
pub struct Printer {
    fields: Vec<Field>,
    rows: Batch,
    pool: Pool,
}

#[wasm_bindgen]
impl Printer {
    /// `names` and `texts` are packed, `types` has each column's `EncodedType`, and `values` are
    /// one column after another.
    #[wasm_bindgen(constructor)]
    pub fn new(names: &str, types: &[u8], length: usize, values: &[f64], texts: &str) -> Self {
        let texts: Vec<&str> = unpack(texts).collect();
        let (mut fields, mut rows, mut pool) = (Vec::new(), Batch::new(0), new_pool());
        rows.ops = vec![Op::Insert; length];
        for (name, &ty) in unpack(names).zip(types.as_chunks().0) {
            let ty = decode_type(ty);
            let column = values.iter().skip(fields.len() * length).take(length);
            rows.columns.push(column.map(|&value| decode(value, ty, &texts, &mut pool)).collect());
            fields.push(Field::new(name, ty));
        }
        Self { fields, rows, pool }
    }

    pub fn csv(self, with_header: bool, raw: bool) -> String {
        let write = |rows| write_csv(&self.fields, rows, &self.pool, raw);
        let (mut csv, no_rows) = (write(&self.rows), Batch::new(self.fields.len()));
        if !with_header {
            csv.drain(..write(&no_rows).len());
        }
        csv
    }

    /// Every value's text, one column after another, packed.
    pub fn texts(self) -> String {
        let (mut packed, mut text) = (String::new(), String::new());
        for (field, cells) in self.fields.iter().zip(&self.rows.columns) {
            for &cell in cells {
                text.clear();
                print::write(&mut text, cell, field.ty, &self.pool);
                pack(&mut packed, if cell.is_null() { "NULL" } else { &text });
            }
        }
        packed
    }
}

impl Printer {
    /// One row for each change, with a first column `_op`. An update has only its new row.
    pub fn of_changes(columns: &[Field], changes: &Batch, from: &Pool) -> Self {
        let mut fields = vec![Field::new("_op", Type::Varchar)];
        fields.extend_from_slice(columns);
        let (mut rows, mut pool) = (Batch::new(fields.len()), new_pool());
        for (at, op) in changes.ops.iter().enumerate() {
            let word = match op {
                Op::Insert => pool.intern("insert"),
                Op::Delete => pool.intern("delete"),
                Op::After => pool.intern("update"),
                Op::Before => continue,
            };
            let values =
                changes.row(at).zip(columns).map(|(cell, field)| from.value(cell, field.ty));
            rows.push(Op::Insert, [word].into_iter().chain(values.map(|value| pool.cell(&value))));
        }
        Self { fields, rows, pool }
    }
}
