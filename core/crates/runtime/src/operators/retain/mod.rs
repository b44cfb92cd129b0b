//! `KEEP`: retains the rows that a retention policy allows, in each `PER` group.
//!
//! - **Input:** the net change of each step, because the result depends on the sequence of changes.
//!   From an input with its own `KEEP`, an update is an `After` without a `Before`. Retracting a
//!   row that has been evicted does nothing. Policies by time need the clock.
//! - **Output:** the retained rows, with a sequence number from oldest to newest as an added
//!   column. Deletes and updates of emitted rows are emitted at once. A new row is emitted only at
//!   the flush, so one that is added and evicted in between yields no change.
//! - **State:** the retained rows. The policy evicts them as rows arrive or the clock advances, and
//!   a group is evicted with its last row. Watermarks play no part.

pub mod snapshot;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::RowIdentity;
use tumblehop_windows::retention::{Handle, Policy, Retainer};

use super::Operator;
use crate::context::Context;
use crate::state::{KeyedRows, StateVisitor, entry_or_default};
use crate::trace::StageHandle;

#[derive(Clone, Copy, Default)]
struct RowState {
    handle: Option<Handle>,
    /// The clock when it came or was last updated.
    since: i64,
    group: u32,
    is_emitted: bool,
    /// Whether the slot is in `Store::new_slots`.
    is_listed: bool,
}

pub struct Retain {
    // Parameters.
    policy: Policy,
    per: Vec<usize>,
    /// Where rows are looked up by a key, the columns that tell a row from one that replaced it.
    order: Vec<usize>,
    trace_stage: StageHandle,

    // Lasting state.
    /// Applies the policy to the slots of `store`.
    retainer: Retainer<u32>,
    store: Store,
    last_sequence_number: i64,

    // Scratch space.
    /// The group of each row of the current batch.
    group_slots: Vec<u32>,
}

/// The rows. They are a struct of their own so that the retainer's eviction callback can borrow
/// them.
struct Store {
    // Lasting state.
    rows: KeyedRows,
    /// By slot of `rows`.
    row_states: Vec<RowState>,
    groups: KeyedRows,

    // Pending since the last flush.
    /// Slots that may hold a row that has not been emitted yet.
    new_slots: Vec<u32>,

    // Scratch space.
    /// Groups to evict if they have no row left.
    maybe_empty_groups: Vec<u32>,
}

impl Store {
    #[inline]
    fn add(&mut self, cells: impl Iterator<Item = Cell>, group: u32, clock: i64) -> u32 {
        let slot = self.rows.add(cells);
        let state = entry_or_default(&mut self.row_states, slot);
        (state.group, state.since, state.is_emitted) = (group, clock, false);
        if !core::mem::replace(&mut state.is_listed, true) {
            self.new_slots.push(slot);
        }
        slot
    }

    #[inline]
    fn remove(&mut self, slot: u32, op: Op, out: &mut Batch) {
        if self.row_states[slot as usize].is_emitted {
            out.push(op, self.rows.cells(slot));
        }
        self.rows.remove(slot);
    }
}

impl Retain {
    /// `width` is that of the input.
    pub fn new(
        policy: Policy,
        per: Vec<usize>,
        identity: RowIdentity,
        width: usize,
        trace_stage: StageHandle,
        seed: u64,
    ) -> Result<Self> {
        let (key, order) = match identity {
            RowIdentity::None => (None, Vec::new()),
            RowIdentity::Order(order) => (Some(order), Vec::new()),
            RowIdentity::Key { key, order } => (Some(key), order),
        };
        let store = Store {
            rows: KeyedRows::new(width + 1, key, seed),
            row_states: Vec::new(),
            groups: KeyedRows::keys(per.len(), seed),
            new_slots: Vec::new(),
            maybe_empty_groups: Vec::new(),
        };
        let retainer = Retainer::new(policy)?;
        Ok(Self {
            policy,
            per,
            order,
            trace_stage,
            retainer,
            store,
            last_sequence_number: 0,
            group_slots: Vec::new(),
        })
    }

    /// The stored row that a `Delete` or `Before` retracts.
    fn find(&mut self, batch: &Batch, row: usize) -> Option<u32> {
        let slot = self.store.rows.find_row(batch, row)?;
        let stored = self.store.rows.get(slot);
        self.order
            .iter()
            .all(|&column| stored[column] == batch.columns[column][row])
            .then_some(slot)
    }

    fn next_sequence_number(&mut self) -> Cell {
        self.last_sequence_number += 1;
        Cell(self.last_sequence_number)
    }

    #[inline]
    fn insert(&mut self, batch: &Batch, row: usize, out: &mut Batch, cx: &mut Context) {
        let (group, number) = (self.group_slots[row], self.next_sequence_number());
        let slot = self.store.add(batch.row(row).chain([number]), group, cx.clock);
        let mut evicted = Vec::new();
        let handle = self.retainer.insert(group as usize, slot, |old| {
            self.store.remove(old, Op::Delete, out);
            if self.trace_stage.stage().is_some() {
                evicted.push(old);
            }
        });
        self.store.row_states[slot as usize].handle = Some(handle);
        if let Some(stage) = self.trace_stage.stage() {
            let new = cx.recorder.add_arrived_row(stage, batch, row, cx.clock, &cx.values.pool);
            cx.recorder.record_evicted(stage, &evicted, Some(new));
            let (group_size, expiry) =
                (self.retainer.len(group as usize), self.policy.expiry(cx.clock));
            cx.recorder.record_kept(stage, new, Some(slot), None, group_size, expiry);
        }
    }

