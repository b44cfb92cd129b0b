//! `LIKE`, without backtracking.
//!
//! A pattern is the runs between its `%`s. The first and last are tied to the ends of the text,
//! and each of the others takes the earliest place that it fits: a later one never helps.

use super::prelude::*;

const FORM: &str = "VARCHAR, VARCHAR, VARCHAR? -> BOOLEAN";

table! { "Text"
    /// Whether the whole text matches. `%` is any run of characters and `_` is any one. A
    /// backslash, or the `ESCAPE` character, makes the next one plain.
    "LIKE" as "text [NOT] LIKE pattern [ESCAPE character]", "'north' LIKE '_o%h'" gives "true" {
        FORM => Strict(|call| like(call, false));
    }
    /// `LIKE`, ignoring case.
    "ILIKE" as "text [NOT] ILIKE pattern [ESCAPE character]", "'CAFÉ' ILIKE '%fé'" gives "true" {
        FORM => Strict(|call| like(call, true));
    }
}

fn like(call: &mut Call, ignores_case: bool) -> Outcome {
    let (mut text, pattern, escape) = (call.text(0), call.text(1), call.text_or(2, "\\"));
    let fold = |letter: char| {
        if ignores_case { letter.to_lowercase().next().unwrap_or(letter) } else { letter }
    };
    if ignores_case {
        call.out.extend(text.chars().map(fold));
        text = call.out;
    }
    let source = [call.cells[1], call.cells[call.cells.len() - 1]];
    let like = call.prepared.like.get(source, call.pool, || Like::new(pattern, escape, &fold));
    boolean(
        like.ok_or("the escape must be one character, and must not end the pattern")?.matches(text),
    )
}

/// The runs of a pattern. There is at least one.
pub struct Like(Vec<Run>);

/// Plain pieces of text, with a `_` between each and the next.
struct Run(Vec<String>);

impl Like {
    fn new(pattern: &str, escape: &str, fold: &dyn Fn(char) -> char) -> Option<Self> {
        if escape.chars().count() > 1 {
            return None;
        }
        let (mut runs, mut pieces, mut piece) = (Vec::new(), Vec::new(), String::new());
        let mut letters = pattern.chars();
        loop {
            match letters.next() {
                Some(letter) if escape.starts_with(letter) => piece.push(fold(letters.next()?)),
                Some('_') => pieces.push(core::mem::take(&mut piece)),
                end @ (Some('%') | None) => {
                    pieces.push(core::mem::take(&mut piece));
                    runs.push(Run(core::mem::take(&mut pieces)));
                    if end.is_none() {
                        return Some(Self(runs));
                    }
                }
                Some(letter) => piece.push(fold(letter)),
            }
        }
    }

    fn matches(&self, text: &str) -> bool {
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
        self.0[1..].iter().try_fold(text.strip_prefix(&*self.0[0])?, |rest, piece| {
            after_one(rest)?.strip_prefix(&**piece)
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
        let before = self.0[1..].iter().try_rfold(text, |rest, piece| {
            let mut letters = rest.strip_suffix(&**piece)?.chars();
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
        let like = Like::new(&("%a".repeat(100) + "%b%"), "", &|letter| letter).unwrap();
        assert!(!like.matches(&"a".repeat(100_000)));
    }

    proptest! {
        #![proptest_config(Config {
            rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 5000, ..Config::default()
        })]

        #[test]
        fn it_follows_the_definition(text in "[aaé%]{0,7}", pattern in "(a|é|%|%|_|!%){0,6}") {
            let letters = |text: &str| text.chars().collect::<Vec<_>>();
            let like = Like::new(&pattern, "!", &|letter| letter).unwrap();
            let expected = by_definition(&letters(&text), &letters(&pattern));
            prop_assert_eq!(like.matches(&text), expected);
        }
    }
}
