//! `WHERE`. An update of which only one half matches becomes an insert or a delete.

use tumblehop_data::{Batch, Cell, Op};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Evaluator;

use super::Operator;
use crate::context::Context;

pub struct Filter {
    condition: Evaluator,
    verdicts: Vec<Cell>,
    matching: Vec<u32>,
}

impl Filter {
    pub fn new(condition: Evaluator) -> Self {
        Self { condition, verdicts: Vec::new(), matching: Vec::new() }
    }
}

impl Operator for Filter {
    fn absorb(&mut self, _: usize, batch: &Batch, out: &mut Batch, cx: &mut Context) -> Result<()> {
        self.verdicts.clear();
        self.condition.evaluate(batch, &mut self.verdicts, &mut cx.values);
        let matches = |row: usize| self.verdicts[row] == Cell::TRUE;
        self.matching.clear();
        for row in (0..batch.len()).filter(|&row| matches(row)) {
            self.matching.push(row as u32);
            out.ops.push(match batch.ops[row] {
                Op::Before if !matches(row + 1) => Op::Delete,
                Op::After if !matches(row - 1) => Op::Insert,
                op => op,
            });
        }
        out.gather(batch, &self.matching);
        Ok(())
    }
}
