//! Binds `PROCTIME()`, `NOW()` and its like, and `CURRENT_WATERMARK`.
//!
//! Such a call is first bound as a placeholder. The node whose expressions have one then gets a
//! [`Relation::CurrentTime`] below it, and the placeholder becomes that node's column.
//!
//! A placeholder is a `COALESCE` of a marker column, so that nothing takes it for a constant or for
//! a real column. That of `CURRENT_WATERMARK` has the time column as a second argument.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_names::keywords::is_among;
use tumblehop_plan::passes::{as_clock_comparisons, is_arrival_time};
use tumblehop_plan::{AggregateCall, CurrentTime, Input, NodeId, Relation, Windowing};

use super::context::{BoundOverCall, ExprContext};
use super::literals::null;
use super::state::Binder;
use crate::syntax::tree::{self, Call};

/// The marker columns.
const ARRIVAL: usize = Input::PROCTIME;
const NOW: usize = ARRIVAL + 1;
const WATERMARK: usize = ARRIVAL + 2;

const NOW_NAMES: &str = "NOW CURRENT_TIMESTAMP CURRENT_ROW_TIMESTAMP LOCALTIMESTAMP CURRENT_DATE";

/// The clauses that have a row, and so a moment at which it comes.
const CLAUSES: &str = "SELECT,WHERE,GROUP BY,HAVING,QUALIFY,ORDER BY,DISTINCT ON,another aggregate,\
    another function with OVER,FOR SYSTEM_TIME AS OF,a computed column";

pub fn is_current_time(column: usize) -> bool {
    (ARRIVAL..=WATERMARK).contains(&column)
}

