//! The operators whose rows depend on when they came, or on the clock.

mod grouped_rows;
pub mod lookup_join;
pub mod stamp;
pub mod temporal_filter;

use tumblehop_data::Cell;

use crate::context::{Context, UNSET};

/// The clock as a value. A replay's is not set before its first row, and reads 0 until then.
pub fn now(cx: &Context) -> Cell {
    Cell(if cx.clock == UNSET { 0 } else { cx.clock })
}
