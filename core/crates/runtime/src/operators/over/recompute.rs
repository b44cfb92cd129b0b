//! Recomputes the calls for the range of a partition that its changes can affect, and emits the
//! rows that differ.

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::OverFunction;

use super::partitions::{Partitions, Status};
use crate::accumulate::Changes;
use crate::context::Context;
use crate::state::NONE;

impl Partitions {
    /// Peers are rows that are equal in the `ORDER BY`.
    fn are_peers(&self, a: u32, b: u32) -> bool {
        let (a, b) = (self.rows.get(a), self.rows.get(b));
        self.spec.order[..self.spec.peer_keys].iter().all(|key| a[key.column] == b[key.column])
    }

    /// The positions whose values may have changed, given how many rows are unchanged at each end.
    fn affected_range(&self, root: u32, (head, tail): (usize, usize)) -> Range<usize> {
        let len = self.forest.len(root);
        let (mut start, mut end) =
            (head, if self.spec.top.is_some() { len } else { len - tail.min(len) });
        for &call in &self.spec.calls {
            match call {
                OverFunction::LagOrLead { offset, .. } => {
                    let reach = usize::try_from(offset.unsigned_abs()).unwrap_or(len);
                    if offset > 0 {
                        start = start.min(head.saturating_sub(reach));
                    } else {
                        end = end.max((len - tail.min(len)).saturating_add(reach));
                    }
                }
                OverFunction::Aggregate if self.spec.peer_keys == 0 => {}
                OverFunction::Aggregate => {
                    // The preceding rows may have gained or lost a peer.
                    if let Some(previous) = self.forest.before(root, head) {
                        start = start.min(self.first_peer(root, previous, head));
                    }
                    end = len;
                }
                OverFunction::RowNumber | OverFunction::Rank | OverFunction::DenseRank => end = len,
            }
        }
        if self.accumulators.width() > 0
            && self.spec.peer_keys > 0
            && let Some(first) = self.forest.get(root, start)
        {
            start = self.first_peer(root, first, start);
        }
        start..end.min(len)
    }

    fn first_peer(&self, root: u32, slot: u32, mut position: usize) -> usize {
        while self
            .forest
            .before(root, position)
            .is_some_and(|previous| self.are_peers(previous, slot))
        {
            position -= 1;
        }
        position
    }

    /// The aggregates' values for each of `slots`, which run to the end of the partition `key`.
    fn running_totals(&mut self, key: u32, slots: &[u32], cx: &mut Context) -> Batch {
        let mut totals = Batch::new(self.accumulators.width());
        if totals.columns.is_empty() {
            return totals;
        }
        let mut rows = Batch::new(self.spec.width);
        slots.iter().for_each(|&slot| rows.push(Op::Delete, self.rows.cells(slot)));
        // Retracts the rows from the partition's totals, to add them back one peer group at a time.
        let is_counted = |slot: u32| self.statuses[slot as usize] != Status::New;
        let counted: Vec<u32> =
            slots.iter().map(|&slot| if is_counted(slot) { key } else { NONE }).collect();
        self.accumulators.update(Changes::new(&rows, &counted), cx.pool());

        rows.ops.fill(Op::Insert);
        let (keys, mut first_row) = (vec![key; slots.len()], 0);
        while let Some(&first) = slots.get(first_row) {
            let peers =
                slots[first_row..].iter().take_while(|&&slot| self.are_peers(first, slot)).count();
            self.accumulators
                .update(Changes { batch: &rows, first_row, slots: &keys[..peers] }, cx.pool());
            self.accumulators.read(&[key], &mut totals, cx);
            totals
                .columns
                .iter_mut()
                .for_each(|column| column.resize(first_row + peers, column[first_row]));
            first_row += peers;
        }
        totals
    }

