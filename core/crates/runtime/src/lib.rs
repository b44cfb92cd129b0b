//! Runs a plan: rows in, changes out. A one-shot query and a live pipeline differ only in how often
//! they commit.
//!
//! [`Engine`] takes a logical plan and a [`Config`], has the physical plan made, and builds an
//! operator for each of its nodes. The host feeds it typed records, moves its clock and commits,
//! and then reads each output's rows or net changes.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod accumulate;
mod build;
mod config;
mod context;
mod graph;
mod operators;
mod pipeline;
mod report;
mod result_edits;
mod sink;
pub mod snapshot;
mod source;
mod state;
#[cfg(feature = "trace")]
pub mod trace;
// Without the feature nothing reads the trace, and the code that records it is optimised away.
#[cfg(not(feature = "trace"))]
#[expect(dead_code, unused_imports)]
mod trace;
mod watermarks;

pub use config::Config;
pub use pipeline::Engine;
pub use report::{InputStats, PartitionStats, Shape, Stats};
pub use result_edits::ResultEdits;
