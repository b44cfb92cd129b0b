//! `VALUES`: constant rows, given once.

use super::Operator;
use crate::data::Batch;
use crate::engine::context::Context;
use crate::engine::state::Audit;
use crate::prelude::*;

pub struct Values(pub Batch);

impl Operator for Values {
    fn absorb(&mut self, _: usize, _: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        out.append(&core::mem::take(&mut self.0));
        Ok(())
    }

    fn audit(&self, audit: &mut Audit) {
        audit.batch(&self.0);
    }
}
