//! Hints for syntax errors, by local error repair: a small edit near the error is suggested only
//! if the statement then parses.

use core::ops::Range;

use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;
use tumblehop_names::keywords::{CLAUSE_WORDS, KEYWORDS, RESERVED};

use super::cursor::Parser;
use crate::syntax::lexer::TokenKind;

/// How many bytes all the trials of one script may parse.
pub(super) const TRIAL_BYTES: usize = 1 << 20;
/// How many tokens on each side of an error may belong to a name that lacks its quotes.
const MAX_NAME_TOKENS: usize = 8;
/// Unreserved words that are syntax, and not part of a name, when they are next to one.
const NAME_DELIMITERS: &str = "ASC BY DESC END EXISTS NULLS TABLE VIEW";

/// A statement that failed to parse. Positions count tokens from the start of the script.
struct Repair<'p, 'a> {
    parser: &'p Parser<'a>,
    statement: Range<usize>,
    failed_at: usize,
    bytes_left: usize,
}

impl Parser<'_> {
    /// The hint of the edits under which `statement` parses, if there are any.
    #[inline(never)]
    pub(super) fn repair(&mut self, statement: Range<usize>, failed_at: usize) -> Option<String> {
        if self.trial_bytes == 0 {
            return None;
        }
        let failed_at = failed_at.clamp(statement.start, statement.end);
        // The parser's lookahead then takes a position in the script.
        let resume_at = core::mem::take(&mut self.at);
        let mut repair =
            Repair { parser: self, statement, failed_at, bytes_left: self.trial_bytes };
        let hint = repair.hint();
        (self.trial_bytes, self.at) = (repair.bytes_left, resume_at);
        hint
    }
}

impl Repair<'_, '_> {
    fn hint(&mut self) -> Option<String> {
        let quotes =
            |name| format!("If `{name}` is one name, put it in double quotes: `\"{name}\"`.");
        let edits = match self.quote_in_descriptor() {
            Some(name) => {
                let hint = format!("DESCRIPTOR takes only column names. {}", quotes(name));
                [Some(hint), self.insert_comma()]
            }
            None => match self.replace_keyword() {
                Some(keyword) => [Some(keyword), self.insert_comma()],
                None => [self.insert_comma(), self.quote_words().map(quotes)],
            },
        };
        let hints: Vec<String> = edits.into_iter().flatten().collect();
        (!hints.is_empty()).then(|| hints.join(" "))
    }

    fn span(&self, at: usize) -> Span {
        self.parser.token(at).span
    }

    /// The position `count` tokens before the error, if that is in the statement.
    fn before_error(&self, count: usize) -> Option<usize> {
        self.failed_at.checked_sub(count).filter(|at| self.statement.contains(at))
    }

    /// Whether the statement parses without any error, with `text` in place of `span`.
    fn parses_with(&mut self, span: Span, text: &str) -> bool {
        let whole = self.span(self.statement.start).to(self.span(self.statement.end - 1));
        let Some(left) = self.bytes_left.checked_sub(whole.end - whole.start) else { return false };
        self.bytes_left = left;
        let script = self.parser.script;
        let edited =
            [&script[whole.start..span.start], text, &script[span.end..whole.end]].concat();
        let mut trial = Parser::new(&edited, 0);
        trial.statements();
        trial.errors.is_empty()
    }

    /// A misspelt keyword is often taken for a name or an alias, so the error shows after it.
    fn replace_keyword(&mut self) -> Option<String> {
        let is_similar = |a: &str, b: &str| names::suggest(a, [b]).is_some();
        for at in [0, 1, 2].map(|count| self.before_error(count)).into_iter().flatten() {
            let word = self.parser.text(at);
            if self.parser.kind(at) != TokenKind::Word
                || word.len() < 3
                || self.parser.peek_any(at, RESERVED)
            {
                continue;
            }
            let similar =
                KEYWORDS.iter().copied().filter(|it| is_similar(word, it) && is_similar(it, word));
            let candidates: Vec<_> =
                similar.filter(|it| self.parses_with(self.span(at), it)).collect();
            if !candidates.is_empty() {
                return Some(format!("For `{word}`, did you mean {}?", candidates.join(" or ")));
            }
        }
        None
    }

