//! The names and functions that only a `GROUP BY` gives a meaning.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::binder::context::ExprContext;
use crate::binder::state::Binder;
use crate::syntax::tree::{Call, Name};

impl Binder<'_> {
    pub(in crate::binder) fn pseudo_column(
        &mut self,
        _table: Option<&Name>,
        _name: &Name,
        _span: Span,
        _context: &ExprContext,
    ) -> Option<Expr> {
        None
    }

    pub(in crate::binder) fn grouping_function(
        &mut self,
        _call: &Call,
        _span: Span,
        _context: &mut ExprContext,
    ) -> Option<Expr> {
        None
    }
}
