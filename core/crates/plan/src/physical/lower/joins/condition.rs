//! Takes a join's condition apart into equal keys, bounds on time, and the rest.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, as_shifted_column, call};

use crate::logical::as_null_safe_equality;
use crate::physical::lower::builder::Builder;
use crate::physical::lower::expressions::PendingColumns;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{TimeBound, TimeRange};

pub struct Condition {
    pub keys: [Vec<usize>; 2],
    /// A row with NULL in one of these columns matches nothing.
    pub required: [Vec<usize>; 2],
    pub bounds: Vec<TimeBound>,
    /// It includes the inequalities behind `bounds`, since a shift that leaves the range of time is NULL.
    pub residual: Vec<Expr>,
}

impl Condition {
    /// Adds to `inputs` the keys and times that are not columns yet. With `filters_sides`, a conjunct
    /// that reads one side alone becomes a required column, so the rows that fail it are not stored.
    pub fn new(
        builder: &mut Builder,
        inputs: &mut [PlanProperties; 2],
        conjuncts: &[&Expr],
        filters_sides: bool,
    ) -> Result<Self> {
        let mut operands = Operands::new(inputs);
        let (mut keys, mut bounds, mut residual) = (Vec::new(), Vec::new(), Vec::new());
        let (mut null_safe_keys, mut required) = (Vec::new(), [Vec::new(), Vec::new()]);
        for &conjunct in conjuncts {
            let only_side = (0..2).find(|&side| filters_sides && operands.is_on(side, conjunct));
            if let Some(side) = only_side {
                let falsity = Expr::literal(Value::Boolean(false), Type::Boolean, conjunct.span);
                let or_null = call("NULLIF", vec![conjunct.clone(), falsity], conjunct.span)?;
                required[side].push(operands.add_one(side, &or_null));
            } else if let Some(("=", sides)) = conjunct.as_call()
                && let Some(key) = operands.key(sides)
            {
                keys.push(key);
            } else if let Some(key) =
                as_null_safe_equality(conjunct).and_then(|it| operands.key(it))
            {
                null_safe_keys.push(key);
            } else {
                residual.push(conjunct.clone());
            }
            for comparison in comparisons(conjunct) {
                bounds.extend(operands.time_bound(comparison));
            }
        }
        let columns = operands.compute(builder, inputs)?;
        let mut tightest: Vec<TimeBound> = Vec::new();
        for bound in bounds {
            let columns = [0, 1].map(|side| columns[side][bound.columns[side]]);
            let is_time = |side: usize| {
                let column = inputs[side].columns[columns[side]];
                matches!(column.ty, Type::Timestamp | Type::Date) || column.watermark.is_some()
            };
            let is_same =
                |it: &&mut TimeBound| (it.earlier, it.columns) == (bound.earlier, columns);
            match tightest.iter_mut().find(is_same) {
                Some(known) if bound.gap > known.gap => *known = TimeBound { columns, ..bound },
                None if is_time(0) && is_time(1) => tightest.push(TimeBound { columns, ..bound }),
                _ => {}
            }
        }
        for (side, required) in required.iter_mut().enumerate() {
            required.extend(keys.iter().map(|key| key[side]));
            required.iter_mut().for_each(|operand| *operand = columns[side][*operand]);
            required.extend(tightest.iter().map(|bound| bound.columns[side]));
        }
        // Two NULL times match too. They are outside every watermark's promise, so they stay stored.
        for key in &null_safe_keys {
            let columns = [0, 1].map(|side| columns[side][key[side]]);
            if (0..2).all(|side| inputs[side].columns[columns[side]].strict_watermark().is_some()) {
                let bound = |earlier| TimeBound { earlier, columns, gap: 0, is_equality: true };
                tightest.extend([bound(0), bound(1)]);
            }
        }
        keys.append(&mut null_safe_keys);
        let keys = [0, 1].map(|side| keys.iter().map(|key| columns[side][key[side]]).collect());
        Ok(Self { keys, required, bounds: tightest, residual })
    }
}

/// The time on `side` that `bounds` limit best, with its limits.
pub fn time_range(bounds: &[TimeBound], side: usize) -> Option<TimeRange> {
    let range_of = |of: &TimeBound| {
        let column = of.columns[side];
        let mut range = TimeRange { column, lower: Vec::new(), upper: Vec::new() };
        for bound in bounds.iter().filter(|bound| bound.columns[side] == column) {
            match bound.earlier == side {
                true => range.upper.push((bound.columns[1 - side], bound.gap.saturating_neg())),
                false => range.lower.push((bound.columns[1 - side], bound.gap)),
            }
        }
        range
    };
    let is_closed = |range: &TimeRange| !range.lower.is_empty() && !range.upper.is_empty();
    bounds.iter().map(range_of).find(is_closed).or_else(|| bounds.first().map(range_of))
}

/// `low <= high`, or `low < high` if it is strict.
#[derive(Clone, Copy)]
struct Comparison<'a> {
    low: &'a Expr,
    high: &'a Expr,
    is_strict: bool,
    is_equality: bool,
}

fn comparisons(conjunct: &Expr) -> Vec<Comparison<'_>> {
    let Some((name, arguments)) = conjunct.as_call() else { return Vec::new() };
    let (is_strict, is_equality) = (matches!(name, "<" | ">"), name == "=");
    let at_most = |low, high| Comparison { low, high, is_strict, is_equality };
    match (name, arguments) {
        ("<" | "<=", [low, high]) | (">" | ">=", [high, low]) => vec![at_most(low, high)],
        ("=", [a, b]) => vec![at_most(a, b), at_most(b, a)],
        ("BETWEEN", [value, low, high]) => vec![at_most(low, value), at_most(value, high)],
        _ => Vec::new(),
    }
}

