//! A symmetric hash join: each side keeps its rows by key, and a change meets the other side's.
//!
//! The result is the left columns, the right ones, and one that says which sides are there, so that
//! two padded rows are never alike.
//!
//! Where rows meet very many others, the rest are put off until the call ends. Their pairs can then
//! be counted before any is made, so a runaway join is refused at once.

use core::iter::repeat_n;
use core::mem::take;

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;
use tumblehop_plan::physical::WatermarkId;

use super::Operator;
use crate::context::Context;
use crate::state::{KeyedRows, Schedule, StateVisitor, beside};

/// Rows are put off once they have met this many others each, and `PIECE` more in all.
const USUAL_PAIRS: i64 = 16;
/// The pairs that are given at a time when catching up.
const PIECE: i64 = 1 << 14;

#[derive(Clone, Copy, Default)]
struct Place {
    /// In its key's list.
    position: u32,
    matches: u32,
}

pub struct Side {
    width: usize,
    key_columns: Vec<usize>,
    /// Whether a row without a match is in the result too.
    is_outer: bool,
    rows: KeyedRows,
    places: Vec<Place>,
    by_key: Vec<Vec<u32>>,
    /// The total capacity of the lists in `by_key`, so that counting memory need not visit each.
    list_capacity: usize,
    /// The changes that were put off, and how many of them have been done since.
    backlog: Batch,
    done: usize,
}

impl Side {
    pub fn new(width: usize, key_columns: Vec<usize>, is_outer: bool, rows: KeyedRows) -> Self {
        let (places, by_key, backlog) = (Vec::new(), Vec::new(), Batch::new(width));
        Self {
            width,
            key_columns,
            is_outer,
            rows,
            places,
            by_key,
            list_capacity: 0,
            backlog,
            done: 0,
        }
    }

    fn with_key(&self, key: u32) -> &[u32] {
        self.by_key.get(key as usize).map_or(&[], Vec::as_slice)
    }

    fn add(&mut self, key: u32, batch: &Batch, row: usize, matches: u32) {
        let (slot, list) = (self.rows.add(batch.row(row)), beside(&mut self.by_key, key));
        *beside(&mut self.places, slot) = Place { position: list.len() as u32, matches };
        self.list_capacity -= list.capacity();
        list.push(slot);
        self.list_capacity += list.capacity();
    }

    fn remove(&mut self, key: u32, batch: &Batch, row: usize) {
        let Some(slot) = self.rows.find_row(batch, row) else { return };
        let (position, list) =
            (self.places[slot as usize].position, &mut self.by_key[key as usize]);
        list.swap_remove(position as usize);
        if let Some(&moved) = list.get(position as usize) {
            self.places[moved as usize].position = position;
        }
        self.rows.remove(slot);
    }

    fn forget(&mut self, key: u32) {
        let Some(list) = self.by_key.get_mut(key as usize).map(take) else { return };
        self.list_capacity -= list.capacity();
        for slot in list {
            self.rows.remove(slot);
        }
    }
}

pub struct Join {
    sides: [Side; 2],
    /// What the condition asks beside equal keys.
    rest: Option<Evaluator>,
    /// A part of the key that both sides have a watermark on, and the smaller of the two.
    due: Option<(usize, WatermarkId)>,
    keys: KeyedRows,
    schedule: Schedule,
    key: Vec<Cell>,
    row: Vec<Cell>,
    candidates: Batch,
    verdicts: Vec<Cell>,
    /// How many more pairs it compares before it stops.
    credit: i64,
}

impl Join {
    pub fn new(
        sides: [Side; 2],
        rest: Option<Evaluator>,
        due: Option<(usize, WatermarkId)>,
        seed: u64,
    ) -> Self {
        Self {
            keys: KeyedRows::keys(sides[0].key_columns.len(), seed),
            candidates: Batch::new(sides[0].width + sides[1].width),
            sides,
            rest,
            due,
            schedule: Schedule::default(),
            key: Vec::new(),
            row: Vec::new(),
            verdicts: Vec::new(),
            credit: PIECE,
        }
    }

