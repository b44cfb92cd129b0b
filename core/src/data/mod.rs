//! Types, values, and the columns of changes that operators pass on. Knows nothing of SQL.

mod batch;
mod cell;
mod pool;
pub mod time;
mod types;
mod value;

pub use batch::{Batch, Op};
pub use cell::Cell;
pub use pool::{Marks, Pool};
pub use types::{Field, Type};
pub use value::Value;