    fn update(
        &mut self,
        old: Option<u32>,
        batch: &Batch,
        row: usize,
        out: &mut Batch,
        cx: &mut Context,
    ) {
        let (group, mut number) = (self.group_slots[row], self.next_sequence_number());
        let before = old.map(|slot| self.store.row_states[slot as usize]);
        let was_emitted = before.is_some_and(|before| before.is_emitted);
        if let Some((slot, before)) = old.zip(before) {
            if self.policy.jumps() && before.group == group {
                number = self.store.rows.get(slot)[batch.columns.len()];
            }
            self.store.remove(slot, Op::Before, out);
            self.store.maybe_empty_groups.push(before.group);
        }
        let slot = self.store.add(batch.row(row).chain([number]), group, cx.clock);
        let handle =
            self.retainer.update(before.and_then(|before| before.handle), group as usize, slot);
        self.store.row_states[slot as usize].handle = handle;
        if handle.is_none() {
            self.store.rows.remove(slot);
            // The group has no room for the new half, so the `Before` just emitted is a delete.
            if was_emitted && let Some(op) = out.ops.last_mut() {
                debug_assert_eq!(*op, Op::Before);
                *op = Op::Delete;
            }
        } else if was_emitted {
            self.store.row_states[slot as usize].is_emitted = true;
            out.push(Op::After, self.store.rows.cells(slot));
        }
        if let Some(stage) = self.trace_stage.stage() {
            let new = cx.recorder.add_arrived_row(stage, batch, row, cx.clock, &cx.values.pool);
            let (group_size, expiry) =
                (self.retainer.len(group as usize), self.policy.expiry(cx.clock));
            cx.recorder.record_kept(stage, new, handle.map(|_| slot), old, group_size, expiry);
        }
    }

    fn delete(&mut self, slot: u32, out: &mut Batch, cx: &mut Context) {
        let state = self.store.row_states[slot as usize];
        if let Some(handle) = state.handle {
            let deleted = self.retainer.delete(handle);
            debug_assert!(deleted.is_some(), "a stored row is not in the retainer");
        }
        self.store.remove(slot, Op::Delete, out);
        self.store.maybe_empty_groups.push(state.group);
        if let Some(stage) = self.trace_stage.stage() {
            cx.recorder.record_deleted(stage, slot);
        }
    }

    fn evict_empty_groups(&mut self) {
        for group in self.store.maybe_empty_groups.drain(..) {
            if self.retainer.len(group as usize) == 0 && self.store.groups.contains(group) {
                self.store.groups.remove(group);
            }
        }
    }
}

impl Operator for Retain {
    /// An input with its own `KEEP` stores no rows, so its `After` has no `Before`. The old row is
    /// then found by key.
    fn process(
        &mut self,
        _: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        self.expire(out, cx);
        self.store.groups.intern_all(batch, &self.per, &mut self.group_slots);
        let mut before = None;
        for (row, &op) in batch.ops.iter().enumerate() {
            if op.adds() {
                let same_key = if self.store.rows.has_key() {
                    self.store.rows.find_row(batch, row)
                } else {
                    None
                };
                let old = before.take().or(same_key);
                if let Some(slot) = same_key
                    && same_key != old
                {
                    self.delete(slot, out, cx);
                }
                if op == Op::Insert && old.is_none() {
                    self.insert(batch, row, out, cx);
                } else {
                    self.update(old, batch, row, out, cx);
                }
                continue;
            }
            self.store.maybe_empty_groups.push(self.group_slots[row]);
            match (self.find(batch, row), self.trace_stage.stage()) {
                (found, _) if op == Op::Before => before = found,
                (Some(slot), _) => self.delete(slot, out, cx),
                (None, Some(stage)) => {
                    cx.recorder.record_ignored_delete(stage, batch, row, &cx.values.pool)
                }
                (None, None) => {}
            }
        }
        debug_assert!(before.is_none(), "a `Before` has no `After`");
        self.evict_empty_groups();
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        let Store { rows, row_states, new_slots, .. } = &mut self.store;
        for slot in new_slots.drain(..) {
            let state = &mut row_states[slot as usize];
            state.is_listed = false;
            if rows.contains(slot) && !core::mem::replace(&mut state.is_emitted, true) {
                out.push(Op::Insert, rows.cells(slot));
            }
        }
        Ok(())
    }

    fn next_expiry(&self) -> Option<i64> {
        self.retainer.next_expiry()
    }

    fn expire(&mut self, out: &mut Batch, cx: &mut Context) {
        let mut evicted = Vec::new();
        self.retainer.advance(cx.clock, |slot| {
            self.store.remove(slot, Op::Delete, out);
            self.store.maybe_empty_groups.push(self.store.row_states[slot as usize].group);
            if self.trace_stage.stage().is_some() {
                evicted.push(slot);
            }
        });
        if let Some(stage) = self.trace_stage.stage() {
            cx.recorder.record_evicted(stage, &evicted, None);
        }
        self.evict_empty_groups();
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        self.store.rows.visit_state(visitor);
        self.store.groups.visit_state(visitor);
        visitor.list(&self.store.row_states);
        visitor.allocation(self.retainer.bytes());
    }
}
