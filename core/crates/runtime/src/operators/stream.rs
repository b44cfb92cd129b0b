//! A CCL stream, which turns a relation into an append-only log.
//!
//! - **Input:** the net change of each step, so that the result does not depend on batching.
//! - **Output:** at once, an insert for each insert and for the new half of each update, with a
//!   sequence number as an added column. Retractions are dropped.
//! - **State:** the next sequence number.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;
use crate::snapshot::{Restorer, Saver, Snapshot};

#[derive(Default)]
pub struct Stream {
    next_sequence_number: i64,
}

impl Operator for Stream {
    fn process(&mut self, _: usize, batch: &Batch, out: &mut Batch, _: &mut Context) -> Result<()> {
        for row in (0..batch.len()).filter(|&row| batch.ops[row].adds()) {
            out.push(Op::Insert, batch.row(row).chain([Cell(self.next_sequence_number)]));
            self.next_sequence_number += 1;
        }
        Ok(())
    }
}

impl Snapshot for Stream {
    fn save(&self, saver: &mut Saver) {
        let Self { next_sequence_number } = *self;
        saver.count("numbered rows", next_sequence_number);
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        self.next_sequence_number = restorer.count("numbered rows")?;
        Ok(())
    }
}
