//! Binds scalar expressions: columns, aliases, operators, `CASE` and `CAST`.

mod collections;
mod inferred;
mod paths;
mod readings;

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::is_among;
use tumblehop_plan::SortKey;

pub(super) use self::inferred::Reading;
pub(super) use self::paths::{is_path_or_column, step_to_field};
use super::constants::cost_and_height;
use super::context::{ExprClass, ExprContext};
use super::literals::{literal, null};
use super::scope::ExtraColumns;
use super::state::Binder;
use super::wording::pluralised;
use crate::syntax::MAX_HEIGHT;
use crate::syntax::tree::{self, ExprKind, Name};

/// Functions of the current time that are written without parentheses.
const CURRENT_TIME_WORDS: &str =
    "CURRENT_DATE CURRENT_TIME CURRENT_TIMESTAMP LOCALTIME LOCALTIMESTAMP";

impl Binder<'_> {
    /// Binds an expression. This recurses once for each level of the tree, so the work is left to
    /// functions that are not inlined, which keeps its stack frame small.
    pub(super) fn scalar(&mut self, expr: &tree::Expr, context: &mut ExprContext) -> Expr {
        context.depth += 1;
        let bound = match &*expr.kind {
            ExprKind::Operator(name, args) if collections::is_bound_apart(name, args) => {
                self.collection_operator(name, args, expr.span, context)
            }
            ExprKind::Operator(name, args) => {
                let args = self.scalars(args, context);
                self.call_giving_way(name, args, expr.span, context)
            }
            ExprKind::Call(call) => self.call(call, expr.span, context),
            ExprKind::Case { subject, branches } => {
                self.case(subject.as_ref(), branches, expr.span, context)
            }
            ExprKind::Cast { value, ty, is_try } => {
                let value = self.scalar(value, context);
                self.cast_giving_way(value, *ty, *is_try, expr.span, context)
            }
            ExprKind::Subquery(subquery) => self.subquery(subquery, expr.span, context),
            _ => self.leaf(expr, context),
        };
        context.depth -= 1;
        bound
    }

    pub(super) fn scalars(&mut self, exprs: &[tree::Expr], context: &mut ExprContext) -> Vec<Expr> {
        let mut bound = Vec::with_capacity(exprs.len());
        for expr in exprs {
            bound.push(self.scalar(expr, context));
        }
        bound
    }

    /// An expression that must be BOOLEAN.
    pub(super) fn condition(&mut self, expr: &tree::Expr, context: &mut ExprContext) -> Expr {
        let bound = self.scalar(expr, context);
        if matches!(bound.ty, Type::Boolean | Type::Null) {
            return self.cast(bound, Type::Boolean);
        }
        let message = format!("The condition in {} is {}, not BOOLEAN.", context.clause, bound.ty);
        self.error(Code::Type, expr.span, &message, "Compare it with something, as in x > 0.");
        null(expr.span)
    }

    pub(super) fn sort_keys(
        &mut self,
        order: &[tree::Order],
        context: &mut ExprContext,
    ) -> Vec<SortKey> {
        order.iter().map(|key| sort_key(self.scalar(&key.value, context), key)).collect()
    }

    #[inline(never)]
    fn leaf(&mut self, expr: &tree::Expr, context: &mut ExprContext) -> Expr {
        if let Some(outer) = self.outer_reference(expr, context) {
            return outer;
        }
        let span = expr.span;
        match &*expr.kind {
            ExprKind::Column { outer, table, name } => {
                return self.name(outer, table.as_ref(), name, span, context);
            }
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
                self.unsupported(
                    "A row of several values in this place",
                    "Write ROW(a, b), or compare the values one by one.",
                    span,
                );
            }
            _ => self.error_count += 1,
        }
        null(span)
    }

    fn name(
        &mut self,
        outer: &[Name],
        table: Option<&Name>,
        name: &Name,
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        if let Some(pseudo) = self.pseudo_column(table, name, span, context) {
            return pseudo;
        }
        if let Some(path) = table.and_then(|table| self.dotted_path(outer, table, name, context)) {
            return path;
        }
        if table.is_none() && self.charge(context.aliases.len(), span) {
            if let Some(aliased) = context.alias(&name.text) {
                // Where the alias can't stand, the name may be a column that is yet to be known.
                if ExprClass::of(aliased) <= context.allows
                    || context.scope.extra_columns(None) == ExtraColumns::None
                {
                    return self.reuse_selected(aliased, span, context);
                }
            }
            if is_among(self.source_text(span), CURRENT_TIME_WORDS)
                && context.scope.find(None, &name.text).is_err()
            {
                return self.current_time(&name.text.to_ascii_uppercase(), span, context);
            }
        }
        self.resolve_column(context.scope, table, name)
            .map_or_else(|| null(span), |column| column.expr(span))
    }

    /// A selected expression that is named again, by its alias or position.
    pub(super) fn reuse_selected(
        &mut self,
        expr: &Expr,
        span: Span,
        context: &ExprContext,
    ) -> Expr {
        if self.budget == 0 || !self.check_allowed(ExprClass::of(expr), span, context) {
            return null(span);
        }
        if context.depth + cost_and_height(expr).1 > MAX_HEIGHT + 1 {
            let message =
                "With its aliases expanded, the expression is deeper than the limit of 1,000.";
            self.error(Code::Limit, span, message, "Compute it in steps, in subqueries.");
            return null(span);
        }
        self.copy_expr(expr, span)
    }

    /// Whether the current clause allows this class of expression. If not, reports an error.
    pub(super) fn check_allowed(
        &mut self,
        needed: ExprClass,
        span: Span,
        context: &ExprContext,
    ) -> bool {
        if needed > context.allows {
            let (what, hint) = match (needed, context.clause) {
                (ExprClass::Over, "WHERE" | "HAVING") => {
                    ("A function with OVER", "Move the condition to QUALIFY.")
                }
                (ExprClass::Over, _) => ("A function with OVER", "Compute it in a subquery."),
                (_, "WHERE") => ("An aggregate", "To filter groups, move the condition to HAVING."),
                _ => ("An aggregate", "Compute it in a subquery."),
            };
            self.error(
                Code::Grouping,
                span,
                &format!("{what} is not allowed in {}.", context.clause),
                hint,
            );
        }
        needed <= context.allows
    }

    #[inline(never)]
    fn case(
        &mut self,
        subject: Option<&tree::Expr>,
        branches: &[tree::Expr],
        span: Span,
        context: &mut ExprContext,
    ) -> Expr {
        let subject = subject.map(|subject| self.scalar(subject, context));
        let mut args = Vec::with_capacity(branches.len());
        for (position, branch) in branches.iter().enumerate() {
            let is_test = position % 2 == 0 && position + 1 < branches.len();
            let Some(subject) = subject.as_ref().filter(|_| is_test) else {
                args.push(self.scalar(branch, context));
                continue;
            };
            let (operator, choices) = match &*branch.kind {
                ExprKind::Tuple(choices) => ("IN", &choices[..]),
                _ => ("=", core::slice::from_ref(branch)),
            };
            let mut operands = self.scalars(choices, context);
            operands.insert(0, self.copy_expr(subject, branch.span));
            args.push(self.call_giving_way(operator, operands, branch.span, context));
        }
        self.call_giving_way("CASE", args, span, context)
    }

    /// The selected item that an integer in `GROUP BY` or `ORDER BY` refers to. `None` if the key
    /// is not an integer.
    pub(super) fn item_by_position(
        &mut self,
        key: &tree::Expr,
        items: &[(String, Expr)],
        context: &ExprContext,
    ) -> Option<Expr> {
        let &Value::BigInt(position) = key.as_literal()? else { return None };
        let index = usize::try_from(position).ok().and_then(|position| position.checked_sub(1));
        if let Some((_, expr)) = index.and_then(|index| items.get(index)) {
            return Some(self.reuse_selected(expr, key.span, context));
        }
        self.error_count += 1;
        if context.scope.extra_columns(None) == ExtraColumns::None {
            let message = format!(
                "There is no column {position}: the result has {}.",
                pluralised(items.len(), "column")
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
