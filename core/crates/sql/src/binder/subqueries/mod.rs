//! Subqueries in expressions.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::context::ExprContext;
use super::literals::null;
use super::state::Binder;
use crate::syntax::tree::{self, Subquery};

impl Binder<'_> {
    pub(super) fn subquery(&mut self, _: &Subquery, span: Span, _: &mut ExprContext) -> Expr {
        self.unsupported("A subquery in an expression", "Put it in FROM, and join with it.", span);
        null(span)
    }

    pub(super) fn outer_reference(&mut self, _: &tree::Expr, _: &ExprContext) -> Option<Expr> {
        None
    }
}
