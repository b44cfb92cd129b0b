//! The limits that a host may set.

use crate::SettingNames;
use crate::prelude::*;

/// How large a run may grow before it fails with a `limit` error.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// The windows that one row may be in.
    pub windows_per_row: u64,
    /// The rows of one result.
    pub result_rows: u64,
    /// The pairs of rows that joins compare in one call.
    pub join_pairs: u64,
    /// The bytes that one pipeline holds.
    pub memory_bytes: u64,
    /// What the host calls these limits and its other settings, for messages.
    pub setting_names: SettingNames,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            windows_per_row: 100_000,
            result_rows: 20_000_000,
            join_pairs: 500_000_000,
            memory_bytes: 2 << 30,
            setting_names: SettingNames::default(),
        }
    }
}

impl Limits {
    /// The error for exceeding `limit`. Its hint is `advice`, which has no full stop, followed by
    /// how to raise the limit if the host's users can.
    #[cold]
    pub fn exceeded(&self, limit: Setting, message: String, advice: &str) -> Diagnostic {
        let hint = match self.setting_names.host_name(limit) {
            Some(name) => [advice, ", or raise ", name, "."].concat(),
            None => [advice, "."].concat(),
        };
        Diagnostic::error(Code::Limit, message).with_hint(hint)
    }
}
