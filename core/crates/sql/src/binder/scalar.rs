//! Expressions: columns, aliases, operators, `CASE` and `CAST`.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names::keywords::is_among;
use tumblehop_names::{Found, Indexed};
use tumblehop_plan::SortKey;

use super::aggregates::Aggregated;
use super::constants::literal;
use super::grouping::{AGGREGATES, GroupWindow, OVERS};
use super::minutes::capital_m_text;
use super::over::Windowed;
use super::scope::{Column, Open, Scope};
use super::{Binder, KEPT, null};
use crate::syntax::tree::{self, ExprKind, Name};
use crate::syntax::{MAX_HEIGHT, MAX_PROBLEMS};

/// Functions of the clock that are written without parentheses.
const CLOCK_WORDS: &str = "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP";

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
    depth: usize,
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
    fn alias(&self, name: &str) -> Option<&Expr> {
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
}

impl Binder<'_> {
    /// This recurses once for each level of the tree, so all that it can leaves its frame.
    pub(super) fn scalar(&mut self, expr: &tree::Expr, site: &mut Site) -> Expr {
        site.depth += 1;
        let bound = match &*expr.kind {
            ExprKind::Operator(name, args) => {
                let args = self.scalars(args, site);
                self.apply(name, args, expr.span)
            }
            ExprKind::Call(call) => self.call(call, expr.span, site),
            ExprKind::Case { subject, branches } => {
                self.case(subject.as_ref(), branches, expr.span, site)
            }
            ExprKind::Cast { value, ty, is_quiet } => {
                let value = self.scalar(value, site);
                self.explicit_cast(value, *ty, *is_quiet, expr.span)
            }
            _ => self.leaf(expr, site),
        };
        site.depth -= 1;
        bound
    }

    pub(super) fn scalars(&mut self, exprs: &[tree::Expr], site: &mut Site) -> Vec<Expr> {
        let mut bound = Vec::with_capacity(exprs.len());
        for expr in exprs {
            bound.push(self.scalar(expr, site));
        }
        bound
    }

    /// An expression that must be BOOLEAN.
    pub(super) fn condition(&mut self, expr: &tree::Expr, site: &mut Site) -> Expr {
        let bound = self.scalar(expr, site);
        if matches!(bound.ty, Type::Boolean | Type::Null) {
            return self.cast(bound, Type::Boolean);
        }
        let message = format!("The condition in {} is {}, not BOOLEAN.", site.clause, bound.ty);
        self.error(Code::Type, expr.span, &message, "Compare it with something, as in x > 0.");
        null(expr.span)
    }

    pub(super) fn sort_keys(&mut self, order: &[tree::Order], site: &mut Site) -> Vec<SortKey> {
        order.iter().map(|key| sort_key(self.scalar(&key.value, site), key)).collect()
    }

    /// A function or operator from the table.
    #[inline(never)]
    pub(super) fn apply(&mut self, name: &str, args: Vec<Expr>, span: Span) -> Expr {
        let zones = self.environment.zones;
        let respelt = self.with_years_first(&args);
        let capital_m: Vec<_> = args.iter().filter_map(capital_m_text).collect();
        let call = expr::call(name, args, span).or_else(|error| {
            respelt.and_then(|args| expr::call(name, args, span).ok()).ok_or(error)
        });
        let fitted = call.as_ref().ok().and_then(Expr::as_call).map_or(&[][..], |(_, args)| args);
        for (text, span) in capital_m.into_iter().take(MAX_PROBLEMS) {
            if fitted.iter().any(|arg| arg.span == span && arg.ty == Type::Interval) {
                self.check_minutes(&text, span);
            }
        }
        self.or_null(call.and_then(|call| expr::check_zones(&call, zones).map(|()| call)), span)
    }

    pub(super) fn cast(&mut self, expr: Expr, ty: Type) -> Expr {
        let span = expr.span;
        if expr.ty == ty { expr } else { self.or_null(expr::cast(expr, ty, span), span) }
    }

    fn or_null(&mut self, expr: Result<Expr>, span: Span) -> Expr {
        expr.unwrap_or_else(|error| {
            self.report(error);
            null(span)
        })
    }

    /// Casts the expressions to one type, which it returns. A text literal takes the others' type.
    pub(super) fn unify(&mut self, exprs: &mut [&mut Expr], what: &str) -> Type {
        let is_text = |expr: &Expr| matches!(expr.as_literal(), Some(Value::Varchar(_)));
        let mut ty = Type::Null;
        for expr in exprs.iter().filter(|expr| !is_text(expr)) {
            let Some(common) = expr::common_type(ty, expr.ty) else {
                let message = format!("{what} must be of one type, but are {ty} and {}.", expr.ty);
                self.error(Code::Type, expr.span, &message, "CAST one to the other's type.");
                return Type::Null;
            };
            ty = common;
        }
        if ty == Type::Null && exprs.iter().any(|expr| is_text(expr)) {
            ty = Type::Varchar;
        }
        for expr in exprs {
            let own = core::mem::replace(*expr, null(expr.span));
            **expr = if is_text(&own) { self.typed_literal(own, ty) } else { self.cast(own, ty) };
        }
        ty
    }

    /// The same expression once more, if it is neither too large nor too deep.
    pub(super) fn copy(&mut self, expr: &Expr, span: Span) -> Expr {
        if self.budget > 0 && self.spend(measure(expr).0, span) { expr.clone() } else { null(span) }
    }

    #[inline(never)]
    fn leaf(&mut self, expr: &tree::Expr, site: &mut Site) -> Expr {
        let span = expr.span;
        match &*expr.kind {
            ExprKind::Column { table, name } => return self.name(table.as_ref(), name, span, site),
            ExprKind::Literal(value) => {
                if matches!(value, Value::Interval(_)) {
                    self.check_interval_literal(span);
                }
                return literal(value.clone(), span);
            }
            ExprKind::Parameter(name) => return self.parameter(name, span),
            ExprKind::Typed(ty, text) => {
                return self.typed_literal(literal(Value::Varchar(text.clone()), span), *ty);
            }
            ExprKind::Tuple(_) => {
                self.unsupported("A row of several values", "Compare the values one by one.", span);
            }
            _ => self.faults += 1,
        }
        null(span)
    }

    fn typed_literal(&mut self, text: Expr, ty: Type) -> Expr {
        let span = text.span;
        self.check_minutes_as(&text, ty);
        let value = self.converted(text, ty);
        self.or_null(value.map(|value| Expr::literal(value, ty, span)), span)
    }

    fn name(&mut self, table: Option<&Name>, name: &Name, span: Span, site: &Site) -> Expr {
        if table.is_none() && self.spend(site.aliases.len(), span) {
            if let Some(aliased) = site.alias(&name.text) {
                // Where the alias can't stand, the name may be a column that is yet to be known.
                if Allows::needed_by(aliased) <= site.allows || site.scope.open(None) == Open::No {
                    return self.selected_again(aliased, span, site);
                }
            }
            if is_among(self.source_text(span), CLOCK_WORDS)
                && site.scope.find(None, &name.text).is_err()
            {
                return self.apply(&name.text.to_ascii_uppercase(), Vec::new(), span);
            }
        }
        self.column(site.scope, table, name).map_or_else(|| null(span), |column| column.expr(span))
    }

    /// A selected expression that is named again, by its alias or position.
    pub(super) fn selected_again(&mut self, expr: &Expr, span: Span, site: &Site) -> Expr {
        if self.budget == 0 || !self.allows(Allows::needed_by(expr), span, site) {
            return null(span);
        }
        if site.depth + measure(expr).1 > MAX_HEIGHT + 1 {
            let message =
                "With its aliases expanded, the expression is deeper than the limit of 1,000.";
            self.error(Code::Limit, span, message, "Compute it in steps, in subqueries.");
            return null(span);
        }
        self.copy(expr, span)
    }

    /// Whether an aggregate or a function with `OVER` may stand here.
    pub(super) fn allows(&mut self, needed: Allows, span: Span, site: &Site) -> bool {
        if needed > site.allows {
            let (what, hint) = match (needed, site.clause) {
                (Allows::Overs, "WHERE" | "HAVING") => {
                    ("A function with OVER", "Move the condition to QUALIFY.")
                }
                (Allows::Overs, _) => ("A function with OVER", "Compute it in a subquery."),
                (_, "WHERE") => ("An aggregate", "To filter groups, move the condition to HAVING."),
                _ => ("An aggregate", "Compute it in a subquery."),
            };
            self.error(
                Code::Grouping,
                span,
                &format!("{what} is not allowed in {}.", site.clause),
                hint,
            );
        }
        needed <= site.allows
    }

    #[inline(never)]
    fn explicit_cast(&mut self, value: Expr, ty: Type, is_quiet: bool, span: Span) -> Expr {
        if ty == Type::Null {
            self.faults += 1;
            return null(span);
        }
        // Constants are worked out without the script's `date_order`, so this one is settled here.
        if let Some(Value::Varchar(text)) = value.as_literal()
            && let Some(time) = self.time(text, ty)
        {
            return Expr::literal(time, ty, span);
        }
        self.check_minutes_as(&value, ty);
        let cast = if is_quiet { expr::try_cast } else { expr::cast };
        self.or_null(cast(value, ty, span), span)
    }

    #[inline(never)]
    fn case(
        &mut self,
        subject: Option<&tree::Expr>,
        branches: &[tree::Expr],
        span: Span,
        site: &mut Site,
    ) -> Expr {
        let subject = subject.map(|subject| self.scalar(subject, site));
        let mut args = Vec::with_capacity(branches.len());
        for (position, branch) in branches.iter().enumerate() {
            let is_test = position % 2 == 0 && position + 1 < branches.len();
            let Some(subject) = subject.as_ref().filter(|_| is_test) else {
                args.push(self.scalar(branch, site));
                continue;
            };
            let (operator, choices) = match &*branch.kind {
                ExprKind::Tuple(choices) => ("IN", &choices[..]),
                _ => ("=", core::slice::from_ref(branch)),
            };
            let mut operands = self.scalars(choices, site);
            operands.insert(0, self.copy(subject, branch.span));
            args.push(self.apply(operator, operands, branch.span));
        }
        self.apply("CASE", args, span)
    }
}

/// NULL sorts as the largest value, unless the key says otherwise.
pub fn sort_key(expr: Expr, key: &tree::Order) -> SortKey {
    SortKey {
        expr,
        descending: key.descending,
        nulls_first: key.nulls_first.unwrap_or(key.descending),
    }
}

/// What a copy of the expression costs, and its height.
fn measure(expr: &Expr) -> (usize, usize) {
    match &expr.kind {
        expr::ExprKind::Call(_, args) => {
            args.iter().map(measure).fold((KEPT, 1), |all, (cost, height)| {
                (all.0.saturating_add(cost), all.1.max(height + 1))
            })
        }
        expr::ExprKind::Literal(Value::Varchar(text)) => (KEPT + text.len(), 1),
        _ => (KEPT, 1),
    }
}
