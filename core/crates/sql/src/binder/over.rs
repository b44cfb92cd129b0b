//! Functions with `OVER`: ranks, neighbours and running aggregates.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names, Digest, mix};
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, OverCall, Relation, SortKey};

use super::aggregates::is_aggregate;
use super::grouping::OVERS;
use super::scalar::{Allows, Site};
use super::{Binder, KEPT, null};
use crate::syntax::tree::{Call, Over};

/// The functions that are nothing without `OVER`.
pub const OVER_NAMES: &str = "ROW_NUMBER RANK DENSE_RANK LAG LEAD";

/// A call with its `OVER`, and the column that it makes.
pub struct Windowed {
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub call: OverCall,
    pub column: Field,
    pub span: Span,
}

impl Windowed {
    /// Every expression in it.
    pub fn exprs(&mut self) -> Vec<&mut Expr> {
        let mut all: Vec<&mut Expr> = self.partition.iter_mut().collect();
        all.extend(self.order.iter_mut().map(|key| &mut key.expr));
        match &mut self.call {
            OverCall::Neighbour { value, default, .. } => all.extend([value, default]),
            OverCall::Aggregate(AggregateCall { argument, filter, order, .. }) => {
                all.extend(argument.iter_mut().chain(filter));
                all.extend(order.iter_mut().map(|key| &mut key.expr));
            }
            OverCall::RowNumber | OverCall::Rank | OverCall::DenseRank => {}
        }
        all
    }

    fn shares_window(&self, other: &Self) -> bool {
        self.partition == other.partition && self.order == other.order
    }
}

impl Digest for Windowed {
    fn digest(&self) -> i64 {
        match &self.call {
            OverCall::Neighbour { value, offset, .. } => mix(value.digest(), *offset),
            OverCall::Aggregate(call) => call.digest(),
            OverCall::RowNumber | OverCall::Rank | OverCall::DenseRank => 0,
        }
    }
}

impl Site<'_> {
    /// A stand-in for the call's result. Equal calls are computed once.
    pub fn gather_over(&mut self, new: Windowed) -> Expr {
        let (ty, span) = (new.column.ty, new.span);
        let position =
            self.overs.intern(new, |old, new| old.call == new.call && old.shares_window(new));
        Expr::column(OVERS + position, ty, span)
    }
}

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
