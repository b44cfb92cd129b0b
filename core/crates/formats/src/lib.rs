//! From data as people bring it to typed records, and from results to CSV.
//!
//! ```text
//! text ─ detect ─ scan ─┐               ┌─ SchemaInference: which types and spellings?
//!                       ├─ RawBatch ────┤
//! a host's rows ────────┘               └─ Loader: cells for the engine
//! ```
//!
//! A [`Reader`] hands out a few thousand records at a time, as raw values by column. What a raw
//! value means is decided in one place, whichever format or host it came from.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod data;
mod piece;
mod reader;
mod text;
mod typing;
mod write;

pub use data::{Chunks, Column, Data, HostType, Kind, Kinds, ReadStatus, Rows};
pub use piece::{Raw, RawBatch};
pub use reader::{Next, Origin, Reader};
pub use text::{BATCH_RECORDS, Dialect, Positional, RecordError};
pub use typing::{
    DateLikeNumber, Handling, LoadError, Loaded, Loader, SchemaInference, TimeProblem, Times, Verb,
    read_times,
};
pub use write::write_csv;
