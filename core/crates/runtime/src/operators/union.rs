//! `UNION ALL` of sources that have been given the same columns.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;

pub struct Union;

impl Operator for Union {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        cx.afford(out, batch.len() as u64)?;
        out.append(batch);
        Ok(())
    }
}
