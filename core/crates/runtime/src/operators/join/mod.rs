//! A symmetric hash join: each side stores its rows by key, and each change probes the other side.
//!
//! - **Input:** any changes, on two inputs. If a part of the key has a watermark, no change may be
//!   behind it.
//! - **Output:** the left columns, the right columns, and a tag: NULL for a match, and otherwise
//!   the side that is present, so that no two padded rows are equal. It emits only inserts and
//!   deletes, normally at once. An outer join's padded row is retracted when its first match
//!   arrives, and emitted again when its last match goes.
//! - **State:** both sides' rows, except those with a NULL in the key. A row is evicted when it is
//!   retracted, or at the flush after the watermark passes its key. Without a watermark, the state
//!   grows with the input.
//!
//! When rows have very many matches, further changes go to a backlog until the flush. The backlog's
//! pairs can be counted before any is built, so a runaway join fails at once.

use core::iter::repeat_n;
use core::mem::take;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;
use tumblehop_plan::physical::{JoinSide, JoinSpec, PhysicalNode, WatermarkId};

use super::Operator;
use crate::build::Builder;
use crate::context::Context;
use crate::state::{KeyedRows, StateVisitor, TimerQueue, entry_or_default};

/// Changes go to the backlog once they have probed this many rows each on average, and
/// `PAIRS_PER_CHUNK` more in all.
const PAIRS_PER_CHANGE: i64 = 16;
/// How many pairs of the backlog are compared at a time.
const PAIRS_PER_CHUNK: i64 = 1 << 14;

pub fn build(
    spec: &JoinSpec,
    _: &PhysicalNode,
    builder: &mut Builder,
) -> Result<Box<dyn Operator>> {
    let residual = spec.residual.as_ref().map(|residual| builder.evaluator(residual));
    let eviction = spec.eviction.map(|by| (by.column, by.watermark));
    let side = |side: &JoinSide| {
        Side::new(side.store.width, side.keys.clone(), side.is_outer, builder.store(&side.store))
    };
    Ok(Box::new(Join::new(spec.sides.each_ref().map(side), residual, eviction, builder.seed)))
}

#[derive(Clone, Copy, Default)]
struct RowState {
    /// Its position in its key's list.
    position: u32,
    /// How many rows of the other side it matches.
    matches: u32,
}

pub struct Side {
    // Parameters.
    width: usize,
    key_columns: Vec<usize>,
    /// Whether a row without a match is emitted too, padded with NULL.
    is_outer: bool,

    // Lasting state.
    rows: KeyedRows,
    /// By slot of `rows`.
    row_states: Vec<RowState>,
    /// For each key, the slots of its rows.
    by_key: Vec<Vec<u32>>,
    /// The total capacity of the lists in `by_key`, so that counting memory need not visit each.
    list_capacity: usize,

    // Pending since the last flush.
    backlog: Batch,
    /// How many changes of the backlog have been processed.
    backlog_position: usize,
}

impl Side {
    pub fn new(width: usize, key_columns: Vec<usize>, is_outer: bool, rows: KeyedRows) -> Self {
        let (row_states, by_key, backlog) = (Vec::new(), Vec::new(), Batch::new(width));
        Self {
            width,
            key_columns,
            is_outer,
            rows,
            row_states,
            by_key,
            list_capacity: 0,
            backlog,
            backlog_position: 0,
        }
    }

    fn with_key(&self, key: u32) -> &[u32] {
        self.by_key.get(key as usize).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, key: u32, batch: &Batch, row: usize, matches: u32) {
        let (slot, list) = (self.rows.add(batch.row(row)), entry_or_default(&mut self.by_key, key));
        *entry_or_default(&mut self.row_states, slot) =
            RowState { position: list.len() as u32, matches };
        self.list_capacity -= list.capacity();
        list.push(slot);
        self.list_capacity += list.capacity();
    }

    fn remove(&mut self, key: u32, batch: &Batch, row: usize) {
        let Some(slot) = self.rows.find_row(batch, row) else { return };
        let (position, list) =
            (self.row_states[slot as usize].position, &mut self.by_key[key as usize]);
        debug_assert_eq!(list[position as usize], slot, "a row is retracted under another key");
        list.swap_remove(position as usize);
        if let Some(&moved) = list.get(position as usize) {
            self.row_states[moved as usize].position = position;
        }
        self.rows.remove(slot);
    }

