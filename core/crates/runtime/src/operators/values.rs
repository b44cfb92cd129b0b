//! `VALUES`: constant rows.
//!
//! - **Input:** none.
//! - **Output:** its rows as inserts, at the first flush.
//! - **State:** the rows, until then.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;
use crate::snapshot::saves_nothing;
use crate::state::StateVisitor;

pub struct Values(pub Batch);

impl Operator for Values {
    fn process(&mut self, _: usize, _: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        out.append(&core::mem::take(&mut self.0));
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.batch(&self.0);
    }
}

saves_nothing!(Values { 0 });
