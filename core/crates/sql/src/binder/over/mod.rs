//! Binds functions with `OVER`: ranks, `LAG`, `LEAD`, and aggregates over frames.

mod frames;

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names};
use tumblehop_plan::{Aggregate, Frame, NodeId, OverCall, Relation};

use super::aggregates::is_aggregate;
use super::context::{BoundOverCall, ExprClass, ExprContext};
use super::literals::null;
use super::state::{ALLOCATION_COST, Binder};
use crate::syntax::tree::{Call, Over};

/// The functions that require `OVER`.
pub const OVER_NAMES: &str =
    "ROW_NUMBER RANK DENSE_RANK PERCENT_RANK CUME_DIST NTILE LAG LEAD NTH_VALUE";

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn over(
        &mut self,
        call: &Call,
        over: &Over,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if !self.check_allowed(ExprClass::Over, span, context)
            || !self.check_column_limit(context.overs.len(), span)
        {
            return null(span);
        }
        let outside = context.enter(("another function with OVER", ExprClass::Aggregate));
        let over_call = self.over_call(call, over, span, context);
        context.enter(outside);
        self.charge(context.overs.len(), span);
        over_call.map_or_else(|| null(span), |over_call| context.register_over_call(over_call))
    }

    fn over_call(
        &mut self,
        call: &Call,
        over: &Over,
        span: Span,
        context: &mut ExprContext,
    ) -> Option<BoundOverCall> {
        let (mut partition, mut order, mut frame) = (Vec::new(), Vec::new(), None);
        // A named window may build on one that is named before it.
        let (mut next, mut named) = (Some(over), context.named_windows);
        while let Some(over) = next.take() {
            if partition.is_empty() {
                partition = self.scalars(&over.partition, context);
            }
            if order.is_empty() {
                order = self.sort_keys(&over.order, context);
            }
            frame = frame.or(over.frame.as_deref());
            let Some(base) = &over.base else { break };
            let known: Vec<&str> = named.iter().map(|(name, _)| name.text.as_str()).collect();
            let Some(position) = names::find(&base.text, known.iter().copied()).position() else {
                let hint = "Define it after HAVING, as in WINDOW w AS (PARTITION BY …).";
                self.report_unknown_name(Code::Argument, "window", base, &known, hint);
                return None;
            };
            // A named window is bound again for each use, so the budget is charged as for a copy.
            let Over { partition, order, frame, .. } = &named[position].1;
            let written = partition.iter().chain(order.iter().map(|key| &key.value));
            let spans = written.map(|expr| expr.span).chain(frame.iter().map(|frame| frame.span));
            let length: usize = spans.map(|span| span.end - span.start).sum();
            if !self.charge(known.len() + length * ALLOCATION_COST, span) {
                return None;
            }
            (next, named) = (Some(&named[position].1), &named[..position]);
        }
        self.check_column_limit(partition.len().max(order.len()), span);
        let frame = frame.map_or(Some(Frame::DEFAULT), |frame| self.frame(frame, &order))?;
        let (call, ty) = if is_aggregate(&call.name.text) {
            let mut aggregate = self.aggregate_call(call, span, context)?;
            let reads_order = matches!(
                aggregate.call.function,
                Aggregate::First | Aggregate::Last | Aggregate::StringAgg { .. }
            );
            if reads_order && aggregate.call.order.is_empty() {
                aggregate.call.order.clone_from(&order);
            }
            if frame == Frame::WHOLE {
                order.clear();
            }
            (OverCall::Aggregate(Box::new(aggregate.call), frame), aggregate.column.ty)
        } else {
            self.rank_or_offset_call(call, frame, span, context)?
        };
        Some(BoundOverCall {
            partition,
            order,
            call,
            column: Field::new(self.source_text(span), ty),
            span,
        })
    }

    fn rank_or_offset_call(
        &mut self,
        call: &Call,
        frame: Frame,
        span: Span,
        context: &mut ExprContext,
    ) -> Option<(OverCall, Type)> {
        let (name, ignores_nulls) = (call.name.text.as_str(), call.ignore_nulls);
        if ignores_nulls && !matches!(name, "LAG" | "LEAD" | "NTH_VALUE") {
            let hint = "Leave those rows out with WHERE.";
            self.unsupported(&format!("IGNORE NULLS on {name}"), hint, span);
            return None;
        }
        let is_plain =
            !call.star && !call.distinct && call.filter.is_none() && call.order.is_empty();
        let takes = match (name, &call.args[..]) {
            _ if !is_plain => "no *, DISTINCT or FILTER",
            ("ROW_NUMBER", []) => return Some((OverCall::RowNumber, Type::BigInt)),
            ("RANK", []) => return Some((OverCall::Rank, Type::BigInt)),
            ("DENSE_RANK", []) => return Some((OverCall::DenseRank, Type::BigInt)),
            ("PERCENT_RANK", []) => return Some((OverCall::PercentRank, Type::Double)),
            ("CUME_DIST", []) => return Some((OverCall::CumeDist, Type::Double)),
            ("NTILE", [buckets]) => {
                let buckets =
                    self.constant_count(buckets, 1, Code::Argument, "The number of buckets")?;
                return Some((OverCall::Ntile(buckets), Type::BigInt));
            }
            ("NTH_VALUE", [value, n]) => {
                let value = self.scalar(value, context);
                let n = self.constant_count(n, 1, Code::Argument, "The position")? as i64;
                let ty = value.ty;
                return Some((OverCall::NthValue { value, n, ignores_nulls, frame }, ty));
            }
            ("LAG" | "LEAD", [value, rest @ ..]) if rest.len() <= 2 => {
                let mut value = self.scalar(value, context);
                let mut default =
                    rest.get(1).map_or_else(|| null(span), |default| self.scalar(default, context));
                let ty = self.unify(&mut [&mut value, &mut default], "The value and its default");
                let distance = match rest.first() {
                    Some(distance) => {
                        self.constant_count(distance, 0, Code::Argument, "The distance")?
                    }
                    None => 1,
                };
                let offset = distance as i64 * if name == "LAG" { -1 } else { 1 };
                return Some((OverCall::LagOrLead { value, offset, default, ignores_nulls }, ty));
            }
            ("LAG" | "LEAD", _) => "a value, and optionally a distance and a default",
            ("NTILE", _) => "a number of buckets",
            ("NTH_VALUE", _) => "a value and a position",
            _ => "no arguments",
        };
        self.error(
            Code::Argument,
            span,
            &format!("{name} takes {takes}."),
            "To order the rows, put ORDER BY inside OVER (…).",
        );
        None
    }

    /// Adds a node for each distinct `OVER`. Returns the last, and where each call's column is.
    pub(super) fn add_overs(
        &mut self,
        mut from: NodeId,
        overs: &[BoundOverCall],
    ) -> (NodeId, Vec<usize>) {
        let mut positions = vec![usize::MAX; overs.len()];
        for (index, first) in overs.iter().enumerate() {
            if positions[index] != usize::MAX || self.budget == 0 {
                continue;
            }
            let (mut columns, mut calls) = (self.columns(from).to_vec(), Vec::new());
            for (index, over) in
                overs.iter().enumerate().filter(|(_, over)| over.shares_window(first))
            {
                positions[index] = columns.len();
                columns.push(over.column.clone());
                calls.push(over.call.clone());
            }
            let (partition, order) = (first.partition.clone(), first.order.clone());
            from = self.add_node(
                Relation::Over { from, partition, order, calls },
                columns,
                first.span,
            );
        }
        (from, positions)
    }
}
