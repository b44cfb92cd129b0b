//! Notices text that was probably not meant as the table that detection takes it for.
//!
//! Any text can be read as CSV, so a wrong guess there raises no error by itself. The reading
//! stands, and the user is told which option gives the other one.

use tumblehop_diagnostics::SettingNames;
use tumblehop_diagnostics::prelude::*;

const LOG_LEVELS: [&str; 7] = ["TRACE", "DEBUG", "INFO", "WARN", "WARNING", "ERROR", "FATAL"];

/// Another way to read some text, which one of the host's options selects.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Alternative {
    /// The first line is a row: of CSV without a header, or of a log.
    NoHeader,
    /// It is a log.
    Lines,
    /// It is JSON under a banner.
    Json,
    /// It is not in this format, which was detected.
    OtherThan(&'static str),
}

impl Alternative {
    /// The sentences that say how to get it.
    pub fn advice(self, names: SettingNames) -> String {
        let [format, lines, json, header, no_header] = [
            Setting::TextFormat,
            Setting::LinesFormat,
            Setting::JsonFormat,
            Setting::Header,
            Setting::NoHeader,
        ]
        .map(|setting| names.get(setting));
        let if_right = format!("If it is the header, say so with {header}.");
        match self {
            Self::NoHeader => format!(
                "For rows without a header use {no_header}, and for a log use {lines}. {if_right}"
            ),
            Self::Lines => format!("To read a log, one row a line, use {lines}. {if_right}"),
            Self::Json => format!("To skip the text above the JSON, use {json}."),
            Self::OtherThan(detected) => format!(
                "The data was taken for {detected}. For a log use {lines}, or name another format \
                 with {format}."
            ),
        }
    }
}

/// Whether a line starts a JSON object or an array of them. A log's `[10:04]` does not.
pub fn starts_json(line: &str) -> bool {
    let line = line.trim();
    match line.split_at_checked(1) {
        Some(("{", rest)) => rest.is_empty() || rest.trim_start().starts_with(['"', '}']),
        Some(("[", rest)) => rest.is_empty() || rest.trim_start().starts_with(['{', ']']),
        _ => false,
    }
}

/// Whether the line that was taken for a header reads like a line of a log. `next` is the line
/// below it.
pub fn is_log_line(line: &str, next: Option<&str>, is_one_column: bool) -> bool {
    let has_time_of_day = |line: &str| {
        let is_time = |five: &[u8]| {
            five[2] == b':' && five.iter().filter(|byte| byte.is_ascii_digit()).count() == 4
        };
        line.as_bytes().windows(5).any(is_time)
    };
    let words = |line: &str| line.split_ascii_whitespace().count();
    let has_level =
        line.split(|c: char| !c.is_ascii_alphabetic()).any(|word| LOG_LEVELS.contains(&word));
    if !is_one_column {
        // A name such as `Price at 10:00` has rows below it that do not repeat the pattern.
        let first_cell =
            |line: &'_ str| words(line.split([',', ';', '\t', '|']).next().unwrap_or_default());
        return (has_time_of_day(line) || has_level)
            && first_cell(line) > 1
            && next.is_none_or(|next| first_cell(next) > 1);
    }
    let is_sentence = words(line) > 2 || line.contains(['/', ':', '=']);
    has_time_of_day(line)
        || (words(line) > 1 && has_level)
        || (words(line) > 1 && is_sentence && next.is_some_and(|next| words(next) > 1))
}