impl Binder<'_> {
    /// `None` if the call is to no such function.
    #[inline(never)]
    pub(super) fn current_time_call(
        &mut self,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        let name = call.name.text.as_str();
        let is_watermark = name == "CURRENT_WATERMARK";
        if !is_watermark && name != "PROCTIME" && !is_among(name, NOW_NAMES) {
            return None;
        }
        let is_plain = !(call.star || call.distinct)
            && (call.filter.is_none() && call.over.is_none() && call.order.is_empty());
        let is_precision = |it: &tree::Expr| matches!(it.as_literal(), Some(Value::BigInt(0..=9)));
        let takes = match &call.args[..] {
            [time] if is_plain && is_watermark => {
                let time = self.scalar(time, context);
                return Some(self.current_watermark(time, span, context));
            }
            _ if is_watermark => "one column, which has a watermark",
            [] if is_plain => return Some(self.current_time(name, span, context)),
            [precision] if is_plain && name.ends_with("STAMP") && is_precision(precision) => {
                return Some(self.current_time(name, span, context));
            }
            _ => "no arguments",
        };
        let hint = format!("Write {name}({}).", if is_watermark { "ts" } else { "" });
        self.error(Code::Argument, span, &format!("{name} takes {takes}."), &hint);
        Some(null(span))
    }

    /// A function of the clock, by its name in capitals.
    pub(super) fn current_time(&mut self, name: &str, span: Span, context: &ExprContext) -> Expr {
        let marker = match name {
            "PROCTIME" => ARRIVAL,
            _ if !is_among(name, NOW_NAMES) => return self.call_function(name, Vec::new(), span),
            _ if self.settings.flink => ARRIVAL,
            _ => NOW,
        };
        let time =
            self.placeholder(name, vec![Expr::column(marker, Type::Timestamp, span)], context);
        if name == "CURRENT_DATE" { self.cast(time, Type::Date) } else { time }
    }

    fn current_watermark(&mut self, time: Expr, span: Span, context: &ExprContext) -> Expr {
        if context.clause == "a computed column" {
            self.unsupported(
                "CURRENT_WATERMARK in a computed column",
                "Select it in a view.",
                span,
            );
        } else if time.ty == Type::Timestamp {
            let marker = Expr::column(WATERMARK, Type::Timestamp, span);
            return self.placeholder("CURRENT_WATERMARK", vec![marker, time], context);
        } else if time.ty != Type::Null {
            let message = format!("CURRENT_WATERMARK needs a TIMESTAMP, but this is {}.", time.ty);
            self.error(Code::Type, time.span, &message, "Name the column that has the watermark.");
        }
        null(span)
    }

    fn placeholder(&mut self, name: &str, args: Vec<Expr>, context: &ExprContext) -> Expr {
        let span = args[0].span;
        if CLAUSES.split(',').any(|clause| clause == context.clause) {
            return self.call_function("COALESCE", args, span);
        }
        let (place, hint) = match context.clause {
            "ON" | "MATCH_CONDITION" => {
                ("in the condition of a join", "Move that part of the condition to WHERE.")
            }
            "VALUES" => ("in VALUES", "Write the time, or declare a column AS PROCTIME()."),
            _ => ("in place of a constant", "Write the value, or pass it as a :parameter."),
        };
        self.unsupported(&format!("{name} {place}"), hint, span);
        null(span)
    }

    /// Makes a computed column read the clock as the plan's inputs do.
    pub(super) fn in_computed_column(expr: &mut Expr) {
        for placeholder in placeholders(vec![expr]) {
            placeholder.kind = ExprKind::Column(Input::PROCTIME);
        }
    }

    /// Whether `time`, which reads the columns of `node`, is a row's arrival.
    pub(super) fn is_processing_time(&mut self, node: NodeId, time: &Expr) -> bool {
        let Some(column) = time.as_column() else {
            return matches!(marker(time), Some(ARRIVAL | NOW));
        };
        self.charge(node, time.span) && is_arrival_time(&self.bound.plan, node, column)
    }

    /// Reads the times for the rest of a `SELECT` at once, so that an `OVER` or a `LIMIT` that
    /// changes a row does not change its time.
    pub(super) fn add_current_times_before(
        &mut self,
        from: NodeId,
        overs: &mut [BoundOverCall],
        later: &mut [&mut Expr],
    ) -> NodeId {
        let in_overs = overs.iter_mut().flat_map(BoundOverCall::exprs);
        self.add_current_times(from, in_overs.chain(later.iter_mut().map(|it| &mut **it)).collect())
    }

    /// `relation`, once it has no placeholder.
    #[inline(never)]
    pub(super) fn with_current_times(&mut self, mut relation: Relation) -> Relation {
        let others = match &mut relation {
            Relation::Project { from, exprs } => {
                *from = self.add_current_times(*from, exprs.iter_mut().collect());
                Vec::new()
            }
            Relation::Aggregate { from, keys, calls } => {
                let in_calls = calls.iter_mut().flat_map(AggregateCall::expressions_mut);
                *from = self.add_current_times(*from, keys.iter_mut().chain(in_calls).collect());
                Vec::new()
            }
            Relation::Join { condition, .. } => condition.iter_mut().collect(),
            Relation::Sort { order, .. } => order.iter_mut().map(|key| &mut key.expr).collect(),
            _ => Vec::new(),
        };
        for placeholder in placeholders(others) {
            let feature = "The current time in the condition of a join or the order of a UNION";
            self.unsupported(feature, "Use it in a SELECT or WHERE of its own.", placeholder.span);
            *placeholder = null(placeholder.span);
        }
        relation
    }

    /// The rows of `from` that meet a condition with placeholders.
    #[inline(never)]
    pub(super) fn filter_by_current_time(&mut self, from: NodeId, condition: &Expr) -> NodeId {
        let (span, same_columns) = (condition.span, self.identity_projection(from, condition.span));
        // The terms without a time go first, where a join or a top-N can make use of them.
        let (mut timed, mut plain) = (Vec::new(), Vec::new());
        for term in condition.conjuncts() {
            if term.reads(&is_current_time) { &mut timed } else { &mut plain }.push(term.clone());
        }
        let plain = self.conjunction(plain, span);
        let mut node = self.filter(from, plain);
        let Some(mut condition) = self.conjunction(timed, span) else { return node };

        let (mut pending, mut moving, mut on_arrival) =
            (vec![&mut condition], Vec::new(), Vec::new());
        while let Some(expr) = pending.pop() {
            if as_clock_comparisons(expr, &|column| column == NOW).is_some() {
                for placeholder in placeholders(vec![expr]) {
                    let is_now = marker(placeholder) == Some(NOW);
                    if is_now { &mut moving } else { &mut on_arrival }.push(placeholder);
                }
            } else if marker(expr).is_some() {
                on_arrival.push(expr);
            } else if let ExprKind::Call(_, args) = &mut expr.kind {
                pending.extend(args);
            }
        }
        node = self.add_current_times(node, on_arrival);
        if let Some(first) = moving.first() {
            let clock = self.columns(node).len();
            node = self.add_current_time(node, CurrentTime::Clock, first.span);
            moving.into_iter().for_each(|now| now.kind = ExprKind::Column(clock));
        }
        node = self.filter(node, Some(condition));
        self.project(node, same_columns, span)
    }

    /// Adds a column to `from` for each time that `exprs` read on arrival, and makes them read that.
    fn add_current_times(&mut self, mut from: NodeId, exprs: Vec<&mut Expr>) -> NodeId {
        let (width, mut added) = (self.columns(from).len(), Vec::new());
        for placeholder in placeholders(exprs) {
            let span = placeholder.span;
            let time = match placeholder.as_call().and_then(|(_, args)| args.get(1)) {
                None => CurrentTime::Arrival,
                Some(time) => match time.as_column().filter(|&column| column < width) {
                    Some(column) => CurrentTime::Watermark(column),
                    None => {
                        let feature = "CURRENT_WATERMARK of a value that this SELECT computes";
                        self.unsupported(feature, "Compute it in a subquery.", span);
                        CurrentTime::Arrival
                    }
                },
            };
            let position = added.iter().position(|&known| known == time).unwrap_or_else(|| {
                from = self.add_below_windows(from, time, span);
                added.push(time);
                added.len() - 1
            });
            placeholder.kind = ExprKind::Column(width + position);
        }
        from
    }

    /// Adds the column before fixed windows, if `from` is those or a filter on them, so that a
    /// `GROUP BY` still finds its table function.
    fn add_below_windows(&mut self, from: NodeId, time: CurrentTime, span: Span) -> NodeId {
        let nodes = &self.bound.plan.nodes;
        let (windows, condition) = match &nodes[from].relation {
            Relation::Filter { from, condition } => (*from, Some(condition.clone())),
            _ => (from, None),
        };
        let mut relation = nodes[windows].relation.clone();
        let Relation::Window { from: rows, windowing: Windowing::Fixed(_), .. } = &mut relation
        else {
            return self.add_current_time(from, time, span);
        };
        let (width, call) = (self.columns(*rows).len(), nodes[windows].span);
        if matches!(time, CurrentTime::Watermark(column) if column >= width) {
            return self.add_current_time(from, time, span);
        }
        *rows = self.add_current_time(*rows, time, span);
        let columns = [self.columns(*rows), &self.columns(windows)[width..]].concat();
        let windows = self.add_node(relation, columns, call);
        let mut items = self.identity_projection(windows, span);
        items[width..].rotate_left(1);
        let node = self.project(windows, items, span);
        self.filter(node, condition)
    }

    fn add_current_time(&mut self, from: NodeId, time: CurrentTime, span: Span) -> NodeId {
        let mut columns = self.columns(from).to_vec();
        columns.push(Field::new(self.source_text(span), Type::Timestamp));
        self.add_node(Relation::CurrentTime { from, time }, columns, span)
    }
}

/// Set if `expr` is a placeholder.
fn marker(expr: &Expr) -> Option<usize> {
    expr.as_call()?.1.first()?.as_column().filter(|&column| is_current_time(column))
}

/// By a list rather than by recursion, since an expression may be a thousand levels tall.
fn placeholders(mut pending: Vec<&mut Expr>) -> Vec<&mut Expr> {
    let mut found = Vec::new();
    while let Some(expr) = pending.pop() {
        if marker(expr).is_some() {
            found.push(expr);
        } else if let ExprKind::Call(_, args) = &mut expr.kind {
            pending.extend(args);
        }
    }
    found
}
