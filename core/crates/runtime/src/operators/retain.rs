//! A window with a `KEEP` policy. Adds a column that numbers rows from oldest to newest.
//!
//! A new row is given only at the flush, so one that comes and goes within a call costs no change.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::RowIdentity;
use tumblehop_windows::retention::{Handle, Policy, Retainer};

use super::Operator;
use crate::context::Context;
use crate::state::{KeyedRows, StateVisitor, beside};
use crate::trace::Probe;

#[derive(Clone, Copy, Default)]
struct Held {
    handle: Option<Handle>,
    group: u32,
    is_given: bool,
    is_listed: bool,
}

pub struct Retain {
    policy: Policy,
    per: Vec<usize>,
    order: Vec<usize>,
    probe: Probe,
    retainer: Retainer<u32>,
    store: Store,
    numbered: i64,
    group_numbers: Vec<u32>,
}

/// The rows themselves, apart from the retainer so that it can evict from them.
struct Store {
    rows: KeyedRows,
    held: Vec<Held>,
    groups: KeyedRows,
    /// Slots that may hold a row that has not been given yet.
    new_slots: Vec<u32>,
    /// Groups that may have no row left.
    doubtful_groups: Vec<u32>,
}

impl Store {
    #[inline]
    fn add(&mut self, cells: impl Iterator<Item = Cell>, group: u32) -> u32 {
        let slot = self.rows.add(cells);
        let held = beside(&mut self.held, slot);
        (held.group, held.is_given) = (group, false);
        if !core::mem::replace(&mut held.is_listed, true) {
            self.new_slots.push(slot);
        }
        slot
    }

    #[inline]
    fn remove(&mut self, slot: u32, op: Op, out: &mut Batch) {
        if self.held[slot as usize].is_given {
            out.push(op, self.rows.cells(slot));
        }
        self.rows.remove(slot);
    }
}

impl Retain {
    /// `width` is the source's.
    pub fn new(
        policy: Policy,
        per: Vec<usize>,
        identity: RowIdentity,
        width: usize,
        probe: Probe,
        seed: u64,
    ) -> Result<Self> {
        let (key, order) = match identity {
            RowIdentity::None => (None, Vec::new()),
            RowIdentity::Order(order) => (Some(order), Vec::new()),
            RowIdentity::Key { key, order } => (Some(key), order),
        };
        let store = Store {
            rows: KeyedRows::new(width + 1, key, seed),
            held: Vec::new(),
            groups: KeyedRows::keys(per.len(), seed),
            new_slots: Vec::new(),
            doubtful_groups: Vec::new(),
        };
        let retainer = Retainer::new(policy)?;
        Ok(Self {
            policy,
            per,
            order,
            probe,
            retainer,
            store,
            numbered: 0,
            group_numbers: Vec::new(),
        })
    }

    /// The held row that a `Delete` or `Before` takes back.
    fn find(&mut self, batch: &Batch, row: usize) -> Option<u32> {
        let slot = self.store.rows.find_row(batch, row)?;
        let held = self.store.rows.get(slot);
        self.order.iter().all(|&column| held[column] == batch.columns[column][row]).then_some(slot)
    }

    fn next_number(&mut self) -> Cell {
        self.numbered += 1;
        Cell(self.numbered)
    }

