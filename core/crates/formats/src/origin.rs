//! Which input and file some data belongs to.

use core::fmt;

use tumblehop_diagnostics::SettingNames;
use tumblehop_diagnostics::prelude::*;

/// Names the source of some data in messages.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub input: String,
    /// Set for an adapter's file, and for one of several that the host supplies.
    pub file: Option<String>,
    /// What the host that supplied the data calls its settings.
    pub setting_names: SettingNames,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.file {
            Some(file) => write!(f, "{file} (input {})", self.input),
            None => write!(f, "input {}", self.input),
        }
    }
}