    fn insert_comma(&mut self) -> Option<String> {
        let parser = self.parser;
        let mut positions = [0, 1, 2].map(|count| self.before_error(count));
        // In `a SUM(x)`, `a b + 1` and `a DATE '2026-03-04'`, the next item starts a token earlier.
        let follows_type = positions[1].is_some_and(|at| parser.peek_type_at(at));
        match parser.kind(self.failed_at) {
            TokenKind::Symbol => positions.swap(0, 1),
            TokenKind::Text if follows_type => positions.swap(0, 1),
            _ => {}
        }
        let at = positions.into_iter().flatten().find(|&at| {
            // `FROM t GROUP a` would parse as two tables, and `DESCRIPTOR('a')` as two arguments.
            let starts_clause = parser.peek_any(at, CLAUSE_WORDS) && !parser.peek_at(at + 1, "(");
            let is_accepted_symbol = at < self.failed_at && parser.kind(at) == TokenKind::Symbol;
            let start = self.span(at).start;
            !starts_clause && !is_accepted_symbol && self.parses_with(Span::new(start, start), ",")
        })?;
        Some(format!("Is a comma missing before `{:.40}`?", parser.text(at)))
    }

    /// The text of these tokens, if the statement parses with double quotes around it.
    fn quote(&mut self, first: usize, last: usize) -> Option<String> {
        let span = self.span(first).to(self.span(last));
        let written = self.parser.source_text(span);
        let name = if first == last { written.trim_matches('\'') } else { written };
        let is_name = !name.contains(['\n', '\r', '"', '\'', '`']);
        (is_name && self.parses_with(span, &format!("\"{name}\""))).then(|| name.to_string())
    }

    /// A `DESCRIPTOR` holds only names, so there all that is between the commas is one.
    fn quote_in_descriptor(&mut self) -> Option<String> {
        let parser = self.parser;
        let mut earlier = (1..=4 * MAX_NAME_TOKENS).map_while(|count| self.before_error(count));
        let open = 1 + earlier.find(|&at| parser.peek_at(at, "DESCRIPTOR ("))?;
        let close = (parser.token(open).after_close - 1).min(self.statement.end - 1);
        let is_comma = |&at: &usize| parser.peek_at(at, ",");
        let first = 1 + (open..self.failed_at).rfind(is_comma).unwrap_or(open);
        let end = (self.failed_at..close).find(is_comma).unwrap_or(close);
        if self.failed_at >= end {
            return None;
        }
        self.quote(first, end - 1)
    }

    /// The longest run of words at the error that parses as one name.
    fn quote_words(&mut self) -> Option<String> {
        let parser = self.parser;
        let earlier = (1..=MAX_NAME_TOKENS).map_while(|count| self.before_error(count));
        let first = earlier.take_while(|&at| self.may_be_in_name(at)).last()?;
        let later = (self.failed_at..self.statement.end).take(MAX_NAME_TOKENS);
        let mut end = self.failed_at + later.take_while(|&at| self.may_be_in_name(at)).count();
        // In `a INT b INT`, the type ends a column's definition.
        if let Some(ty) = (first + 1..self.failed_at).find(|&at| parser.peek_known_type_at(at)) {
            end = ty + 1;
        }
        let mut last_tokens =
            (first + 1..end).rev().filter(|&at| parser.kind(at) != TokenKind::Symbol);
        last_tokens
            .find_map(|last| self.quote(first, last))
            .filter(|_| parser.kind(first) == TokenKind::Word)
    }

    fn may_be_in_name(&self, at: usize) -> bool {
        let (parser, previous) = (self.parser, at.saturating_sub(1));
        match parser.kind(at) {
            TokenKind::Number => true,
            TokenKind::Symbol => {
                parser.peek_at(at, "-") && self.span(previous).end == self.span(at).start
            }
            // `Order Date` is a name only where no clause can start.
            TokenKind::Word if parser.peek_any(at, CLAUSE_WORDS) => {
                parser.peek_any(previous, ", ( BY SELECT WHERE ON AND OR") && parser.peek_name(at)
            }
            TokenKind::Word => {
                parser.peek_name(at)
                    && !parser.peek_any(at, NAME_DELIMITERS)
                    && !parser.peek_at(at + 1, "(")
            }
            _ => false,
        }
    }
}
