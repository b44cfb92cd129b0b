//! `EMIT FINAL`: buffers each row until it can no longer change.
//!
//! - **Input:** any changes, none of them behind a watermark that it follows.
//! - **Output:** inserts only. A row is emitted at the first flush after a watermark passes it, or
//!   at the end of input.
//! - **State:** the rows that are not final yet. Each is evicted as it is emitted, so without a
//!   watermark all are kept until the end.

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use super::watermark_buffer::WatermarkBuffer;
use crate::context::Context;
use crate::state::StateVisitor;

pub struct EmitFinal(pub WatermarkBuffer);

impl Operator for EmitFinal {
    fn process(&mut self, _: usize, batch: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        self.0.apply(batch);
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        if cx.is_ending {
            self.0.copy_to(out);
        } else {
            self.0.schedule_added();
            self.0.drain_before(&|_, eviction| cx.watermark(eviction.watermark), Op::Insert, out);
        }
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.0.visit_state(visitor);
    }
}
