//! `JOIN … FOR SYSTEM_TIME AS OF` a processing time: joins each left row with the right rows that
//! there are when it comes.
//!
//! - **Input:** first the right side's changes and then the left side's, each in the step that
//!   caused it.
//! - **Output:** the left columns, then the right ones. At once, an insert for each match of a new
//!   left row, and a delete of each of those when it is retracted. The right side causes no change.
//! - **State:** the right side's current rows. If the left side retracts, also the rows that were
//!   emitted, until they are retracted or final.

use core::iter::repeat;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;
use tumblehop_plan::physical::{LookupJoinSpec, PhysicalNode, StoreSpec};

use super::grouped_rows::GroupedRows;
use crate::build::Builder;
use crate::context::Context;
use crate::operators::Operator;
use crate::operators::watermark_buffer::WatermarkBuffer;
use crate::snapshot::{Restorer, Saver, Snapshot};
use crate::state::StateVisitor;

struct LookupJoin {
    // Parameters.
    keys: [Vec<usize>; 2],
    required: Vec<usize>,
    is_outer: bool,
    residual: Option<Evaluator>,
    /// The columns that tell left rows apart.
    left_identity: Vec<usize>,

    // Lasting state.
    right: GroupedRows,
    /// By their left row.
    emitted: Option<GroupedRows>,

    // Scratch space.
    slots: Vec<u32>,
    pairs: Batch,
    residual_values: Vec<Cell>,
}

pub fn build(
    spec: &LookupJoinSpec,
    node: &PhysicalNode,
    builder: &mut Builder,
) -> Box<dyn Operator> {
    let (width, seed) = (node.properties.width(), builder.seed);
    let emitted = spec.decisions.as_ref().map(|decisions| {
        let rows = builder.store(&StoreSpec { width, lookup: None });
        let stored = WatermarkBuffer::new(rows, &decisions.final_when);
        GroupedRows::new(stored, decisions.identity.clone(), seed)
    });
    let right = WatermarkBuffer::new(builder.store(&spec.right), &[]);
    Box::new(LookupJoin {
        keys: spec.keys.clone(),
        required: spec.required.clone(),
        is_outer: spec.is_outer,
        residual: spec.residual.as_ref().map(|residual| builder.evaluator(residual)),
        left_identity: spec.decisions.as_ref().map(|it| it.identity.clone()).unwrap_or_default(),
        right: GroupedRows::new(right, spec.keys[1].clone(), seed),
        emitted,
        slots: Vec::new(),
        pairs: Batch::new(width),
        residual_values: Vec::new(),
    })
}

impl LookupJoin {
    fn change_right(&mut self, batch: &Batch, row: usize) {
        if !batch.ops[row].adds() {
            if let Some(slot) = self.right.stored.rows.find_row(batch, row) {
                self.right.remove(slot);
            }
        } else if self.required.iter().all(|&column| !batch.columns[column][row].is_null()) {
            self.right.add(batch, row);
        }
    }

    fn look_up(
        &mut self,
        batch: &Batch,
        row: usize,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        self.right.find(batch, row, &self.keys[0], &mut self.slots);
        let matches = self.slots.len() as u64;
        cx.check_join_pairs(matches)?;
        cx.check_room(out, matches)?;
        cx.pairs += matches;

        let first_row = out.len();
        let pairs = if self.residual.is_some() { &mut self.pairs } else { &mut *out };
        for &slot in &self.slots {
            pairs.push(Op::Insert, batch.row(row).chain(self.right.stored.rows.cells(slot)));
        }
        if let Some(residual) = self.residual.as_mut().filter(|_| matches > 0) {
            self.residual_values.clear();
            residual.evaluate(&self.pairs, &mut self.residual_values, &mut cx.values);
            for pair in (0..self.pairs.len()).filter(|&at| self.residual_values[at] == Cell::TRUE) {
                out.push(Op::Insert, self.pairs.row(pair));
            }
            self.pairs.clear();
        }
        if self.is_outer && out.len() == first_row {
            out.push(Op::Insert, batch.row(row).chain(repeat(Cell::NULL)));
        }
        if let Some(emitted) = &mut self.emitted {
            (first_row..out.len()).for_each(|joined| emitted.add(out, joined));
        }
        Ok(())
    }

    fn retract(&mut self, batch: &Batch, row: usize, out: &mut Batch) {
        let Some(emitted) = &mut self.emitted else { return };
        emitted.find(batch, row, &self.left_identity, &mut self.slots);
        for &slot in &self.slots {
            out.push(Op::Delete, emitted.stored.rows.cells(slot));
            emitted.remove(slot);
        }
    }
}

impl Operator for LookupJoin {
    fn process(
        &mut self,
        side: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        for (row, op) in batch.ops.iter().enumerate() {
            match side {
                0 => self.change_right(batch, row),
                _ if op.adds() => self.look_up(batch, row, out, cx)?,
                _ => self.retract(batch, row, out),
            }
        }
        Ok(())
    }

    fn flush(&mut self, _: &mut Batch, cx: &mut Context) -> Result<()> {
        if let Some(emitted) = &mut self.emitted {
            emitted.stored.schedule_added();
            while let Some(slot) = emitted.stored.next_due(cx) {
                emitted.remove(slot);
            }
        }
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.right.visit_state(visitor);
        self.emitted.iter().for_each(|emitted| emitted.visit_state(visitor));
        visitor.list(&self.slots);
        visitor.batch(&self.pairs);
    }
}

impl Snapshot for LookupJoin {
    fn save(&self, saver: &mut Saver) {
        let Self {
            right,
            emitted,
            keys: _,
            required: _,
            is_outer: _,
            residual: _,
            left_identity: _,
            slots: _,
            pairs: _,
            residual_values: _,
        } = self;
        saver.rows("right rows", saver.step.inputs[0], &right.stored.rows);
        emitted
            .iter()
            .for_each(|it| saver.rows("emitted rows", saver.step.output, &it.stored.rows));
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        let rows = restorer.table("right rows", &restorer.step.inputs[0].columns)?;
        restorer.replay(self, 0, &rows)?;
        let Some(emitted) = &mut self.emitted else { return Ok(()) };
        let rows = restorer.table("emitted rows", &restorer.step.output.columns)?;
        for row in 0..rows.len() {
            restorer.check_memory_at(row, &|visitor| emitted.visit_state(visitor))?;
            emitted.add(&rows, row);
        }
        Ok(())
    }
}
