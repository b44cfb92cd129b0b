//! ksqlDB's scalar functions for times in milliseconds. Some have names that mean seconds, or take
//! another kind of pattern, in other engines, so these apply only in a script that is ksqlDB's.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use crate::binder::context::ExprContext;
use crate::binder::grouping::dialects::has_modifiers;
use crate::binder::grouping::windows::WindowSyntax;
use crate::binder::state::Binder;
use crate::syntax::tree::{Call, RECORD_TIME};

/// Each name, its number of arguments, the function that converts the first of them, and the one
/// that then takes them all.
const TRANSLATIONS: [(&str, usize, Option<&str>, Option<&str>); 6] = [
    ("AS_VALUE", 1, None, None),
    ("FORMAT_TIMESTAMP", 2, None, Some("DATE_FORMAT")),
    ("FROM_UNIXTIME", 1, None, Some("TIMESTAMP_MILLIS")),
    ("PARSE_TIMESTAMP", 2, None, Some("TO_TIMESTAMP")),
    ("TIMESTAMPTOSTRING", 2, Some("TIMESTAMP_MILLIS"), Some("DATE_FORMAT")),
    ("UNIX_TIMESTAMP", 1, None, Some("UNIX_MILLIS")),
];

impl Binder<'_> {
    /// `None` if the call is to be bound as any other.
    #[inline(never)]
    pub(in crate::binder) fn ksqldb_function(
        &mut self,
        call: &Call,
        span: Span,
        context: &mut ExprContext,
    ) -> Option<Expr> {
        let signature = (call.name.text.as_str(), call.args.len());
        let &(.., of_first, of_all) = TRANSLATIONS.iter().find(|it| (it.0, it.1) == signature)?;
        let mut computed = self.bound.plan.inputs.iter().flat_map(|input| &input.computed);
        let is_ksqldb = context.grouping.window_syntax == WindowSyntax::KsqlDb
            || computed.any(|(name, _)| name == RECORD_TIME);
        if !is_ksqldb || has_modifiers(call) {
            return None;
        }
        let mut args = self.scalars(&call.args, context);
        if let Some(function) = of_first {
            let first = vec![args.remove(0)];
            args.insert(0, self.call_function(function, first, span));
        }
        match of_all {
            Some(function) => Some(self.call_function(function, args, span)),
            None => args.pop(),
        }
    }
}
