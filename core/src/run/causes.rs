//! Traces a script's problems back to an undeclared input's data, where their cause is.

use crate::data::{Type, names};
use crate::format::Survey;
use crate::plan::Undeclared;
use crate::prelude::*;

const MEND_TEXT: &str =
    "Write a missing value as NULL, use CAST, or declare the input with CREATE TABLE.";

/// Names the values that made columns text, and the nested JSON that hides a column.
pub fn explain(
    script: &str,
    input: &Undeclared,
    survey: &Survey,
    diagnostics: &mut Vec<Diagnostic>,
) {
    let written = |error: &Diagnostic| {
        error.span().and_then(|span| script.get(span.start..span.end)).unwrap_or_default()
    };
    for error in diagnostics.iter_mut().filter(|error| error.code() == Code::UnknownColumn) {
        let name = written(error).trim_matches(['"', '`']);
        if let Some(holder) = survey.holder_of(name) {
            let hint = format!(
                "{name} is nested in the JSON of {holder}. Supply flat objects, one for each row."
            );
            *error = error.clone().with_hint(hint);
        }
    }
    for column in input.columns.iter().filter(|column| column.ty == Type::Varchar) {
        let Some((why, is_likely_slip)) = survey.why_text(&column.name) else { continue };
        for error in diagnostics.iter_mut().filter(|error| error.code() == Code::Type) {
            if mentions(written(error), &column.name) {
                *error = error.clone().with_hint(format!("{why} {MEND_TEXT}"));
            }
        }
        if is_likely_slip {
            let warning = Diagnostic::warning(Code::Data, why).with_hint(MEND_TEXT);
            diagnostics.push(warning.in_input(&input.name));
        }
    }
}

fn mentions(expression: &str, column: &str) -> bool {
    let words = expression.split(|c: char| !c.is_alphanumeric() && c != '_');
    let quoted = expression.split(['"', '`']);
    words.chain(quoted).any(|name| names::same_ignoring_case(name, column))
}
