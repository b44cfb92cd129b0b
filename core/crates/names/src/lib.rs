//! Resolves the names of tables, columns and functions, by the same rules in scripts and in data.
//!
//! [`find`] takes a name and candidates and returns a position, and [`Indexed`] does so quickly in
//! a long list. [`suggest()`] finds the nearest candidate for "Did you mean", [`distinct()`] makes
//! a header's names unique, and [`keywords`] has the reserved words and quotes a name for a script.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod case;
mod distinct;
mod indexed;
pub mod keywords;
mod lookup;
mod suggest;

pub use case::{is_listed, same_ignoring_case};
pub use distinct::distinct;
pub use indexed::{Digest, Indexed, mix};
pub use lookup::{Found, Named, digest, find, of};
pub use suggest::suggest;
