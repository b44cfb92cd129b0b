//! Plans: what a script means, and how it is run.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod logical;
pub mod passes;
pub mod physical;
mod usage;

pub use logical::*;
pub use usage::{ColumnUsage, input_usage};
