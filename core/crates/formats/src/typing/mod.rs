//! Gives raw values their SQL types: infers the type of a column, and converts values to cells.

pub mod ambiguity;
pub mod conversion_error;
pub mod convert;
pub mod date_like;
pub mod error_messages;
pub mod fast_path;
pub mod field_mapping;
mod field_stats;
pub mod inference;
mod numeral;
pub mod time_reader;
