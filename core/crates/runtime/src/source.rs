//! An input: checks each record, turns it into a change, and moves the watermark.
//! Adds a column that numbers arrivals across all inputs.

use core::ops::Range;

use tumblehop_data::{Batch, Cell, Op, Operation, Reason, Records, Rejected, Type, Value, print};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;
use tumblehop_plan::Input;
use tumblehop_plan::physical::{LateInserts, SourceSpec, WatermarkId};

use super::InputStats;
use super::context::{Context, UNSET};
use super::state::{KeyedRows, StateVisitor};

/// Why a record is rejected, and the message.
pub type Rejection = (Reason, String);

pub struct Source {
    pub input: Input,
    pub watermark: Option<WatermarkId>,
    late_inserts: LateInserts,
    max_ahead: Option<i64>,
    /// The current rows of a keyed input, unless it has a `KEEP`, which then holds them.
    rows: Option<KeyedRows>,
    /// The clock and the watermark when a row last arrived, for when it goes quiet.
    pub last_arrival: (i64, i64),
    pub stats: InputStats,
    key: Vec<Cell>,
    computed: Vec<Evaluator>,
}

impl Source {
    pub fn new(spec: &SourceSpec, cx: &mut Context) -> Self {
        let input = &spec.input;
        let rows =
            || KeyedRows::new(input.columns.len() + 1, Some(input.key.clone()), cx.pool().seed());
        Self {
            rows: spec.stores_rows.then(rows),
            watermark: spec.watermark,
            stats: InputStats {
                name: input.name.clone(),
                accepted: 0,
                rejected: Vec::new(),
                has_watermark: input.lateness.is_some(),
                watermark: None,
            },
            input: input.clone(),
            late_inserts: spec.late_inserts,
            max_ahead: spec.max_ahead,
            last_arrival: (UNSET, UNSET),
            key: Vec::new(),
            computed: input
                .computed
                .iter()
                .map(|(_, expr)| Evaluator::new(expr, cx.pool_mut()))
                .collect(),
        }
    }

    /// A copy of `rows` with the input's computed columns, if it has any.
    pub fn with_computed(
        &mut self,
        records: &Records,
        rows: Range<usize>,
        cx: &mut Context,
    ) -> Option<Records> {
        if self.computed.is_empty() {
            return None;
        }
        let columns = records.columns.iter().map(|column| column[rows.clone()].to_vec()).collect();
        let mut batch = Batch { ops: vec![Op::Insert; rows.len()], columns };
        for evaluator in &mut self.computed {
            let mut column = Vec::new();
            evaluator.evaluate(&batch, &mut column, &mut cx.values);
            batch.columns.push(column);
        }
        let (operations, indexes) =
            (records.operations[rows.clone()].to_vec(), records.indexes[rows].to_vec());
        Some(Records { operations, columns: batch.columns, indexes })
    }

    /// Takes `rows` whole, if they are inserts that cannot be rejected.
    pub fn take_all(
        &mut self,
        records: &Records,
        rows: Range<usize>,
        arrival: i64,
        out: &mut Batch,
    ) -> bool {
        let accepts_all =
            self.input.key.is_empty() && self.watermark.is_none() && self.max_ahead.is_none();
        let is_insert = |all, &operation| all & (operation == Operation::Insert);
        if !accepts_all || !records.operations[rows.clone()].iter().fold(true, is_insert) {
            return false;
        }
        out.ops.resize(rows.len(), Op::Insert);
        for (column, source) in out.columns.iter_mut().zip(&records.columns) {
            column.extend_from_slice(&source[rows.clone()]);
        }
        out.columns[records.columns.len()]
            .extend((0..rows.len()).map(|row| Cell(arrival + row as i64)));
        self.stats.accepted += rows.len() as u64;
        true
    }

    pub fn take(
        &mut self,
        records: &Records,
        row: usize,
        arrival: i64,
        out: &mut Batch,
        cx: &mut Context,
    ) -> Result<(), Rejection> {
        let cell = |column: usize| records.columns[column][row];
        self.key.clear();
        self.key.extend(self.input.key.iter().map(|&column| cell(column)));
        let stored = self.rows.as_ref().and_then(|rows| rows.find(&self.key));
        let Some(op) = self.op_for(records.operations[row], stored.is_some(), cx)? else {
            self.stats.accepted += 1;
            return Ok(());
        };
        if op.adds() {
            self.check_not_ahead(&cell, cx)?;
        }
        if let Some((lateness, name)) = self.input.lateness.zip(self.watermark) {
            let (time, watermark) = (cell(lateness.column), cx.watermark(name));
            let old =
                stored.zip(self.rows.as_ref()).map(|(slot, rows)| rows.get(slot)[lateness.column]);
            let may_be_late =
                op == Op::After || (op == Op::Insert && self.late_inserts == LateInserts::Reject);
            let mut times = old.into_iter().chain(may_be_late.then_some(time));
            if let Some(late) = times.find(|time| !time.is_null() && time.0 < watermark) {
                let (late, watermark) = (Value::Timestamp(late.0), Value::Timestamp(watermark));
                return Err((
                    Reason::Late,
                    format!("The row's time, {late}, is behind the watermark, {watermark}."),
                ));
            }
            if op.adds() && !time.is_null() {
                cx.watermarks[name.0] = watermark.max(time.0 - lateness.interval);
            }
        }

        let cells = records.columns.iter().map(|column| column[row]).chain([Cell(arrival)]);
        match (&mut self.rows, stored) {
            (Some(rows), Some(slot)) if op == Op::Delete => {
                out.push(op, rows.cells(slot));
                rows.remove(slot);
            }
            (Some(rows), Some(slot)) => {
                out.push(Op::Before, rows.cells(slot));
                rows.set(slot, cells);
                out.push(op, rows.cells(slot));
            }
            (Some(rows), None) => {
                let slot = rows.add(cells);
                out.push(op, rows.cells(slot));
            }
            (None, _) => out.push(op, cells),
        }
        self.stats.accepted += 1;
        Ok(())
    }

