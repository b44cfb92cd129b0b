//! Puts types on raw values: finds which fit, and makes cells of them.

mod convert;
mod fields;
mod loader;
mod misfit;
mod numeral;
mod quick;
mod survey;

pub use loader::{Halt, Handling, Loaded, Loader, Verb};
pub use survey::Survey;
