//! Expressions: columns, aliases, operators, `CASE` and `CAST`.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::SortKey;

use super::constants::measure;
use super::context::{Allows, Site};
use super::literals::{literal, null};
use super::scope::Open;
use super::state::Binder;
use super::wording::counted;
use crate::syntax::MAX_HEIGHT;
use crate::syntax::tree::{self, ExprKind, Name};

/// Functions of the clock that are written without parentheses.
const CLOCK_WORDS: &str = "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP";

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

    /// What a whole number means in `GROUP BY` or `ORDER BY`. `None` if the key is none.
    pub(super) fn by_position(
        &mut self,
        key: &tree::Expr,
        items: &[(String, Expr)],
        site: &Site,
    ) -> Option<Expr> {
        let &Value::BigInt(position) = key.as_literal()? else { return None };
        let index = usize::try_from(position).ok().and_then(|position| position.checked_sub(1));
        if let Some((_, expr)) = index.and_then(|index| items.get(index)) {
            return Some(self.selected_again(expr, key.span, site));
        }
        self.faults += 1;
        if site.scope.open(None) == Open::No {
            let message = format!(
                "There is no column {position}: the result has {}.",
                counted(items.len(), "column")
            );
            self.error(Code::UnknownColumn, key.span, &message, "Columns count from 1.");
        }
        Some(null(key.span))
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
