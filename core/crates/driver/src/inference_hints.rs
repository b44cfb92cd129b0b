//! Adds hints and warnings to a bound script where the cause of a problem is in the data of an
//! undeclared input, such as one `n/a` that made a column VARCHAR.

use tumblehop_data::{Field, Type, path};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::SchemaInference;
use tumblehop_names as names;
use tumblehop_names::keywords::quoted;
use tumblehop_sql::BoundScript;

const VARCHAR_HINT: &str =
    "Write a missing value as NULL, use CAST, or declare the input with CREATE TABLE.";

/// Amends the diagnostics of `bound` with what schema inference found in one input.
pub fn add(script: &str, bound: &mut BoundScript, input: usize, inference: &SchemaInference) {
    let BoundScript { plan, diagnostics, wanted_as_time, usage, .. } = bound;
    let Some(inferred) = plan.inputs.get(input) else { return };
    let written = |error: &Diagnostic| {
        error.span().and_then(|span| script.get(span.start..span.end)).unwrap_or_default()
    };
    for error in diagnostics.iter_mut().filter(|error| error.code() == Code::UnknownColumn) {
        let name = written(error).trim_matches(['"', '`']);
        if let Some(holder) = inference.column_with_nested_key(name) {
            let hint = format!(
                "{name} is nested in {}. Write the path to it, such as {0}.{}.",
                path::display(holder),
                quoted(name)
            );
            *error = error.clone().with_hint(hint);
        } else if let Some(advice) = inference.format_advice() {
            let known = error.hint().unwrap_or_default();
            let hint = format!(
                "{known} The first line of {} was taken for a header. {advice}",
                inferred.name
            );
            *error = error.clone().with_hint(hint.trim_start());
        }
    }
    for (position, column) in inferred.columns.iter().enumerate() {
        // A column that is read in another way has had its own turn.
        if path::has_steps(&column.name) && path::steps(&column.name).next().is_none() {
            continue;
        }
        let column = &Field::new(path::plain(&column.name), column.ty);
        let is_wanted = |(a, b): &(String, String)| *a == inferred.name && *b == column.name;
        let Some(hint) = type_hint(inference, column, wanted_as_time.iter().any(is_wanted)) else {
            continue;
        };
        for error in diagnostics.iter_mut().filter(|error| error.code() == Code::Type) {
            if mentions(written(error), &column.name) {
                *error = error.clone().with_hint(&hint);
            }
        }
        if column.ty == Type::Varchar {
            let ordered_at = usage.get(input).and_then(|usage| usage[position].ordered_at);
            diagnostics.extend(text_warning(inference, &inferred.name, &column.name, ordered_at));
        }
    }
}

/// The hint for a type error that involves this column, if its values explain the error.
fn type_hint(
    inference: &SchemaInference,
    Field { name, ty, .. }: &Field,
    is_wanted_as_time: bool,
) -> Option<String> {
    if *ty == Type::Varchar {
        return inference.explain_varchar(name).map(|(why, _)| format!("{why} {VARCHAR_HINT}"));
    }
    let date = inference.date_like(name).filter(|_| is_wanted_as_time)?;
    Some(format!(
        "It looks like {}. Compute the time in a subquery with `{}`. If it counts from 1970 \
         instead, set epoch_unit.",
        date.description(),
        date.conversion(name)
    ))
}

/// Warns of a VARCHAR column that was probably meant to hold numbers or times.
fn text_warning(
    inference: &SchemaInference,
    input: &str,
    column: &str,
    ordered_at: Option<Span>,
) -> Option<Diagnostic> {
    if let Some((why, true)) = inference.explain_varchar(column) {
        return Some(Diagnostic::warning(Code::Data, why).with_hint(VARCHAR_HINT).in_input(input));
    }
    let (span, example) = ordered_at.zip(inference.first_quoted_number(column))?;
    let shown = path::display(column);
    let message = format!(
        "This compares {shown} as text, in which '9' is greater than '10'. The column is VARCHAR \
         because its numbers are strings, such as {example}."
    );
    let hint = format!(
        "To compare numbers, write `CAST({} AS DOUBLE)`. To compare text, declare the input with \
         CREATE TABLE.",
        if path::has_steps(column) { shown } else { quoted(column) }
    );
    Some(Diagnostic::warning(Code::Data, message).with_hint(hint).at(span))
}

fn mentions(expression: &str, column: &str) -> bool {
    let words = expression.split(|c: char| !c.is_alphanumeric() && c != '_');
    let quoted = expression.split(['"', '`']);
    words.chain(quoted).any(|name| names::same_ignoring_case(name, column))
}
