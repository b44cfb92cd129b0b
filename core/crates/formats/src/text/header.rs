//! Finds the delimiter and the header of delimited text, and names its columns.
//!
//! ```text
//! Sales, March          a title: narrower than the rows, or set apart by a blank line
//!
//! sold;shop;total       the header: words, as wide as the rows
//! 09:05;Café;1,5        rows
//! ```
//!
//! Mistaking a row for a title would lose it, so a line is skipped only on clear evidence, and with
//! a warning if it could have been a row.

use tumblehop_data::parse::{self, TimestampError};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{self as names, Found, Indexed};

use super::cursor::{Cursor, ScanError};
use super::delimited::{self, NO_DELIMITER, RowWidthCheck};
use super::layout::{Layout, SAMPLE_LINES};
use super::misreading::{Alternative, is_log_line};
use super::options::TextOptions;
use super::token::Token;
use super::token_buffer::{MAX_FIELDS, too_many_fields};
use crate::raw_value::RawValue;
use crate::record_error::RecordError;

/// A record of the sample that is not blank.
struct Row {
    cells: Vec<Token>,
    span: Span,
    /// The number of cells up to the last that is not blank.
    extent: usize,
    /// How many cells are numbers or times, and how many are other text.
    values: usize,
    words: usize,
    /// How many cells name a declared column.
    matches: usize,
    follows_blank: bool,
    /// Whether it starts with `#`, other than as the whole name of a column.
    is_comment: bool,
    error: Option<RecordError>,
}

/// The sample, split by one candidate delimiter.
struct Candidate {
    delimiter: u8,
    rows: Vec<Row>,
    /// The header's index in `rows`.
    header: usize,
    /// Where the record starts whose quoted cell is still open at the end of the sample.
    unclosed_from: Option<usize>,
    /// Set if that record is the first, so that there are no rows.
    failure: Option<RecordError>,
}

/// A sample of text, split by each delimiter that occurs in it.
pub struct Candidates<'a> {
    text: &'a str,
    declared: Indexed<&'a str>,
    options: TextOptions,
    candidates: Vec<Candidate>,
}

impl<'a> Candidates<'a> {
    /// `declared` has the names of the input's declared columns, if any.
    pub fn new(sample: Cursor<'a>, declared: &'a [String], options: TextOptions) -> Self {
        let (declared, mut candidates) = (names::of(declared), Vec::new());
        // In order of preference: commas are the likeliest to be in the text by chance.
        let usual = [b'\t', b';', b',', b'|', NO_DELIMITER];
        let given = options.delimiter.map(|delimiter| [delimiter.0]);
        for &delimiter in given.as_ref().map_or(&usual[..], |given| given) {
            if given.is_some()
                || delimiter == NO_DELIMITER
                || sample.text.as_bytes().contains(&delimiter)
            {
                candidates.push(Candidate::new(sample, delimiter, &declared, options.header));
            }
        }
        Self { text: sample.text, declared, options, candidates }
    }

    /// Whether some line names a declared column, which shows that the text is a table.
    pub fn has_declared_name(&self) -> bool {
        self.candidates.iter().flat_map(|candidate| &candidate.rows).any(|row| row.matches > 0)
    }

    /// Whether the line that starts at `line_start` continues a quoted cell under some delimiter.
    /// The bar does not count: between the bars of a printed table a quote is ordinary text.
    pub fn is_inside_quoted_cell(&self, line_start: usize) -> bool {
        let is_inside = |row: &Row| row.span.start < line_start && line_start < row.span.end;
        self.candidates.iter().filter(|candidate| candidate.delimiter != b'|').any(|candidate| {
            candidate.rows.iter().any(is_inside)
                || candidate.unclosed_from.is_some_and(|start| start < line_start)
        })
    }

