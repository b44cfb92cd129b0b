//! The data model that every other crate shares: types, values, and columnar batches of changes.
//! It knows nothing of SQL syntax, plans or file formats.
//!
//! - A [`Cell`] is any value in 64 bits. Strings and very wide numbers are interned in a [`Pool`].
//! - [`Records`] go into the engine, and a [`Batch`] of changes passes between its operators.
//! - [`Type`], [`Field`] and [`Value`] describe columns and constants, and are released API.
//! - An array, row or map has a [`NestedType`], and its cell is its JSON. A [`path`] leads into it.
//! - [`parse`], [`print`](mod@print) and [`pattern`] convert values to and from text, and
//!   [`decimal`] is exact arithmetic.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod batch;
mod cell;
pub mod decimal;
mod nested_type;
mod order;
pub mod parse;
pub mod path;
pub mod pattern;
mod pool;
pub mod print;
mod records;
mod types;
mod value;

pub use batch::{Batch, Op};
pub use cell::Cell;
pub use nested_type::{NestedType, Shape};
pub use order::OrderKey;
pub use pool::{Pool, PoolMarks};
pub use records::{Operation, Reason, Records, Rejected};
pub use types::{Field, Type};
pub use value::Value;
