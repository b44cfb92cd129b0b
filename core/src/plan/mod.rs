//! From a script's tree to a typed plan: names, types and keys.

mod environment;
mod logical;

pub use environment::*;
pub use logical::*;
