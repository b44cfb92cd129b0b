//! `GROUP BY`, and its older window syntax: `GROUP BY TUMBLE(ts, size)` with `TUMBLE_START(…)`.
//!
//! A `SELECT`'s expressions are first bound over its `FROM`, with stand-ins for the values that
//! later nodes will compute. Once all are known, the nodes are added and the stand-ins replaced.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{Expr, ExprKind};
use tumblehop_names::keywords::quoted;
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, Relation, Windowing};

use super::context::{AGGREGATES, Aggregated, Allows, BOUNDS, GroupWindow, OVERS, Site};
use super::literals::null;
use super::signature::WindowKind;
use super::state::Binder;
use super::windows::BOUND_NAMES;
use crate::syntax::tree::{self, Call, Element, Grouping};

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
    /// Comes before the selected expressions, which may ask for the window's bounds.
    pub(super) fn group_window(&mut self, group: Option<&Grouping>, site: &mut Site) {
        site.enter(("GROUP BY", Allows::Scalars));
        for key in flattened(group) {
            let Some((kind, call)) = as_window(key) else { continue };
            let span = key.span;
            if site.group_window.is_some() {
                let hint = "Group by the first window in a subquery.";
                self.error(Code::Argument, span, "A GROUP BY has one window at most.", hint);
                continue;
            }
            let mut window =
                GroupWindow { kind, time: null(span), lengths: Vec::new(), windowing: None, span };
            match &call.args[..] {
                [time, lengths @ ..] if kind.takes(lengths.len()) => {
                    window.time = self.scalar(time, site);
                    self.check_time(site.scope.node, &window.time);
                    let lengths: Vec<_> = lengths.iter().collect();
                    window.lengths = self.lengths(kind, &lengths, site.scope, span);
                    window.windowing = self.windowing(kind, &lengths, &window.lengths, span);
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
            site.group_window = Some(window);
            for bound in [BOUNDS, BOUNDS + 1] {
                site.add_key(Expr::column(bound, Type::Timestamp, span));
            }
        }
    }

    pub(super) fn group_keys(
        &mut self,
        group: Option<&Grouping>,
        items: &[(String, Expr)],
        site: &mut Site,
    ) {
        site.enter(("GROUP BY", Allows::Scalars));
        for key in flattened(group).filter(|key| as_window(key).is_none()) {
            let key = self.by_position(key, items, site).unwrap_or_else(|| self.scalar(key, site));
            if self.fits(site.keys.len(), key.span) && self.spend(site.keys.len(), key.span) {
                site.add_key(key);
            }
        }
        if matches!(group, Some(Grouping::All)) {
            let plain = items.iter().filter(|(_, expr)| Allows::needed_by(expr) == Allows::Scalars);
            plain
                .filter(|(_, expr)| expr.reads(&|_| true))
                .for_each(|(_, expr)| site.add_key(expr.clone()));
        }
    }

    /// Makes an expression over the `FROM` one over the groups. With `is_sound` false, the keys have
    /// drawn an error, and a column that is not among them may well have been meant to be.
    pub(super) fn regroup(
        &mut self,
        expr: &mut Expr,
        is_whole: bool,
        is_sound: bool,
        site: &mut Site,
    ) {
        // A constant that is a key stays a constant inside a call, which may need it to be one.
        let may_be_key =
            (is_whole || expr.as_literal().is_none()) && self.spend(site.keys.len(), expr.span);
        if may_be_key && let Some(key) = site.keys.position(expr) {
            expr.kind = ExprKind::Column(key);
            return;
        }
        match &mut expr.kind {
            ExprKind::Call(_, args) => {
                for arg in args {
                    self.regroup(arg, false, is_sound, site);
                }
            }
            ExprKind::Column(position) if *position < AGGREGATES => {
                self.ungrouped(expr, is_sound, site)
            }
            ExprKind::Column(position) if *position < OVERS => {
                *position = *position - AGGREGATES + site.keys.len()
            }
            _ => {}
        }
    }

    #[inline(never)]
    fn ungrouped(&mut self, column: &mut Expr, is_sound: bool, site: &mut Site) {
        let (span, own) = (column.span, core::mem::replace(column, null(column.span)));
        let Some(field) =
            own.as_column().and_then(|at| self.columns(site.scope.node).get(at)).cloned()
        else {
            return;
        };
        if self.element != Element::Table {
            let (function, order) = (Aggregate::Last, Vec::new());
            let call = AggregateCall {
                function,
                argument: Some(own),
                distinct: false,
                filter: None,
                order,
            };
            *column = site.gather(Aggregated { call, column: field, is_unsettled: false }, span);
            self.regroup(column, false, is_sound, site);
        } else if is_sound {
            let message =
                format!("`{}` is neither in GROUP BY nor inside an aggregate.", field.name);
            let named = site.scope.columns.iter().find(|it| Some(it.position) == own.as_column());
            let written = named.map_or_else(|| quoted(&field.name), |it| site.scope.spell(it));
            let hint = format!("Add it to GROUP BY, or use an aggregate such as MAX({written}).");
            self.error(Code::Grouping, span, &message, &hint);
        }
    }

    /// Adds the node that groups the rows of `from`.
    pub(super) fn add_groups(&mut self, mut from: NodeId, site: &mut Site, span: Span) -> NodeId {
        let mut keys = site.keys.take();
        let (mut calls, mut results) = (Vec::new(), Vec::new());
        for Aggregated { call, column, .. } in site.aggregates.take() {
            calls.push(call);
            results.push(column);
        }
        if let Some(window) = site.group_window.take() {
            from = self.add_group_window(from, window, &keys);
            let start = self.columns(from).len() - BOUND_NAMES.len();
            let placed = |at: usize| at.checked_sub(BOUNDS).map_or(at, |bound| start + bound);
            let in_calls = calls.iter_mut().flat_map(|call| {
                let order = call.order.iter_mut().map(|key| &mut key.expr);
                call.argument.iter_mut().chain(&mut call.filter).chain(order)
            });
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
        self.add(Relation::Aggregate { from, keys, calls }, columns, span)
    }

    /// The other keys are a session's. What is no column yet is computed first.
    fn add_group_window(&mut self, from: NodeId, window: GroupWindow, keys: &[Expr]) -> NodeId {
        let mut items = self.every_column(from, window.span);
        let mut position = |expr: &Expr| {
            expr.as_column().unwrap_or_else(|| {
                items.push((self.source_text(expr.span).to_string(), expr.clone()));
                items.len() - 1
            })
        };
        let time = position(&window.time);
        let is_session_key =
            |key: &&Expr| window.kind == WindowKind::Session && !key.reads(&|at| at >= BOUNDS);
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
