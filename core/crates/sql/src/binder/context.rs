//! The context in which an expression is bound: its clause, its scope, and the aggregates, `OVER`
//! calls and group keys that its `SELECT` has so far.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{Digest, Found, Indexed, mix};
use tumblehop_plan::{AggregateCall, OverCall, SortKey, Windowing};

use super::scope::{Column, Scope};
use super::signature::WindowKind;
use crate::syntax::tree::{self, Name};

/// Stand-ins are columns at positions from these on: the three bounds of a window in `GROUP BY`,
/// the aggregates, and the calls with `OVER`.
pub const BOUNDS: usize = 1 << 28;
pub const AGGREGATES: usize = 2 << 28;
pub const OVERS: usize = 3 << 28;

/// The place in a query where an expression stands, and what its `SELECT` has gathered so far.
pub struct Site<'s> {
    pub scope: &'s Scope,
    /// For messages, as in "is not allowed in WHERE".
    pub clause: &'static str,
    pub allows: Allows,
    /// The selected expressions that have an alias.
    pub aliases: Indexed<(&'s str, Expr)>,
    /// The `GROUP BY`.
    pub keys: Indexed<Expr>,
    /// The rows have been grouped, so an alias wins over a column that is not among the keys.
    pub is_after_grouping: bool,
    pub group_window: Option<GroupWindow>,
    pub named_windows: &'s [(Name, tree::Over)],
    pub aggregates: Indexed<Aggregated>,
    pub overs: Indexed<Windowed>,
    /// How many expressions enclose the one in hand.
    pub depth: usize,
}

/// Each allows what the ones before it do.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum Allows {
    Scalars,
    Aggregates,
    Overs,
}

impl Allows {
    pub fn needed_by(expr: &Expr) -> Self {
        if expr.reads(&|position| position >= OVERS) {
            Self::Overs
        } else if expr.reads(&|position| position >= AGGREGATES) {
            Self::Aggregates
        } else {
            Self::Scalars
        }
    }
}

impl<'s> Site<'s> {
    pub fn new(scope: &'s Scope, clause: &'static str) -> Self {
        Self {
            scope,
            clause,
            allows: Allows::Scalars,
            aliases: Indexed::default(),
            keys: Indexed::default(),
            is_after_grouping: false,
            group_window: None,
            named_windows: &[],
            aggregates: Indexed::default(),
            overs: Indexed::default(),
            depth: 0,
        }
    }

    /// Moves on to another clause, and returns the way back.
    pub fn enter(&mut self, (clause, allows): (&'static str, Allows)) -> (&'static str, Allows) {
        (core::mem::replace(&mut self.clause, clause), core::mem::replace(&mut self.allows, allows))
    }

    /// What the name stands for, if it means an alias here.
    pub fn alias(&self, name: &str) -> Option<&Expr> {
        let position = self.aliases.find(name).position()?;
        let is_key = |column: &Column| self.keys.position(&column.expr(Span::default())).is_some();
        let wins = match self.scope.find(None, name) {
            Ok(column) => {
                self.is_after_grouping && self.allows > Allows::Scalars && !is_key(column)
            }
            Err(found) => found == Found::None || self.clause != "SELECT",
        };
        wins.then(|| &self.aliases[position].1)
    }

    pub fn add_key(&mut self, key: Expr) {
        self.keys.intern(key, Expr::eq);
    }

    /// A stand-in for the call's result. Equal calls are computed once.
    pub fn gather(&mut self, new: Aggregated, span: Span) -> Expr {
        let ty = if new.is_unsettled { Type::Null } else { new.column.ty };
        let position = self.aggregates.intern(new, |old, new| old.call == new.call);
        Expr::column(AGGREGATES + position, ty, span)
    }

    /// A stand-in for the call's result. Equal calls are computed once.
    pub fn gather_over(&mut self, new: Windowed) -> Expr {
        let (ty, span) = (new.column.ty, new.span);
        let position =
            self.overs.intern(new, |old, new| old.call == new.call && old.shares_window(new));
        Expr::column(OVERS + position, ty, span)
    }
}

/// A window function in `GROUP BY`.
pub struct GroupWindow {
    pub kind: WindowKind,
    pub time: Expr,
    pub lengths: Vec<Option<i64>>,
    /// `None` if it has drawn an error.
    pub windowing: Option<Windowing>,
    pub span: Span,
}

/// A call, and the column that it makes.
pub struct Aggregated {
    pub call: AggregateCall,
    pub column: Field,
    /// The column's type is a guess, since its argument has held nothing but NULL.
    pub is_unsettled: bool,
}

impl Digest for Aggregated {
    fn digest(&self) -> i64 {
        self.call.digest()
    }
}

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

    pub fn shares_window(&self, other: &Self) -> bool {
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
