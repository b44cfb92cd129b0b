//! How a script is run: every decision, as data. The runtime builds one operator for each node and
//! decides nothing.
//!
//! ```text
//! logical plan ─ passes ─ lower ─ schedule ─ physical plan ─┬─ operators
//!                                                           └─ explain
//! ```

mod explain;
mod lower;
mod nodes;
mod properties;
mod schedule;
mod specs;
mod watermark_demand;

use tumblehop_diagnostics::prelude::*;

pub use explain::{Step, steps, to_text, unbounded_state};
pub use nodes::{Operator, PhysicalId, PhysicalNode, PhysicalPlan, PlanOptions, SinkSpec};
pub use properties::{
    ColumnProperties, ColumnWatermark, PlanProperties, WatermarkLoss, WatermarkRole, WindowBound,
};
pub use specs::*;

use crate::logical::Plan;

/// Plans the outputs that `options` ask for.
///
/// # Errors
///
/// `limit`, if hidden columns or the branches of unions add up to too many, and `argument` for
/// `EMIT ON TIME` over rows that no watermark passes.
pub fn plan(logical: &Plan, options: &PlanOptions) -> Result<PhysicalPlan> {
    let mut physical = lower::lower(logical, options)?;
    schedule::schedule(&mut physical, options.trace);
    physical.is_watermark_read = watermark_demand::read_watermarks(&physical);
    Ok(physical)
}
