//! `UNION ALL`.
//!
//! - **Input:** any changes, from any number of inputs with the same columns. Their order columns
//!   must tell the rows of different inputs apart.
//! - **Output:** the same changes, at once.
//! - **State:** none.

use tumblehop_data::Batch;
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;
use crate::snapshot::saves_nothing;

pub struct Union;

impl Operator for Union {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        cx.check_room(out, batch.len() as u64)?;
        out.append(batch);
        Ok(())
    }
}

saves_nothing!(Union {});
