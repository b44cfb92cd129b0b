//! Finds the records in text, whatever its format, and however it is cut into chunks.
//!
//! The scanners are our own because each must say where every value is, and stop at the end of a
//! chunk without losing its place. They mark values and copy nothing.

mod buffer;
mod cursor;
mod delimited;
mod detect;
mod dialect;
mod escapes;
mod header;
mod json;
mod layout;
mod pipe_table;
mod reader;
mod token;
mod token_buffer;
mod xml;

pub use dialect::{Dialect, Positional};
pub use layout::Separators;
pub use reader::TextReader;
pub use token::{Form, Token};
pub use token_buffer::BATCH_RECORDS;
