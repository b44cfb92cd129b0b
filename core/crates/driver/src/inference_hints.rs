//! Traces a script's problems back to an undeclared input's data, where their cause is.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::SchemaInference;
use tumblehop_names as names;
use tumblehop_names::keywords::quoted;
use tumblehop_sql::Bound;

const MEND_TEXT: &str =
    "Write a missing value as NULL, use CAST, or declare the input with CREATE TABLE.";

/// Adds to the diagnostics of `bound` what the survey of one of its inputs shows.
pub fn add(script: &str, bound: &mut Bound, input: usize, survey: &SchemaInference) {
    let Bound { plan, diagnostics, wanted_as_time, usage, .. } = bound;
    let Some(surveyed) = plan.inputs.get(input) else { return };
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
    for (position, column) in surveyed.columns.iter().enumerate() {
        let is_wanted = |(a, b): &(String, String)| *a == surveyed.name && *b == column.name;
        let Some(hint) = type_hint(survey, column, wanted_as_time.iter().any(is_wanted)) else {
            continue;
        };
        for error in diagnostics.iter_mut().filter(|error| error.code() == Code::Type) {
            if mentions(written(error), &column.name) {
                *error = error.clone().with_hint(&hint);
            }
        }
        if column.ty == Type::Varchar {
            let ordered_at = usage.get(input).and_then(|usage| usage[position].ordered_at);
            diagnostics.extend(text_warning(survey, &surveyed.name, &column.name, ordered_at));
        }
    }
}

/// What to say of a type error that involves a column, if its values tell more than its type.
fn type_hint(
    survey: &SchemaInference,
    Field { name, ty, .. }: &Field,
    is_wanted_as_time: bool,
) -> Option<String> {
    if *ty == Type::Varchar {
        return survey.why_text(name).map(|(why, _)| format!("{why} {MEND_TEXT}"));
    }
    let date = survey.date_like(name).filter(|_| is_wanted_as_time)?;
    Some(format!(
        "It looks like {}. Compute the time in a subquery with `{}`. If it counts from 1970 \
         instead, set epoch_unit.",
        date.description(),
        date.conversion(name)
    ))
}

/// Warns of a VARCHAR column that was probably meant to hold numbers or times.
fn text_warning(
    survey: &SchemaInference,
    input: &str,
    column: &str,
    ordered_at: Option<Span>,
) -> Option<Diagnostic> {
    if let Some((why, true)) = survey.why_text(column) {
        return Some(Diagnostic::warning(Code::Data, why).with_hint(MEND_TEXT).in_input(input));
    }
    let (span, example) = ordered_at.zip(survey.first_quoted_number(column))?;
    let message = format!(
        "This compares {column} as text, in which '9' is greater than '10'. The column is VARCHAR \
         because its numbers are strings, such as {example}."
    );
    let hint = format!(
        "To compare numbers, write `CAST({} AS DOUBLE)`. To compare text, declare the input with \
         CREATE TABLE.",
        quoted(column)
    );
    Some(Diagnostic::warning(Code::Data, message).with_hint(hint).at(span))
}

fn mentions(expression: &str, column: &str) -> bool {
    let words = expression.split(|c: char| !c.is_alphanumeric() && c != '_');
    let quoted = expression.split(['"', '`']);
    words.chain(quoted).any(|name| names::same_ignoring_case(name, column))
}
