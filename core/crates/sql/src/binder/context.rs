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

/// A value that a later node will compute is first bound as a placeholder: a column whose position
/// counts from one of these constants. They are for the three bounds of a window in `GROUP BY`, the
/// aggregates, and the calls with `OVER`.
pub const BOUND_PLACEHOLDERS: usize = 1 << 28;
pub const AGGREGATE_PLACEHOLDERS: usize = 2 << 28;
pub const OVER_PLACEHOLDERS: usize = 3 << 28;
/// These are for the columns of an enclosing query, and for subqueries.
pub const OUTER_PLACEHOLDERS: usize = 6 << 28;
pub const SUBQUERY_PLACEHOLDERS: usize = 7 << 28;

/// Where in a query an expression stands, and what its `SELECT` has collected so far.
pub struct ExprContext<'s> {
    pub scope: &'s Scope,
    /// For messages, as in "is not allowed in WHERE".
    pub clause: &'static str,
    pub allows: ExprClass,
    /// The selected expressions that have an alias.
    pub aliases: Indexed<(&'s str, Expr)>,
    /// The keys of the `GROUP BY`.
    pub keys: Indexed<Expr>,
    /// The rows have been grouped, so an alias wins over a column that is not among the keys.
    pub is_after_grouping: bool,
    pub group_window: Option<GroupWindow>,
    pub grouping: super::grouping::GroupingContext,
    pub named_windows: &'s [(Name, tree::Over)],
    pub aggregates: Indexed<BoundAggregate>,
    pub overs: Indexed<BoundOverCall>,
    pub allows_subqueries: bool,
    /// Whether a name may mean a column of an enclosing query.
    pub allows_outer_references: bool,
    /// The numbers of its subqueries.
    pub subqueries: Vec<usize>,
    /// How many expressions enclose the current one.
    pub depth: usize,
}

/// What an expression contains. A clause that allows one class also allows those before it.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub enum ExprClass {
    Scalar,
    Aggregate,
    Over,
}

impl ExprClass {
    pub fn of(expr: &Expr) -> Self {
        let reads_from = |first| expr.reads(&|at| (first..OUTER_PLACEHOLDERS).contains(&at));
        if reads_from(OVER_PLACEHOLDERS) {
            Self::Over
        } else if reads_from(AGGREGATE_PLACEHOLDERS) {
            Self::Aggregate
        } else {
            Self::Scalar
        }
    }
}

impl<'s> ExprContext<'s> {
    pub fn new(scope: &'s Scope, clause: &'static str) -> Self {
        Self {
            scope,
            clause,
            allows: ExprClass::Scalar,
            aliases: Indexed::default(),
            keys: Indexed::default(),
            is_after_grouping: false,
            group_window: None,
            grouping: Default::default(),
            named_windows: &[],
            aggregates: Indexed::default(),
            overs: Indexed::default(),
            allows_subqueries: false,
            allows_outer_references: false,
            subqueries: Vec::new(),
            depth: 0,
        }
    }

    /// For the clauses in which subqueries can be planned.
    pub fn allow_subqueries(&mut self) {
        (self.allows_subqueries, self.allows_outer_references) = (true, true);
    }

    /// Switches to another clause. Returns the previous one, for the caller to restore.
    pub fn enter(
        &mut self,
        (clause, allows): (&'static str, ExprClass),
    ) -> (&'static str, ExprClass) {
        (core::mem::replace(&mut self.clause, clause), core::mem::replace(&mut self.allows, allows))
    }

    /// What the name stands for, if it means an alias here.
    pub fn alias(&self, name: &str) -> Option<&Expr> {
        let position = self.aliases.find(name).position()?;
        let is_key = |column: &Column| self.keys.position(&column.expr(Span::default())).is_some();
        let wins = match self.scope.find(None, name) {
            Ok(column) => {
                self.is_after_grouping && self.allows > ExprClass::Scalar && !is_key(column)
            }
            Err(found) => found == Found::None || self.clause != "SELECT",
        };
        wins.then(|| &self.aliases[position].1)
    }

    pub fn add_key(&mut self, key: Expr) {
        self.keys.intern(key, Expr::eq);
    }

    /// A placeholder for the call's result. Equal calls are computed once.
    pub fn register_aggregate(&mut self, new: BoundAggregate, span: Span) -> Expr {
        let ty = if new.is_type_pending { Type::Null } else { new.column.ty };
        let position = self.aggregates.intern(new, |old, new| old.call == new.call);
        Expr::column(AGGREGATE_PLACEHOLDERS + position, ty, span)
    }

    /// A placeholder for the call's result. Equal calls are computed once.
    pub fn register_over_call(&mut self, new: BoundOverCall) -> Expr {
        let (ty, span) = (new.column.ty, new.span);
        let position =
            self.overs.intern(new, |old, new| old.call == new.call && old.shares_window(new));
        Expr::column(OVER_PLACEHOLDERS + position, ty, span)
    }
}

/// A window function in `GROUP BY`.
pub struct GroupWindow {
    pub kind: WindowKind,
    pub time: Expr,
    pub lengths: Vec<Option<i64>>,
    /// `None` if it had an error.
    pub windowing: Option<Windowing>,
    pub span: Span,
}

/// An aggregate call, and the column of its result.
pub struct BoundAggregate {
    pub call: AggregateCall,
    pub column: Field,
    /// The column's type is not known yet, since its argument has held nothing but NULL.
    pub is_type_pending: bool,
}

impl Digest for BoundAggregate {
    fn digest(&self) -> i64 {
        self.call.digest()
    }
}

/// A call with its `OVER`, and the column of its result.
pub struct BoundOverCall {
    pub partition: Vec<Expr>,
    pub order: Vec<SortKey>,
    pub call: OverCall,
    pub column: Field,
    pub span: Span,
}

impl BoundOverCall {
    /// Every expression in it.
    pub fn exprs(&mut self) -> Vec<&mut Expr> {
        let mut all: Vec<&mut Expr> = self.partition.iter_mut().collect();
        all.extend(self.order.iter_mut().map(|key| &mut key.expr));
        all.extend(self.call.expressions_mut());
        all
    }

    pub fn shares_window(&self, other: &Self) -> bool {
        self.partition == other.partition && self.order == other.order
    }
}

impl Digest for BoundOverCall {
    fn digest(&self) -> i64 {
        match &self.call {
            OverCall::LagOrLead { value, offset, .. } => mix(value.digest(), *offset),
            OverCall::Aggregate(call, _) => call.digest(),
            call => call.value().map_or(0, Expr::digest),
        }
    }
}
