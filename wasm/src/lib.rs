//! The binding between `core` and the TypeScript API in `../js`. It decides nothing.
//!
//! Rows come in through `source` and go out through `export`, both as columns of doubles with
//! their text in a dictionary. Times and lengths cross as milliseconds. Every error is thrown as a
//! plain diagnostic.

#![forbid(unsafe_code)]

mod export;
#[cfg(feature = "flink")]
mod flink;
mod live;
mod memory;
mod print;
mod query;
mod report;
mod settings;
mod source;
mod texts;
mod time;
mod windows;
