//! `SELECT`'s list: each output column is an expression over the input row.
//!
//! - **Input:** any changes.
//! - **Output:** one change for each, at once and of the same kind. An update is emitted even if
//!   both halves project to the same values.
//! - **State:** none.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;

use super::Operator;
use crate::context::Context;
use crate::snapshot::saves_nothing;

pub struct Project(pub Vec<Evaluator>);

impl Operator for Project {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        cx.check_room(out, batch.len() as u64)?;
        out.ops.extend_from_slice(&batch.ops);
        for (evaluator, column) in self.0.iter_mut().zip(&mut out.columns) {
            evaluator.evaluate(batch, column, &mut cx.values);
        }
        Ok(())
    }
}

saves_nothing!(Project { 0 });
