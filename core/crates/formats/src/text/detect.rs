//! Detects the format of text from its first lines.

use tumblehop_diagnostics::location::floor_boundary;
use tumblehop_diagnostics::prelude::*;

use super::cursor::{Cursor, MAX_RECORD_BYTES, ScanError};
use super::delimited::{self, RowWidthCheck};
use super::dialect::{Dialect, Positional};
use super::header::{self, Candidates};
use super::json::Json;
use super::layout::{Layout, SAMPLE_LINES, Scanner};
use super::pipe_table::{BOX_BAR, PipeTable, is_box_rule, is_rule};
use super::xml::Xml;
use crate::record_error::RecordError;

/// Detects the layout, or returns `None` if that needs more text. `is_idle` says that the source
/// is idle, so that a short sample must do.
pub fn layout(
    window: &str,
    is_complete: bool,
    is_idle: bool,
    dialect: Option<&Dialect>,
) -> Result<Option<Layout>, RecordError> {
    let text = &window[..floor_boundary(window, MAX_RECORD_BYTES)];
    let at = text.len() - text.trim_start_matches('\u{feff}').len();
    let mut cursor = Cursor { text, at, is_last: is_complete || text.len() < window.len() };
    let first = cursor.skip_spaces(at);
    let is_fenced = Cursor { at: first, ..cursor }.is_at_fence();
    let found = if is_fenced { cursor.next_line(first) } else { Ok(at) }.and_then(|at| {
        cursor.at = at;
        find(cursor, is_idle, dialect.unwrap_or(&Dialect::default()))
    });
    match found {
        Ok(layout) => Ok(Some(Layout { is_fenced, ..layout })),
        Err(ScanError::Incomplete) => Ok(None),
        Err(ScanError::Fatal(error)) => Err(error),
    }
}

fn find(cursor: Cursor, is_idle: bool, dialect: &Dialect) -> Result<Layout, ScanError> {
    // Exports put comments above JSON. Above delimited text they are titles, and are skipped as
    // those.
    let mut first = cursor.skip_spaces(cursor.at);
    while cursor.text[first..].starts_with('#') || cursor.text[first..].starts_with("//") {
        first = cursor.skip_spaces(cursor.line_end(first)?);
    }
    let is_commented = first > cursor.skip_spaces(cursor.at);
    let rest = &cursor.text[first..];
    let second = rest.get(1..).and_then(|rest| rest.trim_start().bytes().next());
    let new = |format, scanner| Ok(Layout::new(format, scanner, first));
    match (rest.bytes().next(), second) {
        (_, None) if !cursor.is_last => return Err(ScanError::Incomplete),
        // In a file whose first column is `#`, a row may start with anything.
        (_, next) if is_commented && !matches!(next, Some(b'"' | b'{' | b'?')) => {}
        (Some(b'{'), _) => return new("JSON Lines", Scanner::Json(Json::new(false))),
        (Some(b'['), next) if next.is_none_or(|next| !next.is_ascii_alphabetic()) => {
            return new("JSON", Scanner::Json(Json::new(true)));
        }
        (Some(b'<'), _) => match rest.split_once('>') {
            None if !cursor.is_last => return Err(ScanError::Incomplete),
            Some((name, "")) if !cursor.is_last && !name.contains(' ') => {
                return Err(ScanError::Incomplete);
            }
            // Trading programs write headers like `<DATE>,<OPEN>`.
            Some((name, after)) if !name.contains(' ') && after.starts_with([',', ';', '\t']) => {}
            _ => return new("XML", Scanner::Xml(Xml::new(dialect.element.clone()))),
        },
        _ => {}
    }
    if let Some(positional) = &dialect.positional {
        return by_position(cursor, positional, &dialect.columns);
    }

    let lines = first_lines(cursor);
    let line = |span: &Span| &cursor.text[span.start..span.end];
    let rows = lines.iter().filter(|span| !is_rule(line(span))).count();
    if !(cursor.is_last || lines.len() == SAMPLE_LINES || (is_idle && rows >= 2)) {
        return Err(ScanError::Incomplete);
    }
    // Only whole lines count, so that the answer does not depend on where a chunk ends.
    let end = lines.last().map_or(cursor.at, |last| last.end);
    let sample = Cursor { text: &cursor.text[..end], is_last: true, ..cursor };
    let candidates = Candidates::new(sample, &dialect.columns);
    // A cell of CSV may hold a whole printed table.
    let is_unquoted = |span: &Span| !candidates.is_inside_quoted_cell(span.start);
    // A prompt and the top of the frame may come before a box's header.
    if let Some(header) =
        lines.iter().take(16).position(|span| line(span).contains(BOX_BAR) && is_unquoted(span))
    {
        // DuckDB puts the types under the names.
        let rule = lines[header + 1..].iter().take(2).find(|span| is_box_rule(line(span)));
        if let Some(rule) = rule.filter(|rule| !line(rule).contains('└') && is_unquoted(rule)) {
            return Ok(pipe_table(cursor.text, lines[header], *rule, BOX_BAR)?);
        } else if header > 0 && line(&lines[header - 1]).contains("┌─") {
            if !cursor.is_last && lines.len() < header + 3 {
                return Err(ScanError::Incomplete);
            }
            let error =
                RecordError::new(lines[header], "is in a box with no rule under its header");
            return Err(error.hint("Print the table as CSV.").into());
        }
    }
    let delimited = candidates.best_layout();
    let has_delimiter = delimited.as_ref().is_ok_and(|layout| layout.names.len() > 1);
    for pair in lines.windows(2).take(16) {
        let (above, rule) = (line(&pair[0]), line(&pair[1]));
        let is_table = if rule.contains(['|', '+']) {
            above.contains('|')
        } else {
            above.starts_with(' ') && !has_delimiter
        };
        // Further down a file with bars, a row of dashes is a row.
        let is_header =
            lines.iter().take_while(|span| **span != pair[0]).all(|span| !line(span).contains('|'));
        if is_table && is_header && is_rule(rule) && !is_rule(above) && is_unquoted(&pair[1]) {
            return Ok(pipe_table(cursor.text, pair[0], pair[1], "|")?);
        }
    }
    match delimited {
        // A quoted cell may go on past the sample.
        Err(_) if !cursor.is_last && !is_idle => Err(ScanError::Incomplete),
        Err(_) if end < cursor.text.len() => {
            Ok(Candidates::new(cursor, &dialect.columns).best_layout()?)
        }
        found => Ok(found?),
    }
}

