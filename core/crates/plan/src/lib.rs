//! Plans: what a script means, and how it is run.
//!
//! The binder makes a [`Plan`], whose nodes carry their keys. [`passes`] analyse it, and
//! [`physical::plan`] lowers it to the nodes for which the runtime builds operators.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod keys;
mod lineage;
mod logical;
pub mod passes;
pub mod paths;
pub mod physical;
mod usage;

pub use keys::derive_key;
pub use lineage::{column_lineage, copied_from, derive_timecol};
pub use logical::*;
pub use usage::{ColumnUsage, input_usage, node_usage};
