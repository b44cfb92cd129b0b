//! Collects the changes of a transaction, and at the flush finds the rows that they affect.

use core::mem::take;
use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{Boundary, OverFunction, Ranking};

use super::view::{Side, View};
use super::{Over, Status};
use crate::context::Context;
use crate::state::{Rows, StateVisitor, compare, entry_or_default, sorted};

#[derive(Clone, Copy, Default)]
struct Change {
    key: u32,
    /// Among the partitions' rows if it `adds`, and else among the removed ones.
    slot: u32,
    adds: bool,
}

pub struct Pending {
    changes: Vec<Change>,
    /// Copies of the retracted rows, to find the rows that read them.
    removed: Rows,
    /// The partitions that have changed.
    dirty: Vec<u32>,
    /// By key, how many of `changes` it has, if it is `dirty`.
    counts: Vec<Option<u32>>,
    /// The order of the rows, over a batch of just its keys.
    order: Vec<OrderKey>,
}

impl Pending {
    pub fn new(width: usize, order: &[OrderKey]) -> Self {
        Self {
            changes: Vec::new(),
            removed: Rows::new(width),
            dirty: Vec::new(),
            counts: Vec::new(),
            order: order.iter().enumerate().map(|(column, key)| key.at(column)).collect(),
        }
    }

    #[inline]
    pub fn add(&mut self, key: u32, slot: u32) -> Status {
        self.push(Change { key, slot, adds: true });
        Status::Pending(self.changes.len() as u32 - 1)
    }

    #[inline]
    fn push(&mut self, change: Change) {
        let count = entry_or_default(&mut self.counts, change.key);
        if count.is_none() {
            self.dirty.push(change.key);
        }
        *count = Some(count.unwrap_or(0) + 1);
        self.changes.push(change);
    }

    fn row<'a>(&'a self, change: Change, rows: &'a Rows) -> &'a [Cell] {
        if change.adds { rows } else { &self.removed }.get(change.slot)
    }

    /// Takes the changes, by partition in the order of `dirty`, and sorted within each. Afterwards
    /// `counts` has where each partition's changes end.
    fn take_sorted(&mut self, rows: &Rows, order: &[OrderKey], pool: &Pool) -> Vec<Change> {
        let changes = take(&mut self.changes);
        if changes.len() < 2 && self.dirty.len() < 2 {
            return changes;
        }
        let column =
            |key: &OrderKey| changes.iter().map(|&it| self.row(it, rows)[key.column]).collect();
        let keys = Batch { ops: Vec::new(), columns: order.iter().map(column).collect() };
        // Without the partition as a key, rows that arrive in order are sorted already.
        let in_order = sorted((0..changes.len() as u32).collect(), &keys, &self.order, pool);
        let mut start = 0;
        for &key in &self.dirty {
            start += self.counts[key as usize].replace(start).unwrap_or(0);
        }
        let mut by_partition = vec![Change::default(); changes.len()];
        for change in in_order.into_iter().map(|position| changes[position as usize]) {
            let next = self.counts[change.key as usize].get_or_insert(0);
            by_partition[*next as usize] = change;
            *next += 1;
        }
        by_partition
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.list(&self.changes);
        self.removed.visit_state(visitor);
        visitor.list(&self.dirty);
        visitor.list(&self.counts);
    }
}

/// Consecutive rows that have been added at `positions`, or one that has been removed from there.
struct Edit {
    positions: Range<usize>,
    first: Change,
    last: Change,
}

impl Over {
    pub(super) fn retract(&mut self, key: u32, slot: u32, out: &mut Batch, pool: &Pool) {
        let Self { partitions, pending, .. } = self;
        let status = self.statuses[slot as usize];
        if let Status::Pending(position) = status {
            pending.changes.swap_remove(position as usize);
            if let Some(moved) = pending.changes.get(position as usize).filter(|moved| moved.adds) {
                self.statuses[moved.slot as usize] = status;
            }
            pending.counts[key as usize].iter_mut().for_each(|count| *count -= 1);
            return partitions.free(slot);
        }
        if status == Status::Emitted {
            out.push(Op::Delete, partitions.rows.cells(slot));
        }
        let position = partitions.position_of(key, slot, pool);
        let copy = pending.removed.add(partitions.rows.cells(slot));
        pending.push(Change { key, slot: copy, adds: false });
        partitions.unlink(key, position);
        partitions.free(slot);

        let row = pending.removed.get(copy);
        for aggregates in self.aggregates.iter_mut().flatten() {
            aggregates.change(key, position, Op::Delete, row, pool);
        }
        for index in &mut self.indexes {
            let neighbours =
                [position.wrapping_sub(1), position].map(|at| partitions.slot(key, at));
            let shares_entry =
                |other| compare(&index.order, partitions.rows.get(other), row, pool).is_eq();
            if !neighbours.into_iter().flatten().any(shares_entry) {
                index.remove(key, row, pool);
            }
        }
    }

