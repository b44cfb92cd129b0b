//! The wasm-bindgen layer between the core and the TypeScript API in `../js`. It converts values,
//! and leaves the semantics to the core.
//!
//! - `query`, `live` and `flink` are the entry points. The functions without SQL and the allocator
//!   come from the crate in `../windows`.
//! - Rows come in through `inputs` and go out through `encoding`, both as columns of doubles with
//!   their text in a dictionary.
//! - `protocol` defines the enums and flags that both sides use.
//! - Times and durations cross as milliseconds.
//! - Every error is thrown as a plain object that holds a diagnostic (`report`).

#![forbid(unsafe_code)]

mod edits;
mod encoding;
mod feed;
#[cfg(feature = "flink")]
mod flink;
mod host_chunks;
mod host_rows;
mod inputs;
mod live;
mod memory;
mod print;
mod protocol;
mod query;
mod report;
mod settings;
mod source;
mod table;

use tumblehop_wasm_windows::{packed_strings, time};