    /// Without an `ORDER BY` all rows share the same totals. If those have changed, widens `range`
    /// to the whole partition.
    fn shared_totals(&mut self, key: u32, range: &mut Range<usize>, cx: &mut Context) -> Batch {
        let (root, mut slots) = (self.by_key[key as usize].root, Vec::new());
        self.forest.collect(root, range.clone(), &mut slots);
        let mut rows = Batch::new(self.spec.width);
        for slot in slots.into_iter().filter(|&slot| self.statuses[slot as usize] == Status::New) {
            rows.push(Op::Insert, self.rows.cells(slot));
        }
        self.accumulators.update(Changes::new(&rows, &vec![key; rows.len()]), cx.pool());
        let mut totals = Batch::new(self.accumulators.width());
        self.accumulators.read(&[key], &mut totals, cx);

        let unchanged = self.forest.get(root, if range.start > 0 { 0 } else { range.end });
        let has_same_totals = |slot: u32| {
            let values = self.spec.calls.iter().zip(&self.rows.get(slot)[self.spec.width..]);
            values
                .filter(|value| *value.0 == OverFunction::Aggregate)
                .map(|value| *value.1)
                .eq(totals.row(0))
        };
        if !unchanged.is_some_and(has_same_totals) {
            *range = 0..self.forest.len(root);
        }
        totals
    }

    pub(super) fn recompute(&mut self, key: u32, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let root = self.by_key[key as usize].root;
        let Some(unchanged) = self.by_key[key as usize].unchanged.take() else { return Ok(()) };
        let mut range = self.affected_range(root, unchanged);
        let is_shared = self.spec.peer_keys == 0 && self.accumulators.width() > 0;
        let shared = is_shared.then(|| self.shared_totals(key, &mut range, cx));
        let mut previous = self.forest.before(root, range.start);
        if previous.is_some_and(|slot| {
            matches!(self.statuses[slot as usize], Status::New | Status::AfterTop)
        }) {
            return Ok(());
        }
        // With a top-N the loop stops early, so rows are fetched one by one instead.
        let mut slots = Vec::new();
        if self.spec.top.is_none() {
            cx.check_room(out, range.len() as u64)?;
            self.forest.collect(root, range.clone(), &mut slots);
        }
        let totals = shared.unwrap_or_else(|| self.running_totals(key, &slots, cx));
        let mut values = Vec::new();

        for (step, position) in range.enumerate() {
            let Some(slot) = slots.get(step).copied().or_else(|| self.forest.get(root, position))
            else {
                break;
            };
            let (row_number, mut totals) = (position as i64 + 1, totals.columns.iter());
            let is_peer = previous.is_some_and(|previous| self.are_peers(previous, slot));
            values.clear();
            for (&call, column) in self.spec.calls.iter().zip(self.spec.width..) {
                let last = || previous.map_or(0, |previous| self.rows.get(previous)[column].0);
                values.push(match call {
                    OverFunction::Rank | OverFunction::DenseRank if is_peer => Cell(last()),
                    OverFunction::RowNumber | OverFunction::Rank => Cell(row_number),
                    OverFunction::DenseRank => Cell(last() + 1),
                    OverFunction::LagOrLead { value, offset, default } => {
                        let at = usize::try_from((position as i64).saturating_add(offset)).ok();
                        let neighbour = at.and_then(|at| self.forest.get(root, at));
                        neighbour.map_or(self.rows.get(slot)[default], |other| {
                            self.rows.get(other)[value]
                        })
                    }
                    OverFunction::Aggregate => totals
                        .next()
                        .map_or(Cell::NULL, |column| column[if is_shared { 0 } else { step }]),
                });
            }
            let status = self.spec.top.as_ref().map_or(Status::Emitted, |top| {
                match top.call.map_or(row_number, |call| values[call].0) as u64 {
                    number if number >= top.range.end => Status::AfterTop,
                    number if number < top.range.start => Status::BeforeTop,
                    _ => Status::Emitted,
                }
            });
            if status == Status::AfterTop && self.statuses[slot as usize] == Status::AfterTop {
                break;
            }
            self.update_row(slot, &values, status, out);
            previous = Some(slot);
        }
        Ok(())
    }

    /// Stores a row's new values and status, and emits the change, if there is one.
    fn update_row(&mut self, slot: u32, values: &[Cell], status: Status, out: &mut Batch) {
        let was_emitted =
            core::mem::replace(&mut self.statuses[slot as usize], status) == Status::Emitted;
        debug_assert!(status != Status::New);
        let is_emitted = status == Status::Emitted;
        let row = self.rows.get_mut(slot);
        if was_emitted && is_emitted && row.ends_with(values) {
            return;
        }
        if was_emitted {
            out.push(if is_emitted { Op::Before } else { Op::Delete }, row.iter().copied());
        }
        row[self.spec.width..].copy_from_slice(values);
        if is_emitted {
            out.push(if was_emitted { Op::After } else { Op::Insert }, row.iter().copied());
        }
    }
}
