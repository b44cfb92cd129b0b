//! From a script's tree to a typed plan: names, types and keys.

mod binder;
mod environment;
mod logical;
mod usage;

pub use binder::{bind, declared_inputs};
pub use environment::*;
pub use logical::*;
pub use usage::{ColumnUsage, input_usage};
