//! Scans tables as Markdown, psql, MySQL and DuckDB print them. Quotes are ordinary text here.
//!
//! ```text
//! | id | item |       id | item       +----+------+      │  id   │  item   │
//! |----|------|      ----+------      | id | item |      │ int32 │ varchar │
//! | 1  | tea  |        1 | tea        +----+------+      ├───────┼─────────┤
//!                    (1 row)          |  1 | tea  |      │     1 │ tea     │
//! ```

use tumblehop_diagnostics::prelude::*;

use super::cursor::{Cursor, ScanError};
use super::delimited::{CellCount, RowWidthCheck};
use super::token::{Form, Token};
use super::token_buffer::TokenBuffer;
use crate::record_error::RecordError;

/// The bar of a table that is drawn with box characters.
pub const BOX_BAR: &str = "│";

#[derive(Clone)]
pub struct PipeTable {
    bar: &'static str,
    /// Whether a rule or a footer has closed the table, so that a count or a timing may follow.
    is_closed: bool,
    /// Whether the header starts with a bar, so that a bar at the start of a row is no delimiter.
    has_edges: bool,
    columns: RowWidthCheck,
}

/// Whether a line is only there to underline a header or to frame a table.
pub fn is_rule(line: &str) -> bool {
    let has_dashes = line.contains("--") || (line.contains('-') && line.contains('|'));
    has_dashes && line.bytes().all(|byte| b"-+|: \t".contains(&byte))
}

/// The same for a table that is drawn with box characters.
pub fn is_box_rule(line: &str) -> bool {
    line.contains(['─', '═']) && line.chars().all(|c| matches!(c, '─'..='╿' | ' '))
}

/// `(3 rows)` or `3 rows in set (0.00 sec)`.
fn is_footer(line: &str) -> bool {
    let counted = line.strip_prefix('(').unwrap_or(line);
    let rest = counted.trim_start_matches(|c: char| c.is_ascii_digit());
    let after = rest.strip_prefix(" rows").or(rest.strip_prefix(" row"));
    rest.len() < counted.len()
        && after.is_some_and(|after| after == ")" || after.starts_with(" in set"))
}

/// What psql prints after `\timing`, and DuckDB and SQLite after `.timer on`.
fn is_timing(line: &str) -> bool {
    (line.starts_with("Time: ") || line.starts_with("Run Time")) && !line.contains(['|', '│'])
}

impl PipeTable {
    pub fn new(header: &str, bar: &'static str) -> Self {
        let has_edges = header.trim_start().starts_with(bar);
        Self { bar, is_closed: false, has_edges, columns: RowWidthCheck::default() }
    }

    pub fn split(&self, text: &str, line: Span, cell: &mut dyn FnMut(Token)) {
        let line = Token::bare(text, line.start, line.end).span();
        let bytes = &text.as_bytes()[..line.end];
        let is_bar = |at: usize| bytes[at..].starts_with(self.bar.as_bytes());
        let edge = if self.has_edges && is_bar(line.start) { self.bar.len() } else { 0 };
        let mut start = line.start + edge;
        let mut has_escapes = false;
        let places = start..=line.end;
        for at in places {
            let is_last = at == line.end;
            if !is_last && bytes[at] == b'|' && at > start && bytes[at - 1] == b'\\' {
                has_escapes = true;
            } else if (is_last && (start < at || !self.has_edges)) || is_bar(at) {
                let token = Token::bare(text, start, at);
                let form = match token.text(text) {
                    // As Flink's SQL client prints it.
                    "<NULL>" => Form::Null,
                    _ if has_escapes => Form::EscapedBars,
                    _ => token.form,
                };
                cell(Token { form, ..token });
                (start, has_escapes) = (at + self.bar.len(), false);
            }
        }
    }

    pub fn record(&mut self, cursor: Cursor, tokens: &mut TokenBuffer) -> Result<usize, ScanError> {
        let span = Span::new(cursor.at, cursor.line_end(cursor.at)?);
        let line = cursor.text[span.start..span.end].trim();
        let is_frame = line.starts_with("+-") && is_rule(line);
        let inside = line.trim_matches(['│', ' ']);
        let is_count = self.bar == BOX_BAR
            && (self.is_closed || inside == "0 rows")
            && inside.starts_with(|c: char| c.is_ascii_digit() || c == '(' || c == '?')
            && [" row", " column", " shown)"].iter().any(|word| inside.contains(word));
        if is_count && inside.contains(" shown)") {
            let error = RecordError::new(span, "says that the table above it is not shown whole");
            tokens.finish_malformed_record(span, error.hint("Print the table as CSV."));
        } else if self.bar == BOX_BAR && is_box_rule(line) {
            self.is_closed = !line.contains('┼');
        } else if is_footer(line) {
            self.is_closed = true;
        } else if line.is_empty() || is_frame || is_count || (self.is_closed && is_timing(line)) {
            // These are not rows.
        } else if !line.contains(self.bar) && (self.has_edges || tokens.names.len() > 1) {
            let error = RecordError::new(span, "is not a row of the table above it");
            tokens.finish_malformed_record(
                span,
                error.hint("Remove the text that follows the table."),
            );
        } else {
            let mut count = CellCount::default();
            self.split(cursor.text, span, &mut |token| count.add(token, tokens));
            self.columns.finish_row(count, span, tokens);
        }
        cursor.next_line(span.end)
    }
}
