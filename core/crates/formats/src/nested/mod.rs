//! Nested values, which are JSON text wherever they are kept.
//!
//! The cell of an array, row or map holds *canonical* JSON: without white space, with every field of
//! a row in its declared order, and with each value as it is printed. So equal values have equal
//! cells, and no operator needs to know that they are nested.

mod canonical;
pub mod json;
mod path_reader;
mod select;

pub use canonical::{MAX_ELEMENTS, leaf, map_leaves, write_cell};
pub(crate) use canonical::{Mismatch, convert};
pub(crate) use path_reader::PathReader;
pub use select::{Reading, find};
