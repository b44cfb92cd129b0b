//! The names in scripts and data: matching one that a user wrote against those that exist, suggesting
//! a near one, and quoting one for a script.

#![no_std]
#![forbid(unsafe_code)]

extern crate alloc;
#[cfg(test)]
extern crate std;

mod indexed;
pub mod keywords;
mod suggest;

use memchr::memchr2_iter;
use tumblehop_diagnostics::prelude::*;

pub use indexed::{Digest, Indexed, mix};
pub use suggest::suggest;

/// What a name refers to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Found {
    /// The position of the one candidate.
    One(usize),
    None,
    /// More than one matches equally well.
    Several,
}

impl Found {
    pub fn position(self) -> Option<usize> {
        if let Self::One(position) = self { Some(position) } else { None }
    }

    fn and(self, position: usize) -> Self {
        if self == Self::None { Self::One(position) } else { Self::Several }
    }
}

/// The candidate that is `name` exactly, or else the only one that is, ignoring case.
pub fn find<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Found {
    find_among(name, &mut candidates.into_iter().enumerate())
}

/// Something that is looked up by its name, ignoring case.
pub trait Named {
    fn name(&self) -> &str;
}

impl Named for &str {
    fn name(&self) -> &str {
        self
    }
}

impl<T> Named for (&str, T) {
    fn name(&self) -> &str {
        self.0
    }
}

impl Named for String {
    fn name(&self) -> &str {
        self
    }
}

impl<T: Named> Digest for T {
    fn digest(&self) -> i64 {
        digest(self.name())
    }
}

impl<T: Named> Indexed<T> {
    /// As [`find`].
    pub fn find(&self, name: &str) -> Found {
        self.find_where(name, &|_| true)
    }

    /// The first item that has just this name.
    pub fn exactly(&self, name: &str) -> Option<usize> {
        self.like(&name).find(|&at| self[at].name() == name)
    }

    /// As [`find`], among the items that pass `test`.
    pub fn find_where(&self, name: &str, test: &dyn Fn(&T) -> bool) -> Found {
        let passing = self.like(&name).filter(|&at| test(&self[at]));
        find_among(name, &mut passing.map(|at| (at, self[at].name())))
    }
}

pub fn of(items: &[impl Named]) -> Indexed<&str> {
    items.iter().map(Named::name).collect()
}

/// Makes a header's names distinct: an empty one is called by its position, and one that repeats
/// gets `_2`, `_3` and so on, passing over any that is taken.
pub fn distinct(written: &Indexed<String>) -> Vec<String> {
    // By the position of a name's first use, the last number that it was given.
    let (mut names, mut numbers) = (Indexed::<String>::default(), vec![1_usize; written.len()]);
    for (position, given) in written.iter().enumerate() {
        let stem = if given.is_empty() { format!("column{}", position + 1) } else { given.clone() };
        let first = written.exactly(&stem).unwrap_or(position);
        let mut name = stem.clone();
        if given.is_empty() || first < position {
            while written.exactly(&name).or(names.exactly(&name)).is_some() {
                numbers[first] += 1;
                name = format!("{stem}_{}", numbers[first]);
            }
        }
        names.push(name);
    }
    names.take()
}

pub fn digest(name: &str) -> i64 {
    folded(name).fold(0, |digest, letter| mix(digest, letter as i64))
}

fn find_among(name: &str, candidates: &mut dyn Iterator<Item = (usize, &str)>) -> Found {
    let (mut exact, mut loose) = (Found::None, Found::None);
    for (position, candidate) in candidates {
        if candidate == name {
            exact = exact.and(position);
        } else if same_ignoring_case(candidate, name) {
            loose = loose.and(position);
        }
    }
    if exact == Found::None { loose } else { exact }
}

pub fn same_ignoring_case(a: &str, b: &str) -> bool {
    // Names are searched in lists, and those of a long list mostly differ at the end.
    if let (Some(a), Some(b)) = (a.as_bytes().last(), b.as_bytes().last())
        && (a | b).is_ascii()
        && !a.eq_ignore_ascii_case(b)
    {
        return false;
    }
    if a.is_ascii() && b.is_ascii() { a.eq_ignore_ascii_case(b) } else { folded(a).eq(folded(b)) }
}

/// Whether `word` is one of those that `separator` parts in `list`, ignoring case.
pub fn is_listed(word: &str, list: &str, separator: u8) -> bool {
    let (word, list) = (word.as_bytes(), list.as_bytes());
    let Some(initial) = word.first().filter(|_| !word.contains(&separator)) else { return false };
    // Every name in a script is held against long lists, so only likely starts are looked at.
    let is_edge = |at: usize| list.get(at).is_none_or(|&byte| byte == separator);
    let is_here = |start: usize| {
        let end = start + word.len();
        is_edge(start.wrapping_sub(1))
            && is_edge(end)
            && list.get(start..end).is_some_and(|listed| listed.eq_ignore_ascii_case(word))
    };
    memchr2_iter(initial.to_ascii_uppercase(), initial.to_ascii_lowercase(), list).any(is_here)
}

fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_whole_word_is_listed() {
        let list = "IN INTO _op ( LEFT";
        for word in ["in", "Into", "_OP", "(", "left"] {
            assert!(is_listed(word, list, b' '), "{word}");
        }
        for word in ["", "INT", "TO", "op", "IN INTO", "LEFTS", " "] {
            assert!(!is_listed(word, list, b' '), "{word}");
        }
    }

    #[test]
    fn an_exact_match_wins_and_a_loose_one_must_be_alone() {
        let names = ["id", "ID", "Größe", "n", "n"];
        assert_eq!(find("ID", names), Found::One(1));
        assert_eq!(find("Id", names), Found::Several);
        assert_eq!(find("GRÖßE", names), Found::One(2));
        assert_eq!(find("n", names), Found::Several);
        assert_eq!(find("size", names), Found::None);

        let long: Indexed<&str> = names.into_iter().chain(["other"; 30]).collect();
        for name in ["ID", "Id", "GRÖßE", "n", "size"] {
            assert_eq!(long.find(name), find(name, names), "{name}");
        }
    }
}
