//! Types, values, and the columns of changes that operators pass on. Knows nothing of SQL.

mod batch;
pub mod calendar;
mod cell;
pub mod decimal;
mod indexed;
pub mod names;
pub mod parse;
pub mod pattern;
mod pool;
pub mod print;
mod records;
mod spelling;
pub mod time;
mod types;
mod value;
mod wildcards;
pub mod zone;

pub use batch::{Batch, Op};
pub use cell::Cell;
pub use indexed::{Digest, Indexed, mix};
pub use pool::{Marks, Pool};
pub use records::{Operation, Reason, Records, Rejected};
pub use spelling::{DateOrder, EpochUnit, Spelling};
pub use types::{Field, Type};
pub use value::Value;
pub use wildcards::Wildcards;
