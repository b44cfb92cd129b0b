//! Stream windowing, with or without SQL.
//!
//! [`query`] runs a script over text in any format, and [`check`] lists its problems.
//!
//! [`window`] is the arithmetic of TUMBLE, HOP, CUMULATE and SESSION, and [`retention`] the `KEEP`
//! policies. Both stand alone.

#![no_std]
#![forbid(unsafe_code)]
#![deny(missing_docs)]

extern crate alloc;

mod table;

pub use table::{Table, check, query};
pub use tumblehop_data::{Field, Reason, Rejected, Type, Value};
pub use tumblehop_diagnostics::{Code, Diagnostic, Location, Severity};
pub use tumblehop_windows::{retention, window};

/// Makes the readme's example a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;
