//! What every part reports with: errors, warnings and notes, their places in text, and the limits
//! whose passing is an error.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;

mod diagnostic;
mod limits;
pub mod location;
mod setting;
mod span;

pub use diagnostic::{Code, Diagnostic, Result, Severity};
pub use limits::Limits;
pub use location::Location;
pub use setting::{Setting, SettingNames};
pub use span::Span;

/// What `std`'s prelude would bring, and what it takes to return a diagnostic.
pub mod prelude {
    pub use alloc::boxed::Box;
    pub use alloc::string::{String, ToString};
    pub use alloc::vec::Vec;
    pub use alloc::{format, vec};

    pub use crate::{Code, Diagnostic, Result, Setting, Span};
}