    fn evict_key(&mut self, key: u32) {
        let Some(list) = self.by_key.get_mut(key as usize).map(take) else { return };
        self.list_capacity -= list.capacity();
        for slot in list {
            self.rows.remove(slot);
        }
    }
}

pub struct Join {
    // Parameters.
    /// The part of the condition that is not an equality of keys.
    residual: Option<Evaluator>,
    /// A position in the key at which both sides have a watermark, and the smaller of the two.
    eviction: Option<(usize, WatermarkId)>,

    // Lasting state.
    sides: [Side; 2],
    /// The keys that either side has a row for.
    keys: KeyedRows,
    timers: TimerQueue,

    // Pending since the last flush.
    /// How many more pairs it may compare before it defers changes.
    pair_budget: i64,

    // Scratch space.
    /// The key and the cells of the change being processed.
    key: Vec<Cell>,
    row: Vec<Cell>,
    /// The pairs with equal keys, and the residual condition's value for each.
    candidates: Batch,
    residual_values: Vec<Cell>,
}

impl Join {
    pub fn new(
        sides: [Side; 2],
        residual: Option<Evaluator>,
        eviction: Option<(usize, WatermarkId)>,
        seed: u64,
    ) -> Self {
        Self {
            keys: KeyedRows::keys(sides[0].key_columns.len(), seed),
            candidates: Batch::new(sides[0].width + sides[1].width),
            sides,
            residual,
            eviction,
            timers: TimerQueue::default(),
            key: Vec::new(),
            row: Vec::new(),
            residual_values: Vec::new(),
            pair_budget: PAIRS_PER_CHUNK,
        }
    }

