//! Types, values, and the columns of changes that operators pass on. Knows nothing of SQL.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod batch;
mod cell;
pub mod decimal;
mod order;
pub mod parse;
pub mod pattern;
mod pool;
pub mod print;
mod records;
mod types;
mod value;

pub use batch::{Batch, Op};
pub use cell::Cell;
pub use order::OrderKey;
pub use pool::{Marks, Pool};
pub use records::{Operation, Reason, Records, Rejected};
pub use types::{Field, Type};
pub use value::Value;
