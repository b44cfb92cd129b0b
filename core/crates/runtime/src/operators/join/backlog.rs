//! The changes that a join has put off until the flush.
//!
//! When rows have very many matches, further changes wait here. Their pairs can be counted before
//! any is built, so a runaway join fails at once, and the rest is done in parts of a bounded size.

use tumblehop_data::{Batch, Cell};
use tumblehop_diagnostics::prelude::*;

use super::keys::JoinKeys;
use super::side::Side;
use crate::state::entry_or_default;

/// Changes go to the backlog once they have probed this many rows each on average, and
/// `PAIRS_PER_CHUNK` more in all.
pub const PAIRS_PER_CHANGE: i64 = 16;
/// How many pairs of the backlog are compared at a time.
pub const PAIRS_PER_CHUNK: i64 = 1 << 14;

/// Of one side.
#[derive(Default)]
pub struct Backlog {
    pub changes: Batch,
    /// How many of them have been processed.
    pub position: usize,
}

impl Backlog {
    pub fn new(width: usize) -> Self {
        Self { changes: Batch::new(width), position: 0 }
    }
}

/// A lower bound on the pairs that the backlogs will compare. It leaves out keys that occur only in
/// them, and the rows that they add to an index by time.
pub fn count_pairs(backlogs: &[Backlog; 2], sides: &[Side; 2], keys: &mut JoinKeys) -> u64 {
    let (mut pairs, mut added_rows, mut row) = (0, Vec::<[i64; 2]>::new(), Vec::<Cell>::new());
    for (side, Backlog { changes, .. }) in backlogs.iter().enumerate() {
        let (own, other) = (&sides[side], &sides[1 - side]);
        for (position, op) in changes.ops.iter().enumerate() {
            row.clear();
            row.extend(changes.row(position));
            let Some(key) = keys.find(&row, &own.keys).filter(|_| own.can_match(&row)) else {
                continue;
            };
            let added = entry_or_default(&mut added_rows, key);
            pairs += (other.candidates(key, &row).len() as i64 + added[1 - side]).max(0);
            added[side] += if op.adds() { i64::from(!own.is_sorted()) } else { -1 };
        }
    }
    pairs as u64
}
