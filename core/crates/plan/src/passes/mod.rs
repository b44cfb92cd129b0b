//! Analyses of the logical plan that decide how it is rewritten on its way to a physical one.
//!
//! Each is a pure function that gives a result for each node, and none reads another's but through
//! its arguments. [`lower`](crate::physical) applies them. To add a rewrite, add a pass here, read its
//! result there, and give it a case in `core/tests/plans.rs`.

mod arrival_times;
mod clock_comparisons;
mod demand;
mod final_readers;
mod join_conditions;
mod rank_limits;
mod window_groupings;

pub use arrival_times::is_arrival_time;
pub use clock_comparisons::{
    ClockComparison, as_clock_comparisons, clock_comparisons, expires_every_row,
};
pub use demand::dependent_outputs;
pub use final_readers::read_only_when_final;
pub use join_conditions::{JoinConditions, join_conditions};
pub use rank_limits::{RankLimit, rank_limits};
pub use window_groupings::{Dependence, WindowGrouping, window_groupings};
