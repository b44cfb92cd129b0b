//! Matching text with wildcards, as `LIKE` and file patterns do, without backtracking.
//!
//! A pattern is the runs between its `%`s. The first and last are tied to the ends of the text,
//! and each of the others takes the earliest place that it fits: a later one never helps.

use tumblehop_diagnostics::prelude::*;

/// The runs of a pattern. There is at least one.
pub struct Wildcards(Vec<Run>);

/// Plain pieces of text, with a `_` between each and the next.
struct Run(Vec<String>);

impl Wildcards {
    /// `any` stands for any text and `one` for any character. `None` if the `escape` ends it.
    pub fn new(
        pattern: &str,
        [any, one]: [char; 2],
        escape: Option<char>,
        fold: fn(char) -> char,
    ) -> Option<Self> {
        let (mut runs, mut literals, mut literal) = (Vec::new(), Vec::new(), String::new());
        let mut letters = pattern.chars();
        loop {
            match letters.next() {
                Some(letter) if Some(letter) == escape => literal.push(fold(letters.next()?)),
                Some(letter) if letter == one => literals.push(core::mem::take(&mut literal)),
                Some(letter) if letter != any => literal.push(fold(letter)),
                end => {
                    literals.push(core::mem::take(&mut literal));
                    runs.push(Run(core::mem::take(&mut literals)));
                    if end.is_none() {
                        return Some(Self(runs));
                    }
                }
            }
        }
    }

    pub fn matches(&self, text: &str) -> bool {
        match &self.0[..] {
            [first, middle @ .., last] => {
                let rest = first.strip(text);
                let rest = rest
                    .and_then(|rest| middle.iter().try_fold(rest, |rest, run| run.skip_past(rest)));
                rest.is_some_and(|rest| last.ends(rest))
            }
            only => only[0].strip(text) == Some(""),
        }
    }
}

impl Run {
    /// What is left of text that starts with this run.
    fn strip<'a>(&self, text: &'a str) -> Option<&'a str> {
        self.0[1..].iter().try_fold(text.strip_prefix(&*self.0[0])?, |rest, literal| {
            after_one(rest)?.strip_prefix(&**literal)
        })
    }

    /// What is left after the earliest place that this run fits.
    fn skip_past<'a>(&self, mut text: &'a str) -> Option<&'a str> {
        loop {
            text = &text[text.find(&*self.0[0])?..];
            match self.strip(text) {
                None => text = after_one(text)?,
                rest => return rest,
            }
        }
    }

    fn ends(&self, text: &str) -> bool {
        let before = self.0[1..].iter().try_rfold(text, |rest, literal| {
            let mut letters = rest.strip_suffix(&**literal)?.chars();
            letters.next_back().map(|_| letters.as_str())
        });
        before.is_some_and(|before| before.ends_with(&*self.0[0]))
    }
}

fn after_one(text: &str) -> Option<&str> {
    let mut letters = text.chars();
    letters.next().map(|_| letters.as_str())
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
            (['!', plain, rest @ ..] | [plain, rest @ ..], [letter, text @ ..]) => {
                plain == letter && by_definition(text, rest)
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
            let letters = |text: &str| text.chars().collect::<Vec<_>>();
            let like = Wildcards::new(&pattern, ['%', '_'], Some('!'), identity).unwrap();
            let expected = by_definition(&letters(&text), &letters(&pattern));
            prop_assert_eq!(like.matches(&text), expected);
        }
    }
}
