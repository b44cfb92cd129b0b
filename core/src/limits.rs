//! The limits that a host may set.

/// How large a run may grow before it fails with a `limit` error.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// The windows that one row may be in.
    pub windows_per_row: u64,
    /// The rows of one result.
    pub result_rows: u64,
    /// The bytes that one pipeline holds.
    pub memory_bytes: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self { windows_per_row: 100_000, result_rows: 20_000_000, memory_bytes: 2 << 30 }
    }
}
