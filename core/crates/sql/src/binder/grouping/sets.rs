//! Binds grouping sets and `GROUPING`.
//!
//! Each set is an aggregate of its own, and the result is their union. So a set that has a window's
//! bounds is fused with the window, becomes final and frees its state, whatever the others do.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{Key, NodeId, Relation};

use super::GROUPING_PLACEHOLDERS;
use super::windows::bound_placeholder;
use crate::binder::constants::cost_and_height;
use crate::binder::context::{ExprClass, ExprContext};
use crate::binder::literals::{literal, null};
use crate::binder::state::Binder;
use crate::syntax::tree::Call;

/// The result has a bit for each, and is a BIGINT.
const MAX_GROUPING_ARGUMENTS: usize = 63;

impl Binder<'_> {
    /// `sets` have positions among the written keys, and each of those stands for the bound keys at
    /// its `positions`. A key that was not written, such as a `WINDOW` clause's, is in every set.
    pub(super) fn grouping_sets(
        &mut self,
        sets: &[Vec<usize>],
        is_distinct: bool,
        positions: &[Vec<usize>],
        context: &mut ExprContext,
    ) {
        for set in sets {
            let mut is_omitted = vec![false; context.keys.len()];
            positions.iter().flatten().for_each(|&key| is_omitted[key] = true);
            set.iter().flat_map(|&it| &positions[it]).for_each(|&key| is_omitted[key] = false);
            let omitted = (0..is_omitted.len()).filter(|&key| is_omitted[key]).collect();
            if !(is_distinct && context.grouping.omitted_keys.contains(&omitted)) {
                context.grouping.omitted_keys.push(omitted);
            }
        }
    }

    /// A placeholder for `GROUPING(keys)` or `GROUPING_ID(keys)`, which are the same.
    pub(super) fn grouping_call(
        &mut self,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if !self.check_allowed(ExprClass::Aggregate, span, context) {
            return null(span);
        }
        if !context.grouping.has_group_by {
            let message = format!("{} needs a GROUP BY.", call.name.text);
            self.error(Code::Grouping, span, &message, "Add one, such as GROUP BY ROLLUP (a, b).");
            return null(span);
        }
        let errors_before = self.error_count;
        let outside = context.enter(("GROUPING", ExprClass::Scalar));
        let mut args = Vec::new();
        for arg in &call.args {
            let is_window = arg.as_name().is_some_and(|name| context.is_spark_window(name));
            args.push(if is_window {
                bound_placeholder(0, arg.span)
            } else {
                self.scalar(arg, context)
            });
        }
        context.enter(outside);
        let calls = &mut context.grouping.grouping_calls;
        if self.error_count > errors_before || !self.check_column_limit(calls.len(), span) {
            return null(span);
        }
        let position = calls.iter().position(|other| *other == args).unwrap_or_else(|| {
            calls.push(args);
            calls.len() - 1
        });
        Expr::column(GROUPING_PLACEHOLDERS + position, Type::BigInt, span)
    }

    /// The positions of a call's arguments among the keys. As in Spark, none stands for all.
    fn grouping_arguments(
        &mut self,
        args: &[Expr],
        context: &ExprContext,
        span: Span,
    ) -> Vec<usize> {
        let mut keys = if args.is_empty() { context.grouping.written_keys.clone() } else { vec![] };
        for arg in args {
            let Some(key) = context.keys.position(arg) else {
                let message = "GROUPING takes only keys of the GROUP BY.";
                self.error(Code::Grouping, arg.span, message, "Write the key as it stands there.");
                continue;
            };
            keys.push(key);
        }
        if keys.len() > MAX_GROUPING_ARGUMENTS {
            let message = "GROUPING has more keys than the limit of 63.";
            let span = args.last().map_or(span, |last| last.span);
            self.error(Code::Limit, span, message, "Split it into several calls.");
            keys.clear();
        }
        keys
    }

    /// The last column is the number of the set, which with the keys tells the rows apart.
    #[inline(never)]
    pub(super) fn add_grouping_sets(
        &mut self,
        from: NodeId,
        context: &ExprContext,
        span: Span,
    ) -> NodeId {
        let (grouping, all_keys) = (&context.grouping, &context.keys);
        let mut grouping_calls = Vec::new();
        for args in &grouping.grouping_calls {
            grouping_calls.push(self.grouping_arguments(args, context, span));
        }
        let in_calls = context.aggregates.iter().flat_map(|it| it.call.expressions());
        let costs = all_keys.iter().chain(in_calls).map(|expr| cost_and_height(expr).0);
        let cost_of_set = costs.fold(0, usize::saturating_add);
        let plain = [Vec::new()];
        let sets =
            if grouping.omitted_keys.is_empty() { &plain } else { &grouping.omitted_keys[..] };

        let mut branches = Vec::new();
        for (number, omitted) in sets.iter().enumerate() {
            if !self.charge(cost_of_set, span) && number > 0 {
                break;
            }
            let is_omitted = |key: usize| omitted.binary_search(&key).is_ok();
            let kept = all_keys.iter().enumerate().filter(|(key, _)| !is_omitted(*key));
            let keys = kept.map(|(_, key)| key.clone()).collect();
            let aggregate = self.add_grouping_set(from, keys, context, span);
            let mut items = self.identity_projection(aggregate, span);
            for &position in omitted {
                let key = &all_keys[position];
                let absent = Expr::literal(Value::Null, key.ty, span);
                items.insert(position, (self.key_name(from, key).into(), absent));
            }
            let constant = |name: &str, value| (name.into(), literal(Value::BigInt(value), span));
            for (position, keys) in grouping_calls.iter().enumerate() {
                let bits = keys.iter().fold(0, |bits, &key| bits << 1 | i64::from(is_omitted(key)));
                items.insert(all_keys.len() + position, constant("GROUPING", bits));
            }
            items.push(constant("grouping set", number as i64));
            branches.push(self.project(aggregate, items, span));
        }
        self.unite_grouping_sets(branches, all_keys.len(), span)
    }

    pub(super) fn unite_grouping_sets(
        &mut self,
        branches: Vec<NodeId>,
        key_count: usize,
        span: Span,
    ) -> NodeId {
        let first = branches[0];
        if branches.len() == 1 {
            return first;
        }
        let union = self.add_with_same_columns(first, Relation::Union(branches), span);
        let key = (0..key_count).chain([self.columns(union).len() - 1]).collect();
        self.bound.plan.nodes[union].key = Some(Key::declared(union, key));
        union
    }
}