    pub(super) fn apply_changes(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        let (rows, order) = (&self.partitions.rows, &self.spec.partitions.order);
        let mut changes = self.pending.take_sorted(rows, order, cx.pool());
        let mut start = 0;
        for index in 0..self.pending.dirty.len() {
            let key = self.pending.dirty[index];
            let end = self.pending.counts[key as usize].take().unwrap_or(0) as usize;
            let edits = self.link(key, &changes[start..end], cx.pool());
            if !self.emits_only_final() {
                let affected = self.affected_ranges(key, &edits, cx.pool());
                self.recompute_affected(key, &affected, end - start, out, cx)?;
            }
            self.partitions.schedule_eviction(key);
            self.advance(key, out, cx)?;
            start = end;
        }
        for change in changes.drain(..).filter(|change| !change.adds) {
            self.pending.removed.remove(change.slot);
        }
        self.pending.changes = changes;
        self.pending.dirty.clear();
        Ok(())
    }

    /// Gives the added rows among a partition's sorted `changes` their places.
    fn link(&mut self, key: u32, changes: &[Change], pool: &Pool) -> Vec<Edit> {
        let Self { partitions, pending, .. } = self;
        let (mut edits, mut rest) = (Vec::new(), changes);
        while let Some(&first) = rest.first() {
            let position = partitions.position(key, pending.row(first, &partitions.rows), pool);
            let is_append = position == partitions.len(key);
            let most = if is_append { rest.len() } else { 1 };
            let added = &rest[..rest[..most].iter().take_while(|change| change.adds).count()];
            if is_append {
                let root = &mut partitions.roots[key as usize];
                *root =
                    partitions.forest.extend(*root, &mut added.iter().map(|change| change.slot));
            } else if first.adds {
                partitions.link(key, position, first.slot);
                for aggregates in self.aggregates.iter_mut().flatten() {
                    aggregates.change(
                        key,
                        position,
                        Op::Insert,
                        partitions.rows.get(first.slot),
                        pool,
                    );
                }
            }
            for change in added {
                self.statuses[change.slot as usize] = Status::New;
                for index in &mut self.indexes {
                    index.add(key, partitions.rows.get(change.slot), pool);
                }
            }
            let last = added.last().copied().unwrap_or(first);
            edits.push(Edit { positions: position..position + added.len(), first, last });
            rest = &rest[added.len().max(1)..];
        }
        edits
    }

    /// The positions whose values may have changed, as ranges that are in order and apart.
    fn affected_ranges(&self, key: u32, edits: &[Edit], pool: &Pool) -> Vec<Range<usize>> {
        let view = View::new(&self.partitions, &self.indexes, key);
        let mut ranges: Vec<Range<usize>> = Vec::new();
        for Edit { positions, first, last } in edits {
            let [first, last] =
                [*first, *last].map(|it| self.pending.row(it, &self.partitions.rows));
            // A function that ignores a row is not changed by it.
            let is_read = |reach: &&Boundary| match **reach {
                Boundary::Indexed { index, .. } => {
                    positions.len() > 1 || !self.indexes[index].skips(first)
                }
                _ => true,
            };
            let Range { mut start, mut end } = *positions;
            for &reach in self.spec.looks_ahead.iter().filter(is_read) {
                start = start.min(view.seek_readers(
                    reach,
                    Side::Start,
                    (first, positions.start),
                    pool,
                ));
            }
            // Dense ranks move only when a group of peers comes or goes.
            let is_old_peer = |slot: u32| {
                self.statuses[slot as usize] == Status::Emitted
                    && self.partitions.are_peers(self.partitions.rows.get(slot), first)
            };
            let mut neighbours = [positions.start.wrapping_sub(1), positions.end].into_iter();
            let is_local = self.spec.functions == [OverFunction::Ranking(Ranking::DenseRank)]
                && self.partitions.are_peers(first, last)
                && neighbours.any(|at| view.slot(at).is_some_and(is_old_peer));
            for &reach in self.spec.looks_back.iter().filter(|it| !is_local && is_read(it)) {
                end = end.max(view.seek_readers(reach, Side::End, (last, positions.end), pool));
            }
            while let Some(earlier) = ranges.pop_if(|earlier| earlier.end >= start) {
                (start, end) = (start.min(earlier.start), end.max(earlier.end));
            }
            ranges.push(start..end);
        }
        ranges
    }
}
