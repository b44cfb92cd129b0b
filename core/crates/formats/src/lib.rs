//! Reads input data into typed records, and writes results as CSV.
//!
//! In goes [`Data`]: text (CSV, printed tables, JSON, JSON Lines, XML or plain lines), or a
//! host's rows as columns. Out come [`LoadedBatch`] records for the engine.
//! It knows nothing of SQL or plans.
//!
//! ```text
//! text ─ detect ─ scan ─┐               ┌─ SchemaInference: column types, date order, decimal mark
//!                       ├─ RawBatch ────┤
//! a host's rows ────────┘               └─ Loader: cells for the engine
//! ```
//!
//! A [`Reader`] yields a [`RawBatch`] of a few thousand records at a time. [`SchemaInference`] is
//! an optional first pass over those, and [`Loader`] converts them to the input's column types. One
//! conversion serves every format and host, so they agree on what a value means.
//!
//! [`nested`] finds the values at paths, and converts JSON to arrays, rows and maps.
//! [`read_times`] applies that conversion to a list of times, and [`write_csv`] prints a result.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod data;
mod load;
pub mod nested;
mod origin;
mod raw_batch;
mod raw_value;
mod reader;
mod record_error;
mod text;
mod typing;
mod write;

pub use data::{
    Chunks, Column, Data, HostType, Kind, Kinds, NextBatch, ReadStatus, Rows, Selection, Text,
};
pub use load::{LoadError, LoadOptions, LoadedBatch, Loader, WriteMode};
pub use origin::Origin;
pub use raw_batch::RawBatch;
pub use raw_value::RawValue;
pub use reader::Reader;
pub use record_error::RecordError;
pub use text::{BATCH_RECORDS, Delimiter, Dialect, Format, Positional, TextOptions};
pub use typing::date_like::DateLikeNumber;
pub use typing::inference::SchemaInference;
pub use typing::time_reader::{ParsedTimes, TimeReadError, read_times};
pub use write::write_csv;