/// The first whole lines that are not blank.
fn first_lines(mut cursor: Cursor) -> Vec<Span> {
    let mut lines = Vec::new();
    while lines.len() < SAMPLE_LINES
        && cursor.at < cursor.text.len()
        && let Ok(end) = cursor.line_end(cursor.at)
    {
        if !cursor.text[cursor.at..end].trim().is_empty() {
            lines.push(Span::new(cursor.at, end));
        }
        cursor.at = end + 1;
    }
    lines
}

fn pipe_table(
    text: &str,
    header: Span,
    rule: Span,
    bar: &'static str,
) -> Result<Layout, RecordError> {
    let table = PipeTable::new(&text[header.start..header.end], bar);
    let mut cells = Vec::new();
    table.split(text, header, &mut |token| cells.push(token));
    let is_markdown =
        !text[rule.start..rule.end].contains('+') && text[rule.start..rule.end].contains('|');
    let format = if is_markdown { "Markdown table" } else { "SQL client's table" };
    header::name_columns(Layout::new(format, Scanner::PipeTable(table), rule.end), text, &cells)
}

fn by_position(
    mut cursor: Cursor,
    positional: &Positional,
    columns: &[String],
) -> Result<Layout, ScanError> {
    let Positional { delimiter, has_header, ref stream_name } = *positional;
    let mut is_blank = has_header;
    while is_blank && (cursor.at < cursor.text.len() || !cursor.is_last) {
        let end = delimited::split(cursor, delimiter, |token| is_blank &= token.is_blank())?.end;
        cursor.at = (end + 1).min(cursor.text.len());
    }
    let operation = stream_name.iter().map(|_| "_op".to_string());
    let names = operation.chain(columns.iter().cloned()).collect();
    // A delete needs only its key.
    let columns = RowWidthCheck { allows_short_rows: stream_name.is_some() };
    Ok(Layout { names, ..Layout::delimited(delimiter, columns, stream_name.clone(), cursor.at) })
}
