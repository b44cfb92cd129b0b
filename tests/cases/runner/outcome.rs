//! Runs one case, and says how its outcome differs from the stated one.

use std::rc::Rc;

use tumblehop_data::{Value, parse};
use tumblehop_diagnostics::{Diagnostic, Severity};
use tumblehop_driver::{self as run, Inputs, Options, QueryResult};
use tumblehop_formats::Data;

use crate::case::{Case, Section};

pub fn inputs(case: &Case) -> Inputs<'_> {
    let inputs = case.all_of("input");
    inputs.map(|input| (input.name.clone(), Data::Text(input.text.as_str().into()))).collect()
}

pub fn options(case: &Case) -> Options {
    let value =
        |text: &str| text.parse().map_or_else(|_| Value::Varchar(text.into()), Value::BigInt);
    let params = case.all_of("param").map(|param| (param.name.clone(), value(param.text.trim())));
    let files = case.all_of("file").map(|file| (file.name.clone(), file.text.clone()));
    let files = Rc::new(files.collect::<Vec<_>>());
    Options { params: params.collect(), files: Some(files), ..Options::default() }
}

pub fn verify(case: &Case) -> Result<(), String> {
    let tables: Vec<&Section> = case.all_of("result").chain(case.all_of("unordered")).collect();
    if tables.is_empty() {
        if case.all_of("diagnostics").next().is_none() {
            return Err("it states neither a result nor diagnostics".into());
        }
        return verify_diagnostics(case, &run::check(&case.script, inputs(case), options(case)));
    }
    for table in tables {
        let output = Some(table.name.as_str()).filter(|name| !name.is_empty());
        let answer = run::query(&case.script, inputs(case), options(case), output);
        let answer = answer.map_err(|error| format!("{}: {error}", error.code().as_str()))?;
        verify_table(table, &answer)?;
        verify_diagnostics(case, &answer.report.warnings)?;
        let rejected = answer.report.rejected.iter();
        let rejected: Vec<_> =
            rejected.map(|row| format!("{} {}", row.index, row.reason.as_str())).collect();
        if rejected != case.lines_of("rejected") {
            return Err(format!("the rejected rows are:\n{}", rejected.join("\n")));
        }
    }
    Ok(())
}

fn verify_table(
    stated: &Section,
    QueryResult { columns, rows, pool, .. }: &QueryResult,
) -> Result<(), String> {
    let header = columns.iter().map(|column| Value::Varchar(column.name.clone())).collect();
    let row =
        |at| rows.row(at).zip(columns).map(|(cell, column)| pool.value(cell, column.ty)).collect();
    let actual: Vec<Vec<Value>> = [header].into_iter().chain((0..rows.len()).map(row)).collect();

    let mut unmatched: Vec<&Vec<Value>> = actual.iter().collect();
    let all_found = stated.text.lines().enumerate().all(|(number, line)| {
        let lookahead = if stated.kind == "unordered" && number > 0 { usize::MAX } else { 1 };
        let found = unmatched.iter().take(lookahead).position(|row| is_row(line, row));
        found.map(|position| unmatched.remove(position)).is_some()
    });
    if all_found && unmatched.is_empty() {
        return Ok(());
    }
    let printed =
        actual.iter().map(|row| row.iter().map(Value::to_string).collect::<Vec<_>>().join(" | "));
    Err(format!("the result is:\n{}", printed.collect::<Vec<_>>().join("\n")))
}

fn is_row(line: &str, row: &[Value]) -> bool {
    let cells: Vec<&str> = line.split('|').map(str::trim).collect();
    let is_value = |(cell, value): (&&str, &Value)| match value {
        Value::Null => *cell == "NULL",
        Value::Timestamp(time) => parse::timestamp(cell, None) == Ok(*time),
        Value::Double(number) => {
            cell.parse().is_ok_and(|stated: f64| (stated - number).abs() < 1e-9)
        }
        _ => *cell == value.to_string(),
    };
    cells.len() == row.len() && cells.iter().zip(row).all(is_value)
}

fn verify_diagnostics(case: &Case, actual: &[Diagnostic]) -> Result<(), String> {
    let stated = case.lines_of("diagnostics");
    let described: Vec<_> =
        actual.iter().map(|diagnostic| describe(diagnostic, &case.script)).collect();
    let agrees = |(line, (kind, marked, words)): (&&str, &(String, &str, String))| {
        let (stated_kind, rest) = line.split_once(" «").unwrap_or((line, "»"));
        let (stated_span, stated_words) = rest.split_once('»').unwrap_or((rest, ""));
        let is_marked = match stated_span.split_once('…') {
            Some((start, end)) => marked.starts_with(start) && marked.ends_with(end),
            None => stated_span == *marked,
        };
        stated_kind == kind && is_marked && words.contains(stated_words.trim())
    };
    let lacks_hint =
        |error: &Diagnostic| error.severity() == Severity::Error && error.hint() == Some("");
    if stated.len() == actual.len()
        && stated.iter().zip(&described).all(agrees)
        && !actual.iter().any(lacks_hint)
    {
        return Ok(());
    }
    let lines = described.iter().map(|(kind, marked, words)| format!("{kind} «{marked}» {words}"));
    Err(format!("the diagnostics are:\n{}", lines.collect::<Vec<_>>().join("\n")))
}

/// Its severity and code, the part of the script that it marks, and its message and hint.
fn describe<'a>(diagnostic: &Diagnostic, script: &'a str) -> (String, &'a str, String) {
    let span = diagnostic.span().filter(|_| diagnostic.input().is_none());
    (
        format!("{} {}", diagnostic.severity().as_str(), diagnostic.code().as_str()),
        span.map_or("", |span| &script[span.start..span.end]),
        format!("{} {}", diagnostic.message(), diagnostic.hint().unwrap_or("")),
    )
}
