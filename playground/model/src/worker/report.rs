//! Turns the engine's diagnostics and descriptions into what the editors' panes say.

use tumblehop_diagnostics::{Code, Diagnostic, Severity};
use tumblehop_driver::Description;

use crate::document::{Document, Text};
use crate::frame::{Detected, Problem};
use crate::run::{Job, described_input};
use crate::wording::count;

pub fn add_problems(problems: &mut Vec<Problem>, job: &Job, diagnostics: &[Diagnostic]) {
    // What grows for ever matters to a live feed, and these rows come to an end.
    for diagnostic in diagnostics.iter().filter(|diagnostic| diagnostic.code() != Code::Unbounded) {
        let input = diagnostic.input().map(|name| input_named(&job.document, name));
        let location = diagnostic.location().filter(|_| input != Some(None));
        let problem = Problem {
            text: input.flatten().map_or(Text::Script(job.side), Text::Input),
            severity: diagnostic.severity().as_str().into(),
            code: diagnostic.code().as_str().into(),
            message: diagnostic.message().into(),
            hint: diagnostic.hint().map(str::to_owned),
            range: location.map(|location| (location.start, location.end)),
            line: location.map(|location| location.line),
        };
        // Compared scripts read the same rows, and find the same errors in them.
        let repeats = |other: &Problem| {
            *other == problem
                || diagnostic.severity() == Severity::Note && other.message == problem.message
        };
        if !problems.iter().any(repeats) {
            problems.push(problem);
        }
    }
}

/// The input with this name, or else the only file that an adapter can have read for it.
fn input_named(document: &Document, name: &str) -> Option<usize> {
    let files: Vec<_> =
        (0..document.inputs.len()).filter(|&input| document.inputs[input].is_file()).collect();
    document.position(name).or(files.first().copied().filter(|_| files.len() == 1))
}

pub fn detected(document: &Document, descriptions: &[Description]) -> Vec<Detected> {
    let describe = |input: usize| {
        let described = descriptions.iter().find(|it| described_input(document, it) == Some(input));
        let summary = match described {
            _ if document.inputs[input].text.trim().is_empty() => "No rows yet".into(),
            Some(it) if it.error.is_some() => format!("{} with an error", it.format),
            Some(it) => format!("{} · {}", it.format, count(it.records.len(), "row")),
            None if document.inputs[input].is_file() => "A file that no adapter reads".into(),
            None => "Not read by the script".into(),
        };
        let columns = described.into_iter().flat_map(|description| &description.columns);
        Detected {
            summary,
            columns: columns.map(|column| (column.name.clone(), column.ty.to_string())).collect(),
        }
    };
    (0..document.inputs.len()).map(describe).collect()
}
