//! The options with which one write, or one file, is loaded.

/// The operation that a write applies to its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WriteMode {
    Insert,
    Update,
    Upsert,
    Delete,
    /// Each row names its own operation, in the field `_op`.
    #[default]
    Apply,
}

/// How the records of one write or one file are loaded.
#[derive(Clone, Copy, Debug, Default)]
pub struct LoadOptions {
    pub mode: WriteMode,
    /// Through an adapter a row is an upsert unless it says otherwise.
    pub is_from_adapter: bool,
    /// Makes every operation one that a keyed input can't reject.
    pub safe_operations: bool,
    pub skips_deletes: bool,
    pub reads_arrivals: bool,
    pub rejects_bad_rows: bool,
    /// Added to each record's position, for data that follows other data.
    pub first_index: usize,
}
