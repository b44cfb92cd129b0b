//! Recursive descent over tokens. This file is the cursor; each of the others is a part of the grammar.
//!
//! A syntax error gives up its statement, and parsing goes on with the next. A problem that leaves
//! the statement's shape clear, such as a subquery in an expression, is only recorded.

mod call;
mod ccl;
mod definition;
mod expression;
mod leaf;
mod query;
mod repair;
mod source;
mod statement;
mod types;

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::keywords::{CLAUSE_WORDS, RESERVED, is_among};

use super::lexer::{self, Kind, Token};
use super::tree::{Name, Script};

const MAX_SCRIPT_BYTES: usize = 4 << 20;
/// Of parentheses, calls, subqueries and the like inside one another.
const MAX_NESTING: usize = 200;
/// Of an expression's tree, in which each `+` of a long sum is a level.
pub const MAX_HEIGHT: usize = 1000;
/// Past this many, further problems go unreported.
pub const MAX_PROBLEMS: usize = 100;

/// The statements that could be read, and the errors in the rest.
pub fn parse(script: &str) -> (Script, Vec<Diagnostic>) {
    if script.len() > MAX_SCRIPT_BYTES {
        let error = Diagnostic::error(Code::Limit, "The script is longer than the limit of 4 MiB.")
            .with_hint("Pass rows as an input instead of writing them into the script.");
        return (Script::default(), vec![error.at(Span::default())]);
    }
    let mut parser = Parser::new(script, repair::TRIAL_BYTES);
    let statements = parser.statements();
    (Script { statements }, parser.errors)
}

struct Parser<'a> {
    script: &'a str,
    tokens: Vec<Token>,
    at: usize,
    /// How many levels of nesting, and how many unfinished expressions, enclose what is in hand.
    depth: usize,
    unfinished: usize,
    /// The name that the statement in hand defines, and whether it is an input's.
    defines: Option<(Name, bool)>,
    errors: Vec<Diagnostic>,
    /// How many more bytes may be parsed to try out repairs. It is 0 in such a trial.
    trial_bytes: usize,
}

impl<'a> Parser<'a> {
    fn new(script: &'a str, trial_bytes: usize) -> Self {
        let (tokens, errors) = (lexer::tokens(script), Vec::new());
        Self { script, tokens, at: 0, depth: 0, unfinished: 0, defines: None, errors, trial_bytes }
    }

    #[inline]
    fn token(&self, ahead: usize) -> Token {
        self.tokens[(self.at + ahead).min(self.tokens.len() - 1)]
    }

    fn kind(&self, ahead: usize) -> Kind {
        self.token(ahead).kind
    }

