//! `GENERATE_SERIES`.
//!
//! - **Input:** none.
//! - **Output:** its values as inserts, at the first flush.
//! - **State:** none.

use tumblehop_data::{Batch, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{PhysicalNode, SeriesSpec};

use super::Operator;
use crate::build::Builder;
use crate::context::Context;
use crate::snapshot::saves_nothing;

/// `None` once it is emitted.
struct Series(Option<SeriesSpec>);

pub fn build(spec: &SeriesSpec, _: &PhysicalNode, _: &mut Builder) -> Result<Box<dyn Operator>> {
    Ok(Box::new(Series(Some(*spec))))
}

impl Operator for Series {
    fn process(&mut self, _: usize, _: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let Some(series) = self.0.take() else { return Ok(()) };
        cx.check_room(out, series.count)?;
        let values = core::iter::successors(Some(series.first), |&it| series.step.add(it, 1));
        for value in values.take(series.count as usize) {
            // The widest numbers are pooled, and no time is that wide.
            out.push(Op::Insert, [cx.pool_mut().intern_exact(value.into())]);
        }
        Ok(())
    }
}

saves_nothing!(Series { 0 });
