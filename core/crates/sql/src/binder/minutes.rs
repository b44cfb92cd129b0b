//! The warning for `'1M'`, which is a minute here and a month to Day.js, Grafana and many charts.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::state::Binder;

/// The amount, if the text is only that and a capital M.
fn amount_before_capital_m(text: &str) -> Option<&str> {
    let is_padding = |c: char| c.is_whitespace() || "'()".contains(c);
    let amount = text.trim_matches(is_padding).strip_suffix('M')?.trim_matches(is_padding);
    let is_number = |c: char| c.is_ascii_digit() || "+-.".contains(c);
    (!amount.is_empty() && amount.chars().all(is_number)).then_some(amount)
}

/// The text of a literal that would get the warning if it were read as an interval.
pub fn capital_m_text(expr: &Expr) -> Option<(String, Span)> {
    let Value::Varchar(text) = expr.as_literal()? else { return None };
    amount_before_capital_m(text).map(|_| (text.clone(), expr.span))
}

impl Binder<'_> {
    /// `text` has been read as an interval.
    #[inline(never)]
    pub(super) fn check_minutes(&mut self, text: &str, span: Span) {
        let Some(amount) = amount_before_capital_m(text) else { return };
        let plural = if amount == "1" { "" } else { "s" };
        let message = format!("`{amount}M` is read as {amount} minute{plural}: M is not a month.");
        let hint = format!(
            "Spell out the unit: '{amount} minute{plural}', or for months '{amount} month{plural}'."
        );
        self.report(Diagnostic::warning(Code::Interval, message).at(span).with_hint(hint));
    }

    /// `INTERVAL '1M'` or `KEEP 1 M`, of which the tree has only the value.
    pub(super) fn check_interval_literal(&mut self, span: Span) {
        let text = self.source_text(span).trim_start_matches(['(', ' ']);
        self.check_minutes(text.trim_start_matches(|c: char| c.is_ascii_alphabetic()), span);
    }

    /// `expr` is about to be converted to `ty`.
    pub(super) fn check_minutes_as(&mut self, expr: &Expr, ty: Type) {
        if let Some((text, span)) = capital_m_text(expr).filter(|_| ty == Type::Interval) {
            self.check_minutes(&text, span);
        }
    }
}
