//! A CCL stream, which only inserts: an update is an insert, and a delete is dropped.
//! Adds a column that numbers the rows.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;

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
