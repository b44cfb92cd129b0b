//! Errors, warnings and notes, for every other crate. It depends on none of them.
//!
//! A [`Diagnostic`] has a [`Code`], a message, a hint and a [`Span`] of bytes, which is resolved to
//! a [`Location`] before a user sees it. [`Limits`] bound a run's size, and [`SettingNames`] lets a
//! hint name an option as the host spells it.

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

/// The `alloc` items of `std`'s prelude, and the items needed to return a diagnostic.
pub mod prelude {
    pub use alloc::boxed::Box;
    pub use alloc::string::{String, ToString};
    pub use alloc::vec::Vec;
    pub use alloc::{format, vec};

    pub use crate::{Code, Diagnostic, Result, Setting, Span};
}
