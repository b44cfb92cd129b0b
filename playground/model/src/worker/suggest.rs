//! Writes a query for rows that the user's own query does not fit.

use std::collections::HashSet;

use tumblehop::data::time::{DAY, HOUR, MILLISECOND, MINUTE, SECOND};
use tumblehop::syntax::quoted;
use tumblehop::{Code, Field, Severity, Type, Value};

use crate::document::{Document, Input, Side};
use crate::run::{Attempt, Job, Run, fingerprint};
use crate::wording::in_whole_units;

/// A column with more values than this makes too many lanes to be the key.
const MOST_KEYS: usize = 12;

pub fn suggestion(job: &Job, attempt: &Attempt) -> Option<String> {
    let misfits = attempt.diagnostics.iter().any(|it| match (it.code(), it.severity()) {
        (Code::UnknownColumn | Code::UnknownTable | Code::Type | Code::Data, Severity::Error) => {
            true
        }
        // A declared column that the rows lack.
        (Code::Data, Severity::Warning) => true,
        _ => false,
    });
    if !misfits && !job.script().trim().is_empty() {
        return None;
    }
    let blamed = attempt.diagnostics.iter().find_map(|it| job.document.position(it.input()?));
    let inputs = &job.document.inputs;
    let input = blamed
        .map(|input| &inputs[input])
        .or_else(|| inputs.iter().rfind(|it| !it.is_file() && !it.text.trim().is_empty()))?;
    let table = quoted(&input.name);
    let everything = run(job, input, &format!("SELECT * FROM {table}"))?;
    let columns = &everything.story.plan.inputs.first()?.columns;
    let rows: Vec<_> =
        everything.story.records[0].iter().map(|&step| everything.story.values(step)).collect();

    let windowed = (0..columns.len()).filter_map(|time| tumbling(&table, columns, &rows, time));
    // One unreadable time makes its column text. That wants mending, not a query that needs no times.
    let is_unreadable = attempt
        .diagnostics
        .iter()
        .any(|it| it.code() == Code::Data && it.severity() == Severity::Error);
    let by_count = (!is_unreadable).then(|| format!("SELECT * FROM {table} KEEP EVERY 5 ROWS;\n"));
    let mut scripts = windowed.chain(by_count);
    scripts.find(|script| run(job, input, script).is_some())
}

fn run(job: &Job, input: &Input, script: &str) -> Option<Run> {
    let document = Document { script: script.into(), compare: None, inputs: vec![input.clone()] };
    Job { document, side: Side::A, host: job.host.clone() }.attempt(false).run
}

/// A grouped TUMBLE over the column `time`, if that can hold times, with about eight windows.
fn tumbling(table: &str, columns: &[Field], rows: &[&[Value]], time: usize) -> Option<String> {
    let instant = |row: &&[Value]| match row[time] {
        Value::Timestamp(time) => Some(time),
        Value::BigInt(seconds @ 946_684_800..4_102_444_800) => Some(seconds * SECOND),
        Value::BigInt(millis @ 946_684_800_000..4_102_444_800_000) => Some(millis * MILLISECOND),
        _ => None,
    };
    let span = rows.iter().filter_map(instant).max()? - rows.iter().filter_map(instant).min()?;
    let sizes = [
        (MILLISECOND, [1, 10, 100, 500]),
        (SECOND, [1, 5, 10, 30]),
        (MINUTE, [1, 5, 10, 30]),
        (HOUR, [1, 3, 6, 12]),
        (DAY, [1, 7, 30, 365]),
    ];
    let mut sizes = sizes.into_iter().flat_map(|(unit, counts)| counts.map(|count| count * unit));
    let (amount, unit, _) = in_whole_units(if span == 0 {
        MINUTE
    } else {
        sizes.find(|size| size * 8 >= span).unwrap_or(365 * DAY)
    });

    let variety = |column: usize| {
        rows.iter().map(|row| fingerprint([&row[column]])).collect::<HashSet<_>>().len()
    };
    let others = || columns.iter().enumerate().filter(|&(column, _)| column != time);
    let key = others().find(|(column, field)| {
        field.ty == Type::Varchar && variety(*column) <= MOST_KEYS.min(rows.len() - 1)
    });
    let key = key.map_or(String::new(), |(_, field)| format!("{}, ", quoted(&field.name)));
    let amounts = others()
        .rfind(|(_, field)| field.ty.is_number() && !field.name.to_lowercase().ends_with("id"));
    let total = amounts
        .map_or(String::new(), |(_, field)| format!(", SUM({}) AS total", quoted(&field.name)));
    let in_seconds = rows.iter().any(|row| matches!(row[time], Value::BigInt(..4_102_444_800)));
    let (setting, time) =
        (if in_seconds { "SET epoch_unit = 's';\n\n" } else { "" }, quoted(&columns[time].name));
    Some(format!(
        "{setting}SELECT {key}window_start, window_end,\n       COUNT(*) AS n{total}\nFROM TABLE(TUMBLE(TABLE {table},\n  DESCRIPTOR({time}), INTERVAL '{amount}' {unit}))\nGROUP BY {key}window_start, window_end;\n"
    ))
}
