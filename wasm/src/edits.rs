//! How a live output differs from when it was last read, as `../js/output/row-store.ts` takes it.

use js_sys::{Array, Uint32Array};
use tumblehop_diagnostics::Result;
use tumblehop_driver::Pipeline;
use wasm_bindgen::prelude::*;

use crate::report::to_js;
use crate::table::Table;

/// Returns `[table]` with all the rows, or `[table, removed, positions, movedFrom]` with new ones.
pub fn read_edits(pipeline: &mut Pipeline, output: usize) -> Result<JsValue> {
    let edits = pipeline.read_edits(output)?;
    let (shape, pool) = (pipeline.shape(output), pipeline.pool());
    let table = shape.map(|shape| Table::new(&shape.name, &shape.columns, &edits.added, pool));
    let result = Array::of1(&to_js(&table));
    if !edits.is_whole {
        for list in [&edits.removed, &edits.positions, &edits.moved_from] {
            result.push(&Uint32Array::from(&list[..]));
        }
    }
    Ok(result.into())
}
