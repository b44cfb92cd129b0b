//! From data as people bring it to typed records, and from results to CSV.
//!
//! ```text
//! text ─ detect ─ scan ─┐            ┌─ Survey: which types and spellings?
//!                       ├─ Piece ────┤
//! a host's rows ────────┘            └─ Loader: cells for the engine
//! ```
//!
//! A [`Reader`] hands out a few thousand records at a time, as raw values by column. What a raw
//! value means is decided in one place, whichever format or host it came from.

mod data;
mod piece;
mod reader;
mod text;
mod typing;
mod write;

pub use data::{Chunks, Column, Data, Flow, HostType, Kind, Kinds, Rows};
pub use piece::Piece;
pub use piece::Raw;
pub use reader::{Next, Origin, Reader};
pub use text::{Dialect, Flaw, PIECE_RECORDS, Positional};
pub use typing::{
    DateLikeNumber, Halt, Handling, Loaded, Loader, Survey, TimeProblem, Times, Verb, read_times,
};
pub use write::write_csv;
