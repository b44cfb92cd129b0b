//! A table's columns and format options, chosen so that it reads data written as its sample is.
//!
//! ```text
//! layout         how the sample is written: format, header and fields
//! value_formats  how each column's values are written in it
//! table          the choice of format, from which the rest follows
//! schema         the stored columns, by name or by position
//! conversion     the computed column for a field that Flink's formats can't type
//! notes          the notes on what Flink still can't read
//! ```
//!
//! Nothing here sets `ignore-parse-errors`, with which Flink would drop bad rows silently.

mod conversion;
mod layout;
mod notes;
mod schema;
mod table;
mod value_formats;

pub use layout::Layout;
pub use schema::TableSchema;
