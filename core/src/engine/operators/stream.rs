//! A CCL stream, which only inserts: an update is an insert, and a delete is dropped.
//! Adds a column that numbers the rows.

use super::Operator;
use crate::data::{Batch, Cell, Op};
use crate::engine::context::Context;
use crate::prelude::*;

#[derive(Default)]
pub struct Stream {
    given: i64,
}

impl Operator for Stream {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, _: &mut Context) -> Result<()> {
        for row in (0..batch.len()).filter(|&row| batch.ops[row].adds()) {
            out.push(Op::Insert, batch.row(row).chain([Cell(self.given)]));
            self.given += 1;
        }
        Ok(())
    }
}
