//! The notes for a sample that the exported table can't read.

use tumblehop_plan::Input;

use super::layout::{Format, FormatProblem, Layout};
use crate::differences::Difference;
use crate::writer::Writer;

const CONVERT: &str = "Convert the data to JSON Lines, as SELECT * with --format jsonl does, and \
    export with that as the sample.";

/// What follows "The sample of t", and a hint.
fn describe(format_problem: FormatProblem) -> (&'static str, &'static str) {
    match format_problem {
        FormatProblem::JsonArray => {
            ("is a JSON array, and Flink reads files line by line", CONVERT)
        }
        FormatProblem::NotOneObjectPerLine => {
            ("is not one JSON object a line, as Flink needs", CONVERT)
        }
        FormatProblem::LinesBeforeData => (
            "has a title, a comment or a blank line before its rows, which Flink does not skip",
            "Remove those lines.",
        ),
        FormatProblem::EmptyRows => (
            "has an empty row, which stops a Flink job or becomes a row of NULLs",
            "Remove the empty rows, also at the end.",
        ),
        FormatProblem::RaggedRows => (
            "has a row with too few or too many cells, which may stop a Flink job",
            "Give each row a cell for every column.",
        ),
        FormatProblem::MalformedRecords => (
            "has a record that is rejected here, and that may stop a Flink job",
            "Mend or remove such records.",
        ),
        FormatProblem::StreamNames => {
            ("starts each record with an input's name, which this table does not expect", CONVERT)
        }
        FormatProblem::Deletes => (
            "has deletes, which are dropped here and which Flink reads as inserts",
            "Remove them from the data.",
        ),
        FormatProblem::MixedFiles => (
            "has files that differ in format or header, and this table reads those like the first",
            CONVERT,
        ),
    }
}

impl Writer<'_> {
    /// For a table that is written to read the sample.
    pub(super) fn note_format_problems(&mut self, input: &Input, layout: &Layout) {
        for &format_problem in &layout.problems {
            let (problem, hint) = describe(format_problem);
            self.note_sample(input, problem, hint);
        }
        for (column, value_formats) in input.columns.iter().zip(&layout.value_formats) {
            let ambiguous = value_formats.ambiguous.as_ref().filter(|_| layout.has_decimal_comma);
            if let Some(example) = value_formats.unreadable.as_ref().or(ambiguous) {
                let problem = format!(
                    "has '{example}' in {}, which Flink misreads or fails to read as a value of \
                     type {}",
                    column.name, column.ty
                );
                self.note_sample(input, &problem, CONVERT);
            }
        }
    }

    /// For a table whose format, `used`, is not the sample's.
    pub(super) fn note_other_format(&mut self, input: &Input, sample: &Format, used: &str) {
        const OPTION: &str = "Leave out the option format, and the table reads the sample.";
        let (written, hint) = match sample {
            Format::Rows => ("objects", OPTION),
            Format::Json => ("JSON", OPTION),
            Format::Csv { .. } => ("CSV", OPTION),
            Format::Other(name) => (*name, CONVERT),
        };
        let read = match used {
            "csv" => "CSV with the declared columns and no header",
            _ => "one JSON object a line",
        };
        let problem = format!(
            "is in another format ({written}) than this table, which reads {read}, with times \
             such as 2026-03-14 09:00:00.250"
        );
        self.note_sample(input, &problem, hint);
    }

    fn note_sample(&mut self, input: &Input, problem: &str, hint: &str) {
        let message = format!("The sample of {} {problem}.", input.name);
        self.note(&Difference(&message, hint), input.span);
    }
}
