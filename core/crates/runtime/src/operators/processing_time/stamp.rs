//! `PROCTIME()` and `CURRENT_WATERMARK`: adds a column with the time that each row finds.
//!
//! - **Input:** the changes of each step in that step. For a watermark, one record per step and a
//!   flush after each.
//! - **Output:** one change for each, at once and of the same kind. A retraction has the time that
//!   its row got.
//! - **State:** if the input retracts, each row with its time, until it is retracted or final.

use tumblehop_data::{Batch, Cell};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{PhysicalNode, StampSpec, StoreSpec, WatermarkId};
use tumblehop_windows::time::{EARLIEST, LATEST};

use super::now;
use crate::build::Builder;
use crate::context::{Context, UNSET};
use crate::operators::Operator;
use crate::operators::watermark_buffer::WatermarkBuffer;
use crate::snapshot::{Restorer, Saver, Snapshot};
use crate::state::StateVisitor;

struct Stamp {
    // Parameters.
    watermark: Option<WatermarkId>,

    // Lasting state.
    /// The watermark at the last flush, which is before the current record moved it.
    seen: Cell,
    emitted: Option<WatermarkBuffer>,
}

pub fn build(spec: &StampSpec, node: &PhysicalNode, builder: &Builder) -> Box<dyn Operator> {
    let emitted = spec.decisions.as_ref().map(|decisions| {
        let (width, lookup) = (node.properties.width(), Some(decisions.identity.clone()));
        WatermarkBuffer::new(builder.store(&StoreSpec { width, lookup }), &decisions.final_when)
    });
    Box::new(Stamp { watermark: spec.watermark, seen: Cell::NULL, emitted })
}

impl Operator for Stamp {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        let time = if self.watermark.is_some() { self.seen } else { now(cx) };
        for (row, &op) in batch.ops.iter().enumerate() {
            match &mut self.emitted {
                Some(emitted) if !op.adds() => {
                    let slot = emitted.rows.find_row(batch, row);
                    let time =
                        slot.map_or(time, |slot| emitted.rows.get(slot)[batch.columns.len()]);
                    out.push(op, batch.row(row).chain([time]));
                    slot.into_iter().for_each(|slot| emitted.remove(slot));
                }
                emitted => {
                    out.push(op, batch.row(row).chain([time]));
                    if let Some(emitted) = emitted {
                        emitted.add(out, out.len() - 1);
                    }
                }
            }
        }
        Ok(())
    }

    fn flush(&mut self, _: &mut Batch, cx: &mut Context) -> Result<()> {
        if let Some(watermark) = self.watermark.map(|id| cx.watermark(id)).filter(|&it| it != UNSET)
        {
            self.seen = Cell(watermark.clamp(EARLIEST, LATEST));
        }
        if let Some(emitted) = &mut self.emitted {
            emitted.schedule_added();
            while let Some(slot) = emitted.next_due(cx) {
                emitted.remove(slot);
            }
        }
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.emitted.iter().for_each(|emitted| emitted.visit_state(visitor));
    }
}

impl Snapshot for Stamp {
    fn save(&self, saver: &mut Saver) {
        // A flush brings `seen` back.
        let Self { emitted, watermark: _, seen: _ } = self;
        emitted.iter().for_each(|it| saver.rows("emitted rows", saver.step.output, &it.rows));
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        let Some(emitted) = &mut self.emitted else { return Ok(()) };
        emitted.apply(&restorer.table("emitted rows", &restorer.step.output.columns)?);
        Ok(())
    }
}