    /// The layout under the delimiter that fits the sample best.
    pub fn best_layout(&self) -> Result<Layout, RecordError> {
        let mut best: Option<((usize, isize, usize), &Candidate)> = None;
        let mut failure = None;
        for candidate in &self.candidates {
            if candidate.failure.is_some() {
                failure = candidate.failure.clone();
            } else if let Some(score) = candidate.score(self.text)
                && best.as_ref().is_none_or(|best| score > best.0)
            {
                best = Some((score, candidate));
            }
        }
        let is_given =
            |only: &&Candidate| self.options.delimiter.is_some() && !only.rows.is_empty();
        match (best.map(|best| best.1).or(self.candidates.first().filter(is_given)), failure) {
            (Some(candidate), _) => {
                let mut layout = match self.options.header {
                    Some(false) => candidate.layout_without_header(&self.declared)?,
                    header => candidate.layout(self.text, &self.declared, header.is_none())?,
                };
                if !matches!(candidate.delimiter, b'\t' | b';' | b',' | b'|' | NO_DELIMITER) {
                    layout.format = "delimited text";
                }
                Ok(layout)
            }
            (None, Some(error)) => Err(error),
            (None, None) => {
                Ok(Layout::delimited(b',', RowWidthCheck::default(), None, self.text.len()))
            }
        }
    }
}

fn is_value(text: &str) -> bool {
    let digits = text.trim_start_matches(['-', '+']);
    let is_number = digits.starts_with(|c: char| c.is_ascii_digit())
        && digits.bytes().all(|byte| byte.is_ascii_digit() || b".,".contains(&byte));
    is_number || parse::timestamp(text, None) != Err(TimestampError::Unreadable)
}

impl Candidate {
    fn new(
        mut cursor: Cursor,
        delimiter: u8,
        declared: &Indexed<&str>,
        has_header: Option<bool>,
    ) -> Self {
        let (mut unclosed_from, mut failure) = (None, None);
        let (text, mut rows, mut follows_blank) = (cursor.text, Vec::new(), false);
        let scratch = &mut String::new();
        while cursor.at < text.len() && rows.len() < SAMPLE_LINES {
            let mut cells = Vec::new();
            let keep = |token| {
                if cells.len() <= MAX_FIELDS {
                    cells.push(token);
                }
            };
            let split = match delimited::split(cursor, delimiter, keep) {
                Ok(split) => split,
                Err(scan_error) => {
                    unclosed_from = Some(cursor.at);
                    if let ScanError::Fatal(error) = scan_error
                        && rows.is_empty()
                    {
                        failure = Some(error);
                    }
                    break;
                }
            };
            let span = Span::new(cursor.at, split.end);
            cursor.at = split.end + if text[split.end..].starts_with("\r\n") { 2 } else { 1 };
            let Some(last) = cells.iter().rposition(|cell| !cell.is_blank()) else {
                follows_blank = true;
                continue;
            };
            let filled =
                || cells.iter().filter(|cell| !cell.is_blank()).map(|cell| cell.text(text).trim());
            let values = filled().filter(|cell| is_value(cell)).count();
            let is_declared = |cell: &&Token| {
                !cell.is_blank() && declared.find(as_name(**cell, text, scratch)) != Found::None
            };
            let (words, matches) =
                (filled().count() - values, cells.iter().filter(is_declared).count());
            let (extent, error) = (last + 1, split.error);
            let is_comment = text[span.start..].starts_with('#') && cells[0].text(text) != "#";
            rows.push(Row {
                cells,
                span,
                extent,
                values,
                words,
                matches,
                follows_blank,
                is_comment,
                error,
            });
            follows_blank = false;
        }
        let header = match has_header {
            None => find_header(&rows),
            // Only a title of one cell may come before a header that the host vouches for.
            Some(true) => rows
                .iter()
                .position(|row| row.cells.len() > 1 && row.extent > 1)
                .filter(|&at| at <= find_header(&rows))
                .unwrap_or(0),
            Some(false) => 0,
        };
        Self { delimiter, header, rows, unclosed_from, failure }
    }

    /// How well the delimiter fits, or `None` if it does not. Scores compare by the declared names
    /// found, then by the rows that fit the header, then by how few lines are skipped.
    fn score(&self, text: &str) -> Option<(usize, isize, usize)> {
        let (header, below) = self.rows[self.header..].split_first()?;
        let width = header.cells.len();
        if self.delimiter == NO_DELIMITER {
            // In a single column, lines like `Mar 4, 2026` are whole values. A delimiter after a
            // closing quote is an error, and not part of the cell's text.
            let is_name = header.error.is_none()
                && !header.cells[0].text(text).contains([',', ';', '|', '\t']);
            let is_whole = is_name && !below.is_empty() && below.iter().all(|row| row.words == 0);
            return Some((header.matches, if is_whole { isize::MAX } else { 0 }, 0));
        }
        let fit = |row: &Row| match row.cells.len() {
            1 => -1,
            _ => isize::from(row.extent <= width && row.error.is_none()),
        };
        // A line of names above a line of values is a table, even if notes and totals below it
        // outnumber its rows.
        let heads_values = header.values == 0
            && below.first().is_some_and(|row| row.extent == header.extent && row.values > 0);
        let fit = below.iter().map(fit).sum::<isize>().max(heads_values.into());
        // A first line with delimiters in it is a header, whatever follows.
        let is_plausible =
            self.header == 0 || fit > 0 || header.follows_blank || header.matches > 0;
        (width > 1 && is_plausible && header.error.is_none()).then_some((
            header.matches,
            fit + 1,
            SAMPLE_LINES - self.header,
        ))
    }