    /// With any quotes, so that a quoted name is never taken for a keyword.
    #[inline]
    fn text(&self, ahead: usize) -> &'a str {
        self.source_text(self.token(ahead).span)
    }

    #[inline]
    fn source_text(&self, span: Span) -> &'a str {
        &self.script[span.start..span.end]
    }

    fn span(&self) -> Span {
        self.token(0).span
    }

    /// From `start` to the last token taken.
    fn since(&self, start: Span) -> Span {
        start.to(self.tokens[self.at.saturating_sub(1)].span)
    }

    fn advance(&mut self) -> &'a str {
        let text = self.text(0);
        self.at = (self.at + 1).min(self.tokens.len() - 1);
        text
    }

    /// Whether these keywords and symbols, parted by spaces, come next.
    fn sees(&self, phrase: &str) -> bool {
        self.sees_at(0, phrase)
    }

    #[inline(never)]
    fn sees_at(&self, ahead: usize, phrase: &str) -> bool {
        // Nearly every look is in vain, and the first letter shows that.
        let start = self.tokens.get(self.at + ahead).map_or(usize::MAX, |token| token.span.start);
        let initial = self.script.as_bytes().get(start).unwrap_or(&0);
        if phrase.bytes().next().is_some_and(|wanted| wanted | 0x20 != initial | 0x20) {
            return false;
        }
        let mut words = phrase.as_bytes().split(|&byte| byte == b' ').zip(ahead..);
        words.all(|(word, at)| self.text(at).as_bytes().eq_ignore_ascii_case(word))
    }

    /// Whether the token is any one of these, parted by spaces.
    #[inline(never)]
    fn sees_any(&self, ahead: usize, choices: &str) -> bool {
        is_among(self.text(ahead), choices)
    }

    #[inline(never)]
    fn eat(&mut self, phrase: &str) -> bool {
        let seen = self.sees(phrase);
        if seen {
            self.at += 1 + phrase.bytes().filter(|&byte| byte == b' ').count();
        }
        seen
    }

    #[inline(never)]
    fn eat_any(&mut self, choices: &str) -> bool {
        let seen = self.sees_any(0, choices);
        self.at += usize::from(seen);
        seen
    }

    #[inline(never)]
    fn expect(&mut self, phrase: &str) -> Result<()> {
        for word in phrase.split(' ') {
            if !self.eat(word) {
                return Err(self.expected(&format!("`{word}`")));
            }
        }
        Ok(())
    }

    /// Passes over `( … )`, if that comes next.
    fn skip_parentheses(&mut self) {
        self.at = self.token(0).after_close;
    }

    fn sees_name(&self, ahead: usize) -> bool {
        match self.kind(ahead) {
            Kind::Quoted => true,
            Kind::Word => {
                let starts_clause =
                    self.sees_any(ahead, "GROUP ORDER PARTITION") && self.sees_at(ahead + 1, "BY");
                !starts_clause && !self.sees_any(ahead, RESERVED)
            }
            _ => false,
        }
    }

    /// Whether an alias without `AS` comes next.
    fn sees_bare_alias(&self) -> bool {
        self.sees_name(0) && !self.sees_any(0, CLAUSE_WORDS) && !self.sees_at(1, "BY")
    }

    /// The next token as a name, whatever it is.
    fn take_name(&mut self) -> Name {
        let Token { kind, span, .. } = self.token(0);
        let text = self.advance();
        let is_quoted = matches!(kind, Kind::Quoted | Kind::Text);
        Name { text: if is_quoted { lexer::unquote(text) } else { text.to_string() }, span }
    }

    fn name(&mut self, what: &str) -> Result<Name> {
        if self.sees_name(0) {
            return Ok(self.take_name());
        }
        let error = self.expected(what);
        if self.kind(0) != Kind::Word {
            return Err(error);
        }
        Err(error.with_hint(format!("To use this keyword as a name, write \"{}\".", self.text(0))))
    }

    /// There is one namespace, so `shop.orders` is `orders`.
    fn table_name(&mut self) -> Result<Name> {
        let mut name = self.name("a table's name")?;
        while self.eat(".") {
            name = self.name("a table's name")?;
        }
        Ok(name)
    }

    /// One or more, with commas between.
    fn list<T>(&mut self, item: fn(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        loop {
            items.push(item(self)?);
            if !self.eat(",") {
                return Ok(items);
            }
        }
    }

    /// The end of a list in parentheses.
    fn close_list(&mut self) -> Result<()> {
        if self.eat(")") { Ok(()) } else { Err(self.expected("`,` or `)`")) }
    }

    /// `(a, b, …)`.
    fn column_names(&mut self) -> Result<Vec<Name>> {
        self.expect("(")?;
        let names = self.list(|parser| parser.name("a column's name"))?;
        self.close_list()?;
        Ok(names)
    }

    /// Every cycle in the grammar passes through here, which bounds the stack.
    fn nested<T>(&mut self, inner: fn(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth == MAX_NESTING {
            return Err(self.too_deep());
        }
        self.depth += 1;
        let result = inner(self);
        self.depth -= 1;
        result
    }

    #[cold]
    fn too_deep(&self) -> Diagnostic {
        Diagnostic::error(Code::Limit, "The script nests deeper than the limit of 200 levels.")
            .with_hint("Give the inner parts names with WITH or CREATE VIEW.")
            .at(self.span())
    }

    fn record(&mut self, error: Diagnostic) {
        if self.errors.len() < MAX_PROBLEMS {
            self.errors.push(error);
        }
    }

    /// The error has a hint only if the cause is plain. Otherwise its statement looks for one.
    #[cold]
    fn expected(&self, what: &str) -> Diagnostic {
        let found = self.text(0);
        let (message, span) = match self.kind(0) {
            Kind::Unclosed => {
                let opened = if found.starts_with('/') { "comment" } else { "quote" };
                let start = self.span().start;
                (format!("This {opened} is never closed."), Span::new(start, start + 1))
            }
            Kind::End => {
                let last = self.tokens[self.at.saturating_sub(1)].span;
                (format!("Expected {what}, but the script ends here."), last)
            }
            _ => {
                let shown: String = found.chars().take(40).collect();
                (format!("Expected {what}, but found `{shown}`."), self.span())
            }
        };
        let error = Diagnostic::error(Code::Syntax, message).at(span);
        match self.plain_cause(what) {
            Some(hint) => error.with_hint(hint),
            None => error,
        }
    }

    fn plain_cause(&self, wanted: &str) -> Option<&'static str> {
        let previous = self.tokens[self.at.saturating_sub(1)];
        Some(if self.kind(0) == Kind::Unclosed {
            "Close it. A quote inside quotes is written twice, as in 'it''s'."
        } else if self.sees_any(0, "‘ ’ “ ”") {
            "Use straight quotes: ' around text, and \" around a name."
        } else if self.source_text(previous.span) == "," && self.at > 0 {
            "Remove the comma before it, or add what is missing."
        } else if matches!(previous.kind, Kind::Number | Kind::Text) && self.sees_unit(0) {
            "Put the word INTERVAL before a length of time, as in INTERVAL '5' MINUTE."
        } else if wanted.contains("`;`") && self.sees_any(0, "SELECT WITH INSERT SET") {
            "End the statement before it with a semicolon."
        } else {
            return None;
        })
    }

    /// Refuses whichever of these comes next: each is a phrase, its name, and what to do instead.
    #[inline(never)]
    fn refuse(&self, features: &[(&str, &str, &str)]) -> Result<()> {
        match features.iter().find(|(phrase, ..)| self.sees(phrase)) {
            Some((phrase, "", hint)) => Err(unsupported(phrase, hint, self.span())),
            Some((_, name, hint)) => Err(unsupported(name, hint, self.span())),
            None => Ok(()),
        }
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
