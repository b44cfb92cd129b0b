//! Finds where the records start in text whose format the host has named.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;

use super::cursor::{Cursor, ScanError};
use super::dialect::Dialect;
use super::json::Json;
use super::layout::{Layout, SAMPLE_LINES, Scanner};
use super::lines::{LINE_COLUMN, Lines};
use super::misreading::starts_json;
use super::xml::Xml;
use crate::record_error::RecordError;

pub fn lines(cursor: Cursor, dialect: &Dialect) -> Result<Layout, ScanError> {
    let declared = dialect.columns.iter().map(String::as_str);
    if !dialect.columns.is_empty() && names::find(LINE_COLUMN, declared).position().is_none() {
        let problem = "is read as a whole line, but the input has no column named line";
        let error = RecordError::new(Span::new(cursor.at, cursor.line_end(cursor.at)?), problem);
        return Err(error
            .hint("Declare the column as line VARCHAR, or name another format.")
            .into());
    }
    let layout = Layout::new("Lines", Scanner::Lines(Lines::default()), cursor.at);
    Ok(Layout { names: vec![LINE_COLUMN.to_string()], ..layout })
}

pub fn json(cursor: Cursor) -> Result<Layout, ScanError> {
    let (start, warnings) = skip_banner(cursor, starts_json)?;
    let is_array = cursor.text[start..].starts_with('[');
    let format = if is_array { "JSON" } else { "JSON Lines" };
    Ok(Layout { warnings, ..Layout::new(format, Scanner::Json(Json::new(is_array)), start) })
}

pub fn xml(cursor: Cursor, dialect: &Dialect) -> Result<Layout, ScanError> {
    let (start, warnings) = skip_banner(cursor, |line| line.starts_with('<'))?;
    let scanner = Scanner::Xml(Xml::new(dialect.element.clone()));
    Ok(Layout { warnings, ..Layout::new("XML", scanner, start) })
}

/// The offset of the first line that `starts_data` accepts, and a warning if more than comments
/// come before it. If the sample has no such line nothing is skipped, so the scanner reports why.
fn skip_banner(
    cursor: Cursor,
    starts_data: fn(&str) -> bool,
) -> Result<(usize, Vec<RecordError>), ScanError> {
    let (mut start, mut skipped) = (cursor.skip_spaces(cursor.at), Vec::new());
    for _ in 0..SAMPLE_LINES {
        let end = cursor.line_end(start);
        let line = &cursor.text[start..*end.as_ref().unwrap_or(&cursor.text.len())];
        // A large array may be all on one line, and two characters of it are enough.
        if (end.is_ok() || line.trim_end().len() > 1) && starts_data(line) {
            let Some(&first) = skipped.first() else { return Ok((start, Vec::new())) };
            let problem = match skipped.len() - 1 {
                0 => "is above the data, and is skipped".to_string(),
                more => format!("is above the data, and is skipped with the {more} after it"),
            };
            let warning = RecordError::new(first, problem).hint("Start a comment with # or //.");
            return Ok((start, vec![warning]));
        }
        let end = end?;
        if !(line.is_empty() || line.starts_with('#') || line.starts_with("//")) {
            skipped.push(Span::new(start, end));
        }
        start = cursor.skip_spaces(end);
    }
    Ok((skipped.first().map_or(start, |line| line.start), Vec::new()))
}
