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
    /// What the host's users write before a limit's name to set it, if they can.
    pub option: Option<&'static str>,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            windows_per_row: 100_000,
            result_rows: 20_000_000,
            join_pairs: 500_000_000,
            memory_bytes: 2 << 30,
            setting_names: SettingNames::default(),
            option: None,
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

    /// The error for passing the limit `name`. Its hint is `advice`, and how to raise the limit.
    #[cold]
    pub fn passed(&self, name: &str, message: String, advice: &str) -> Diagnostic {
        if self.option.is_none() {
            let limit = match name {
                "windowsPerRow" => Setting::WindowsPerRow,
                "resultRows" => Setting::ResultRows,
                "joinPairs" => Setting::JoinPairs,
                _ => Setting::MemoryBytes,
            };
            return self.exceeded(limit, message, advice);
        }
        Diagnostic::error(Code::Limit, message).with_hint(match self.option {
            Some(option) => [advice, ", or raise ", option, name, "."].concat(),
            None => [advice, "."].concat(),
        })
    }
}
