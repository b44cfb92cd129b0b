//! Runs a plan: rows in, changes out. A one-shot query and a live pipeline differ only in how often
//! they commit.

mod accumulate;
mod build;
mod config;
mod context;
mod graph;
mod operators;
mod pipeline;
mod report;
mod sink;
mod source;
mod state;

pub use config::Config;
pub use pipeline::Engine;
pub use report::{InputStats, Shape, Stats};

pub use crate::data::{Operation, Reason, Records, Rejected};
pub use crate::limits::Limits;
