//! `SELECT`'s list: each column of the result is an expression of the same row.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;

use super::Operator;
use crate::context::Context;

pub struct Project(pub Vec<Evaluator>);

impl Operator for Project {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        cx.afford(out, batch.len() as u64)?;
        out.ops.extend_from_slice(&batch.ops);
        for (evaluator, column) in self.0.iter_mut().zip(&mut out.columns) {
            evaluator.evaluate(batch, column, &mut cx.values);
        }
        Ok(())
    }
}
