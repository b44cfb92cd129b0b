//! The regular expressions that a pipeline has compiled.

use tumblehop_diagnostics::prelude::{String, Vec};

use super::{Regex, RegexSource, Result, Syntax};

/// The cache is cleared when it passes this, as it may where patterns come from a column.
const MAX_BYTES: usize = 16 << 20;

struct Entry {
    pattern: String,
    options: String,
    syntax: Syntax,
    regex: Result<Regex>,
}

impl Entry {
    fn source(&self) -> RegexSource<'_> {
        RegexSource { pattern: &self.pattern, options: &self.options, syntax: self.syntax }
    }
}

#[derive(Default)]
pub struct Regexes {
    /// Sorted by source.
    entries: Vec<Entry>,
    bytes: usize,
}

impl Regexes {
    pub fn get(&mut self, source: RegexSource) -> Result<&mut Regex> {
        if self.bytes > MAX_BYTES {
            *self = Self::default();
        }
        let found = self.entries.binary_search_by(|entry| entry.source().cmp(&source));
        if let Err(at) = found {
            let (RegexSource { pattern, options, syntax }, regex) = (source, Regex::new(source));
            self.bytes += size_of::<Entry>() + pattern.len() + options.len();
            self.bytes += regex.as_ref().map_or(0, Regex::bytes);
            let entry = Entry { pattern: pattern.into(), options: options.into(), syntax, regex };
            self.entries.insert(at, entry);
        }
        self.entries[found.unwrap_or_else(|at| at)].regex.as_mut().map_err(|error| *error)
    }
}
