//! Stream windowing, with or without SQL.
//!
//! [`query`] runs a script over text in any format, and [`check`] lists its problems. [`Options`]
//! does both over typed rows too, with parameters and time zones, and opens a live [`Pipeline`].
//!
//! [`window`] is the arithmetic of TUMBLE, HOP, CUMULATE and SESSION, and [`retention`] the `KEEP`
//! policies. Both stand alone.

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

extern crate alloc;

mod data;
mod options;
mod pipeline;
mod query;
mod step;
mod table;
mod value_rows;

pub use data::Data;
pub use options::{Limit, Options, ZoneOffsets};
pub use pipeline::Pipeline;
pub use query::{check, query};
pub use step::{Change, Row, Step};
pub use table::Table;
pub use tumblehop_data::{Field, NestedType, Reason, Rejected, Type, Value};
pub use tumblehop_diagnostics::{Code, Diagnostic, Location, Severity};
pub use tumblehop_runtime::{InputStats, PartitionStats, Stats};
pub use tumblehop_windows::{retention, window};

/// Makes the readme's example a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
