//! The options with which one write, or one file, is loaded.

/// What a call asks for its rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verb {
    Insert,
    Update,
    Upsert,
    Delete,
    /// Each row says its own operation.
    #[default]
    Apply,
}

/// How the records of some data are taken.
#[derive(Clone, Copy, Debug, Default)]
pub struct Handling {
    pub verb: Verb,
    /// Through an adapter a row is an upsert unless it says otherwise.
    pub is_adapted: bool,
    /// Makes every operation one that a keyed input can't reject.
    pub safe_operations: bool,
    pub skips_deletes: bool,
    pub reads_arrivals: bool,
    pub rejects_bad_rows: bool,
    /// Added to each record's position, for data that follows other data.
    pub first_index: usize,
}
