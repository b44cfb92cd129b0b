//! Writes tables as a snapshot.

use tumblehop_data::{Batch, Op, OrderKey, Pool, Value};
use tumblehop_diagnostics::prelude::*;

use super::columns::{Column, Names};
use super::encoding::{checksum, write_bytes, write_number, write_values};
use super::{MAGIC, VERSION};
use crate::state::sorted;

pub struct Writer {
    bytes: Vec<u8>,
    tables: Names,

    // Scratch space.
    values: Vec<u8>,
    codes: Vec<u32>,
}

impl Default for Writer {
    fn default() -> Self {
        let mut bytes = MAGIC.to_vec();
        write_number(&mut bytes, VERSION);
        Self { bytes, tables: Names::default(), values: Vec::new(), codes: Vec::new() }
    }
}

impl Writer {
    /// Writes `rows` in `order`, or as they are if that is empty. Either way their order must follow
    /// from the state alone. A table without rows is left out.
    pub fn table(
        &mut self,
        (step, part): (&str, &str),
        columns: &[Column],
        rows: &Batch,
        order: &[OrderKey],
        pool: &Pool,
    ) {
        let name = self.tables.table(step, part);
        if rows.is_empty() {
            return;
        }
        let (out, all) = (&mut self.bytes, (0..rows.len() as u32).collect());
        let in_order = if order.is_empty() { all } else { sorted(all, rows, order, pool) };
        write_bytes(out, name.as_bytes());
        write_number(out, rows.len() as u128);
        write_number(out, columns.len() as u128);
        let mut labels = Names::default();
        for (column, cells) in columns.iter().zip(&rows.columns) {
            self.values.clear();
            write_values(&mut self.values, column, (cells, &in_order), pool, &mut self.codes);
            write_bytes(out, labels.unique(&column.label).as_bytes());
            write_bytes(out, column.ty.to_string().as_bytes());
            write_bytes(out, &self.values);
        }
    }

    /// For a small table whose texts are in no pool. `values` has one row after the other.
    pub fn values(&mut self, name: (&str, &str), columns: &[Column], values: &[Value]) {
        let (mut pool, mut rows) = (Pool::default(), Batch::new(columns.len()));
        for row in values.chunks(columns.len()) {
            rows.push(Op::Insert, row.iter().map(|value| pool.cell(value)));
        }
        self.table(name, columns, &rows, &[], &pool);
    }

    pub fn finish(mut self) -> Vec<u8> {
        let checksum = checksum(&self.bytes);
        self.bytes.extend_from_slice(&checksum.to_le_bytes());
        self.bytes
    }
}
