//! From a script's tree to a typed plan: names, types and keys.

mod binder;
mod environment;
mod logical;

pub use binder::{MAX_COLUMNS, MAX_NODES, bind, declared_inputs, spelling};
pub use environment::*;
pub use logical::*;
