//! Finds a name in a list: an exact match wins, and otherwise case is ignored.

use tumblehop_diagnostics::prelude::*;

use crate::case::{folded, same_ignoring_case};
use crate::indexed::{Digest, Indexed, mix};

/// The result of looking up a name.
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

    /// The position of the first item with exactly this name, including its case.
    pub fn exactly(&self, name: &str) -> Option<usize> {
        self.like(&name).find(|&at| self[at].name() == name)
    }

    /// As [`find`], among the items that pass `test`.
    pub fn find_where(&self, name: &str, test: &dyn Fn(&T) -> bool) -> Found {
        let passing = self.like(&name).filter(|&at| test(&self[at]));
        find_among(name, &mut passing.map(|at| (at, self[at].name())))
    }
}

/// An index of the items' names, for many lookups.
pub fn of(items: &[impl Named]) -> Indexed<&str> {
    items.iter().map(Named::name).collect()
}

/// A hash of a name that ignores case.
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

#[cfg(test)]
mod tests {
    use super::*;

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
