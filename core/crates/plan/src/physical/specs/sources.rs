//! The parameters of inputs.

use super::InputWatermarks;
use crate::logical::Input;

#[derive(Clone, Debug)]
pub struct SourceSpec {
    /// With its computed columns among `columns`.
    pub input: Input,
    /// Set if the input has a watermark.
    pub watermarks: Option<InputWatermarks>,
    pub late_inserts: LateInserts,
    pub max_ahead: Option<i64>,
    /// Whether it keeps the current row of each key. If the input has a `KEEP`, that does.
    pub stores_rows: bool,
}

/// What a source does with an insert that is behind its watermark.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LateInserts {
    Reject,
    /// Passes it on, for window aggregates to drop if all its windows are final. This is Flink's rule.
    Admit,
}
