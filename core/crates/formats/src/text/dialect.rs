//! What a script declares about the format of an input's text.

use tumblehop_diagnostics::prelude::*;

/// What the script says about an input's text.
#[derive(Clone, Debug, Default)]
pub struct Dialect {
    /// The input's declared columns, which help to find the header.
    pub columns: Vec<String>,
    /// If set, XML elements with another name are skipped.
    pub element: Option<String>,
    pub positional: Option<Positional>,
}

/// Delimited text whose cells go to the columns by position.
#[derive(Clone, Debug)]
pub struct Positional {
    pub delimiter: u8,
    pub has_header: bool,
    /// Set if a record starts with this name and then its operation.
    pub stream_name: Option<String>,
}
