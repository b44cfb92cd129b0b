//! Reads a pattern, in the syntax that PostgreSQL, Java and RE2 share, with PostgreSQL's `\m`,
//! `\M` and `\y`.

use regex_automata::util::look::Look;
use tumblehop_diagnostics::prelude::{Box, Vec, vec};

use super::{Class, Node, Result, Syntax, TOO_LARGE, invalid, unsupported};

const MAX_NESTING: usize = 50;
const MAX_REPETITIONS: u32 = 1000;
const JAVA_LINE_BREAKS: [char; 5] = ['\n', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
const BACKREFERENCE: &str = "backreferences are not supported";

pub fn parse(pattern: &str, flags: &str, syntax: Syntax) -> Result<Node> {
    let is_java = syntax == Syntax::Java;
    let defaults = Flags { ignores_case: false, is_multiline: false, dot_matches_all: !is_java };
    let mut parser = Parser { rest: pattern, is_java, flags: defaults, groups: 0, depth: 0 };
    // `g` is for the caller.
    for flag in flags.chars().filter(|&flag| flag != 'g') {
        parser.set_flag(flag, true)?;
    }
    let node = parser.alternation()?;
    if parser.rest.is_empty() { Ok(node) } else { invalid("a `)` has no `(`") }
}

#[derive(Clone, Copy)]
struct Flags {
    ignores_case: bool,
    /// Whether `^` and `$` match at each line.
    is_multiline: bool,
    dot_matches_all: bool,
}

struct Parser<'a> {
    rest: &'a str,
    is_java: bool,
    flags: Flags,
    groups: u32,
    depth: usize,
}

/// What an escape or an item between brackets stands for.
enum Item {
    Character(char),
    Class(Class),
}

