//! One walk over all state serves the memory budget, the statistics and the pool's sweep.

use tumblehop_data::{Batch, Cell, Marks};
use tumblehop_diagnostics::prelude::*;

#[derive(Default)]
pub struct StateVisitor<'a> {
    pub rows: usize,
    pub bytes: usize,
    /// The largest single allocation. Growing it needs as much again for a moment.
    pub largest: usize,
    /// Set during a sweep. Without it an audit takes time by the operator, not by the row.
    pub marks: Option<&'a mut Marks>,
}

impl StateVisitor<'_> {
    pub fn allocation(&mut self, bytes: usize) {
        self.bytes = self.bytes.saturating_add(bytes);
        self.largest = self.largest.max(bytes);
    }

    pub fn list<T>(&mut self, list: &Vec<T>) {
        self.allocation(list.capacity() * size_of::<T>());
    }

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
