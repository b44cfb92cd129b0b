//! Relations with several sources: joins and unions.

use tumblehop_data::{OrderKey, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::JoinKind;
use tumblehop_plan::physical::WatermarkId;

use super::Builder;
use super::flow::{Column, Flow, Mark};
use crate::operators::join::{Join, Side};
use crate::operators::union::Union;

/// A join can give a great many rows for one.
const JOIN_FAN_OUT: i64 = 64;

/// Views that each unite the one before with itself double its rows every time.
const MOST_BRANCHES: usize = 100_000;

type Least = Vec<(WatermarkId, Vec<WatermarkId>)>;

/// The two sides of `left = right`, if each reads one side of the join and their cells compare.
fn equality(condition: &Expr, left_width: usize) -> Option<[Expr; 2]> {
    let ("=", [a, b]) = condition.as_call()? else { return None };
    let is_alike = match (a.ty, b.ty) {
        (Type::Decimal { scale: a, .. }, Type::Decimal { scale: b, .. }) => a == b,
        (a, b) => a == b,
    };
    let sides = |left: &Expr, right: &Expr| {
        let is_apart = !left.reads(&|column| column >= left_width)
            && !right.reads(&|column| column < left_width);
        (is_alike && is_apart).then(|| [left.clone(), right.remap(&|column| column - left_width)])
    };
    sides(a, b).or_else(|| sides(b, a))
}

/// The columns of `union` for a branch's `keys`, from position `at` in its order on. Branches share
/// those that sort alike, or each row would have a column for every branch.
fn share_order(union: &mut Flow, mut at: usize, branch: &Flow, keys: &[OrderKey]) -> Vec<usize> {
    let place = |key: &OrderKey| {
        let ty = branch.columns[key.column].ty;
        let is_alike =
            |ours: &OrderKey| *ours == key.at(ours.column) && union.columns[ours.column].ty == ty;
        at += union.order[at..].iter().take_while(|ours| !is_alike(ours)).count();
        if at == union.order.len() {
            let column = union.push(Column::of(ty));
            union.order.push(key.at(column));
        }
        at += 1;
        union.order[at - 1].column
    };
    keys.iter().map(place).collect()
}

impl Builder<'_> {
    /// A watermark that is the smallest of those of `columns`, if they all have one.
    fn least(&mut self, columns: &[Column], least: &mut Least) -> Option<Mark> {
        let marks: Vec<Mark> = columns.iter().map(|column| column.mark).collect::<Option<_>>()?;
        let watermark = self.cx.new_watermark();
        least.push((watermark, marks.iter().map(|mark| mark.watermark).collect()));
        Some(Mark {
            watermark,
            is_firm: marks.iter().all(|mark| mark.is_firm),
            family: self.built.graph.nodes.len(),
        })
    }

    pub(super) fn join(&mut self, [left, right]: [Flow; 2], kind: JoinKind) -> Result<Flow> {
        let (mut left, mut right) = (self.narrow(left)?, self.narrow(right)?);
        let (mut left_keys, mut right_keys, mut rest) = (Vec::new(), Vec::new(), Vec::new());
        for condition in self.survey.conditions(self.current) {
            if let Some([ours, theirs]) = equality(condition, left.visible.len()) {
                left_keys.push(ours);
                right_keys.push(theirs);
            } else {
                rest.push(condition.clone());
            }
        }
        let keys = [self.work_out(&mut left, &left_keys)?, self.work_out(&mut right, &right_keys)?];
        let (shift, sides) = (left.width(), [left, right]);

        let mut flow = Flow::mixing(&sides);
        flow.retracts |= kind != JoinKind::Inner;
        for (side, shift) in sides.iter().zip([0, shift]) {
            flow.columns.extend(side.columns.iter().map(|&column| Column { mark: None, ..column }));
            flow.visible.extend(side.visible.iter().map(|column| column + shift));
            flow.order.extend(side.order.iter().map(|key| key.at(key.column + shift)));
        }
        let padded = flow.push(Column::of(Type::BigInt));
        flow.order.push(OrderKey::ascending(padded));
        let mut least = Least::new();
        for (&ours, &theirs) in keys[0].iter().zip(&keys[1]) {
            let mark = self.least(&[sides[0].columns[ours], sides[1].columns[theirs]], &mut least);
            (flow.columns[ours].mark, flow.columns[theirs + shift].mark) = (mark, mark);
        }
        // A column that is in two equalities keeps the last one's watermark, so go by both sides.
        let due = flow
            .due_part(&keys[0])
            .filter(|&(part, _)| sides[1].columns[keys[1][part]].firm().is_some());
        let due =
            due.filter(|&(part, name)| flow.columns[keys[1][part] + shift].firm() == Some(name));
        if due.is_none() && !flow.is_bounded {
            let hint = "Join on the bounds of windows whose time columns have a watermark, or limit both sides with KEEP.";
            self.note_growth(self.span(), "This join keeps every row of both sides.", hint);
        }

        let rest = self
            .all_of(rest)?
            .map(|rest| self.evaluator(&rest.remap(&|column| flow.visible[column])));
        let side = |side: usize, outer: JoinKind| {
            let (flow, is_outer) = (&sides[side], kind == outer || kind == JoinKind::Full);
            Side::new(flow.width(), keys[side].clone(), is_outer, flow.store(0, self.seed()))
        };
        let join =
            Join::new([side(0, JoinKind::Left), side(1, JoinKind::Right)], rest, due, self.seed());
        self.fan_out(JOIN_FAN_OUT);
        let flow = self.add(Some(Box::new(join)), vec![sides[0].node, sides[1].node], flow)?;
        self.built.graph.nodes[flow.node].least = least;
        Ok(flow)
    }

    /// Rows go by arrival where every branch does, and then by branch and each branch's own order.
    pub(super) fn union(&mut self, branches: Vec<Flow>) -> Result<Flow> {
        let mut flow = Flow::mixing(&branches);
        flow.branches = branches.iter().map(|branch| branch.branches.max(1)).sum();
        if flow.branches > MOST_BRANCHES {
            let message = "With its views written out, the UNION has more branches than the limit of 100,000.";
            return Err(self.too_large(message, "Group the rows before they are united again."));
        }
        flow.is_by_arrival = branches.iter().all(|branch| branch.is_by_arrival);
        let mut least = Least::new();
        for (position, field) in self.plan.nodes[self.current].columns.iter().enumerate() {
            let columns: Vec<Column> =
                branches.iter().map(|branch| branch.columns[branch.visible[position]]).collect();
            let bound = columns[0]
                .bound
                .filter(|&bound| columns.iter().all(|column| column.bound == Some(bound)));
            let mark = self.least(&columns, &mut least);
            let column = flow.push(Column { bound, mark, ..Column::of(field.ty) });
            flow.visible.push(column);
        }
        let shared = usize::from(flow.is_by_arrival);
        for _ in 0..=shared {
            let column = flow.push(Column::of(Type::BigInt));
            flow.order.push(OrderKey::ascending(column));
        }
        flow.origin = flow
            .order
            .first()
            .map(|key| key.column)
            .filter(|_| flow.is_by_arrival && self.cx.recorder.is_on());
        let places =
            |branch: &Flow| share_order(&mut flow, shared + 1, branch, &branch.order[shared..]);
        let places: Vec<_> = branches.iter().map(places).collect();

        let mut sources = Vec::new();
        for ((branch, places), number) in branches.iter().zip(places).zip(0..) {
            let (arrival, order) = branch.order.split_at(shared);
            let columns =
                branch.visible.iter().copied().chain(arrival.iter().map(|key| key.column));
            let mut exprs: Vec<Expr> = columns.map(|column| self.column(branch, column)).collect();
            exprs.push(Expr::literal(Value::BigInt(number), Type::BigInt, self.span()));
            exprs.resize(flow.width(), Expr::literal(Value::Null, Type::Null, self.span()));
            for (key, place) in order.iter().zip(places) {
                exprs[place] = self.column(branch, key.column);
            }
            sources.push(self.evaluate(&exprs, Flow { node: branch.node, ..flow.clone() })?.node);
        }
        let flow = self.add(Some(Box::new(Union)), sources, flow)?;
        self.built.graph.nodes[flow.node].least = least;
        Ok(flow)
    }
}
