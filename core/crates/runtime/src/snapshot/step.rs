//! What one operator, input or output saves its tables to, and restores them from.

use tumblehop_data::{Batch, Cell, Op, OrderKey};
use tumblehop_diagnostics::prelude::*;

use super::{Column, Layout, Reader, Step, Writer, damaged};
use crate::context::Context;
use crate::operators::Operator;
use crate::state::{Rows, StateVisitor};

pub struct Saver<'a> {
    pub writer: &'a mut Writer,
    pub step: &'a Step<'a>,
    pub cx: &'a Context,
}

impl Saver<'_> {
    /// See [`Writer::table`].
    pub fn table(&mut self, part: &str, columns: &[Column], rows: &Batch, order: &[OrderKey]) {
        self.writer.table((&self.step.name, part), columns, rows, order, self.cx.pool());
    }

    /// Saves the first columns of stored rows, which are those of `layout`.
    pub fn rows(&mut self, part: &str, layout: &Layout, rows: &Rows) {
        let rows = rows.gather(&rows.slots().collect::<Vec<_>>(), layout.columns.len());
        self.table(part, &layout.columns, &rows, &layout.order);
    }

    /// Saves a table of one row.
    pub fn row(&mut self, part: &str, columns: &[Column], cells: &[Cell]) {
        let mut row = Batch::new(columns.len());
        row.push(Op::Insert, cells.iter().copied());
        self.table(part, columns, &row, &[]);
    }

    pub fn count(&mut self, part: &str, count: i64) {
        self.row(part, &[Column::count("count")], &[Cell(count)]);
    }
}

pub struct Restorer<'a, 'bytes> {
    pub reader: &'a mut Reader<'bytes>,
    pub step: &'a Step<'a>,
    pub cx: &'a mut Context,
    /// The memory that earlier steps take.
    pub held: usize,
}

impl Restorer<'_, '_> {
    /// Memory is checked after so many rows.
    pub const CHUNK: usize = 4096;

    pub fn table(&mut self, part: &str, columns: &[Column]) -> Result<Batch> {
        self.reader.held = self.held as u64;
        self.reader.table((&self.step.name, part), columns, self.cx.pool_mut())
    }

    /// The inverse of [`Saver::row`].
    pub fn row(&mut self, part: &str, columns: &[Column]) -> Result<Vec<Cell>> {
        let table = self.table(part, columns)?;
        self.require(table.len() == 1)?;
        Ok(table.row(0).collect())
    }

    pub fn count(&mut self, part: &str) -> Result<i64> {
        Ok(self.row(part, &[Column::count("count")])?[0].0)
    }

    /// Fails unless something holds that every saved state has.
    pub fn require(&self, holds: bool) -> Result<()> {
        match holds {
            true => Ok(()),
            false => Err(damaged(&format!("the state of `{}` is impossible", self.step.name))),
        }
    }

    /// Has `operator` process `rows` from its input number `side`, and discards what it emits.
    pub fn replay(&mut self, operator: &mut dyn Operator, side: usize, rows: &Batch) -> Result<()> {
        let (mut chunk, mut out) = (Batch::new(rows.columns.len()), self.discarded());
        for start in (0..rows.len()).step_by(Self::CHUNK) {
            let range = start..rows.len().min(start + Self::CHUNK);
            chunk.ops.extend_from_slice(&rows.ops[range.clone()]);
            for (cells, all) in chunk.columns.iter_mut().zip(&rows.columns) {
                cells.extend_from_slice(&all[range.clone()]);
            }
            operator.process(side, &chunk, &mut out, self.cx)?;
            self.check_memory(&|visitor| operator.visit_state(visitor))?;
            chunk.clear();
            out.clear();
        }
        Ok(())
    }

    /// A batch for the step to emit to.
    pub fn discarded(&self) -> Batch {
        Batch::new(self.step.output.columns.len())
    }

    /// Call it before restoring the row number `row` of a table.
    pub fn check_memory_at(&self, row: usize, visit: &dyn Fn(&mut StateVisitor)) -> Result<()> {
        if row % Self::CHUNK == Self::CHUNK - 1 {
            self.check_memory(visit)?;
        }
        Ok(())
    }

    /// Returns the memory that is taken with what `visit` reports, if that is within the limit.
    pub fn check_memory(&self, visit: &dyn Fn(&mut StateVisitor)) -> Result<usize> {
        let mut visitor = StateVisitor { bytes: self.held, ..StateVisitor::default() };
        visit(&mut visitor);
        match visitor.bytes as u64 + self.cx.pool().bytes() as u64 > self.cx.limits.memory_bytes {
            true => Err(self.reader.too_large()),
            false => Ok(visitor.bytes),
        }
    }
}