/// The expressions that each side must have as columns. Until they are computed, a position among
/// a side's operands stands in for the column.
pub struct Operands {
    left_width: usize,
    pending: [PendingColumns; 2],
}

impl Operands {
    pub fn new(inputs: &[PlanProperties; 2]) -> Self {
        Self { left_width: inputs[0].visible.len(), pending: Default::default() }
    }

    /// Whether `expr` reads nothing of the other side.
    fn is_on(&self, side: usize, expr: &Expr) -> bool {
        !expr.reads(&|column| usize::from(column >= self.left_width) != side)
    }

    /// Adds an operand for each side.
    pub fn add(&mut self, [left, right]: [&Expr; 2]) -> [usize; 2] {
        [self.add_one(0, left), self.add_one(1, right)]
    }

    fn add_one(&mut self, side: usize, operand: &Expr) -> usize {
        let offset = side * self.left_width;
        self.pending[side].add(operand.remap(&|column| column - offset))
    }

    /// The column of each operand. One that is a column already is not copied.
    pub fn compute(
        self,
        builder: &mut Builder,
        inputs: &mut [PlanProperties; 2],
    ) -> Result<[Vec<usize>; 2]> {
        let mut columns = [Vec::new(), Vec::new()];
        for (side, input) in inputs.iter_mut().enumerate() {
            let all = self.pending[side].0.iter();
            let exprs: Vec<Expr> =
                all.clone().filter(|it| it.as_column().is_none()).cloned().collect();
            let mut computed = builder.append_hidden(input, &exprs)?.into_iter();
            let column =
                |it: &Expr| it.as_column().map(|at| input.visible[at]).or_else(|| computed.next());
            columns[side].extend(all.filter_map(column));
        }
        Ok(columns)
    }

    /// The two operands of an equality, if each reads one side of the join and their cells compare.
    fn key(&mut self, operands: &[Expr]) -> Option<[usize; 2]> {
        let [a, b] = operands else { return None };
        let is_split = |[left, right]: &[&Expr; 2]| self.is_on(0, left) && self.is_on(1, right);
        let key = [[a, b], [b, a]].into_iter().find(is_split)?;
        have_comparable_cells(a.ty, b.ty).then(|| self.add(key))
    }

    fn time_bound(&mut self, comparison: Comparison) -> Option<TimeBound> {
        let Comparison { low, high, is_strict, mut is_equality } = comparison;
        let (low, high, gap) = if let Some((later, earlier)) = as_difference(high) {
            is_equality = false;
            (earlier, later, constant_length(low)?)
        } else if let Some((later, earlier)) = as_difference(low) {
            is_equality = false;
            (later, earlier, constant_length(high)?.checked_neg()?)
        } else {
            (low, high, 0)
        };
        let ((low, low_shift), (high, high_shift)) = (without_shift(low), without_shift(high));
        let gap =
            gap.checked_add(low_shift)?.checked_sub(high_shift)?.checked_add(is_strict.into())?;
        let is_only_on = |side: usize, expr| self.is_on(side, expr) && !self.is_on(1 - side, expr);
        let earlier = (0..2).find(|&side| is_only_on(side, low) && is_only_on(1 - side, high))?;
        // Of other types only the keys are at hand, and they count only if they have watermarks.
        let is_wanted = is_equality || matches!(low.ty, Type::Timestamp | Type::Date);
        (is_wanted && low.ty == high.ty).then(|| {
            let columns = self.add(if earlier == 0 { [low, high] } else { [high, low] });
            TimeBound { earlier, columns, gap, is_equality }
        })
    }
}

fn have_comparable_cells(a: Type, b: Type) -> bool {
    match (a, b) {
        (Type::Decimal { scale: a, .. }, Type::Decimal { scale: b, .. }) => a == b,
        (a, b) => a == b,
    }
}

/// The two times of `later - earlier`.
fn as_difference(expr: &Expr) -> Option<(&Expr, &Expr)> {
    let ("-", [later, earlier]) = expr.as_call()? else { return None };
    (later.ty == Type::Timestamp && earlier.ty == Type::Timestamp).then_some((later, earlier))
}

/// The microseconds of a constant interval.
fn constant_length(interval: &Expr) -> Option<i64> {
    if interval.ty != Type::Interval || interval.reads(&|_| true) {
        return None;
    }
    let time = Expr::column(0, Type::Timestamp, interval.span);
    Some(as_shifted_column(&call("+", vec![time, interval.clone()], interval.span).ok()?)?.1)
}

/// A time without the constant intervals that are added to it, and their sum.
fn without_shift(mut time: &Expr) -> (&Expr, i64) {
    let mut shift = 0i64;
    loop {
        let (inner, length) = match time.as_call() {
            Some(("+", [inner, length] | [length, inner])) if inner.ty == Type::Timestamp => {
                (inner, constant_length(length))
            }
            Some(("-", [inner, length])) if inner.ty == Type::Timestamp => {
                (inner, constant_length(length).and_then(i64::checked_neg))
            }
            _ => return (time, shift),
        };
        let Some(sum) = length.and_then(|it| it.checked_add(shift)) else { return (time, shift) };
        (time, shift) = (inner, sum);
    }
}
