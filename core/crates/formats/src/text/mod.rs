//! Finds the records in text, whatever its format, and however it is cut into chunks.
//!
//! The scanners are our own because each must report where every value is, and resume at the end of
//! any chunk. They record the spans of values as tokens and copy nothing.

mod buffer;
mod cursor;
mod delimited;
mod detect;
mod dialect;
mod escapes;
mod header;
mod json;
mod layout;
mod lines;
mod misreading;
mod named_format;
mod options;
mod pipe_table;
mod reader;
mod token;
mod token_buffer;
mod xml;

pub use dialect::{Dialect, Positional};
pub use json::check_json;
pub use layout::Separators;
pub use misreading::Alternative;
pub use options::{Delimiter, Format, TextOptions};
pub use reader::TextReader;
pub use token::{Form, Token};
pub use token_buffer::BATCH_RECORDS;
