//! Tables as Markdown, psql and MySQL print them. Quotes mean nothing here.
//!
//! ```text
//! | id | item |       id | item       +----+------+
//! |----|------|      ----+------      | id | item |
//! | 1  | tea  |        1 | tea        +----+------+
//!                    (1 row)          |  1 | tea  |
//! ```

use super::delimited::{Columns, Count};
use super::grid::{Flaw, Form, Grid, Stop, Token, Unread};
use crate::prelude::*;

#[derive(Clone)]
pub struct PipeTable {
    /// Whether the header starts with a bar, so that a bar at the start of a row is no delimiter.
    has_edges: bool,
    columns: Columns,
}

/// Whether a line is only there to underline a header or to frame a table.
pub fn is_rule(line: &str) -> bool {
    let has_dashes = line.contains("--") || (line.contains('-') && line.contains('|'));
    has_dashes && line.bytes().all(|byte| b"-+|: \t".contains(&byte))
}

/// `(3 rows)` or `3 rows in set (0.00 sec)`.
fn is_footer(line: &str) -> bool {
    let counted = line.strip_prefix('(').unwrap_or(line);
    let rest = counted.trim_start_matches(|c: char| c.is_ascii_digit());
    let after = rest.strip_prefix(" rows").or(rest.strip_prefix(" row"));
    rest.len() < counted.len()
        && after.is_some_and(|after| after == ")" || after.starts_with(" in set"))
}

impl PipeTable {
    pub fn new(header: &str) -> Self {
        Self { has_edges: header.trim_start().starts_with('|'), columns: Columns::default() }
    }

    pub fn split(&self, text: &str, line: Span, cell: &mut dyn FnMut(Token)) {
        let line = Token::bare(text, line.start, line.end).span();
        let bytes = &text.as_bytes()[..line.end];
        let mut start =
            line.start + usize::from(self.has_edges && bytes.get(line.start) == Some(&b'|'));
        let mut has_escapes = false;
        let places = start..=line.end;
        for at in places {
            let is_last = at == line.end;
            if !is_last && bytes[at] == b'|' && at > start && bytes[at - 1] == b'\\' {
                has_escapes = true;
            } else if (is_last && (start < at || !self.has_edges))
                || (!is_last && bytes[at] == b'|')
            {
                let token = Token::bare(text, start, at);
                let form = match token.text(text) {
                    // As Flink's SQL client prints it.
                    "<NULL>" => Form::Null,
                    _ if has_escapes => Form::EscapedBars,
                    _ => token.form,
                };
                cell(Token { form, ..token });
                (start, has_escapes) = (at + 1, false);
            }
        }
    }

    pub fn record(&mut self, unread: Unread, grid: &mut Grid) -> Result<usize, Stop> {
        let span = Span::new(unread.at, unread.line_end(unread.at)?);
        let line = unread.text[span.start..span.end].trim();
        let is_frame = line.starts_with("+-") && is_rule(line);
        if line.is_empty() || is_frame || is_footer(line) {
            // These are not rows.
        } else if !line.contains('|') && (self.has_edges || grid.names.len() > 1) {
            let flaw = Flaw::new(span, "is not a row of the table above it");
            grid.close_flawed(span, flaw.hint("Remove the text that follows the table."));
        } else {
            let mut count = Count::default();
            self.split(unread.text, span, &mut |token| count.add(token, grid));
            self.columns.close(count, span, grid);
        }
        unread.next_line(span.end)
    }
}
