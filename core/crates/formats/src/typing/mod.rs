//! Puts types on raw values: finds which fit, and makes cells of them.

mod ambiguity;
mod convert;
mod date_like;
mod fields;
mod loader;
mod misfit;
mod numeral;
mod quick;
mod survey;
mod times;

pub use date_like::DateLikeNumber;
pub use loader::{Handling, LoadError, Loaded, Loader, Verb};
pub use survey::SchemaInference;
pub use times::{TimeProblem, Times, read_times};
