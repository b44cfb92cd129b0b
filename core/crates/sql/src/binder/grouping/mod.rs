//! Binds `GROUP BY`, and its older window syntax, `GROUP BY TUMBLE(ts, size)`.
//!
//! A `SELECT`'s expressions are first bound over its `FROM`, with placeholders for the values that
//! later nodes will compute. Once all are known, the nodes are added and the placeholders replaced.

mod dialects;
mod fill;

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_names::keywords::quoted;
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, Relation, Windowing};

use super::context::{
    AGGREGATE_PLACEHOLDERS, BOUND_PLACEHOLDERS, BoundAggregate, ExprClass, ExprContext,
    GroupWindow, OVER_PLACEHOLDERS,
};
use super::literals::null;
use super::signature::WindowKind;
use super::state::Binder;
use super::windows::BOUND_NAMES;
use crate::syntax::tree::{self, Call, Element, Grouping};

/// What a `SELECT` has collected about its `GROUP BY`, beside the keys.
#[derive(Default)]
pub struct GroupingContext {}

/// The name of the column that holds the time of a ksqlDB record. `*` leaves it out.
pub const RECORD_TIME: &str = "ROWTIME as TIMESTAMP";

/// The expressions of a `GROUP BY`, with `(a, b)` taken as `a, b`.
fn flattened(group: Option<&Grouping>) -> impl Iterator<Item = &tree::Expr> {
    let keys = if let Some(Grouping::By(keys)) = group { &keys[..] } else { &[] };
    keys.iter().flat_map(|key| match &*key.kind {
        tree::ExprKind::Tuple(keys) => keys,
        _ => core::slice::from_ref(key),
    })
}

fn as_window(key: &tree::Expr) -> Option<(WindowKind, &Call)> {
    let tree::ExprKind::Call(call) = &*key.kind else { return None };
    Some((WindowKind::named(&call.name.text)?, call))
}

