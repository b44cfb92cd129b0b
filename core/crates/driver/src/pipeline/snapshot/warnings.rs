//! Saves the warnings and notes about the script that have been given, so that none is given again.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_runtime::snapshot::{Column, Reader, Writer};

use super::script::Tokens;
use super::{as_count, as_text, count, text};

const WARNINGS: (&str, &str) = ("pipeline", "warnings");
/// Each is compared with all others, and placed by a search. A script draws far fewer.
const MOST_WARNINGS: usize = 1000;

fn columns() -> [Column; 4] {
    let [code, message] = ["code", "message"].map(|label| Column::new(label, Type::Varchar));
    [code, message, Column::new("start", Type::BigInt), Column::new("end", Type::BigInt)]
}

pub fn save(reported: &[Diagnostic], tokens: &Tokens, writer: &mut Writer) {
    let mut rows = Vec::new();
    for warning in reported.iter().take(MOST_WARNINGS) {
        let place = warning.span().map(|span| [span.start, span.end]);
        rows.extend([warning.code().as_str(), warning.message()].map(text));
        rows.extend(
            place.map_or([Value::Null, Value::Null], |it| it.map(|at| count(tokens.position(at)))),
        );
    }
    writer.values(WARNINGS, &columns(), &rows);
}

/// They have only what tells them apart: a code, a message and a place.
pub fn read(tokens: &Tokens, reader: &mut Reader) -> Result<Vec<Diagnostic>> {
    let rows = reader.values(WARNINGS, &columns())?;
    let warning = |row: &[Value]| {
        let code = Code::ALL.iter().find(|code| code.as_str() == as_text(&row[0]))?;
        let warning = Diagnostic::warning(*code, as_text(&row[1]));
        Some(match row[2] {
            Value::Null => warning,
            _ => warning.at(tokens.span(as_count(&row[2]), as_count(&row[3]))),
        })
    };
    Ok(rows.chunks(4).take(MOST_WARNINGS).filter_map(warning).collect())
}
