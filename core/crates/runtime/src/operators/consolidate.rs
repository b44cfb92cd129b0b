//! Consolidates a sequence of changes into its net effect. It serves as an operator, and outputs
//! use it for the changes that they report.
//!
//! ```text
//! changes   +a1  -b1  -a1  +a2  +b2  -c1      (the letter is the key)
//! net       -c1  +a2  b1→b2
//! ```
//!
//! - **Input:** any changes.
//! - **Output:** at each flush the deletes, then the updates and inserts, each in the relation's
//!   order. An insert and a retraction of equal rows cancel. With a key, a retraction and an insert
//!   under the same key become an update.
//! - **State:** the changes since the last flush, and nothing after it.

use tumblehop_data::{Batch, Op, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;
use crate::snapshot::saves_nothing;
use crate::state::{KeyedRows, NONE, StateVisitor, debug_assert_valid, entry_or_default, sorted};

pub struct Consolidate {
    // Parameters.
    /// The columns to emit. Rows are equal if they are equal in these.
    columns: Vec<usize>,
    key: Option<Vec<usize>>,
    order: Vec<OrderKey>,
    /// Whether to emit an update that changes none of `columns`. A `KEEP` needs it, because any
    /// update can renew a row's place in the window.
    keeps_no_op_updates: bool,

    // Pending since the last flush.
    pub pending: Batch,
}

impl Consolidate {
    /// For the changes that an output reports.
    pub fn for_output(
        width: usize,
        columns: Vec<usize>,
        key: Option<Vec<usize>>,
        order: Vec<OrderKey>,
    ) -> Self {
        Self { columns, key, order, keeps_no_op_updates: false, pending: Batch::new(width) }
    }

    /// For use as an operator.
    pub fn for_operator(width: usize, key: Vec<usize>, order: Vec<OrderKey>) -> Self {
        Self {
            keeps_no_op_updates: true,
            ..Self::for_output(width, (0..width).collect(), Some(key), order)
        }
    }

    /// Appends the net effect of `pending` to `out`, and clears `pending`.
    pub fn consolidate_into(&mut self, out: &mut Batch, pool: &Pool) {
        let pending = &self.pending;
        debug_assert_valid(pending);
        let mut emit = |op, row: u32| {
            out.push(op, self.columns.iter().map(|&column| pending.columns[column][row as usize]));
        };
        let halves_are_equal = |columns: &[usize]| {
            columns.iter().all(|&c| pending.columns[c][0] == pending.columns[c][1])
        };
        // A transaction of one record nearly always takes one of the first cases, which allocate
        // nothing.
        match pending.ops[..] {
            [] => {}
            [op] => emit(op, 0),
            [Op::Before, Op::After]
                if !self.keeps_no_op_updates && halves_are_equal(&self.columns) => {}
            [Op::Before, Op::After] if self.key.as_deref().is_some_and(halves_are_equal) => {
                emit(Op::Before, 0);
                emit(Op::After, 1);
            }
            _ => {
                let [retracted, added] =
                    self.uncancelled(pool).map(|rows| sorted(rows, pending, &self.order, pool));
                let (deleted, replaced) = self.pair_updates(retracted, &added, pool);
                deleted.into_iter().for_each(|row| emit(Op::Delete, row));
                for (position, &row) in added.iter().enumerate() {
                    match replaced.get(position).filter(|&&before| before != NONE) {
                        Some(&before) => {
                            emit(Op::Before, before);
                            emit(Op::After, row);
                        }
                        None => emit(Op::Insert, row),
                    }
                }
            }
        }
        self.pending.clear();
    }

    /// For each pending row, an id that is the same for rows that are equal in `columns`.
    fn row_ids(&self, columns: &[usize], pool: &Pool) -> Vec<u32> {
        let mut ids = Vec::new();
        KeyedRows::keys(columns.len(), pool.seed()).intern_all(&self.pending, columns, &mut ids);
        ids
    }

    /// The retracted rows and the added rows that are left once equal ones have cancelled.
    fn uncancelled(&self, pool: &Pool) -> [Vec<u32>; 2] {
        let rows = 0..self.pending.len() as u32;
        if self.pending.only_inserts() {
            return [Vec::new(), rows.collect()];
        }
        let values = self.row_ids(&self.columns, pool);
        let adds = |row: u32| self.pending.ops[row as usize].adds();
        let mut weights: Vec<i32> = Vec::new();
        for row in rows.clone() {
            *entry_or_default(&mut weights, values[row as usize]) += if adds(row) { 1 } else { -1 };
        }
        let mut uncancelled = [Vec::new(), Vec::new()];
        if self.keeps_no_op_updates {
            let mut is_seen = vec![false; weights.len()];
            for row in rows.clone() {
                let value = values[row as usize] as usize;
                // The row was retracted first and added again: an update that changed nothing.
                if !core::mem::replace(&mut is_seen[value], true)
                    && !adds(row)
                    && weights[value] == 0
                {
                    uncancelled.iter_mut().for_each(|rows| rows.push(row));
                }
            }
        }
        for row in rows.rev() {
            let weight = &mut weights[values[row as usize] as usize];
            if *weight != 0 && (*weight > 0) == adds(row) {
                *weight -= weight.signum();
                uncancelled[usize::from(adds(row))].push(row);
            }
        }
        uncancelled
    }

    /// Returns the rows of `retracted` that nothing replaces, and for each row of `added` the row
    /// that it replaces, or `NONE`.
    fn pair_updates(
        &self,
        mut retracted: Vec<u32>,
        added: &[u32],
        pool: &Pool,
    ) -> (Vec<u32>, Vec<u32>) {
        let Some(key) = self.key.as_ref().filter(|_| !retracted.is_empty()) else {
            return (retracted, Vec::new());
        };
        let keys = self.row_ids(key, pool);
        let key_of = |row: u32| keys[row as usize] as usize;
        let mut unreplaced = vec![NONE; keys.len()];
        retracted.iter().for_each(|&row| unreplaced[key_of(row)] = row);
        let mut is_replaced = vec![false; keys.len()];
        let replace = |&row: &u32| {
            let before = core::mem::replace(&mut unreplaced[key_of(row)], NONE);
            if before != NONE {
                is_replaced[before as usize] = true;
            }
            before
        };
        let replaced = added.iter().map(replace).collect();
        retracted.retain(|&row| !is_replaced[row as usize]);
        (retracted, replaced)
    }
}

/// Placed before an operator that must see exactly the net change of each step.
impl Operator for Consolidate {
    fn process(&mut self, _: usize, batch: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        self.pending.append(batch);
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.consolidate_into(out, cx.pool());
        Ok(())
    }

    fn visit_state(&self, visitor: &mut StateVisitor) {
        visitor.batch(&self.pending);
    }
}

saves_nothing!(Consolidate { columns, key, order, keeps_no_op_updates, pending });
