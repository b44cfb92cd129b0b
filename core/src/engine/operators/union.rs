//! `UNION ALL` of sources that have been given the same columns.

use super::Operator;
use crate::data::Batch;
use crate::engine::context::Context;
use crate::prelude::*;

pub struct Union;

impl Operator for Union {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        cx.afford(out, batch.len() as u64)?;
        out.append(batch);
        Ok(())
    }
}
