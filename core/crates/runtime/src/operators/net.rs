//! The net of a run of changes: deletes first, then updates and inserts, each in the rows' order.
//!
//! ```text
//! changes   +a1  -b1  -a1  +a2  +b2  -c1      (the letter is the key)
//! net       -c1  +a2  b1→b2
//! ```

use tumblehop_data::{Batch, Op, OrderKey, Pool};
use tumblehop_diagnostics::prelude::*;

use super::Operator;
use crate::context::Context;
use crate::state::{KeyedRows, NONE, StateVisitor, beside, sorted};

pub struct Net {
    /// The columns of the result. A row that comes and goes with the same values in them cancels.
    columns: Vec<usize>,
    /// With a key, a row that goes and one that comes make an update.
    key: Option<Vec<usize>>,
    order: Vec<OrderKey>,
    /// Whether an update that leaves these columns as they were is passed on. To a `KEEP` it is news.
    keeps_idle_updates: bool,
    pub pending: Batch,
}

impl Net {
    /// For what an output reports.
    pub fn reporting(
        width: usize,
        columns: Vec<usize>,
        key: Option<Vec<usize>>,
        order: Vec<OrderKey>,
    ) -> Self {
        Self { columns, key, order, keeps_idle_updates: false, pending: Batch::new(width) }
    }

    /// For use as an operator.
    pub fn passing(width: usize, key: Vec<usize>, order: Vec<OrderKey>) -> Self {
        Self {
            keeps_idle_updates: true,
            ..Self::reporting(width, (0..width).collect(), Some(key), order)
        }
    }

    /// Moves the net of `pending` to `out`.
    pub fn settle(&mut self, out: &mut Batch, pool: &Pool) {
        let pending = &self.pending;
        let mut give = |op, row: u32| {
            out.push(op, self.columns.iter().map(|&column| pending.columns[column][row as usize]));
        };
        let agree = |columns: &[usize]| {
            columns.iter().all(|&c| pending.columns[c][0] == pending.columns[c][1])
        };
        // A live row nearly always leads to one of the first cases, which allocate nothing.
        match pending.ops[..] {
            [] => {}
            [op] => give(op, 0),
            [Op::Before, Op::After] if !self.keeps_idle_updates && agree(&self.columns) => {}
            [Op::Before, Op::After] if self.key.as_deref().is_some_and(agree) => {
                give(Op::Before, 0);
                give(Op::After, 1);
            }
            _ => {
                let [gone, come] =
                    self.survivors(pool).map(|rows| sorted(rows, pending, &self.order, pool));
                let (deleted, replaced) = self.pair(gone, &come, pool);
                deleted.into_iter().for_each(|row| give(Op::Delete, row));
                for (position, &row) in come.iter().enumerate() {
                    match replaced.get(position).filter(|&&before| before != NONE) {
                        Some(&before) => {
                            give(Op::Before, before);
                            give(Op::After, row);
                        }
                        None => give(Op::Insert, row),
                    }
                }
            }
        }
        self.pending.clear();
    }

    fn number(&self, columns: &[usize], pool: &Pool) -> Vec<u32> {
        let mut numbers = Vec::new();
        KeyedRows::keys(columns.len(), pool.seed()).number_all(
            &self.pending,
            columns,
            &mut numbers,
        );
        numbers
    }

    /// The rows that go and the rows that come, once equal ones have cancelled.
    fn survivors(&self, pool: &Pool) -> [Vec<u32>; 2] {
        let rows = 0..self.pending.len() as u32;
        if self.pending.only_inserts() {
            return [Vec::new(), rows.collect()];
        }
        let values = self.number(&self.columns, pool);
        let adds = |row: u32| self.pending.ops[row as usize].adds();
        let mut balance: Vec<i32> = Vec::new();
        for row in rows.clone() {
            *beside(&mut balance, values[row as usize]) += if adds(row) { 1 } else { -1 };
        }
        let mut survivors = [Vec::new(), Vec::new()];
        if self.keeps_idle_updates {
            let mut is_seen = vec![false; balance.len()];
            for row in rows.clone() {
                let value = values[row as usize] as usize;
                // It was there before the step and is there after it.
                if !core::mem::replace(&mut is_seen[value], true)
                    && !adds(row)
                    && balance[value] == 0
                {
                    survivors.iter_mut().for_each(|rows| rows.push(row));
                }
            }
        }
        for row in rows.rev() {
            let left = &mut balance[values[row as usize] as usize];
            if *left != 0 && (*left > 0) == adds(row) {
                *left -= left.signum();
                survivors[usize::from(adds(row))].push(row);
            }
        }
        survivors
    }

    /// The rows of `gone` that nothing replaces, and for each of `come` the row that it replaces.
    fn pair(&self, mut gone: Vec<u32>, come: &[u32], pool: &Pool) -> (Vec<u32>, Vec<u32>) {
        let Some(key) = self.key.as_ref().filter(|_| !gone.is_empty()) else {
            return (gone, Vec::new());
        };
        let keys = self.number(key, pool);
        let key_of = |row: u32| keys[row as usize] as usize;
        let mut unreplaced = vec![NONE; keys.len()];
        gone.iter().for_each(|&row| unreplaced[key_of(row)] = row);
        let mut is_replaced = vec![false; keys.len()];
        let replace = |&row: &u32| {
            let before = core::mem::replace(&mut unreplaced[key_of(row)], NONE);
            is_replaced.get_mut(before as usize).into_iter().for_each(|flag| *flag = true);
            before
        };
        let replaced = come.iter().map(replace).collect();
        gone.retain(|&row| !is_replaced[row as usize]);
        (gone, replaced)
    }
}

/// Stands before an operator that must see each step's net change and nothing else.
impl Operator for Net {
    fn absorb(&mut self, _: usize, batch: &Batch, _: &mut Batch, _: &mut Context) -> Result<()> {
        self.pending.append(batch);
        Ok(())
    }

    fn flush(&mut self, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.settle(out, cx.pool());
        Ok(())
    }

    fn visit_state(&self, audit: &mut StateVisitor) {
        audit.batch(&self.pending);
    }
}