    /// Joins `self.row` with the other side's rows of `key`, and returns how many matched.
    fn meet(
        &mut self,
        side: usize,
        key: u32,
        op: Op,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<u32> {
        let other = &mut self.sides[1 - side];
        let Some(slots) = other.by_key.get(key as usize) else { return Ok(0) };
        cx.afford(out, slots.len() as u64)?;
        cx.afford_pairs(slots.len() as u64)?;
        cx.pairs += slots.len() as u64;
        self.credit -= slots.len() as i64;
        self.verdicts.clear();
        if let Some(rest) = &mut self.rest {
            self.candidates.clear();
            slots.iter().for_each(|&slot| {
                give_pair(side, &self.row, other.rows.get(slot), op, &mut self.candidates)
            });
            rest.evaluate(&self.candidates, &mut self.verdicts, &mut cx.values);
        }
        let mut matches = 0;
        for (position, &slot) in slots.iter().enumerate() {
            if self.verdicts.get(position).is_some_and(|&verdict| verdict != Cell::TRUE) {
                continue;
            }
            let (theirs, count) = (other.rows.get(slot), &mut other.places[slot as usize].matches);
            let was_alone = *count == 0;
            *count = if op.adds() { *count + 1 } else { count.saturating_sub(1) };
            if other.is_outer && was_alone {
                give_alone(1 - side, theirs, Op::Delete, out);
            }
            give_pair(side, &self.row, theirs, op, out);
            if other.is_outer && *count == 0 {
                give_alone(1 - side, theirs, Op::Insert, out);
            }
            matches += 1;
        }
        Ok(matches)
    }

    fn change(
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
        // A NULL equals nothing, so its row need not be kept.
        if !self.key.contains(&Cell::NULL) {
            let key = self.keys.find(&self.key).unwrap_or_else(|| {
                let key = self.keys.add(self.key.iter().copied());
                self.schedule(key, true);
                key
            });
            matches = self.meet(side, key, op, out, cx)?;
            if op.adds() {
                self.sides[side].add(key, batch, row, matches);
            } else {
                self.sides[side].remove(key, batch, row);
            }
            if self.sides.iter().all(|side| side.with_key(key).is_empty()) {
                self.schedule(key, false);
                self.keys.remove(key);
            }
        }
        if matches == 0 && self.sides[side].is_outer {
            give_alone(side, &self.row, op, out);
        }
        Ok(())
    }

    /// How many pairs the backlogs will compare, at least: keys that are new in them are left out.
    fn pairs_ahead(&mut self) -> u64 {
        let (mut pairs, mut gains) = (0, Vec::<[i64; 2]>::new());
        for side in 0..2 {
            let Side { backlog, key_columns, .. } = &self.sides[side];
            for (row, op) in backlog.ops.iter().enumerate() {
                self.key.clear();
                self.key.extend(key_columns.iter().map(|&column| backlog.columns[column][row]));
                let Some(key) = self.keys.find(&self.key) else { continue };
                let gain = beside(&mut gains, key);
                pairs += self.sides[1 - side].with_key(key).len() as i64 + gain[1 - side];
                gain[side] += if op.adds() { 1 } else { -1 };
            }
        }
        pairs as u64
    }

    fn schedule(&mut self, key: u32, adds: bool) {
        if let Some((part, _)) = self.due {
            let time = self.keys.get(key)[part];
            if adds { self.schedule.add(time, key) } else { self.schedule.remove(time, key) }
        }
    }
}

fn give_pair(side: usize, ours: &[Cell], theirs: &[Cell], op: Op, out: &mut Batch) {
    let (left, right) = if side == 0 { (ours, theirs) } else { (theirs, ours) };
    out.push(op, left.iter().chain(right).copied().chain([Cell::NULL]));
}

fn give_alone(side: usize, row: &[Cell], op: Op, out: &mut Batch) {
    let missing = out.columns.len() - 1 - row.len();
    let pad = |here| repeat_n(Cell::NULL, if side == here { missing } else { 0 });
    out.push(op, pad(1).chain(row.iter().copied()).chain(pad(0)).chain([Cell(side as i64)]));
}

impl Operator for Join {
    fn absorb(
        &mut self,
        side: usize,
        batch: &Batch,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<()> {
        for (row, op) in batch.ops.iter().enumerate() {
            if self.credit < 0 {
                self.sides[side].backlog.push(*op, batch.row(row));
            } else {
                self.credit += USUAL_PAIRS;
                self.change(side, batch, row, out, cx)?;
            }
        }
        Ok(())
    }

    fn catch_up(&mut self, out: &mut Batch, cx: &mut Context) -> Result<bool> {
        self.credit = PIECE;
        let Some(side) = self.sides.iter().position(|side| !side.backlog.is_empty()) else {
            return Ok(false);
        };
        let mut row = self.sides[side].done;
        if row == 0 {
            cx.afford_pairs(self.pairs_ahead())?;
        }
        let backlog = take(&mut self.sides[side].backlog);
        while row < backlog.len() && self.credit > 0 {
            self.change(side, &backlog, row, out, cx)?;
            (row, self.credit) = (row + 1, self.credit - 1);
        }
        let side = &mut self.sides[side];
        (side.done, side.backlog) =
            if row < backlog.len() { (row, backlog) } else { (0, Batch::new(side.width)) };
        Ok(true)
    }

    fn flush(&mut self, _: &mut Batch, cx: &mut Context) -> Result<()> {
        let Some((_, watermark)) = self.due else { return Ok(()) };
        while let Some(key) = self.schedule.take_before(cx.watermark(watermark)) {
            self.sides.iter_mut().for_each(|side| side.forget(key));
            self.keys.remove(key);
        }
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        for side in &self.sides {
            side.rows.visit_state(audit);
            audit.batch(&side.backlog);
            audit.list(&side.places);
            audit.list(&side.by_key);
            audit.bytes += side.list_capacity * size_of::<u32>();
        }
        self.keys.visit_state(audit);
        self.schedule.visit_state(audit);
    }
}
