//! The names in scripts and data: matching one that a user wrote against those that exist, suggesting
//! a near one, and quoting one for a script.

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