impl Parser<'_> {
    fn advance(&mut self) -> Option<char> {
        let next = self.rest.chars().next()?;
        self.rest = &self.rest[next.len_utf8()..];
        Some(next)
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix).map(|rest| self.rest = rest).is_some()
    }

    fn set_flag(&mut self, flag: char, is_on: bool) -> Result<()> {
        let flags = &mut self.flags;
        match flag {
            'i' | 'c' => flags.ignores_case = is_on == (flag == 'i'),
            'm' if self.is_java => flags.is_multiline = is_on,
            'm' | 'n' => (flags.is_multiline, flags.dot_matches_all) = (is_on, !is_on),
            's' => flags.dot_matches_all = is_on,
            _ => return invalid("the only flags are i, c, m, n and s, and g to replace all"),
        }
        Ok(())
    }

    fn alternation(&mut self) -> Result<Node> {
        let mut branches = vec![self.concatenation()?];
        while self.eat("|") {
            branches.push(self.concatenation()?);
        }
        Ok(if branches.len() == 1 { branches.remove(0) } else { Node::Alternation(branches) })
    }

    fn concatenation(&mut self) -> Result<Node> {
        let mut nodes = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['|', ')']) {
            if self.quantifier()?.is_some() {
                return invalid("a `*`, `+`, `?` or count has nothing to repeat");
            }
            let Some(node) = self.atom()? else { continue };
            nodes.push(match self.quantifier()? {
                None => node,
                Some(_) if self.eat("+") => {
                    return unsupported("possessive quantifiers are not supported");
                }
                Some((min, max)) => {
                    Node::Repetition { node: Box::new(node), min, max, is_greedy: !self.eat("?") }
                }
            });
        }
        Ok(Node::Concatenation(nodes))
    }

    /// The least and greatest number of repetitions. A `{` that no digit follows is plain.
    fn quantifier(&mut self) -> Result<Option<(u32, Option<u32>)>> {
        let counts = match self.rest.as_bytes() {
            [b'*', ..] => (0, None),
            [b'+', ..] => (1, None),
            [b'?', ..] => (0, Some(1)),
            [b'{', b'0'..=b'9', ..] => {
                self.advance();
                let min = self.number(10, usize::MAX).unwrap_or_default();
                let max = if self.eat(",") { self.number(10, usize::MAX) } else { Some(min) };
                if !self.rest.starts_with('}') || max.is_some_and(|max| max < min) {
                    return invalid("a count must be like {2}, {2,} or {2,5}");
                }
                if max.unwrap_or(min) > MAX_REPETITIONS {
                    return Err(TOO_LARGE);
                }
                (min, max)
            }
            _ => return Ok(None),
        };
        self.advance();
        Ok(Some(counts))
    }

    fn number(&mut self, radix: u32, max_digits: usize) -> Option<u32> {
        let mut number = None;
        for digit in self.rest.chars().take(max_digits).map_while(|it| it.to_digit(radix)) {
            number = Some(number.unwrap_or(0u32).saturating_mul(radix).saturating_add(digit));
            self.advance();
        }
        number
    }

    /// `None` for `(?i)` and the like, which only set flags.
    fn atom(&mut self) -> Result<Option<Node>> {
        let is_multiline = self.flags.is_multiline;
        Ok(Some(match self.advance().unwrap_or_default() {
            '(' => return self.group(),
            '^' => Node::Look(if is_multiline { Look::StartLF } else { Look::Start }),
            '$' => Node::Look(if is_multiline { Look::EndLF } else { Look::End }),
            '[' => Node::Class(self.bracketed()?),
            '.' if self.flags.dot_matches_all => Node::Class(Class::default().negated()),
            '.' if self.is_java => Node::Class(Class::of(&JAVA_LINE_BREAKS).negated()),
            '.' => Node::Class(Class::of(&['\n']).negated()),
            '\\' => match self.assertion() {
                Some(look) => Node::Look(look),
                None => Node::Class(match self.escape()? {
                    Item::Character(character) => self.range(character, character),
                    Item::Class(class) => class,
                }),
            },
            character => Node::Class(self.range(character, character)),
        }))
    }

    fn range(&self, first: char, last: char) -> Class {
        self.with_other_case(Class(vec![(first, last)]))
    }

    fn with_other_case(&self, mut class: Class) -> Class {
        if self.flags.ignores_case {
            class.fold_case(if self.is_java { '\x7f' } else { char::MAX });
        }
        class
    }

    /// What follows a `(`.
    fn group(&mut self) -> Result<Option<Node>> {
        const UNCLOSED: &str = "a `(` is not closed";
        let outer_flags = self.flags;
        let captures = match self.rest.as_bytes() {
            [b'?', b'=' | b'!', ..] | [b'?', b'<', b'=' | b'!', ..] => {
                return unsupported("lookahead and lookbehind are not supported");
            }
            [b'?', b'P', b'=', ..] => return unsupported(BACKREFERENCE),
            [b'?', b'>', ..] => return unsupported("atomic groups are not supported"),
            [b'?', b'<', ..] | [b'?', b'P', b'<', ..] => {
                let is_in_name = |it: char| it.is_alphanumeric() || it == '_';
                self.rest = self.rest.split_once('<').unwrap_or_default().1;
                self.rest = self.rest.trim_start_matches(is_in_name);
                if !self.eat(">") {
                    return invalid("a group's name must be a word between `<` and `>`");
                }
                true
            }
            [b'?', ..] => {
                self.advance();
                let mut is_on = true;
                loop {
                    match self.advance() {
                        None => return invalid(UNCLOSED),
                        Some(')') => return Ok(None),
                        Some(':') => break false,
                        Some('-') => is_on = false,
                        Some(flag) => self.set_flag(flag, is_on)?,
                    }
                }
            }
            _ => true,
        };
        if self.depth == MAX_NESTING {
            return Err(TOO_LARGE);
        }
        (self.depth, self.groups) = (self.depth + 1, self.groups + u32::from(captures));
        let (number, node) = (self.groups, self.alternation()?);
        (self.depth, self.flags) = (self.depth - 1, outer_flags);
        if !self.eat(")") {
            return invalid(UNCLOSED);
        }
        Ok(Some(if captures { Node::Group(number, Box::new(node)) } else { node }))
    }

    /// What follows a `[`.
    fn bracketed(&mut self) -> Result<Class> {
        let (is_negated, mut class) = (self.eat("^"), Class::default());
        // A `]` that comes first is plain.
        while class.0.is_empty() || !self.eat("]") {
            class.add_class(&match self.bracketed_item()? {
                Item::Class(named) => named,
                Item::Character(first) if !self.rest.starts_with("-]") && self.eat("-") => {
                    match self.bracketed_item()? {
                        Item::Character(last) if first <= last => self.range(first, last),
                        _ => return invalid("a range must go from one character up to another"),
                    }
                }
                Item::Character(character) => self.range(character, character),
            });
        }
        if is_negated && !self.is_java && !self.flags.dot_matches_all {
            class.add('\n', '\n');
        }
        Ok(if is_negated { class.negated() } else { class })
    }

    fn bracketed_item(&mut self) -> Result<Item> {
        if self.is_java && (self.rest.starts_with('[') || self.rest.starts_with("&&")) {
            return unsupported("a `[` or `&&` between brackets is not supported");
        }
        if self.eat("[:") {
            let (name, rest) = self.rest.split_once(":]").unwrap_or_default();
            let Some(class) = Class::named(name) else {
                return invalid("a named class must be like [:alpha:] or [:digit:]");
            };
            self.rest = rest;
            return Ok(Item::Class(self.with_other_case(class)));
        }
        match self.advance() {
            None => invalid("a `[` is not closed"),
            Some('\\') => self.escape(),
            Some(character) => Ok(Item::Character(character)),
        }
    }

    /// An escape that matches a position, and no character.
    fn assertion(&mut self) -> Option<Look> {
        let look = match self.rest.as_bytes().first()? {
            b'A' => Look::Start,
            b'z' | b'Z' => Look::End,
            b'b' | b'y' => Look::WordAscii,
            b'B' | b'Y' => Look::WordAsciiNegate,
            b'm' => Look::WordStartAscii,
            b'M' => Look::WordEndAscii,
            _ => return None,
        };
        self.advance();
        Some(look)
    }

    /// What follows a backslash.
    fn escape(&mut self) -> Result<Item> {
        let Some(letter) = self.advance() else { return invalid("a backslash ends the pattern") };
        let named = |name| {
            let class = Class::named(name).unwrap_or_default();
            Ok(Item::Class(if letter.is_ascii_uppercase() { class.negated() } else { class }))
        };
        Ok(Item::Character(match letter {
            'd' | 'D' => return named("digit"),
            's' | 'S' => return named("space"),
            'w' | 'W' => return named("word"),
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'f' => '\x0c',
            'v' => '\x0b',
            'a' => '\x07',
            'e' => '\x1b',
            'x' | 'u' => self.code_point(if letter == 'x' { 2 } else { 4 })?,
            '1'..='9' | 'k' => return unsupported(BACKREFERENCE),
            'p' | 'P' => return unsupported("Unicode properties are not supported"),
            _ if letter.is_ascii_alphanumeric() => return invalid("an escape is not known"),
            _ => letter,
        }))
    }

    /// In hexadecimal: this many digits, or any number in braces.
    fn code_point(&mut self, digits: usize) -> Result<char> {
        let (has_braces, before) = (self.eat("{"), self.rest.len());
        let code = self.number(16, if has_braces { usize::MAX } else { digits });
        let is_whole = if has_braces { self.eat("}") } else { before - self.rest.len() == digits };
        match code.and_then(char::from_u32) {
            Some(character) if is_whole => Ok(character),
            _ => invalid("a character's code must be like \\x41, \\u20AC or \\x{1F600}"),
        }
    }
}
