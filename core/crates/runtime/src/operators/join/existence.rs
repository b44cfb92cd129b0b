//! Semi, anti and mark joins, which ask only whether a left row has a match.
//!
//! - **Output:** inserts and deletes of left rows, as their first match comes and their last goes.
//! - **State:** as for any join. But if no right row is ever retracted, a left row is dropped at its
//!   first match, and of right rows that only their key tells apart one is stored.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Existence;
use tumblehop_plan::physical::ExistenceSpec;

use super::Join;
use crate::context::Context;

const LEFT: usize = 0;
const RIGHT: usize = 1;

impl Join {
    pub(super) fn process_left_change(
        &mut self,
        spec: ExistenceSpec,
        batch: &Batch,
        row: usize,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        let (adds, mut matches) = (batch.ops[row].adds(), 0);
        if self.sides[LEFT].can_match(&self.row) {
            let key = self.keys.find(&self.row, &self.sides[LEFT].keys);
            if let Some(key) = key {
                matches = self.count_matches(spec, key, adds && !spec.is_match_final, cx)?;
            }
            let is_settled = self.constant_side.is_some() || (matches > 0 && spec.is_match_final);
            let left = &mut self.sides[LEFT];
            if adds && !is_settled {
                left.add(self.keys.acquire(key), batch, row, matches);
            } else if !adds && let Some(slot) = left.stored.rows.find_row(batch, row) {
                left.remove(slot, &mut self.keys);
            }
        }
        emit(spec.kind, &self.row, matches > 0, if adds { Op::Insert } else { Op::Delete }, out);
        Ok(())
    }

    /// Of the left row in `self.row`. Unless `needs_all`, it stops soon after the first.
    fn count_matches(
        &mut self,
        spec: ExistenceSpec,
        key: u32,
        needs_all: bool,
        cx: &mut Context,
    ) -> Result<u32> {
        let mut rest = self.sides[RIGHT].candidates(key, &self.row);
        if self.residual.is_none() {
            return Ok(if spec.is_decided_by_key { rest.len().min(1) } else { rest.len() } as u32);
        }
        let mut length = if needs_all { rest.len() } else { 4 };
        while !rest.is_empty() {
            let end = rest.end.min(rest.start + length);
            self.find_matches(LEFT, key, rest.start..end, cx)?;
            if !self.slots.is_empty() {
                return Ok(self.slots.len() as u32);
            }
            (rest.start, length) = (end, 2 * length);
        }
        Ok(0)
    }

    pub(super) fn process_right_change(
        &mut self,
        spec: ExistenceSpec,
        batch: &Batch,
        row: usize,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        if !self.sides[RIGHT].can_match(&self.row) {
            return Ok(());
        }
        let adds = batch.ops[row].adds();
        let key = self.keys.find(&self.row, &self.sides[RIGHT].keys);
        let has_equals = spec.is_decided_by_key
            && key.is_some_and(|key| {
                self.sides[RIGHT].candidates(key, &[]).len() > usize::from(!adds)
            });
        // The row holds its key while left rows are dropped, so it is added first and removed last.
        if adds && !(has_equals && spec.is_match_final) {
            self.sides[RIGHT].add(self.keys.acquire(key), batch, row, 0);
        }
        if let Some(key) = key.filter(|_| !has_equals) {
            self.find_matches(RIGHT, key, self.sides[LEFT].candidates(key, &self.row), cx)?;
            cx.check_room(out, self.slots.len() as u64)?;
            self.update_matched_rows(spec, adds, out);
        }
        if !adds && let Some(slot) = self.sides[RIGHT].stored.rows.find_row(batch, row) {
            self.sides[RIGHT].remove(slot, &mut self.keys);
        }
        Ok(())
    }

    /// Counts a match more or fewer for each left row in `self.slots`.
    fn update_matched_rows(&mut self, spec: ExistenceSpec, adds: bool, out: &mut Batch) {
        let left = &mut self.sides[LEFT];
        for &slot in &self.slots {
            let count = &mut left.row_states[slot as usize].matches;
            *count = if adds { *count + 1 } else { count.saturating_sub(1) };
            if *count == u32::from(adds) {
                emit(spec.kind, left.stored.rows.get(slot), !adds, Op::Delete, out);
                emit(spec.kind, left.stored.rows.get(slot), adds, Op::Insert, out);
            }
            if spec.is_match_final {
                left.remove(slot, &mut self.keys);
            }
        }
    }
}

fn emit(kind: Existence, row: &[Cell], is_matched: bool, op: Op, out: &mut Batch) {
    if kind.keeps(is_matched) {
        let marks = [Cell::boolean(is_matched), if is_matched { Cell::NULL } else { Cell(0) }];
        let marks = if kind == Existence::Mark { &marks[..] } else { &[] };
        out.push(op, row.iter().chain(marks).copied());
    }
}
