//! Errors for names that do not resolve. A name in a hint is spelt as a script must write it.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_names::keywords::quoted;

use super::state::{ALLOCATION_COST, Binder};
use super::wording::suggestion_hint;
use crate::syntax::tree::Name;

/// In bytes. The search for a name that lacks its quotes is quadratic in its length.
const MAX_UNQUOTED_BYTES: usize = 100;

impl Binder<'_> {
    /// Reports a name that is not among `known`. The hint suggests one of them, or is `otherwise`.
    #[inline(never)]
    pub(super) fn report_unknown_name(
        &mut self,
        code: Code,
        what: &str,
        name: &Name,
        known: &[&str],
        otherwise: &str,
    ) {
        if self.charge(known.len() * ALLOCATION_COST, name.span) {
            // LEFT needs quotes as a column, but not as a function.
            let spell = if code == Code::UnknownFunction { str::to_string } else { quoted };
            let message = format!("There is no {what} `{}`.", name.text);
            self.error(
                code,
                name.span,
                &message,
                &suggestion_hint(&name.text, known, &spell, otherwise),
            );
        }
    }

    /// Whether the word at `span` is part of one of `known` that was written without its quotes, as
    /// `unit` is in `unit-price`. If so, that has been reported.
    #[inline(never)]
    pub(super) fn report_missing_quotes(&mut self, code: Code, span: Span, known: &[&str]) -> bool {
        if !self.charge(known.len() * ALLOCATION_COST, span) {
            return false;
        }
        let written =
            known.iter().filter_map(|name| Some((occurrence(self.text, name, span)?, name)));
        let Some((span, name)) = written.max_by_key(|(_, name)| name.len()) else { return false };
        let message = format!("The name `{name}` needs double quotes.");
        self.error(code, span, &message, &format!("Did you mean `{}`?", quoted(name)));
        true
    }
}

/// Where `script` has `name` as whole words, around `part` and longer than it.
fn occurrence(script: &str, name: &str, part: Span) -> Option<Span> {
    if name.len() <= part.end - part.start || name.len() > MAX_UNQUOTED_BYTES {
        return None;
    }
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let starts = part.end.saturating_sub(name.len())..=part.start;
    starts.map(|start| Span::new(start, start + name.len())).find(|span| {
        script.get(span.start..span.end).is_some_and(|text| names::same_ignoring_case(text, name))
            && !script[..span.start].ends_with(is_in_word)
            && !script[span.end..].starts_with(is_in_word)
    })
}
