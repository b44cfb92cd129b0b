//! A keyed input that `FOR SYSTEM_TIME AS OF` reads: each record adds a version of its key.
//!
//! - **Output:** two kinds of change, which one more column tells apart. It is NULL in the changes to
//!   the input's rows, which are the newest version of each key. Each version is an insert, with
//!   TRUE there if it is a deletion and FALSE otherwise.
//! - **State:** the newest version of each key. If that is a deletion, it stays until the watermark
//!   passes it, so that an older version that comes after it does not bring the row back.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;

use crate::state::{KeyedRows, StateVisitor, TimerQueue};

pub struct History {
    // Parameters.
    /// The column with a version's time.
    time: usize,

    // Lasting state.
    deletions: TimerQueue,

    // Scratch space.
    version: Vec<Cell>,
}

/// Of a stored version.
pub fn is_deletion(version: &[Cell]) -> bool {
    version.last() == Some(&Cell::TRUE)
}

impl History {
    pub fn new(time: usize) -> Self {
        Self { time, deletions: TimerQueue::default(), version: Vec::new() }
    }

    /// Adds the version that a record makes. `cells` end with its arrival number, and `newest` is
    /// the slot of its key in `rows`.
    pub fn add(
        &mut self,
        op: Op,
        cells: &mut dyn Iterator<Item = Cell>,
        (rows, newest): (&mut KeyedRows, Option<u32>),
        watermark: i64,
        out: &mut Batch,
    ) {
        self.version.clear();
        self.version.extend(cells.chain([Cell::boolean(!op.adds())]));
        let newest_time = newest.map_or(Cell::NULL, |slot| rows.get(slot)[self.time]);
        let time = &mut self.version[self.time];
        if !op.adds() && time.is_null() {
            // A version can't end before it starts.
            *time = Cell(watermark.max(newest_time.0));
        }
        let time = *time;
        out.push(Op::Insert, self.version.iter().copied());
        if !time.is_null() && time.0 < newest_time.0 {
            return;
        }

        let mut change = |op, version: &[Cell]| {
            out.push(op, version[..version.len() - 1].iter().copied().chain([Cell::NULL]));
        };
        let replaced = newest.map(|slot| rows.get(slot)).filter(|row| !is_deletion(row));
        if let Some(replaced) = replaced {
            change(if op.adds() { Op::Before } else { Op::Delete }, replaced);
        }
        if op.adds() {
            change(if replaced.is_some() { Op::After } else { Op::Insert }, &self.version);
        }
        if let Some(slot) = newest {
            self.deletions.remove(newest_time, slot);
            rows.remove(slot);
        }
        if op.adds() || !time.is_null() {
            let slot = rows.add(self.version.iter().copied());
            self.deletions.add(if op.adds() { Cell::NULL } else { time }, slot);
        }
    }

    /// Takes note of a stored version from a snapshot.
    pub fn restore(&mut self, version: &[Cell], slot: u32) {
        if is_deletion(version) {
            self.deletions.add(version[self.time], slot);
        }
    }

    /// Forgets the deletions that no record can come before any more.
    pub fn evict(&mut self, rows: &mut KeyedRows, promised: i64) {
        while let Some(slot) = self.deletions.pop_before(promised) {
            rows.remove(slot);
        }
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.deletions.visit_state(visitor);
    }
}
