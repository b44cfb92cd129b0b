//! `EMIT`: holds changes back, and emits their net effect when they are due.
//!
//! - **Input:** any changes, none of them behind a watermark that it follows. With `EVERY`, its input
//!   must be flushed before the clock reaches a multiple of the interval.
//! - **Output:** a change is due at the first flush after a watermark passes its row, with `EVERY`
//!   at the next multiple, and at the end of input. Under `EMIT FINAL` all are inserts.
//! - **State:** the net changes that are not due yet.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::EmitSpec;

use super::Operator;
use super::watermark_buffer::WatermarkBuffer;
use crate::build::Builder;
use crate::context::{Context, UNSET};
use crate::snapshot::{Restorer, Saver, Snapshot};
use crate::state::StateVisitor;
use crate::trace::EmitRecorder;
use crate::watermarks::{AwaitedWatermarks, HeldWatermarks};

pub struct Emit {
    // Parameters.
    every: Option<i64>,
    retractable_if: Option<usize>,
    /// The columns under which a retraction and an insert are an update.
    lookup: Vec<usize>,

    // Lasting state.
    inserts: WatermarkBuffer,
    /// Of rows that were emitted before they were final.
    retractions: WatermarkBuffer,
    held: HeldWatermarks,
    /// The clock time at which all that it holds is due.
    next_tick: Option<i64>,
    recorder: Option<EmitRecorder>,

    // Scratch space.
    key: Vec<Cell>,
}

impl Emit {
    pub fn new(spec: &EmitSpec, recorder: Option<EmitRecorder>, builder: &Builder) -> Self {
        let buffer = |due_when| WatermarkBuffer::new(builder.store(&spec.store), due_when);
        let retract_when = [&spec.emit_when[..], &spec.also_retract_when].concat();
        Self {
            every: spec.policy.every,
            retractable_if: spec.retractable_if,
            lookup: spec.store.lookup.clone().unwrap_or_default(),
            inserts: buffer(&spec.emit_when),
            retractions: buffer(&retract_when),
            held: builder.held_watermarks(&spec.held),
            next_tick: None,
            recorder,
            key: Vec::new(),
        }
    }

    /// Cancels the change against the opposite one if that is held, and else holds it.
    fn hold(&mut self, batch: &Batch, row: usize) {
        let (own, opposite) = match batch.ops[row].adds() {
            true => (&mut self.inserts, &mut self.retractions),
            false => (&mut self.retractions, &mut self.inserts),
        };
        let found = if opposite.rows.len() > 0 { opposite.rows.find_row(batch, row) } else { None };
        if let Some(slot) = found.filter(|&slot| opposite.rows.cells(slot).eq(batch.row(row))) {
            self.held.release(opposite.rows.get(slot));
            opposite.remove(slot);
        } else {
            let slot = own.add(batch, row);
            self.held.hold(own.rows.get(slot));
        }
    }

    /// Emits the change in `slot`, together with the other half if it is part of an update.
    /// With `due_by`, a retraction leaves alone unless its insert is due too: otherwise what shows
    /// early would depend on which changes happened to be held together.
    fn release(&mut self, slot: u32, is_insert: bool, due_by: Option<&Context>, out: &mut Batch) {
        let (own, opposite) = match is_insert {
            true => (&self.inserts, &self.retractions),
            false => (&self.retractions, &self.inserts),
        };
        self.key.clear();
        self.key.extend(self.lookup.iter().map(|&column| own.rows.get(slot)[column]));
        let other = if opposite.rows.len() > 0 { opposite.rows.find(&self.key) } else { None };
        let other = other.filter(|&other| due_by.is_none_or(|cx| opposite.is_due(other, cx)));
        let (before, after) = if is_insert { (other, Some(slot)) } else { (Some(slot), other) };
        let ops = if other.is_some() { [Op::Before, Op::After] } else { [Op::Delete, Op::Insert] };
        let halves = [(&mut self.retractions, before), (&mut self.inserts, after)];
        for ((buffer, slot), op) in halves.into_iter().zip(ops) {
            if let Some(slot) = slot {
                out.push(op, buffer.rows.cells(slot));
                self.held.release(buffer.rows.get(slot));
                buffer.remove(slot);
            }
        }
    }

