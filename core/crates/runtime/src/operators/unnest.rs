//! `UNNEST`: repeats each row for each element of its array, or each entry of its map.
//!
//! - **Input:** any changes.
//! - **Output:** at once, each row with an element, or a key and a value, and then its position.
//!   An update becomes deletes and inserts. A row whose array is NULL or empty yields nothing, or
//!   if the join is outer one row with NULLs.
//! - **State:** none. The rows of one step count against the limit on memory.

use tumblehop_data::{Batch, Cell, Op, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{json, json_value};
use tumblehop_plan::physical::PhysicalNode;

use super::Operator;
use crate::context::Context;
use crate::snapshot::saves_nothing;

pub struct Unnest {
    // Parameters.
    array: usize,
    is_outer: bool,
    /// Of the element, or of the key and the value.
    types: Vec<Type>,

    // Scratch space.
    /// For each output row, the input row that it repeats.
    rows: Vec<u32>,
    /// A copy of the array, since its elements go into the pool that holds it.
    json: String,
}

impl Unnest {
    /// `width` is that of its input.
    pub fn new(array: usize, is_outer: bool, node: &PhysicalNode, width: usize) -> Self {
        let columns = &node.properties.columns;
        let types = columns[width..columns.len() - 1].iter().map(|column| column.ty).collect();
        Self { array, is_outer, types, rows: Vec::new(), json: String::new() }
    }
}

impl Operator for Unnest {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        let (width, ordinality) = (batch.columns.len(), out.columns.len() - 1);
        self.rows.clear();
        for (row, &array) in batch.columns[self.array].iter().enumerate() {
            self.json.clear();
            self.json.push_str(cx.pool().text(array));
            let mut parts = json::parts(&self.json);
            let count = parts.clone().count() / self.types.len();
            cx.check_room(out, count as u64)?;
            if !cx.has_room_for_text(self.json.len()) {
                return cx.check_text();
            }
            for position in 1..=count.max(self.is_outer.into()) {
                for (column, &ty) in out.columns[width..].iter_mut().zip(&self.types) {
                    column.push(
                        parts
                            .next()
                            .map_or(Cell::NULL, |part| cx.pool_mut().cell(&json_value(part, ty))),
                    );
                }
                out.columns[ordinality].push(if count == 0 {
                    Cell::NULL
                } else {
                    Cell(position as i64)
                });
                out.ops.push(if batch.ops[row].adds() { Op::Insert } else { Op::Delete });
                self.rows.push(row as u32);
            }
        }
        out.gather(batch, &self.rows);
        Ok(())
    }
}

saves_nothing!(Unnest { array, is_outer, types, rows, json });
