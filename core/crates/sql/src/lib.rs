//! From a script's text to its logical plan.
//!
//! ```text
//! text ─ syntax::parse ─ tree ─ bind ─ logical plan
//! ```
//!
//! [`syntax::parse`] makes a tree with spans, and does not know which names exist. [`bind`]
//! resolves names and checks types against an [`Environment`], and returns a [`BoundScript`]: the plan,
//! the diagnostics, and the script's adapters and inserted rows. Neither stops at the first error.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod binder;
mod environment;
pub mod syntax;

pub use binder::{bind, declared_inputs};
pub use environment::*;
