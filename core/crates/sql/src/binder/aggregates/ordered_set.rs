//! Percentiles and `MODE`, whose value may be an argument or the key of `WITHIN GROUP`.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::SortKey;

use super::kinds::AggregateKind;
use crate::binder::state::Binder;
use crate::syntax::tree::Call;

impl Binder<'_> {
    /// Makes the key of `WITHIN GROUP`, if there is one, the first of `args`. Returns whether it is
    /// descending, or `None` after an error.
    pub(super) fn ordered_set_arguments(
        &mut self,
        call: &Call,
        kind: AggregateKind,
        args: &mut Vec<Expr>,
        order: &mut Vec<SortKey>,
        span: Span,
    ) -> Option<bool> {
        let name = &call.name.text;
        let (count, takes, within_group, plain) = match kind {
            AggregateKind::Mode => (1, "one value", "", "x"),
            _ => (2, "a value and a fraction", "0.95", "x, 0.95"),
        };
        let given = args.len() + order.len();
        if call.star || given != count || order.len() > 1 || (call.distinct && !order.is_empty()) {
            let hint = format!(
                "Write {name}({within_group}) WITHIN GROUP (ORDER BY x), or {name}({plain})."
            );
            self.error(Code::Argument, span, &format!("{name} takes {takes}."), &hint);
            return None;
        }
        let Some(key) = order.pop() else { return Some(false) };
        args.insert(0, key.expr);
        Some(key.descending)
    }

    pub(super) fn percentile_fraction(&mut self, given: Expr) -> Option<f64> {
        let span = given.span;
        if given.ty.is_number() {
            let as_double = self.cast(given, Type::Double);
            if let Some(Value::Double(fraction @ 0.0..=1.0)) = self.constant(&as_double) {
                return Some(fraction);
            }
        }
        let message = "The fraction must be a constant number from 0 to 1.";
        self.error(Code::Argument, span, message, "For the 95th percentile, write 0.95.");
        None
    }
}
