//! The parser's state, and the operations on tokens that all of the grammar uses.

use tumblehop_data::parse;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::{CLAUSE_WORDS, RESERVED, is_among};

use crate::syntax::lexer::{self, Token, TokenKind};
use crate::syntax::tree::Name;

/// The limit on the nesting of parentheses, calls, subqueries and the like.
pub const MAX_NESTING: usize = 200;
/// The limit on the height of an expression's tree, in which each `+` of a long sum is a level.
pub const MAX_HEIGHT: usize = 1000;
/// Diagnostics beyond this many are not reported.
pub const MAX_DIAGNOSTICS: usize = 100;

pub struct Parser<'a> {
    pub script: &'a str,
    pub tokens: Vec<Token>,
    pub at: usize,
    /// How many levels of nesting, and how many unfinished expressions, enclose the current token.
    pub depth: usize,
    pub unfinished: usize,
    /// The height of the tallest expression so far in the current subquery.
    pub tallest: usize,
    /// The name that the current statement defines, and whether it is an input's.
    pub defines: Option<(Name, bool)>,
    /// The start of the statement set that is still open.
    pub statement_set: Option<Span>,
    /// The first thing so far that only a script for Flink would have.
    pub sign_of_flink: Option<Span>,
    /// Whether a stream so far was declared in ksqlDB's way.
    pub has_ksqldb_stream: bool,
    pub errors: Vec<Diagnostic>,
    /// How many more bytes may be parsed to try out repairs. It is 0 in such a trial.
    pub trial_bytes: usize,
}

impl<'a> Parser<'a> {
    pub(super) fn new(script: &'a str, trial_bytes: usize) -> Self {
        let (tokens, errors) = (lexer::tokens(script), Vec::new());
        Self {
            script,
            tokens,
            at: 0,
            depth: 0,
            unfinished: 0,
            tallest: 0,
            defines: None,
            statement_set: None,
            sign_of_flink: None,
            has_ksqldb_stream: false,
            errors,
            trial_bytes,
        }
    }

    #[inline]
    pub(super) fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    pub(super) fn kind(&self, ahead: usize) -> TokenKind {
        self.token(ahead).kind
    }

