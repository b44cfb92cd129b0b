//! Regular expressions. A pattern is read into a tree (`parser`), from which `compile` builds an
//! automaton for the Pike VM of `regex-automata`. A search takes time linear in the text.

mod cache;
mod class;
mod compile;
mod java;
mod parser;
mod similar;

use regex_automata::nfa::thompson::pikevm::{Cache, PikeVM};
use regex_automata::util::captures::Captures;
use regex_automata::util::look::Look;
use regex_automata::{Input, Span};
use tumblehop_diagnostics::prelude::{Box, Code, Vec};

pub use cache::Regexes;
use class::Class;

const MAX_PATTERN_BYTES: usize = 4096;

/// Why a pattern can't be used. The reason is the end of a sentence.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PatternError {
    pub code: Code,
    pub reason: &'static str,
}

type Result<T> = core::result::Result<T, PatternError>;

fn invalid<T>(reason: &'static str) -> Result<T> {
    Err(PatternError { code: Code::Argument, reason })
}

fn unsupported<T>(reason: &'static str) -> Result<T> {
    Err(PatternError { code: Code::Unsupported, reason })
}

const TOO_LARGE: PatternError = PatternError {
    code: Code::Limit,
    reason: "the pattern passes a limit on its length, nesting or repetition",
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Syntax {
    Postgres,
    /// Flink's. Its `.` matches no line break, and only ASCII letters have a case.
    Java,
    /// `SIMILAR TO`, whose options are its escape character and not flags.
    Similar,
}

/// A pattern as a script gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct RegexSource<'a> {
    pub pattern: &'a str,
    pub options: &'a str,
    pub syntax: Syntax,
}

impl RegexSource<'_> {
    fn parse(self) -> Result<Node> {
        if self.pattern.len() > MAX_PATTERN_BYTES || self.options.len() > MAX_PATTERN_BYTES {
            return Err(TOO_LARGE);
        }
        match self.syntax {
            Syntax::Similar => {
                parser::parse(&similar::to_regex(self.pattern, self.options)?, "", Syntax::Postgres)
            }
            syntax => parser::parse(self.pattern, self.options, syntax),
        }
    }
}

enum Node {
    /// One character.
    Class(Class),
    Look(Look),
    Concatenation(Vec<Node>),
    Alternation(Vec<Node>),
    /// With its number, from 1.
    Group(u32, Box<Node>),
    Repetition {
        node: Box<Node>,
        min: u32,
        max: Option<u32>,
        is_greedy: bool,
    },
}

pub struct Regex {
    vm: PikeVM,
    cache: Cache,
    captures: Captures,
}

impl Regex {
    pub fn new(source: RegexSource) -> Result<Self> {
        let vm = compile::compile(&source.parse()?).ok_or(TOO_LARGE)?;
        Ok(Self { cache: vm.create_cache(), captures: vm.create_captures(), vm })
    }

    /// How many groups it has, not counting the whole match.
    pub fn groups(&self) -> usize {
        self.captures.group_info().all_group_len() - 1
    }

    pub fn is_match(&mut self, text: &str) -> bool {
        self.vm.is_match(&mut self.cache, text)
    }

    /// The first match that starts at the byte `from` or later.
    pub fn find(&mut self, text: &str, from: usize) -> Option<Span> {
        let input = Input::new(text).span(from..text.len());
        self.vm.search(&mut self.cache, &input, &mut self.captures);
        self.captures.get_group(0)
    }

    /// What a group matched in the last [`find`](Self::find), which was given `text`.
    pub fn group<'a>(&self, text: &'a str, number: usize) -> Option<&'a str> {
        text.get(self.captures.get_group(number)?.range())
    }

    fn bytes(&self) -> usize {
        self.vm.get_nfa().memory_usage() + self.cache.memory_usage()
    }
}
