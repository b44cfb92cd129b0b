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
#[cfg(test)]
extern crate std;

mod limits;
mod place;
pub mod retention;
mod table;
pub mod window;

// The hidden modules serve the wasm binding and the playground. They may change in any release.
#[doc(hidden)]
pub mod data;
#[doc(hidden)]
pub mod diagnostic;
#[doc(hidden)]
pub mod engine;
#[doc(hidden)]
pub mod expr;
#[doc(hidden)]
pub mod format;
#[doc(hidden)]
pub mod plan;
#[doc(hidden)]
pub mod run;
#[doc(hidden)]
pub mod syntax;
#[cfg(feature = "trace")]
#[doc(hidden)]
pub mod trace;
// Without the feature nothing reads the trace, and the code that records it is optimised away.
#[cfg(not(feature = "trace"))]
#[expect(dead_code)]
mod trace;

pub use data::{Field, Reason, Rejected, Type, Value};
pub use diagnostic::{Code, Diagnostic, Location, Severity};
pub use table::{Table, check, query};

/// Makes the readme's example a test.
#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

/// What `std`'s prelude would bring.
mod prelude {
    pub(crate) use alloc::boxed::Box;
    pub(crate) use alloc::string::{String, ToString};
    pub(crate) use alloc::vec::Vec;
    pub(crate) use alloc::{format, vec};

    pub(crate) use crate::diagnostic::{Code, Diagnostic, Result, Span};
}