    /// Cells go by position to the declared columns, or else to as many as the widest row has.
    fn layout_without_header(&self, declared: &[&str]) -> Result<Layout, RecordError> {
        let first = &self.rows[0];
        let width = self.rows.iter().map(|row| row.extent).fold(first.cells.len(), usize::max);
        let names = if !declared.is_empty() {
            declared.iter().map(|name| name.to_string()).collect()
        } else if width <= MAX_FIELDS {
            (1..=width).map(|position| format!("column{position}")).collect()
        } else {
            return Err(too_many_fields(first.span));
        };
        let start = first.span.start;
        Ok(Layout {
            names,
            ..Layout::delimited(self.delimiter, RowWidthCheck::default(), None, start)
        })
    }

    /// `is_guess` says that the host has not vouched for there being a header.
    fn layout(&self, text: &str, declared: &[&str], is_guess: bool) -> Result<Layout, RecordError> {
        let header = &self.rows[self.header];
        if let Some(error) = &header.error {
            return Err(error.clone().or_read_as(is_guess.then_some(Alternative::Lines)));
        }
        // Delimiters at the end of every line make no column.
        let (above, below) = (&self.rows[..self.header], &self.rows[self.header + 1..]);
        let extents = below.iter().map(|row| row.extent);
        let width = extents.fold(header.extent, usize::max).min(header.cells.len());
        let is_one_column = header.cells.len() == 1;
        let mut layout =
            Layout::delimited(self.delimiter, RowWidthCheck::default(), None, header.span.end);

        let is_doubtful = is_guess && header.matches == 0;
        let line = |row: &Row| text[row.span.start..row.span.end].trim();
        if is_doubtful && header.values > 0 {
            let error =
                RecordError::new(header.span, "is taken as the header, but looks like a row");
            let error = error.hint("Put a line with the names of the columns above the rows.");
            let error = error.or_read_as(Some(Alternative::NoHeader));
            if !declared.is_empty() {
                return Err(error);
            }
            layout.warnings.push(error);
        } else if is_one_column && is_doubtful && is_space_separated(text, header, below) {
            let error =
                RecordError::new(header.span, "is read as one name, since spaces part no columns");
            let hint =
                "Put commas, tabs or bars between the columns, or quotes around the one name.";
            layout.warnings.push(error.hint(hint).or_read_as(Some(Alternative::Lines)));
        } else if is_doubtful
            && !line(header).starts_with('"')
            && is_log_line(line(header), below.first().map(line), is_one_column)
        {
            let problem = "is taken as the header, but looks like a line of a log";
            let warning = RecordError::new(header.span, problem);
            layout.warnings.push(warning.or_read_as(Some(Alternative::Lines)));
        }
        let first_row = below.iter().find(|row| !row.is_comment);
        if header.is_comment && is_doubtful && first_row.is_some_and(|row| row.values == 0) {
            let error =
                RecordError::new(header.span, "is taken as the header, but looks like a comment");
            layout
                .warnings
                .push(error.hint("Remove the line, or put quotes around its first name."));
        }
        // Without a number or a time anywhere, a header can't be distinguished from a row.
        let is_unsure = is_one_column || above.iter().chain(below).all(|row| row.values == 0);
        let could_be_row = |row: &&Row| match (header.follows_blank, is_one_column) {
            (false, _) => is_unsure || row.extent > 1,
            (true, false) => row.extent >= header.extent,
            (true, true) => self.header > 1,
        };
        if let Some(row) = above.iter().find(could_be_row) {
            let warning =
                RecordError::new(row.span, "is above the header, and is skipped as a title");
            layout.warnings.push(warning.hint(
                "If it is the header, give it a name for every column and no blank line below.",
            ));
        }
        name_columns(layout, text, &header.cells[..width])
    }
}

