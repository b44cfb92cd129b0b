//! Matching text with wildcards, as `LIKE` and file patterns do, without backtracking.
//!
//! A pattern is the segments between its `%`s. The first and last are anchored to the ends of the
//! text, and each of the others takes the earliest place that it fits: a later one never helps.

use tumblehop_diagnostics::prelude::*;

/// The segments of a pattern. There is at least one.
pub struct Wildcards(Vec<Segment>);

/// Plain pieces of text, with a `_` between each and the next.
struct Segment(Vec<String>);

impl Wildcards {
    /// `any` stands for any text and `one` for any character. `None` if the `escape` ends it.
    pub fn new(
        pattern: &str,
        [any, one]: [char; 2],
        escape: Option<char>,
        fold: fn(char) -> char,
    ) -> Option<Self> {
        let (mut segments, mut literals, mut literal) = (Vec::new(), Vec::new(), String::new());
        let mut characters = pattern.chars();
        loop {
            match characters.next() {
                Some(character) if Some(character) == escape => {
                    literal.push(fold(characters.next()?))
                }
                Some(character) if character == one => literals.push(core::mem::take(&mut literal)),
                Some(character) if character != any => literal.push(fold(character)),
                end => {
                    literals.push(core::mem::take(&mut literal));
                    segments.push(Segment(core::mem::take(&mut literals)));
                    if end.is_none() {
                        return Some(Self(segments));
                    }
                }
            }
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        match &self.0[..] {
            [first, middle @ .., last] => {
                let rest = first.strip_prefix(text);
                let rest = rest.and_then(|rest| {
                    middle.iter().try_fold(rest, |rest, segment| segment.skip_past(rest))
                });
                rest.is_some_and(|rest| last.is_suffix_of(rest))
            }
            only => only[0].strip_prefix(text) == Some(""),
        }
    }
}

impl Segment {
    /// What is left of text that starts with this segment.
    fn strip_prefix<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.0[1..].iter().try_fold(text.strip_prefix(&*self.0[0])?, |rest, literal| {
            skip_character(rest)?.strip_prefix(&**literal)
        })
    }

    /// What is left after the earliest place that this segment fits.
    fn skip_past<'a>(&self, mut text: &'a str) -> Option<&'a str> {
        loop {
            text = &text[text.find(&*self.0[0])?..];
            match self.strip_prefix(text) {
                None => text = skip_character(text)?,
                rest => return rest,
            }
        }
    }

    fn is_suffix_of(&self, text: &str) -> bool {
        let before = self.0[1..].iter().try_rfold(text, |rest, literal| {
            let mut characters = rest.strip_suffix(&**literal)?.chars();
            characters.next_back().map(|_| characters.as_str())
        });
        before.is_some_and(|before| before.ends_with(&*self.0[0]))
    }
}

fn skip_character(text: &str) -> Option<&str> {
    let mut characters = text.chars();
    characters.next().map(|_| characters.as_str())
}

#[cfg(test)]
mod tests {
    use core::convert::identity;

    use proptest::prelude::*;
    use proptest::test_runner::{Config, RngSeed};

    use super::*;

    fn by_definition(text: &[char], pattern: &[char]) -> bool {
        match (pattern, text) {
            ([], _) => text.is_empty(),
            (['%', rest @ ..], _) => (0..=text.len()).any(|at| by_definition(&text[at..], rest)),
            (['_', rest @ ..], [_, text @ ..]) => by_definition(text, rest),
            (['!', plain, rest @ ..] | [plain, rest @ ..], [character, text @ ..]) => {
                plain == character && by_definition(text, rest)
            }
            _ => false,
        }
    }

    #[test]
    fn a_pattern_that_would_backtrack_for_ever_is_answered() {
        let like = Wildcards::new(&("%a".repeat(100) + "%b%"), ['%', '_'], None, identity).unwrap();
        assert!(!like.matches(&"a".repeat(100_000)));
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 5000, ..Config::default()
        })]

        #[test]
        fn it_follows_the_definition(text in "[aaé%]{0,7}", pattern in "(a|é|%|%|_|!%){0,6}") {
            let characters = |text: &str| text.chars().collect::<Vec<_>>();
            let like = Wildcards::new(&pattern, ['%', '_'], Some('!'), identity).unwrap();
            let expected = by_definition(&characters(&text), &characters(&pattern));
            prop_assert_eq!(like.matches(&text), expected);
        }
    }
}
