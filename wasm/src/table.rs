//! A result's schema and rows, as `../js/output/table.ts` receives them.

use js_sys::Float64Array;
use serde::Serialize;
use tumblehop_data::{Batch, Field, Pool};
use wasm_bindgen::prelude::*;

use crate::encoding::CellEncoder;
use crate::protocol::{EncodedType, encode_type};

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Column<'a> {
    name: &'a str,
    r#type: EncodedType,
    /// The type as SQL writes it, only to be shown.
    type_name: String,
}

pub fn columns(fields: &[Field]) -> Vec<Column<'_>> {
    let columns = fields.iter().map(|field| Column {
        name: &field.name,
        r#type: encode_type(field.ty),
        type_name: field.ty.to_string(),
    });
    columns.collect()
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
        let (length, mut encoder, mut column) = (rows.len(), CellEncoder::default(), Vec::new());
        let values = Float64Array::new_with_length((length * fields.len()) as u32);
        for (position, (field, cells)) in fields.iter().zip(&rows.columns).enumerate() {
            column.clear();
            encoder.extend(&mut column, cells, field.ty, pool);
            let start = (position * length) as u32;
            values.subarray(start, start + length as u32).copy_from(&column);
        }
        let (values, texts) = (values.into(), encoder.take_texts());
        Self { name, columns: columns(fields), length, values, texts }
    }
}
