//! From a script's text to its logical plan.
//!
//! ```text
//! text ─ syntax::parse ─ tree ─ bind ─ logical plan
//! ```
//!
//! [`syntax`] knows no names, and [`bind`] resolves them and checks types, against an [`Environment`].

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
