//! Row-by-row relations: constants, `SELECT` lists and `WHERE`.

use tumblehop_data::{Batch, Cell, Op, OrderKey, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Evaluator, Expr};

use super::Builder;
use super::flow::{Column, Flow};
use crate::operators::filter::Filter;
use crate::operators::project::Project;
use crate::operators::values::Values;

impl Builder<'_> {
    pub(super) fn evaluator(&mut self, expr: &Expr) -> Evaluator {
        self.cx.values.calls += expr.calls();
        Evaluator::new(expr, self.cx.pool_mut())
    }

    pub(super) fn values(&mut self, rows: &[Vec<Expr>]) -> Result<Flow> {
        let fields = &self.plan.nodes[self.current].columns;
        let mut flow = Flow { is_by_arrival: true, is_bounded: true, ..Flow::default() };
        flow.visible = fields.iter().map(|field| flow.push(Column::of(field.ty))).collect();
        flow.order = vec![OrderKey::ascending(flow.push(Column::of(Type::BigInt)))];

        let mut one_row = Batch::new(0);
        one_row.push(Op::Insert, []);
        let (mut batch, mut cells) = (Batch::new(flow.width()), Vec::new());
        for row in rows {
            row.iter().for_each(|expr| {
                Evaluator::new(expr, self.cx.pool_mut()).evaluate(
                    &one_row,
                    &mut cells,
                    &mut self.cx.values,
                )
            });
            batch.push(Op::Insert, cells.drain(..).chain([Cell(self.next_constant)]));
            self.next_constant += 1;
        }
        self.add(Some(Box::new(Values(batch))), Vec::new(), flow)
    }

    pub(super) fn filter(&mut self, flow: Flow, condition: &Expr) -> Result<Flow> {
        let condition = self.evaluator(&condition.remap(&|column| flow.visible[column]));
        self.then(Box::new(Filter::new(condition)), flow)
    }

    /// Choosing and renaming columns takes no operator.
    pub(super) fn project(&mut self, flow: Flow, exprs: &[Expr]) -> Result<Flow> {
        let exprs: Vec<Expr> =
            exprs.iter().map(|expr| expr.remap(&|column| flow.visible[column])).collect();
        match exprs.iter().map(Expr::as_column).collect() {
            Some(visible) => Ok(Flow { visible, ..flow }),
            None => self.compute(flow, exprs),
        }
    }

    /// Adds `exprs` behind the visible columns, and returns where they are.
    pub(super) fn append(&mut self, flow: &mut Flow, exprs: &[Expr]) -> Result<Vec<usize>> {
        let known = flow.visible.len();
        let column = |position: usize| {
            Expr::column(position, flow.columns[flow.visible[position]].ty, self.span())
        };
        let all: Vec<Expr> = (0..known).map(column).chain(exprs.iter().cloned()).collect();
        *flow = self.project(core::mem::take(flow), &all)?;
        Ok(flow.visible[known..].to_vec())
    }

    /// Like [`append`](Self::append), but they stay hidden, so they must be used at once.
    pub(super) fn work_out(&mut self, flow: &mut Flow, exprs: &[Expr]) -> Result<Vec<usize>> {
        let columns = self.append(flow, exprs)?;
        flow.visible.truncate(flow.visible.len() - columns.len());
        Ok(columns)
    }

    /// Drops the columns that nothing needs, if that is worth a copy. For operators that keep rows.
    pub(super) fn narrow(&mut self, flow: Flow) -> Result<Flow> {
        let mut is_used = vec![false; flow.width()];
        flow.visible.iter().chain(&flow.hidden()).for_each(|&column| is_used[column] = true);
        let weight = |column: &Column| if column.ty == Type::Varchar { 3 } else { 1 };
        let waste: usize = flow
            .columns
            .iter()
            .zip(is_used)
            .filter(|(_, used)| !used)
            .map(|(column, _)| weight(column))
            .sum();
        if waste < 3 {
            return Ok(flow);
        }
        let visible = flow.visible.iter().map(|&column| self.column(&flow, column)).collect();
        self.compute(flow, visible)
    }

    pub(super) fn column(&self, flow: &Flow, column: usize) -> Expr {
        Expr::column(column, flow.columns[column].ty, self.span())
    }

    /// An operator that gives `exprs`, which read the flow's own columns, and then its hidden ones.
    fn compute(&mut self, flow: Flow, mut exprs: Vec<Expr>) -> Result<Flow> {
        let visible = (0..exprs.len()).collect();
        let mut moved = vec![None; flow.width()];
        for (position, expr) in exprs.iter().enumerate() {
            expr.as_column().inspect(|&column| moved[column] = moved[column].or(Some(position)));
        }
        for column in flow.hidden() {
            if moved[column].is_none() {
                moved[column] = Some(exprs.len());
                exprs.push(self.column(&flow, column));
            }
        }
        let place = |column: usize| moved[column].unwrap_or_default();
        let describe = |expr: &Expr| {
            expr.as_column().map_or(Column::of(expr.ty), |column| flow.columns[column])
        };
        let projected = Flow {
            columns: exprs.iter().map(describe).collect(),
            visible,
            order: flow.order.iter().map(|key| key.at(place(key.column))).collect(),
            key: flow.key.as_ref().map(|key| key.iter().map(|&column| place(column)).collect()),
            origin: flow.origin.map(place),
            ..flow
        };
        self.evaluate(&exprs, projected)
    }

    /// Adds the operator that gives `flow` as `exprs` of the columns of `flow.node`.
    pub(super) fn evaluate(&mut self, exprs: &[Expr], flow: Flow) -> Result<Flow> {
        let evaluators = exprs.iter().map(|expr| self.evaluator(expr)).collect();
        self.then(Box::new(Project(evaluators)), flow)
    }
}
