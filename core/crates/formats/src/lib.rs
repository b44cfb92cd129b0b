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
mod load;
mod origin;
mod raw_batch;
mod raw_value;
mod reader;
mod record_error;
mod text;
mod typing;
mod write;

pub use data::{Chunks, Column, Data, HostType, Kind, Kinds, Next, ReadStatus, Rows};
pub use load::{Handling, LoadError, Loaded, Loader, Verb};
pub use origin::Origin;
pub use raw_batch::RawBatch;
pub use raw_value::Raw;
pub use reader::Reader;
pub use record_error::RecordError;
pub use text::{BATCH_RECORDS, Dialect, Positional};
pub use typing::date_like::DateLikeNumber;
pub use typing::inference::SchemaInference;
pub use typing::times::{TimeProblem, Times, read_times};
pub use write::write_csv;
