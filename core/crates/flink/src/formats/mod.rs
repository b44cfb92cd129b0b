//! A table's columns and format options, chosen so that it reads data written as its sample is.
//!
//! ```text
//! layout       how the sample is written: format, header and fields
//! spellings    how each column's values are spelt in it
//! schema       the stored columns, by name or by position
//! conversion   the computed column for a field that Flink's formats can't type
//! notes        what is said of the rest
//! ```
//!
//! Nothing here sets `ignore-parse-errors`, with which Flink would drop bad rows without a word.

mod conversion;
mod layout;
mod notes;
mod schema;
mod spellings;
mod table;

pub use layout::Layout;
pub use schema::TableSchema;
