//! What the targets in `bin` share. A target fails by panicking, hanging or filling the memory.

#[path = "../../../core/tests/intake/chunked.rs"]
mod chunked;
pub mod mutate;
pub mod reading;
pub mod sample;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use tumblehop_data::{Batch, Field, Pool, Value};
use tumblehop_diagnostics::{Code, Diagnostic, Span};
use tumblehop_driver::Options;

/// A generator seeded by the input alone, so that a failure can be reproduced.
pub fn seeded_rng(input: &[u8]) -> fastrand::Rng {
    fastrand::Rng::with_seed(BuildHasherDefault::<DefaultHasher>::new().hash_one(input))
}

/// Options with limits so small that a run which exceeds them ends at once.
pub fn options() -> Options {
    let mut options = Options { zones: Some(zone_offset), ..Options::default() };
    options.limits.windows_per_row = 100;
    options.limits.result_rows = 5_000;
    options.limits.join_pairs = 100_000;
    options.limits.memory_bytes = 4 << 20;
    options
}

/// Every zone with a slash in its name puts its clocks forward in every other week.
pub fn zone_offset(zone: &str, instant: i64) -> Option<i32> {
    let is_summer = instant.div_euclid(tumblehop_windows::time::WEEK) % 2 == 0;
    zone.contains('/').then_some(if is_summer { 7200 } else { 3600 })
}

pub fn values(columns: &[Field], rows: &Batch, pool: &Pool) -> Vec<Vec<Value>> {
    let row = |row| rows.row(row).zip(columns).map(|(cell, column)| pool.value(cell, column.ty));
    (0..rows.len()).map(|at| row(at).collect()).collect()
}

pub fn assert_within(text: &str, span: Span) {
    assert!(text.get(span.start..span.end).is_some(), "{span:?} is no part of the text");
}

/// Asserts that a diagnostic has a message and a location, and is not an internal error.
pub fn assert_helpful(diagnostic: &Diagnostic) {
    assert!(!diagnostic.message().is_empty() && diagnostic.code() != Code::Internal);
    let is_placed = diagnostic.location().is_some() || diagnostic.input().is_some();
    assert!(is_placed || diagnostic.code() == Code::Limit, "no place: {diagnostic}");
}
