//! Works out the calls again for the part of a partition that its changes can have altered.

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::OverFunction;

use super::{Over, Status};
use crate::accumulate::Changes;
use crate::context::Context;

impl Over {
    fn are_peers(&self, a: u32, b: u32) -> bool {
        let (a, b) = (self.rows.get(a), self.rows.get(b));
        self.spec.order[..self.spec.peer_keys].iter().all(|key| a[key.column] == b[key.column])
    }

    /// The positions whose values may differ, given how many rows are untouched at either end.
    fn stretch(&self, root: u32, (head, tail): (usize, usize)) -> Range<usize> {
        let len = self.forest.len(root);
        let (mut start, mut end) =
            (head, if self.spec.top.is_some() { len } else { len - tail.min(len) });
        for &call in &self.spec.calls {
            match call {
                OverFunction::Neighbour { offset, .. } => {
                    let reach = usize::try_from(offset.unsigned_abs()).unwrap_or(len);
                    if offset > 0 {
                        start = start.min(head.saturating_sub(reach));
                    } else {
                        end = end.max((len - tail.min(len)).saturating_add(reach));
                    }
                }
                OverFunction::Aggregate if self.spec.peer_keys == 0 => {}
                OverFunction::Aggregate => {
                    // The rows just ahead may have gained or lost a peer.
                    if let Some(ahead) = self.forest.before(root, head) {
                        start = start.min(self.first_peer(root, ahead, head));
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
        while self.forest.before(root, position).is_some_and(|ahead| self.are_peers(ahead, slot)) {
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
        let is_counted = |slot: u32| self.statuses[slot as usize] != Status::New;
        let counted: Vec<u32> =
            slots.iter().map(|&slot| if is_counted(slot) { key } else { super::NONE }).collect();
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

    /// Without an `ORDER BY` all rows have the same totals. Only if those change is `stretch` widened.
    fn shared_totals(&mut self, key: u32, stretch: &mut Range<usize>, cx: &mut Context) -> Batch {
        let (root, mut slots) = (self.partitions[key as usize].root, Vec::new());
        self.forest.collect(root, stretch.clone(), &mut slots);
        let mut rows = Batch::new(self.spec.width);
        for slot in slots.into_iter().filter(|&slot| self.statuses[slot as usize] == Status::New) {
            rows.push(Op::Insert, self.rows.cells(slot));
        }
        self.accumulators.update(Changes::new(&rows, &vec![key; rows.len()]), cx.pool());
        let mut totals = Batch::new(self.accumulators.width());
        self.accumulators.read(&[key], &mut totals, cx);

        let untouched = self.forest.get(root, if stretch.start > 0 { 0 } else { stretch.end });
        let has_them = |slot: u32| {
            let values = self.spec.calls.iter().zip(&self.rows.get(slot)[self.spec.width..]);
            values
                .filter(|value| *value.0 == OverFunction::Aggregate)
                .map(|value| *value.1)
                .eq(totals.row(0))
        };
        if !untouched.is_some_and(has_them) {
            *stretch = 0..self.forest.len(root);
        }
        totals
    }

    pub(super) fn refresh(&mut self, key: u32, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let root = self.partitions[key as usize].root;
        let Some(untouched) = self.partitions[key as usize].untouched.take() else { return Ok(()) };
        let mut stretch = self.stretch(root, untouched);
        let is_shared = self.spec.peer_keys == 0 && self.accumulators.width() > 0;
        let shared = is_shared.then(|| self.shared_totals(key, &mut stretch, cx));
        let mut previous = self.forest.before(root, stretch.start);
        if previous.is_some_and(|slot| {
            matches!(self.statuses[slot as usize], Status::New | Status::Beyond)
        }) {
            return Ok(());
        }
        // With a top the walk stops early, so its rows are fetched one by one.
        let mut slots = Vec::new();
        if self.spec.top.is_none() {
            cx.afford(out, stretch.len() as u64)?;
            self.forest.collect(root, stretch.clone(), &mut slots);
        }
        let totals = shared.unwrap_or_else(|| self.running_totals(key, &slots, cx));
        let mut values = Vec::new();

        for (step, position) in stretch.enumerate() {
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
                    OverFunction::Neighbour { value, offset, default } => {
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
            let status = self.spec.top.as_ref().map_or(Status::Given, |top| {
                match top.call.map_or(row_number, |call| values[call].0) as u64 {
                    number if number >= top.range.end => Status::Beyond,
                    number if number < top.range.start => Status::Skipped,
                    _ => Status::Given,
                }
            });
            if status == Status::Beyond && self.statuses[slot as usize] == Status::Beyond {
                break;
            }
            self.give(slot, &values, status, out);
            previous = Some(slot);
        }
        Ok(())
    }

    fn give(&mut self, slot: u32, values: &[Cell], status: Status, out: &mut Batch) {
        let was_given =
            core::mem::replace(&mut self.statuses[slot as usize], status) == Status::Given;
        let is_given = status == Status::Given;
        let row = self.rows.get_mut(slot);
        if was_given && is_given && row.ends_with(values) {
            return;
        }
        if was_given {
            out.push(if is_given { Op::Before } else { Op::Delete }, row.iter().copied());
        }
        row[self.spec.width..].copy_from_slice(values);
        if is_given {
            out.push(if was_given { Op::After } else { Op::Insert }, row.iter().copied());
        }
    }
}
