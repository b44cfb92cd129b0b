//! From a script's text to a tree with spans. Nothing here knows which names exist.

mod keywords;
mod lexer;
mod parser;
pub mod tree;

pub use keywords::KEYWORDS;
pub(crate) use keywords::is_among;
pub(crate) use parser::unsupported;
pub use parser::{MAX_HEIGHT, MAX_NESTING, MAX_PROBLEMS, MAX_SCRIPT_BYTES, parse};
pub use tree::Script;