    /// Joins `self.row` with the other side's rows of `key`, and returns how many matched.
    fn probe(
        &mut self,
        side: usize,
        key: u32,
        op: Op,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<u32> {
        let other = &mut self.sides[1 - side];
        let Some(slots) = other.by_key.get(key as usize) else { return Ok(0) };
        cx.check_room(out, slots.len() as u64)?;
        cx.check_join_pairs(slots.len() as u64)?;
        cx.pairs += slots.len() as u64;
        self.pair_budget -= slots.len() as i64;
        self.residual_values.clear();
        if let Some(residual) = &mut self.residual {
            self.candidates.clear();
            slots.iter().for_each(|&slot| {
                emit_pair(side, &self.row, other.rows.get(slot), op, &mut self.candidates)
            });
            residual.evaluate(&self.candidates, &mut self.residual_values, &mut cx.values);
        }
        let mut matches = 0;
        for (position, &slot) in slots.iter().enumerate() {
            if self.residual_values.get(position).is_some_and(|&verdict| verdict != Cell::TRUE) {
                continue;
            }
            let (theirs, count) =
                (other.rows.get(slot), &mut other.row_states[slot as usize].matches);
            let was_unmatched = *count == 0;
            *count = if op.adds() { *count + 1 } else { count.saturating_sub(1) };
            if other.is_outer && was_unmatched {
                emit_padded(1 - side, theirs, Op::Delete, out);
            }
            emit_pair(side, &self.row, theirs, op, out);
            if other.is_outer && *count == 0 {
                emit_padded(1 - side, theirs, Op::Insert, out);
            }
            matches += 1;
        }
        Ok(matches)
    }

    fn process_change(
        &mut self,
        side: usize,
        batch: &Batch,
        row: usize,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        let op = if batch.ops[row].adds() { Op::Insert } else { Op::Delete };
        self.row.clear();
        self.row.extend(batch.row(row));
        self.key.clear();
        self.key.extend(self.sides[side].key_columns.iter().map(|&column| self.row[column]));
        let mut matches = 0;
        // NULL equals nothing, so a row with a NULL in its key need not be stored.
        if !self.key.contains(&Cell::NULL) {
            let key = self.keys.find(&self.key).unwrap_or_else(|| {
                let key = self.keys.add(self.key.iter().copied());
                self.update_timer(key, true);
                key
            });
            matches = self.probe(side, key, op, out, cx)?;
            if op.adds() {
                self.sides[side].add(key, batch, row, matches);
            } else {
                self.sides[side].remove(key, batch, row);
            }
            if self.sides.iter().all(|side| side.with_key(key).is_empty()) {
                self.update_timer(key, false);
                self.keys.remove(key);
            }
        }
        if matches == 0 && self.sides[side].is_outer {
            emit_padded(side, &self.row, op, out);
        }
        Ok(())
    }

    /// A lower bound on the pairs that the backlogs will compare: it leaves out keys that occur
    /// only in them.
    fn backlog_pairs(&mut self) -> u64 {
        let (mut pairs, mut added_rows) = (0, Vec::<[i64; 2]>::new());
        for side in 0..2 {
            let Side { backlog, key_columns, .. } = &self.sides[side];
            for (row, op) in backlog.ops.iter().enumerate() {
                self.key.clear();
                self.key.extend(key_columns.iter().map(|&column| backlog.columns[column][row]));
                let Some(key) = self.keys.find(&self.key) else { continue };
                let added = entry_or_default(&mut added_rows, key);
                pairs += self.sides[1 - side].with_key(key).len() as i64 + added[1 - side];
                added[side] += if op.adds() { 1 } else { -1 };
            }
        }
        pairs as u64
    }

    fn update_timer(&mut self, key: u32, adds: bool) {
        if let Some((part, _)) = self.eviction {
            let time = self.keys.get(key)[part];
            if adds { self.timers.add(time, key) } else { self.timers.remove(time, key) }
        }
    }
}

fn emit_pair(side: usize, ours: &[Cell], theirs: &[Cell], op: Op, out: &mut Batch) {
    let (left, right) = if side == 0 { (ours, theirs) } else { (theirs, ours) };
    out.push(op, left.iter().chain(right).copied().chain([Cell::NULL]));
}

fn emit_padded(side: usize, row: &[Cell], op: Op, out: &mut Batch) {
    let missing = out.columns.len() - 1 - row.len();
    let pad = |here| repeat_n(Cell::NULL, if side == here { missing } else { 0 });
    out.push(op, pad(1).chain(row.iter().copied()).chain(pad(0)).chain([Cell(side as i64)]));
}

impl Operator for Join {
    fn process(
        &mut self,
        side: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        for (row, op) in batch.ops.iter().enumerate() {
            if self.pair_budget < 0 {
                self.sides[side].backlog.push(*op, batch.row(row));
            } else {
                self.pair_budget += PAIRS_PER_CHANGE;
                self.process_change(side, batch, row, out, cx)?;
            }
        }
        Ok(())
    }

    fn process_backlog(&mut self, out: &mut Batch, cx: &mut Context) -> Result<bool> {
        self.pair_budget = PAIRS_PER_CHUNK;
        let Some(side) = self.sides.iter().position(|side| !side.backlog.is_empty()) else {
            return Ok(false);
        };
        let mut row = self.sides[side].backlog_position;
        if row == 0 {
            cx.check_join_pairs(self.backlog_pairs())?;
        }
        let backlog = take(&mut self.sides[side].backlog);
        while row < backlog.len() && self.pair_budget > 0 {
            self.process_change(side, &backlog, row, out, cx)?;
            (row, self.pair_budget) = (row + 1, self.pair_budget - 1);
        }
        let side = &mut self.sides[side];
        (side.backlog_position, side.backlog) =
            if row < backlog.len() { (row, backlog) } else { (0, Batch::new(side.width)) };
        Ok(true)
    }

    fn flush(&mut self, _: &mut Batch, cx: &mut Context) -> Result<()> {
        debug_assert!(self.sides.iter().all(|side| side.backlog.is_empty()));
        let Some((_, watermark)) = self.eviction else { return Ok(()) };
        while let Some(key) = self.timers.pop_before(cx.watermark(watermark)) {
            self.sides.iter_mut().for_each(|side| side.evict_key(key));
            self.keys.remove(key);
        }
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        for side in &self.sides {
            side.rows.visit_state(visitor);
            visitor.batch(&side.backlog);
            visitor.list(&side.row_states);
            visitor.list(&side.by_key);
            visitor.bytes += side.list_capacity * size_of::<u32>();
        }
        self.keys.visit_state(visitor);
        self.timers.visit_state(visitor);
    }
}