    /// What an operation comes to on this kind of input; `None` if to nothing.
    fn op_for(
        &self,
        operation: Operation,
        is_present: bool,
        cx: &Context,
    ) -> Result<Option<Op>, Rejection> {
        use Operation::{Delete, Insert, SafeDelete, Update, Upsert};
        let Input { name, key, columns, .. } = &self.input;
        let key_text = || {
            let parts = key.iter().zip(&self.key).map(|(&column, &cell)| {
                format!("{} = {}", columns[column].name, cx.pool().value(cell, columns[column].ty))
            });
            parts.collect::<Vec<_>>().join(", ")
        };
        let verb = operation.as_str();
        if self.input.is_stream {
            return Ok((!matches!(operation, Delete | SafeDelete)).then_some(Op::Insert));
        }
        if let Some(part) = self.key.iter().position(|cell| cell.is_null()) {
            return Err((
                Reason::NullKey,
                format!("The key column {} is NULL.", columns[key[part]].name),
            ));
        }
        Ok(Some(match operation {
            Insert | Upsert if !is_present => Op::Insert,
            _ if key.is_empty() => {
                let message = format!("{name} has no primary key, so it can't take this {verb}.");
                return Err((Reason::AppendOnly, message));
            }
            Insert => {
                return Err((
                    Reason::DuplicateKey,
                    format!("{name} already has a row with {}.", key_text()),
                ));
            }
            SafeDelete if !is_present && self.rows.is_some() => return Ok(None),
            Update | Delete if !is_present && self.rows.is_some() => {
                return Err((
                    Reason::MissingKey,
                    format!("{name} has no row with {} to {verb}.", key_text()),
                ));
            }
            Update | Upsert => Op::After,
            Delete | SafeDelete => Op::Delete,
        }))
    }

    fn check_not_ahead(&self, cell: &dyn Fn(usize) -> Cell, cx: &Context) -> Result<(), Rejection> {
        let Some(most) = self.max_ahead.filter(|_| cx.clock != UNSET) else { return Ok(()) };
        let first_time = || self.input.columns.iter().position(|field| field.ty == Type::Timestamp);
        let time =
            self.input.lateness.map(|lateness| lateness.column).or_else(first_time).map(cell);
        let Some(time) = time.filter(|time| time.0 > cx.clock.saturating_add(most)) else {
            return Ok(());
        };
        let (time, clock, most) =
            (Value::Timestamp(time.0), Value::Timestamp(cx.clock), print::duration(most));
        Err((
            Reason::Future,
            format!("The row's time, {time}, is more than {most} ahead of the clock, {clock}."),
        ))
    }

    /// Ends idleness. A rejected row does so too: were a late one not to, the watermark would run on
    /// with the clock, and a feed that had stalled once would be late for ever.
    #[inline]
    pub fn note_arrival(&mut self, cx: &Context) {
        if let Some(name) = self.watermark {
            self.last_arrival = (cx.clock, cx.watermark(name));
        }
    }

    pub fn count_rejected(&mut self, reason: Reason) {
        match self.stats.rejected.iter_mut().find(|(counted, _)| *counted == reason) {
            Some((_, count)) => *count += 1,
            None => self.stats.rejected.push((reason, 1)),
        }
    }

    pub fn values(&self, records: &Records, row: usize, cx: &Context) -> Vec<Value> {
        let columns = self.input.columns.iter().zip(&records.columns);
        columns.map(|(field, column)| cx.pool().value(column[row], field.ty)).collect()
    }

    pub fn reject(
        &mut self,
        records: &Records,
        row: usize,
        (reason, message): Rejection,
        cx: &Context,
    ) -> Rejected {
        self.count_rejected(reason);
        let names = self.input.columns.iter().map(|field| field.name.clone());
        let (input, index) = (self.input.name.clone(), records.indexes[row] as usize);
        Rejected::new(
            input,
            index,
            reason,
            message,
            names.zip(self.values(records, row, cx)).collect(),
        )
    }

    pub fn forget_rows(&mut self) {
        self.rows = None;
    }

    pub fn visit_state(&self, visitor: &mut StateVisitor) {
        self.rows.iter().for_each(|rows| rows.visit_state(visitor));
    }
}
