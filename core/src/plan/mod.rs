//! From a script's tree to a typed plan: names, types and keys.

mod logical;

pub use logical::*;
