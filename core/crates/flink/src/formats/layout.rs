//! How an input's sample is written: its format, its fields, and what in it Flink can't read.

use tumblehop_data::Type;
use tumblehop_diagnostics::Result;
use tumblehop_driver::CheckedScript;
use tumblehop_formats::RawBatch;
use tumblehop_names::{self as names, Indexed};
use tumblehop_plan::Input;
use tumblehop_sql::{Adapter, AdapterFormat};

use super::value_formats::ValueFormats;
use crate::differences::unsupported;

#[derive(Clone, PartialEq)]
pub enum Format {
    /// A host's rows, which stand for the lines that `JSON.stringify` makes of them.
    Rows,
    Json,
    Csv {
        delimiter: char,
        /// The cells of the header, without their quotes. Empty if there is no header.
        header: Vec<String>,
    },
    /// A format that Flink does not have, by its name.
    Other(&'static str),
}

/// Something in a sample that no table definition makes Flink read as we do.
#[derive(Clone, Copy, PartialEq)]
pub enum FormatProblem {
    JsonArray,
    NotOneObjectPerLine,
    LinesBeforeData,
    EmptyRows,
    RaggedRows,
    MalformedRecords,
    StreamNames,
    Deletes,
    MixedFiles,
}

#[derive(Default)]
pub struct Layout {
    /// `None` if there is no sample.
    pub format: Option<Format>,
    /// The names of the fields, in the order in which they first appear.
    pub fields: Indexed<String>,
    /// By declared column.
    pub value_formats: Vec<ValueFormats>,
    /// Whether CSV has spaces around a cell.
    pub has_padding: bool,
    /// Whether CSV has a number such as `1,5`, beside which `1.200` may be twelve hundred.
    pub has_decimal_comma: bool,
    pub problems: Vec<FormatProblem>,
}

impl Layout {
    /// The layout of an input without a sample.
    pub fn empty(input: &Input) -> Self {
        Self {
            value_formats: vec![ValueFormats::default(); input.columns.len()],
            ..Self::default()
        }
    }

    pub fn scan(checked: &mut CheckedScript, position: usize, input: &Input) -> Result<Self> {
        let mut layout = Self::empty(input);
        checked.scan(position, &mut |batch, text, adapter| {
            if batch.first_index == 0 && !batch.names.is_empty() {
                layout.start_file(batch, text, adapter);
            }
            layout.add_values(batch, input, adapter);
            layout.add_records(batch, text, input);
        })?;
        let is_csv = matches!(layout.format, Some(Format::Csv { .. }));
        if is_csv && input.columns.iter().any(|column| column.ty.is_nested()) {
            let reason = "Flink does not read an ARRAY, ROW or MAP from JSON in a cell of CSV.";
            return unsupported(input.span, reason, "Supply the rows as JSON Lines.");
        }
        if checked.bound().defaults.iter().any(|default| default.0 == position) {
            let reason = "Flink has no DEFAULT: a field that a row lacks is NULL.";
            return unsupported(input.span, reason, "Use COALESCE in the query.");
        }
        Ok(layout)
    }

    fn flag(&mut self, format_problem: FormatProblem, is_present: bool) {
        if is_present && !self.problems.contains(&format_problem) {
            self.problems.push(format_problem);
        }
    }

    fn start_file(&mut self, batch: &RawBatch, text: &str, adapter: Option<&Adapter>) {
        let first = (batch.rows > 0).then(|| batch.span(0, None)).flatten();
        let before = text[..first.map_or(text.len(), |span| span.start)].trim_matches('\u{feff}');
        let format = match batch.text().map(|reader| reader.format()) {
            None => Format::Rows,
            Some("JSON") => {
                self.flag(FormatProblem::JsonArray, true);
                Format::Json
            }
            Some("JSON Lines") => {
                self.flag(FormatProblem::LinesBeforeData, !before.trim().is_empty());
                Format::Json
            }
            Some("CSV") => self.start_csv(',', before, adapter),
            Some("CSV with semicolons") => self.start_csv(';', before, adapter),
            Some("CSV with bars") => self.start_csv('|', before, adapter),
            Some("tab-separated text") => self.start_csv('\t', before, adapter),
            Some(other) => Format::Other(other),
        };
        let differs = *self.format.get_or_insert_with(|| format.clone()) != format;
        self.flag(FormatProblem::MixedFiles, differs);
    }

    /// `before` is the text before the first record.
    fn start_csv(&mut self, detected: char, before: &str, adapter: Option<&Adapter>) -> Format {
        let adapter = adapter.filter(|it| it.format == AdapterFormat::Delimited);
        let delimiter = adapter.map_or(detected, |adapter| adapter.delimiter.into());
        let before = before.replace("\r\n", "\n").replace('\r', "\n");
        let mut lines = split_outside_quotes(&before, '\n');
        lines.pop_if(|line| line.is_empty());
        let has_header = adapter.is_none_or(|adapter| adapter.has_header);
        let header = lines.iter().rfind(|line| has_header && !is_empty_row(line, delimiter));
        let cells = header.map_or_else(Vec::new, |line| split_outside_quotes(line, delimiter));
        self.has_padding |= cells.iter().any(|cell| cell.trim() != *cell);
        self.flag(FormatProblem::LinesBeforeData, lines.len() > usize::from(has_header));
        self.flag(
            FormatProblem::StreamNames,
            adapter.is_some_and(|it| it.expect_stream_name_opcode),
        );
        Format::Csv { delimiter, header: cells.into_iter().map(unquoted).collect() }
    }

