//! Parses `SET`, for this engine's settings and for those of others.

use tumblehop_diagnostics::prelude::*;

use super::cursor::Parser;
use crate::syntax::lexer::TokenKind;
use crate::syntax::tree::{Name, Statement};

/// How the names of Flink's settings start.
const FLINK_SETTINGS: [&str; 7] = [
    "table.",
    "execution.",
    "pipeline.",
    "parallelism.",
    "state.",
    "sql-client.",
    "restart-strategy.",
];

impl Parser<'_> {
    /// What follows `SET`.
    pub(super) fn setting(&mut self) -> Result<Statement> {
        if !matches!(self.kind(0), TokenKind::Word | TokenKind::Quoted | TokenKind::Text) {
            return Err(self.expected("a setting's name"));
        }
        let mut name = self.take_name();
        let is_time_zone = self.eat("ZONE") || name.text.eq_ignore_ascii_case("timezone");
        if is_time_zone {
            name = Name { text: "timezone".into(), span: self.span_since(name.span) };
        } else if self.peek_any(0, ". -") {
            name = self.text_until(name.span, "=");
        }
        if is_time_zone || name.text.contains(['.', '-']) {
            return self.foreign_setting(name, is_time_zone);
        }
        if !self.eat("TO") {
            self.expect("=")?;
        }
        if !matches!(
            self.kind(0),
            TokenKind::Word | TokenKind::Quoted | TokenKind::Text | TokenKind::Number
        ) {
            return Err(self.expected("the setting's value"));
        }
        Ok(Statement::Set { name, value: self.take_name() })
    }

    fn foreign_setting(&mut self, name: Name, may_lack_sign: bool) -> Result<Statement> {
        if !self.eat_any("= TO") && !may_lack_sign {
            self.expect("=")?;
        }
        if self.at_statement_end() {
            return Err(self.expected("the setting's value"));
        }
        if FLINK_SETTINGS.iter().any(|start| name.text.starts_with(start)) {
            self.sign_of_flink.get_or_insert(name.span);
        }
        let value = match self.kind(0) {
            TokenKind::Text => self.take_name(),
            // Where the `;` is missing, the next statement must not pass for the value.
            _ => self.text_until(self.span(), "SELECT INSERT WITH SET"),
        };
        Ok(Statement::ForeignSetting { name, value })
    }

    /// The script's text from `start` up to one of `ends`, or to the end of the statement.
    fn text_until(&mut self, start: Span, ends: &str) -> Name {
        while !self.at_statement_end() && !self.peek_any(0, ends) {
            self.advance();
        }
        let span = self.span_since(start);
        Name { text: self.source_text(span).into(), span }
    }
}