    fn release_all(&mut self, out: &mut Batch) {
        for is_insert in [false, true] {
            let buffer = if is_insert { &self.inserts } else { &self.retractions };
            for slot in buffer.rows.slots().collect::<Vec<u32>>() {
                self.release(slot, is_insert, None, out);
            }
        }
    }

    fn record(&mut self, out: &Batch, first_row: usize, cx: &mut Context) {
        if let Some(recorder) = self.recorder.as_mut().filter(|_| cx.recorder.is_on()) {
            recorder.record_emitted(out, first_row, cx);
        }
    }
}

impl Operator for Emit {
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        let first_row = out.len();
        if let Some(recorder) = self.recorder.as_mut().filter(|_| cx.recorder.is_on()) {
            recorder.record_input(batch, cx);
        }
        for row in 0..batch.len() {
            if self.retractable_if.is_some_and(|column| batch.columns[column][row].is_null()) {
                debug_assert!(cx.is_restored || batch.ops[row] == Op::Insert);
                out.push(Op::Insert, batch.row(row));
            } else {
                self.hold(batch, row);
            }
        }
        self.record(out, first_row, cx);
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let first_row = out.len();
        if !cx.is_ending {
            self.retractions.schedule_added();
            self.inserts.schedule_added();
            while let Some(slot) = self.retractions.next_due(cx) {
                self.release(slot, false, Some(cx), out);
            }
            while let Some(slot) = self.inserts.next_due(cx) {
                self.release(slot, true, None, out);
            }
        } else if self.retractions.rows.len() == 0 {
            self.inserts.copy_to(out);
        } else {
            self.release_all(out);
        }
        self.held.publish(cx);
        let is_empty = self.inserts.rows.len() + self.retractions.rows.len() == 0;
        let every = self.every.filter(|_| !is_empty && cx.clock != UNSET);
        self.next_tick = every.map(|every| next_multiple(cx.clock, every));
        self.record(out, first_row, cx);
        if let Some(recorder) = self.recorder.as_mut().filter(|_| cx.recorder.is_on()) {
            recorder.record_waiting(self.next_tick, cx);
        }
        Ok(())
    }

    fn next_expiry(&self) -> Option<i64> {
        self.next_tick
    }

    fn expire(&mut self, out: &mut Batch, cx: &mut Context) {
        if self.next_tick.take_if(|tick| *tick <= cx.clock).is_some() {
            let first_row = out.len();
            self.release_all(out);
            self.record(out, first_row, cx);
        }
    }

    fn await_watermarks(&self, awaited: &mut AwaitedWatermarks) {
        self.inserts.await_watermarks(awaited);
        self.retractions.await_watermarks(awaited);
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.inserts.visit_state(visitor);
        self.retractions.visit_state(visitor);
        self.held.visit_state(visitor);
    }
}

/// The first multiple of `every` after `clock`.
pub fn next_multiple(clock: i64, every: i64) -> i64 {
    (clock.div_euclid(every) + 1) * every
}

const WAITING: [&str; 2] = ["waiting inserts", "waiting retractions"];

impl Snapshot for Emit {
    fn save(&self, saver: &mut Saver) {
        let Self {
            inserts,
            retractions,
            every: _,
            retractable_if: _,
            lookup: _,
            held: _,
            next_tick: _,
            recorder: _,
            key: _,
        } = self;
        for (part, buffer) in WAITING.into_iter().zip([inserts, retractions]) {
            saver.rows(part, saver.step.inputs[0], &buffer.rows);
        }
    }

    fn restore(&mut self, restorer: &mut Restorer) -> Result<()> {
        for (part, op) in WAITING.into_iter().zip([Op::Insert, Op::Delete]) {
            let mut rows = restorer.table(part, &restorer.step.inputs[0].columns)?;
            rows.ops.fill(op);
            restorer.replay(self, 0, &rows)?;
        }
        Ok(())
    }
}