    fn add_values(&mut self, batch: &RawBatch, input: &Input, adapter: Option<&Adapter>) {
        let (columns, scratch) = (names::of(&input.columns), &mut String::new());
        for (field, name) in batch.names.iter().enumerate() {
            if self.fields.exactly(name).is_none() {
                self.fields.push(name.clone());
            }
            if let Some(column) = columns.find(name).position() {
                let ty = input.columns[column].ty;
                let pattern = adapter.and_then(|adapter| time_pattern(adapter, column, ty));
                for row in 0..batch.rows {
                    self.value_formats[column].add(batch.raw(field, row, scratch), ty, pattern);
                }
            } else if ["_op", "ESP_OPS"].iter().any(|it| it.eq_ignore_ascii_case(name)) {
                // Deletes that change the input are an error. These are the ones that it ignores.
                let has_deletes = (0..batch.rows).any(|row| {
                    let operation = batch.raw(field, row, scratch).to_value().to_string();
                    operation.starts_with(['d', 'D', 's', 'S'])
                });
                self.flag(FormatProblem::Deletes, has_deletes);
            }
        }
    }

    fn add_records(&mut self, batch: &RawBatch, text: &str, input: &Input) {
        self.flag(FormatProblem::MalformedRecords, !batch.record_errors().is_empty());
        let columns = names::of(&input.columns);
        let column_of = |name: &String| columns.find(name).position();
        let targets: Vec<_> = batch.names.iter().map(column_of).collect();
        for span in (0..batch.rows).filter_map(|row| batch.span(row, None)) {
            let (record, after) = (&text[span.start..span.end], &text[span.end..]);
            match self.format {
                Some(Format::Csv { delimiter, .. }) => {
                    self.add_cells(&split_outside_quotes(record, delimiter), &targets);
                    self.flag(FormatProblem::EmptyRows, is_next_row_empty(after, delimiter));
                }
                Some(Format::Json) if !self.problems.contains(&FormatProblem::JsonArray) => {
                    let next = after.trim_start_matches([' ', '\t', '\r']);
                    let is_alone = next.is_empty() || next.starts_with('\n');
                    self.flag(
                        FormatProblem::NotOneObjectPerLine,
                        record.contains('\n') || !is_alone,
                    );
                }
                _ => {}
            }
        }
    }

    /// `targets` has the declared column, if any, of each field.
    fn add_cells(&mut self, cells: &[&str], targets: &[Option<usize>]) {
        // Flink allows one delimiter at the end of a row.
        let fits = matches!(cells.get(targets.len()..), Some([] | [""]));
        self.flag(FormatProblem::RaggedRows, !fits);
        for (cell, target) in cells.iter().zip(targets) {
            self.has_padding |= cell.trim() != *cell;
            self.has_decimal_comma |= cell.contains(',')
                && cell.trim().chars().all(|it| it.is_ascii_digit() || ",.-".contains(it));
            if let Some(column) = *target {
                self.value_formats[column].has_null_word |= cell.trim() == "NULL";
            }
        }
    }
}

/// The strftime pattern by which an adapter reads a column's times.
fn time_pattern(adapter: &Adapter, column: usize, ty: Type) -> Option<&str> {
    let is_date = ty == Type::Date || adapter.date_columns.contains(&column);
    if is_date { &adapter.date_format } else { &adapter.timestamp_format }.as_deref()
}

/// As in CSV, a quote opens only at the start of a cell, or as the second of a doubled quote.
fn split_outside_quotes(text: &str, separator: char) -> Vec<&str> {
    let (mut is_quoted, mut may_open) = (false, true);
    let is_separator = |letter: char| {
        let is_quote = letter == '"' && (is_quoted || may_open);
        is_quoted ^= is_quote;
        may_open = is_quote
            || letter == separator
            || ",;|\t".contains(letter)
            || (may_open && letter == ' ');
        letter == separator && !is_quoted
    };
    text.split(is_separator).collect()
}

fn unquoted(cell: &str) -> String {
    let cell = cell.trim();
    let inside = cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    inside.map_or_else(|| cell.into(), |inside| inside.replace("\"\"", "\""))
}

fn is_empty_row(line: &str, delimiter: char) -> bool {
    line.chars().all(|letter| letter == delimiter || letter.is_whitespace())
}

/// `after` starts at the line end of a record.
fn is_next_row_empty(after: &str, delimiter: char) -> bool {
    let next = after.strip_prefix("\r\n").or(after.get(1..)).unwrap_or_default();
    !next.is_empty()
        && next.split(['\r', '\n']).next().is_some_and(|it| is_empty_row(it, delimiter))
}