    /// A token's text, with any quotes, so that a quoted name is never taken for a keyword.
    #[inline]
    pub(super) fn text(&self, ahead: usize) -> &'a str {
        self.source_text(self.token(ahead).span)
    }

    #[inline]
    pub(super) fn source_text(&self, span: Span) -> &'a str {
        &self.script[span.start..span.end]
    }

    pub(super) fn span(&self) -> Span {
        self.token(0).span
    }

    /// From `start` to the last token taken.
    pub(super) fn span_since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    pub(super) fn advance(&mut self) -> &'a str {
        let text = self.text(0);
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        text
    }

    pub(super) fn at_statement_end(&self) -> bool {
        self.kind(0) == TokenKind::End || self.peek_any(0, "; CREATE") || self.peek_attach()
    }

    fn peek_attach(&self) -> bool {
        self.peek("ATTACH") && self.peek_any(1, "INPUT OUTPUT ADAPTER")
    }

    /// Reads the name, and remembers it in case the rest can't be read.
    pub(super) fn defined_name(&mut self, is_input: bool) -> Result<Name> {
        self.eat("IF NOT EXISTS");
        let name = self.table_name()?;
        self.defines = Some((name.clone(), is_input));
        Ok(name)
    }

    /// Whether these keywords and symbols, separated by spaces, come next.
    pub(super) fn peek(&self, phrase: &str) -> bool {
        self.peek_at(0, phrase)
    }

    #[inline(never)]
    pub(super) fn peek_at(&self, ahead: usize, phrase: &str) -> bool {
        // Nearly every lookahead fails, and comparing the first letter is enough to see that.
        let start = self.tokens.get(self.at + ahead).map_or(usize::MAX, |token| token.span.start);
        let initial = self.script.as_bytes().get(start).unwrap_or(&0);
        if phrase.bytes().next().is_some_and(|wanted| wanted | 0x20 != initial | 0x20) {
            return false;
        }
        let mut words = phrase.as_bytes().split(|&byte| byte == b' ').zip(ahead..);
        words.all(|(word, at)| self.text(at).as_bytes().eq_ignore_ascii_case(word))
    }

    /// Whether the token is any one of these, separated by spaces.
    #[inline(never)]
    pub(super) fn peek_any(&self, ahead: usize, choices: &str) -> bool {
        is_among(self.text(ahead), choices)
    }

    #[inline(never)]
    pub(super) fn eat(&mut self, phrase: &str) -> bool {
        let is_match = self.peek(phrase);
        if is_match {
            self.at += 1 + phrase.bytes().filter(|&byte| byte == b' ').count();
        }
        is_match
    }

    #[inline(never)]
    pub(super) fn eat_any(&mut self, choices: &str) -> bool {
        let is_match = self.peek_any(0, choices);
        self.at += usize::from(is_match);
        is_match
    }

    #[inline(never)]
    pub(super) fn expect(&mut self, phrase: &str) -> Result<()> {
        for word in phrase.split(' ') {
            if !self.eat(word) {
                return Err(self.expected(&format!("`{word}`")));
            }
        }
        Ok(())
    }

    /// Skips `( … )`, if that comes next.
    pub(super) fn skip_parentheses(&mut self) {
        self.at = self.token(0).after_close;
    }

    pub(super) fn peek_name(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            TokenKind::Quoted => true,
            TokenKind::Word => {
                let starts_clause =
                    self.peek_any(ahead, "GROUP ORDER PARTITION") && self.peek_at(ahead + 1, "BY");
                !starts_clause && (!self.peek_any(ahead, RESERVED) || self.is_operand(ahead))
            }
            _ => false,
        }
    }

    /// Whether the word is one for an infix operator, but has no left operand, and so is a name.
    /// Before a literal or a parenthesis it is likelier that the left operand was forgotten.
    fn is_operand(&self, ahead: usize) -> bool {
        let Some(before) = (self.at + ahead).checked_sub(1) else { return false };
        if !self.peek_any(ahead, "BETWEEN IN IS LIKE") {
            return false;
        }
        let (kind, text) = (self.tokens[before].kind, self.source_text(self.tokens[before].span));
        let awaits_operand = match kind {
            TokenKind::Symbol => !is_among(text, ") ]"),
            _ => {
                (is_among(text, RESERVED) && !is_among(text, "NULL TRUE FALSE"))
                    || is_among(text, "BY FOR")
            }
        };
        awaits_operand
            && !matches!(self.kind(ahead + 1), TokenKind::Number | TokenKind::Text)
            && !self.peek_any(ahead + 1, "( NULL")
    }

    /// Whether an alias without `AS` comes next.
    pub(super) fn peek_bare_alias(&self) -> bool {
        self.peek_name(0) && !self.peek_any(0, CLAUSE_WORDS) && !self.peek_at(1, "BY")
    }

    /// The next token as a name, whatever it is.
    pub(super) fn take_name(&mut self) -> Name {
        let Token { kind, span, .. } = self.token(0);
        let text = self.advance();
        let is_quoted = matches!(kind, TokenKind::Quoted | TokenKind::Text);
        Name { text: if is_quoted { lexer::unquote(text) } else { text.to_string() }, span }
    }

    pub(super) fn name(&mut self, what: &str) -> Result<Name> {
        if self.peek_name(0) {
            return Ok(self.take_name());
        }
        let error = self.expected(what);
        if self.kind(0) != TokenKind::Word {
            return Err(error);
        }
        Err(error.with_hint(format!("To use this keyword as a name, write \"{}\".", self.text(0))))
    }

    /// There is one namespace, so `shop.orders` is `orders`.
    pub(super) fn table_name(&mut self) -> Result<Name> {
        let mut name = self.name("a table's name")?;
        while self.eat(".") {
            name = self.name("a table's name")?;
        }
        Ok(name)
    }

    /// One or more, with commas between.
    pub(super) fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// The end of a list in parentheses.
    pub(super) fn close_list(&mut self) -> Result<()> {
        if self.eat(")") { Ok(()) } else { Err(self.expected("`,` or `)`")) }
    }

    /// `(a, b, …)`.
    pub(super) fn column_names(&mut self) -> Result<Vec<Name>> {
        self.expect("(")?;
        let names = self.list(|parser| {
            let is_whole_item = parser.kind(0) == TokenKind::Word && parser.peek_any(1, ", )");
            if is_whole_item { Ok(parser.take_name()) } else { parser.name("a column's name") }
        })?;
        self.close_list()?;
        Ok(names)
    }

    /// Every cycle in the grammar passes through here, which bounds the stack.
    pub(super) fn nested<T>(&mut self, inner: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.nesting_error());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    #[cold]
    pub(super) fn nesting_error(&self) -> Diagnostic {
        Diagnostic::error(Code::Limit, "The script nests deeper than the limit of 200 levels.")
            .with_hint("Give the inner parts names with WITH or CREATE VIEW.")
            .at(self.span())
    }

    pub(super) fn record_error(&mut self, error: Diagnostic) {
        if self.errors.len() < MAX_DIAGNOSTICS {
            self.errors.push(error);
        }
    }

    /// The error has a hint only if its cause is obvious. Otherwise `repair` looks for one later.
    #[cold]
    pub(super) fn expected(&self, what: &str) -> Diagnostic {
        let found = self.text(0);
        let (message, span) = match self.kind(0) {
            TokenKind::Unclosed => {
                let opened = if found.starts_with('/') { "comment" } else { "quote" };
                let start = self.span().start;
                (format!("This {opened} is never closed."), Span::new(start, start + 1))
            }
            TokenKind::End => {
                let last = self.tokens[self.at.saturating_sub(1)].span;
                (format!("Expected {what}, but the script ends here."), last)
            }
            _ => {
                let excerpt: String = found.chars().take(40).collect();
                (format!("Expected {what}, but found `{excerpt}`."), self.span())
            }
        };
        let error = Diagnostic::error(Code::Syntax, message).at(span);
        match self.common_mistake_hint(what) {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }

    fn common_mistake_hint(&self, wanted: &str) -> Option<&'static str> {
        let previous = self.tokens[self.at.saturating_sub(1)];
        Some(if self.kind(0) == TokenKind::Unclosed {
            "Close it. A quote inside quotes is written twice, as in 'it''s'."
        } else if self.peek_any(0, "‘ ’ “ ”") {
            "Use straight quotes: ' around text, and \" around a name."
        } else if self.source_text(previous.span) == "," && self.at > 0 {
            "Remove the comma before it, or add what is missing."
        } else if matches!(previous.kind, TokenKind::Number | TokenKind::Text) && self.peek_unit(0)
        {
            "Put the word INTERVAL before a length of time, as in INTERVAL '5' MINUTE."
        } else if wanted.contains("`;`") && self.peek_any(0, "SELECT WITH INSERT SET") {
            "End the statement before it with a semicolon."
        } else {
            return None;
        })
    }

    /// Fails if one of these comes next. Each is a phrase, the feature's name, and a hint.
    #[inline(never)]
    pub(super) fn reject_unsupported(&self, features: &[(&str, &str, &str)]) -> Result<()> {
        match features.iter().find(|(phrase, ..)| self.peek(phrase)) {
            Some((phrase, "", hint)) => Err(unsupported(phrase, hint, self.span())),
            Some((_, name, hint)) => Err(unsupported(name, hint, self.span())),
            None => Ok(()),
        }
    }

    pub(super) fn peek_unit(&self, ahead: usize) -> bool {
        parse::unit(self.text(ahead)).is_some()
    }
}

/// The error for something that another engine has. Without a hint it points at the reference.
#[cold]
pub(crate) fn unsupported(feature: &str, hint: &str, span: Span) -> Diagnostic {
    let general = "The SQL reference lists what is supported.";
    Diagnostic::error(Code::Unsupported, format!("{feature} is not supported."))
        .with_hint(if hint.is_empty() { general } else { hint })
        .at(span)
}
