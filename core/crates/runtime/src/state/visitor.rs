//! Walks all of an engine's state. The same walk counts rows for the statistics, counts bytes for
//! the memory limit, and marks the pool's live entries for garbage collection.

use tumblehop_data::{Batch, Cell, PoolMarks};
use tumblehop_diagnostics::prelude::*;

#[derive(Default)]
pub struct StateVisitor<'a> {
    pub rows: usize,
    pub bytes: usize,
    /// The largest single allocation. Growing it needs as much again for a moment.
    pub largest: usize,
    /// Set only while the pool is swept. Otherwise a visit must take time in proportion to the
    /// number of operators, not of rows, because memory is checked often.
    pub marks: Option<&'a mut PoolMarks>,
}

impl StateVisitor<'_> {
    pub fn allocation(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
        self.largest = self.largest.max(bytes);
    }

    /// Counts a list that holds no cells.
    pub fn list<T>(&mut self, list: &Vec<T>) {
        self.allocation(list.capacity() * size_of::<T>());
    }

    /// Counts a list of cells, and keeps the pool entries that they refer to.
    pub fn cells(&mut self, cells: &Vec<Cell>) {
        self.list(cells);
        if let Some(marks) = &mut self.marks {
            marks.keep(cells);
        }
    }

    pub fn batch(&mut self, batch: &Batch) {
        self.list(&batch.ops);
        batch.columns.iter().for_each(|column| self.cells(column));
    }
}