/// Whether text without a delimiter seems to have columns separated by spaces: its header is
/// padded, or has several words above rows of as many that mix words with numbers or times.
fn is_space_separated(text: &str, header: &Row, below: &[Row]) -> bool {
    let line = |row: &Row| text[row.span.start..row.span.end].trim();
    let names = line(header).split(' ').count();
    let has_columns = |row: &Row| {
        let mut words = line(row).split(' ');
        row.values == 0 && words.clone().count() >= names && words.any(is_value)
    };
    let heads_columns = names > 1 && !below.is_empty() && below.iter().all(has_columns);
    !line(header).starts_with('"') && (line(header).contains("  ") || heads_columns)
}

/// The index of the row that is most likely the header.
fn find_header(rows: &[Row]) -> usize {
    let most = rows.iter().map(|row| row.matches).max().unwrap_or(0);
    let extents = || rows.iter().map(|row| row.extent).filter(|&extent| extent > 1);
    let usual = extents()
        .max_by_key(|&extent| (extents().filter(|&other| other == extent).count(), extent));
    let width = usual.unwrap_or(1);
    let is_wide = |row: &Row| row.extent >= width;
    let is_data = |row: &Row| is_wide(row) && row.values > 0;

    if most > 0
        && let Some(named) = rows.iter().position(|row| row.matches == most)
    {
        return named;
    }
    // A line of names after any comments and before a row of values, however wide the comments are.
    let comments = rows.iter().take_while(|row| row.is_comment).count();
    if let [names, row, ..] = &rows[comments..]
        && comments > 0
        && is_wide(names)
        && names.values == 0
        && is_data(row)
    {
        return comments;
    }
    // A line of names between a blank line and the first row of values.
    if let Some(first @ 1..) = rows.iter().position(is_data)
        && let (above, row) = (&rows[first - 1], &rows[first])
        && is_wide(above)
        && above.follows_blank
        && !row.follows_blank
        && (width == 1 || rows[..first - 1].iter().filter(|row| is_wide(row)).count() <= 1)
    {
        return first - 1;
    }
    let first = rows.iter().position(is_wide).unwrap_or(0);
    let is_set_apart = |at: usize| {
        rows[at].follows_blank && !rows.get(at + 1).is_some_and(|next| next.follows_blank)
    };
    // A title may have values in it, and may even be as wide as the rows.
    if let Some(at) = (first + 1..rows.len().min(first + 4)).find(|&at| is_set_apart(at))
        && rows[first].values > 0
        && rows[at].values == 0
        && is_wide(&rows[at])
        && rows.get(at + 1).is_some_and(is_data)
        && !rows[..first].iter().any(|row| row.extent > 1)
    {
        return at;
    }
    let Some(row) = rows.get(first) else { return 0 };
    let has_only_titles_above = rows[..first].iter().all(|row| row.extent == 1);
    if row.values == 0 || (row.words > 0 && has_only_titles_above) {
        return first;
    }
    // The rows are wider than their header.
    rows[..first].iter().rposition(|row| row.values == 0).unwrap_or(0)
}

fn as_name<'s>(cell: Token, text: &'s str, scratch: &'s mut String) -> &'s str {
    match cell.raw(text, scratch) {
        RawValue::Untyped(name) => name.trim(),
        _ => cell.text(text),
    }
}

/// Sets a layout's column names from a header's cells, and makes them unique.
pub fn name_columns(
    mut layout: Layout,
    text: &str,
    cells: &[Token],
) -> Result<Layout, RecordError> {
    if let Some(extra) = cells.get(MAX_FIELDS) {
        return Err(too_many_fields(extra.span()));
    }
    let scratch = &mut String::new();
    let written: Indexed<String> =
        cells.iter().map(|&cell| as_name(cell, text, scratch).to_string()).collect();
    let names = names::distinct(&written);
    for ((cell, given), name) in cells.iter().zip(written.iter()).zip(&names) {
        if name != given && !given.is_empty() && layout.warnings.len() < 10 {
            let problem = format!("names two columns {given}, so the later one is called {name}");
            layout.warnings.push(RecordError::new(cell.span(), problem));
        }
    }
    Ok(Layout { names, ..layout })
}
