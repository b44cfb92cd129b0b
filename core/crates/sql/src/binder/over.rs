//! Functions with `OVER`: ranks, neighbours and running aggregates.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names};
use tumblehop_plan::{Aggregate, NodeId, OverCall, Relation};

use super::aggregates::is_aggregate;
use super::context::{Allows, Site, Windowed};
use super::literals::null;
use super::state::{Binder, KEPT};
use crate::syntax::tree::{Call, Over};

/// The functions that are nothing without `OVER`.
pub const OVER_NAMES: &str = "ROW_NUMBER RANK DENSE_RANK LAG LEAD";

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn over(&mut self, call: &Call, over: &Over, span: Span, site: &mut Site) -> Expr {
        if !self.allows(Allows::Overs, span, site) || !self.fits(site.overs.len(), span) {
            return null(span);
        }
        let outside = site.enter(("another function with OVER", Allows::Aggregates));
        let windowed = self.windowed(call, over, span, site);
        site.enter(outside);
        self.spend(site.overs.len(), span);
        windowed.map_or_else(|| null(span), |windowed| site.gather_over(windowed))
    }

    fn windowed(
        &mut self,
        call: &Call,
        over: &Over,
        span: Span,
        site: &mut Site,
    ) -> Option<Windowed> {
        let (mut partition, mut order, mut whole) = (Vec::new(), Vec::new(), false);
        // A named window may build on one that is named before it.
        let (mut next, mut named) = (Some(over), site.named_windows);
        while let Some(over) = next.take() {
            if partition.is_empty() {
                partition = self.scalars(&over.partition, site);
            }
            if order.is_empty() {
                order = self.sort_keys(&over.order, site);
            }
            whole |= over.whole;
            let Some(base) = &over.base else { break };
            let known: Vec<&str> = named.iter().map(|(name, _)| name.text.as_str()).collect();
            let Some(position) = names::find(&base.text, known.iter().copied()).position() else {
                let hint = "Define it after HAVING, as in WINDOW w AS (PARTITION BY …).";
                self.unknown(Code::Argument, "window", base, &known, hint);
                return None;
            };
            // It is bound anew for each use, which is a copy like any other.
            let Over { partition, order, .. } = &named[position].1;
            let written = partition.iter().chain(order.iter().map(|key| &key.value));
            let length: usize = written.map(|expr| expr.span.end - expr.span.start).sum();
            if !self.spend(known.len() + length * KEPT, span) {
                return None;
            }
            (next, named) = (Some(&named[position].1), &named[..position]);
        }
        self.fits(partition.len().max(order.len()), span);
        let (call, ty) = if is_aggregate(&call.name.text) {
            let mut aggregated = self.aggregate_call(call, span, site)?;
            let reads_order = matches!(
                aggregated.call.function,
                Aggregate::First | Aggregate::Last | Aggregate::StringAgg { .. }
            );
            if reads_order && aggregated.call.order.is_empty() {
                aggregated.call.order.clone_from(&order);
            }
            if whole {
                order.clear();
            }
            (OverCall::Aggregate(aggregated.call), aggregated.column.ty)
        } else {
            self.positional(call, span, site)?
        };
        Some(Windowed {
            partition,
            order,
            call,
            column: Field::new(self.source_text(span), ty),
            span,
        })
    }

    fn positional(&mut self, call: &Call, span: Span, site: &mut Site) -> Option<(OverCall, Type)> {
        let name = call.name.text.as_str();
        if call.ignore_nulls {
            self.unsupported(&format!("IGNORE NULLS on {name}"), "", span);
            return None;
        }
        let is_plain =
            !call.star && !call.distinct && call.filter.is_none() && call.order.is_empty();
        let takes = match (name, &call.args[..]) {
            _ if !is_plain => "no *, DISTINCT or FILTER",
            ("ROW_NUMBER", []) => return Some((OverCall::RowNumber, Type::BigInt)),
            ("RANK", []) => return Some((OverCall::Rank, Type::BigInt)),
            ("DENSE_RANK", []) => return Some((OverCall::DenseRank, Type::BigInt)),
            ("LAG" | "LEAD", [value, rest @ ..]) if rest.len() <= 2 => {
                let mut value = self.scalar(value, site);
                let mut default =
                    rest.get(1).map_or_else(|| null(span), |default| self.scalar(default, site));
                let ty = self.unify(&mut [&mut value, &mut default], "The value and its default");
                let distance = match rest.first() {
                    Some(distance) => self.count(distance, 0, Code::Argument, "The distance")?,
                    None => 1,
                };
                let offset = distance as i64 * if name == "LAG" { -1 } else { 1 };
                return Some((OverCall::Neighbour { value, offset, default }, ty));
            }
            ("LAG" | "LEAD", _) => "a value, and optionally a distance and a default",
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
        overs: &[Windowed],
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
            from = self.add(Relation::Over { from, partition, order, calls }, columns, first.span);
        }
        (from, positions)
    }
}
