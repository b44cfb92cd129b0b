//! Translates the functions of regular expressions, whose patterns Flink gives to Java.

use tumblehop_diagnostics::Result;
use tumblehop_expr::{Expr, RegexSource, RegexSyntax};

use super::call::Call;
use crate::differences::{Difference, unsupported};
use crate::sql::{self, Sql};
use crate::writer::Writer;

const BACKTRACKS: Difference = Difference(
    "Flink matches a regular expression by backtracking, which some patterns make very slow.",
    "Avoid a repetition of a repetition, such as (a+)+.",
);
const LAST_LINE_BREAK: Difference = Difference(
    "In Flink, $ also matches before a line break that ends the text.",
    "Write \\z for the very end.",
);

impl Writer<'_> {
    pub(super) fn regex(&mut self, call: &Call) -> Result<Sql> {
        let is_test = matches!(call.name, "REGEXP_LIKE" | "SIMILAR TO");
        let options = call.args.get(if is_test { 2 } else { 3 });
        let (text, pattern) =
            (self.scalar(&call.args[0], call.columns)?, self.pattern(call, options)?);
        self.note_once(&BACKTRACKS, call.whole.span);
        Ok(Sql::atom(match (call.name, call.args.get(2)) {
            _ if is_test => format!("REGEXP({text}, {pattern})"),
            ("REGEXP_REPLACE", Some(replacement)) => {
                let replaces_all =
                    options.and_then(Expr::as_text).is_some_and(|it| it.contains('g'));
                let is_plain = replacement.as_text().is_some_and(|it| !it.contains('\\'));
                if !(self.plan.flink || (replaces_all && is_plain)) {
                    let reason = "Flink's REGEXP_REPLACE replaces every match, with plain text.";
                    let hint = "Give the flag 'g', and a constant replacement without a backslash.";
                    return unsupported(call.whole.span, reason, hint);
                }
                let replacement = self.scalar(replacement, call.columns)?;
                format!("REGEXP_REPLACE({text}, {pattern}, {replacement})")
            }
            (_, None) => format!("REGEXP_EXTRACT({text}, {pattern}, 0)"),
            (_, Some(group)) => {
                let number = self.scalar(group, call.columns)?;
                let number = if group.as_literal().is_some() { number } else { number.cast("INT") };
                format!("REGEXP_EXTRACT({text}, {pattern}, {number})")
            }
        }))
    }

    /// A pattern that is already Java's stays as it was written.
    fn pattern(&mut self, call: &Call, options: Option<&Expr>) -> Result<Sql> {
        let pattern = &call.args[1];
        let syntax = match call.name {
            "SIMILAR TO" => RegexSyntax::Similar,
            _ if self.plan.flink => RegexSyntax::Java,
            _ => RegexSyntax::Postgres,
        };
        if syntax == RegexSyntax::Java && options.is_none() {
            if pattern.as_text().is_none_or(|text| text.contains('$')) {
                self.note_once(&LAST_LINE_BREAK, pattern.span);
            }
            return self.scalar(pattern, call.columns);
        }
        let constant = pattern.as_text().zip(options.map_or(Some(""), Expr::as_text));
        let source = constant.map(|(pattern, options)| RegexSource { pattern, options, syntax });
        match source.and_then(RegexSource::to_java) {
            Some(java) => Ok(Sql::atom(sql::text(&java))),
            None => {
                let reason =
                    format!("Only a constant pattern of {} can be rewritten for Flink.", call.name);
                unsupported(pattern.span, reason, "Write the pattern, and any flags, as literals.")
            }
        }
    }
}