    #[inline]
    fn insert(&mut self, batch: &Batch, row: usize, out: &mut Batch, cx: &mut Context) {
        let (group, number) = (self.group_numbers[row], self.next_number());
        let slot = self.store.add(batch.row(row).chain([number]), group);
        let mut evicted = Vec::new();
        let handle = self.retainer.insert(group as usize, slot, |old| {
            self.store.remove(old, Op::Delete, out);
            evicted.extend(self.probe.stage().map(|_| old));
        });
        self.store.held[slot as usize].handle = Some(handle);
        if let Some(stage) = self.probe.stage() {
            let new = cx.recorder.arrive(stage, batch, row, cx.clock, &cx.values.pool);
            cx.recorder.evicted(stage, &evicted, Some(new));
            let (held, expiry) = (self.retainer.len(group as usize), self.policy.expiry(cx.clock));
            cx.recorder.kept(stage, new, Some(slot), None, held, expiry);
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
        let (group, mut number) = (self.group_numbers[row], self.next_number());
        let before = old.map(|slot| self.store.held[slot as usize]);
        let was_given = before.is_some_and(|before| before.is_given);
        if let Some((slot, before)) = old.zip(before) {
            if self.policy.jumps() && before.group == group {
                number = self.store.rows.get(slot)[batch.columns.len()];
            }
            self.store.remove(slot, Op::Before, out);
            self.store.doubtful_groups.push(before.group);
        }
        let slot = self.store.add(batch.row(row).chain([number]), group);
        let handle =
            self.retainer.update(before.and_then(|before| before.handle), group as usize, slot);
        self.store.held[slot as usize].handle = handle;
        if handle.is_none() {
            self.store.rows.remove(slot);
            out.ops.last_mut().filter(|_| was_given).into_iter().for_each(|op| *op = Op::Delete);
        } else if was_given {
            self.store.held[slot as usize].is_given = true;
            out.push(Op::After, self.store.rows.cells(slot));
        }
        if let Some(stage) = self.probe.stage() {
            let new = cx.recorder.arrive(stage, batch, row, cx.clock, &cx.values.pool);
            let (held, expiry) = (self.retainer.len(group as usize), self.policy.expiry(cx.clock));
            cx.recorder.kept(stage, new, handle.map(|_| slot), old, held, expiry);
        }
    }

    fn delete(&mut self, slot: u32, out: &mut Batch, cx: &mut Context) {
        let held = self.store.held[slot as usize];
        held.handle.and_then(|handle| self.retainer.delete(handle));
        self.store.remove(slot, Op::Delete, out);
        self.store.doubtful_groups.push(held.group);
        if let Some(stage) = self.probe.stage() {
            cx.recorder.deleted(stage, slot);
        }
    }

    fn release_groups(&mut self) {
        for group in self.store.doubtful_groups.drain(..) {
            if self.retainer.len(group as usize) == 0 && self.store.groups.holds(group) {
                self.store.groups.remove(group);
            }
        }
    }
}

impl Operator for Retain {
    /// An input with its own `KEEP` forgets its rows, so from one an `After` comes with no `Before`.
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.expire(out, cx);
        self.store.groups.number_all(batch, &self.per, &mut self.group_numbers);
        let mut before = None;
        for (row, &op) in batch.ops.iter().enumerate() {
            if op.adds() {
                let same_key = if self.store.rows.has_key() {
                    self.store.rows.find_row(batch, row)
                } else {
                    None
                };
                let old = before.take().or(same_key);
                same_key
                    .filter(|_| same_key != old)
                    .into_iter()
                    .for_each(|slot| self.delete(slot, out, cx));
                if op == Op::Insert && old.is_none() {
                    self.insert(batch, row, out, cx);
                } else {
                    self.update(old, batch, row, out, cx);
                }
                continue;
            }
            self.store.doubtful_groups.push(self.group_numbers[row]);
            match (self.find(batch, row), self.probe.stage()) {
                (found, _) if op == Op::Before => before = found,
                (Some(slot), _) => self.delete(slot, out, cx),
                (None, Some(stage)) => cx.recorder.already_gone(stage, batch, row, &cx.values.pool),
                (None, None) => {}
            }
        }
        self.release_groups();
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, _: &mut Context) -> Result<()> {
        let Store { rows, held, new_slots, .. } = &mut self.store;
        for slot in new_slots.drain(..) {
            let held = &mut held[slot as usize];
            held.is_listed = false;
            if rows.holds(slot) && !core::mem::replace(&mut held.is_given, true) {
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
            self.store.doubtful_groups.push(self.store.held[slot as usize].group);
            evicted.extend(self.probe.stage().map(|_| slot));
        });
        if let Some(stage) = self.probe.stage() {
            cx.recorder.evicted(stage, &evicted, None);
        }
        self.release_groups();
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        self.store.rows.visit_state(audit);
        self.store.groups.visit_state(audit);
        audit.list(&self.store.held);
        audit.allocation(self.retainer.bytes());
    }
}
