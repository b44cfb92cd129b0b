//! Queries in expressions: scalar ones, `EXISTS`, `IN`, `ANY` and `ALL`.

use core::mem::take;

use tumblehop_diagnostics::prelude::*;

use super::cursor::{Parser, unsupported};
use crate::syntax::tree::{Expr, ExprKind, Query, Subquery, SubqueryKind};

/// How many levels of an expression take as much stack as one subquery.
const HEIGHT_OF_A_QUERY: usize = 10;

/// Each comparison, with the one that holds where it is false.
const OPPOSITES: [(&str, &str); 6] =
    [("=", "<>"), ("<>", "="), ("<", ">="), (">=", "<"), (">", "<="), ("<=", ">")];

impl Parser<'_> {
    /// The query in parentheses that comes next, as an expression that began at `start`.
    #[inline(never)]
    pub(super) fn subquery(
        &mut self,
        kind: SubqueryKind,
        operand: Option<Expr>,
        start: Span,
    ) -> Result<Expr> {
        let before = take(&mut self.tallest);
        // It takes the stack of several levels of nesting, so it counts as four.
        let query = self.nested(|it| it.nested(|it| it.nested(Self::parenthesised_query)))?;
        self.end_subquery(kind, operand, query, before, start)
    }

    #[inline(never)]
    fn end_subquery(
        &mut self,
        kind: SubqueryKind,
        operand: Option<Expr>,
        query: Box<Query>,
        tallest_before: usize,
        start: Span,
    ) -> Result<Expr> {
        let height =
            HEIGHT_OF_A_QUERY + self.tallest.max(operand.as_ref().map_or(0, |it| it.height));
        self.tallest = tallest_before;
        let subquery = Box::new(Subquery { kind, operand, query, height });
        self.composite(ExprKind::Subquery(subquery), start)
    }

    /// What follows `value [NOT] IN`.
    #[inline(never)]
    pub(super) fn in_subquery(
        &mut self,
        value: Option<Expr>,
        negated: bool,
        start: Span,
    ) -> Result<Expr> {
        let any = self.subquery(SubqueryKind::Any("="), value, start)?;
        if negated { self.operator("NOT", vec![any], start) } else { Ok(any) }
    }

    /// Whether `ANY`, `SOME` or `ALL` and a query follow the operator `name`, which has been taken.
    #[inline(never)]
    pub(super) fn peek_quantifier(&mut self, name: &str) -> bool {
        if !self.peek_any(0, "ANY SOME ALL") || OPPOSITES.iter().all(|pair| pair.0 != name) {
            return false;
        }
        self.at += 1;
        let is_query = self.peek_query();
        self.at -= 1;
        is_query
    }

    #[inline(never)]
    pub(super) fn quantified(&mut self, left: Expr, name: &'static str) -> Result<Expr> {
        let (start, is_all) = (left.span, self.advance().eq_ignore_ascii_case("ALL"));
        let opposite = OPPOSITES.iter().find(|pair| is_all && pair.0 == name);
        let kind = SubqueryKind::Any(opposite.map_or(name, |pair| pair.1));
        let any = self.subquery(kind, Some(left), start)?;
        if is_all { self.operator("NOT", vec![any], start) } else { Ok(any) }
    }

    /// Skips the query in `f(SELECT …)`, and records that it is not supported.
    #[inline(never)]
    pub(super) fn query_as_argument(&mut self, start: Span) -> Expr {
        self.skip_parentheses();
        let hint = "For its one value, put the query in parentheses of its own. For all its rows, use an aggregate inside it.";
        self.invalid(unsupported("A query as a function's argument", hint, start), start)
    }
}
