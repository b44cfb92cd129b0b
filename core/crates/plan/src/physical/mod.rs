//! How a script is run: every decision, as data. The runtime builds one operator for each node and
//! decides nothing.
//!
//! ```text
//! logical plan ─ passes ─ lower ─ schedule ─ physical plan ─┬─ operators
//!                                                           └─ state ─ explain
//! ```

mod explain;
mod lower;
mod nodes;
mod properties;
mod schedule;
mod specs;
mod state;

use tumblehop_diagnostics::prelude::*;

pub use explain::{Step, steps, to_text};
pub use nodes::{Operator, PhysicalId, PhysicalNode, PhysicalPlan, PlanOptions, SinkSpec};
pub use properties::{ColumnProperties, ColumnWatermark, PlanProperties, WindowBound};
pub use specs::*;
pub use state::unbounded_state;

use crate::logical::Plan;

/// Plans the outputs that `options` ask for.
///
/// # Errors
///
/// `limit`, if hidden columns or the branches of unions add up to too many.
pub fn plan(logical: &Plan, options: &PlanOptions) -> Result<PhysicalPlan> {
    let mut physical = lower::lower(logical, options)?;
    schedule::schedule(&mut physical, options.trace);
    Ok(physical)
}