impl Binder<'_> {
    /// Binds the window in `GROUP BY`. This runs before the select list, which may use its bounds.
    pub(super) fn group_window(&mut self, group: Option<&Grouping>, context: &mut ExprContext) {
        context.enter(("GROUP BY", ExprClass::Scalar));
        for key in flattened(group) {
            let Some((kind, call)) = as_window(key) else { continue };
            let span = key.span;
            if context.group_window.is_some() {
                let hint = "Group by the first window in a subquery.";
                self.error(Code::Argument, span, "A GROUP BY has one window at most.", hint);
                continue;
            }
            let mut window =
                GroupWindow { kind, time: null(span), lengths: Vec::new(), windowing: None, span };
            match &call.args[..] {
                [time, lengths @ ..] if kind.takes(lengths.len()) => {
                    window.time = self.scalar(time, context);
                    self.check_time(context.scope.node, &window.time);
                    let lengths: Vec<_> = lengths.iter().collect();
                    let values = self.window_lengths(kind, &lengths, false, context.scope, span);
                    window.windowing = self.windowing(kind, &lengths, &values, None, context.scope);
                    window.lengths = values.iter().map(|&it| Some(it?.length_range()[0])).collect();
                }
                _ => {
                    let message = format!(
                        "In GROUP BY, {} takes a time and then {}.",
                        kind.name(),
                        kind.lengths_in_words()
                    );
                    self.error(
                        Code::Argument,
                        span,
                        &message,
                        "An example is TUMBLE(ts, INTERVAL '1' MINUTE).",
                    );
                }
            }
            context.group_window = Some(window);
            for bound in [BOUND_PLACEHOLDERS, BOUND_PLACEHOLDERS + 1] {
                context.add_key(Expr::column(bound, Type::Timestamp, span));
            }
        }
    }

    pub(super) fn group_keys(
        &mut self,
        group: Option<&Grouping>,
        items: &[(String, Expr)],
        context: &mut ExprContext,
    ) {
        context.enter(("GROUP BY", ExprClass::Scalar));
        for key in flattened(group).filter(|key| as_window(key).is_none()) {
            let key = self
                .item_by_position(key, items, context)
                .unwrap_or_else(|| self.scalar(key, context));
            if self.check_column_limit(context.keys.len(), key.span)
                && self.charge(context.keys.len(), key.span)
            {
                context.add_key(key);
            }
        }
        if matches!(group, Some(Grouping::All)) {
            let plain = items.iter().filter(|(_, expr)| ExprClass::of(expr) == ExprClass::Scalar);
            plain
                .filter(|(_, expr)| expr.reads(&|_| true))
                .for_each(|(_, expr)| context.add_key(expr.clone()));
        }
    }

    /// Rewrites an expression over the `FROM` as one over the aggregate's output. Without
    /// `is_error_free` the keys had an error, so a column that is not among them is not reported.
    pub(super) fn rewrite_over_groups(
        &mut self,
        expr: &mut Expr,
        is_whole: bool,
        is_error_free: bool,
        context: &mut ExprContext,
    ) {
        // A constant that is a key stays a constant inside a call, which may need it to be one.
        let may_be_key =
            (is_whole || expr.as_literal().is_none()) && self.charge(context.keys.len(), expr.span);
        if may_be_key && let Some(key) = context.keys.position(expr) {
            expr.kind = ExprKind::Column(key);
            return;
        }
        match &mut expr.kind {
            ExprKind::Call(_, args) => {
                for arg in args {
                    self.rewrite_over_groups(arg, false, is_error_free, context);
                }
            }
            ExprKind::Column(position) if *position < AGGREGATE_PLACEHOLDERS => {
                self.handle_ungrouped_column(expr, is_error_free, context)
            }
            ExprKind::Column(position) if *position < OVER_PLACEHOLDERS => {
                *position = *position - AGGREGATE_PLACEHOLDERS + context.keys.len()
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn handle_ungrouped_column(
        &mut self,
        column: &mut Expr,
        is_error_free: bool,
        context: &mut ExprContext,
    ) {
        let (span, own) = (column.span, core::mem::replace(column, null(column.span)));
        let Some(field) =
            own.as_column().and_then(|at| self.columns(context.scope.node).get(at)).cloned()
        else {
            return;
        };
        if self.element != Element::Table {
            let call = AggregateCall::new(Aggregate::Last, Some(own));
            *column = context.register_aggregate(
                BoundAggregate { call, column: field, is_type_pending: false },
                span,
            );
            self.rewrite_over_groups(column, false, is_error_free, context);
        } else if is_error_free {
            let message =
                format!("`{}` is neither in GROUP BY nor inside an aggregate.", field.name);
            let named =
                context.scope.columns.iter().find(|it| Some(it.position) == own.as_column());
            let written = named.map_or_else(|| quoted(&field.name), |it| context.scope.spell(it));
            let hint = format!("Add it to GROUP BY, or use an aggregate such as MAX({written}).");
            self.error(Code::Grouping, span, &message, &hint);
        }
    }

    /// Adds the node that groups the rows of `from`.
    pub(super) fn add_aggregate(
        &mut self,
        mut from: NodeId,
        context: &mut ExprContext,
        span: Span,
    ) -> NodeId {
        let mut keys = context.keys.take();
        let (mut calls, mut results) = (Vec::new(), Vec::new());
        for BoundAggregate { call, column, .. } in context.aggregates.take() {
            calls.push(call);
            results.push(column);
        }
        if let Some(window) = context.group_window.take() {
            from = self.add_group_window(from, window, &keys);
            let start = self.columns(from).len() - BOUND_NAMES.len();
            let placed =
                |at: usize| at.checked_sub(BOUND_PLACEHOLDERS).map_or(at, |bound| start + bound);
            let in_calls = calls.iter_mut().flat_map(AggregateCall::expressions_mut);
            keys.iter_mut().chain(in_calls).for_each(|expr| *expr = expr.remap(&placed));
        } else {
            self.note_shared_sessions(from, &keys);
        }
        let name = |key: &Expr| {
            key.as_column().map_or(self.source_text(key.span), |at| &self.columns(from)[at].name)
        };
        let mut columns: Vec<Field> =
            keys.iter().map(|key| Field::new(name(key), key.ty)).collect();
        columns.append(&mut results);
        self.add_node(Relation::Aggregate { from, keys, calls }, columns, span)
    }

    /// Adds the node for a window in `GROUP BY`, after a projection of any of its arguments that is
    /// not a plain column. A session is partitioned by the other group keys.
    fn add_group_window(&mut self, from: NodeId, window: GroupWindow, keys: &[Expr]) -> NodeId {
        let mut items = self.identity_projection(from, window.span);
        let mut position = |expr: &Expr| {
            expr.as_column().unwrap_or_else(|| {
                items.push((self.source_text(expr.span).to_string(), expr.clone()));
                items.len() - 1
            })
        };
        let time = position(&window.time);
        let is_session_key = |key: &&Expr| {
            window.kind == WindowKind::Session && !key.reads(&|at| at >= BOUND_PLACEHOLDERS)
        };
        let keys = keys.iter().filter(is_session_key).map(position).collect();
        let from = self.project(from, items, window.span);
        self.add_window(from, Some(time), window.windowing, keys, window.span)
    }

    fn note_shared_sessions(&mut self, from: NodeId, keys: &[Expr]) {
        for key in keys {
            let read = core::cell::Cell::new(0);
            if !key.reads(&|column| read.replace(column) < usize::MAX) {
                continue;
            }
            for (node, column) in self.lineage(from, read.get(), key.span) {
                let columns = self.columns(node);
                match &self.bound.plan.nodes[node].relation {
                    Relation::Aggregate { .. } => break,
                    Relation::Window { windowing: Windowing::Session(_), keys, .. }
                        if keys.is_empty() && column + BOUND_NAMES.len() < columns.len() =>
                    {
                        let name = &columns[column].name;
                        let message = format!(
                            "This SESSION has no key, so all values of `{name}` share its sessions."
                        );
                        let hint = format!(
                            "For separate sessions for each value, add DESCRIPTOR({}) before the gap.",
                            quoted(name)
                        );
                        return self.report(
                            Diagnostic::note(Code::Argument, message).at(key.span).with_hint(hint),
                        );
                    }
                    _ => {}
                }
            }
        }
    }
}
