//! Converts whole batches of raw values to records for the engine, and sets aside the bad rows.

mod loaded;
mod loader;
mod operations;
mod options;
mod paths;
mod row_errors;

pub use loaded::{LoadError, LoadedBatch};
pub use loader::Loader;
pub use options::{LoadOptions, WriteMode};
