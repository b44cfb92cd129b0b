//! Sets of characters.

use tumblehop_diagnostics::prelude::Vec;

/// The names in `[[:alpha:]]` and the like, each with the first and last characters of its ranges.
const NAMED: [(&str, &str); 14] = [
    ("alnum", "09AZaz"),
    ("alpha", "AZaz"),
    ("ascii", "\0\x7f"),
    ("blank", "\t\t  "),
    ("cntrl", "\0\x1f\x7f\x7f"),
    ("digit", "09"),
    ("graph", "!~"),
    ("lower", "az"),
    ("print", " ~"),
    ("punct", "!/:@[`{~"),
    ("space", "\t\r  "),
    ("upper", "AZ"),
    ("word", "09AZ__az"),
    ("xdigit", "09AFaf"),
];

/// Only this many characters at the start of a range are given their other case, which bounds the
/// time that a pattern takes to read. No alphabet is as long.
const MAX_FOLDED: usize = 2048;

/// Inclusive ranges, in order. No two overlap or touch.
#[derive(Clone, Default)]
pub struct Class(pub Vec<(char, char)>);

impl Class {
    pub fn of(characters: &[char]) -> Self {
        let mut class = Self::default();
        characters.iter().for_each(|&character| class.add(character, character));
        class
    }

    pub fn named(name: &str) -> Option<Self> {
        let (_, ends) = NAMED.iter().find(|(known, _)| *known == name)?;
        Some(Self(ends.as_bytes().chunks(2).map(|ends| (ends[0].into(), ends[1].into())).collect()))
    }

    pub fn add(&mut self, mut first: char, mut last: char) {
        let start = self.0.partition_point(|range| range.1 as u32 + 1 < first as u32);
        while let Some(&range) = self.0.get(start).filter(|range| range.0 as u32 <= last as u32 + 1)
        {
            (first, last) = (first.min(range.0), last.max(range.1));
            self.0.remove(start);
        }
        self.0.insert(start, (first, last));
    }

    pub fn add_class(&mut self, other: &Self) {
        other.0.iter().for_each(|&(first, last)| self.add(first, last));
    }

    /// Adds the other case of each of its characters up to `limit`.
    pub fn fold_case(&mut self, limit: char) {
        for (first, last) in self.0.clone() {
            for character in (first..=last.min(limit)).take(MAX_FOLDED) {
                let (mut lower, mut upper) = (character.to_lowercase(), character.to_uppercase());
                // The capital of ß is two letters, and is left out.
                for ends in [(lower.next(), lower.next()), (upper.next(), upper.next())] {
                    if let (Some(other), None) = ends {
                        self.add(other, other);
                    }
                }
            }
        }
    }

    pub fn negated(&self) -> Self {
        let (mut gaps, mut start) = (Vec::new(), Some('\0'));
        for &(first, last) in &self.0 {
            gaps.extend(start.and_then(|start| Some((start, (start..first).next_back()?))));
            start = (last..=char::MAX).nth(1);
        }
        gaps.extend(start.map(|start| (start, char::MAX)));
        Self(gaps)
    }
}
