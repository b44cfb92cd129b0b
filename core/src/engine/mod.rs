//! Runs a plan: rows in, changes out.

mod config;
mod records;
mod report;

pub use config::{Config, Limits};
pub use records::{Operation, Records};
pub use report::{InputStats, Reason, Rejected, Shape, Stats};
