//! How a script is run.

mod specs;

pub use specs::*;
