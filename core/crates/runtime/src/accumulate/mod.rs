//! The state of aggregate functions. Each call has one accumulator, which holds a column of states:
//! one slot for each group.
//!
//! Every state is exact. So neither the order of rows nor a row that was added and then retracted
//! changes a result, and the slices of a window can be combined in any order.

mod accumulator;
mod accumulators;
mod bivariate;
mod distinct;
mod exact_sum;
mod extremum;
mod most_frequent;
mod percentile;
mod snapshot;
mod sorted_values;
mod sums;

pub use accumulator::Changes;
pub use accumulators::Accumulators;
pub use snapshot::read_groups;
