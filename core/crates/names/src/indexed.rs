//! A list that builds a hash index once it is long, so that lookups in a script with many columns
//! do not take quadratic time.

use alloc::collections::BTreeSet;
use core::ops::{Deref, DerefMut};

use tumblehop_diagnostics::prelude::*;

/// Up to this length, going through a list is quicker than keeping an index.
const MAX_UNINDEXED: usize = 16;

/// A hash by which an [`Indexed`] list finds its items.
pub trait Digest {
    /// Equal for any two items that a lookup may treat as the same, and seldom for others.
    fn digest(&self) -> i64;
}

/// Combines a digest with one more value.
pub fn mix(digest: i64, part: i64) -> i64 {
    (digest.rotate_left(26) ^ part).wrapping_mul(0x517c_c1b7_2722_0a95)
}

/// A list with an index by [`Digest`]. An item may be changed in place if its digest stays the
/// same.
#[derive(Clone, Debug)]
pub struct Indexed<T> {
    items: Vec<T>,
    /// The digest and position of every item, or empty while the list is short.
    index: BTreeSet<(i64, u32)>,
}

impl<T: Digest> Indexed<T> {
    pub fn push(&mut self, item: T) {
        self.items.push(item);
        self.update_index();
    }

    /// The position of the item that `is_same` as `new`, which is added if there is none.
    pub fn intern(&mut self, new: T, is_same: fn(&T, &T) -> bool) -> usize {
        self.like(&new).find(|&at| is_same(&self.items[at], &new)).unwrap_or_else(|| {
            self.push(new);
            self.items.len() - 1
        })
    }

    pub fn truncate(&mut self, len: usize) {
        for position in len..self.index.len() {
            self.index.remove(&(self.items[position].digest(), position as u32));
        }
        self.items.truncate(len);
    }

    /// In order, the positions of all items with the digest of `wanted`, and perhaps of others.
    pub fn like(&self, wanted: &dyn Digest) -> Positions<'_> {
        let digest = (!self.index.is_empty()).then(|| wanted.digest());
        Positions { index: &self.index, digest, next: 0, len: self.items.len() }
    }

    /// Empties the list.
    pub fn take(&mut self) -> Vec<T> {
        core::mem::take(self).items
    }

    fn update_index(&mut self) {
        if self.items.len() > MAX_UNINDEXED || !self.index.is_empty() {
            for position in self.index.len()..self.items.len() {
                self.index.insert((self.items[position].digest(), position as u32));
            }
        }
    }
}

impl<T: Digest + PartialEq> Indexed<T> {
    pub fn position(&self, wanted: &T) -> Option<usize> {
        self.like(wanted).find(|&at| self.items[at] == *wanted)
    }
}

#[derive(Clone)]
pub struct Positions<'a> {
    index: &'a BTreeSet<(i64, u32)>,
    /// `None` if the list has no index, in which case every position is yielded.
    digest: Option<i64>,
    next: usize,
    len: usize,
}

impl Iterator for Positions<'_> {
    type Item = usize;

    fn next(&mut self) -> Option<usize> {
        if let Some(digest) = self.digest {
            let found = self.index.range((digest, self.next as u32)..).next()?;
            self.next = if found.0 == digest { found.1 as usize } else { self.len };
        }
        self.next += 1;
        (self.next <= self.len).then(|| self.next - 1)
    }
}

impl<T> Default for Indexed<T> {
    fn default() -> Self {
        Self { items: Vec::new(), index: BTreeSet::new() }
    }
}

impl<T: Digest> From<Vec<T>> for Indexed<T> {
    fn from(items: Vec<T>) -> Self {
        let mut list = Self { items, index: BTreeSet::new() };
        list.update_index();
        list
    }
}

impl<T: Digest> FromIterator<T> for Indexed<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T> Deref for Indexed<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.items
    }
}

impl<T> DerefMut for Indexed<T> {
    fn deref_mut(&mut self) -> &mut [T] {
        &mut self.items
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Clone, Copy, Debug, PartialEq)]
    struct Number(i64);

    /// Weak, so that unequal numbers share digests.
    impl Digest for Number {
        fn digest(&self) -> i64 {
            self.0 % 7
        }
    }

    #[test]
    fn it_finds_what_a_plain_list_does() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut list, mut plain) = (Indexed::default(), Vec::new());
        for _ in 0..5000 {
            let number = Number(random.i64(0..60));
            let first = plain.iter().position(|&other| other == number);
            assert_eq!(list.position(&number), first);
            match random.u8(0..40) {
                0 => {
                    let len = random.usize(0..plain.len() + 2);
                    list.truncate(len);
                    plain.truncate(len);
                }
                1..20 => {
                    list.push(number);
                    plain.push(number);
                }
                _ => {
                    assert_eq!(list.intern(number, Number::eq), first.unwrap_or(plain.len()));
                    plain.extend(first.is_none().then_some(number));
                }
            }
            assert_eq!(*list, plain);
        }
    }

    #[test]
    fn a_long_list_offers_only_what_shares_the_digest() {
        let list: Indexed<Number> = (0..20).map(Number).collect();
        assert_eq!(list.like(&Number(10)).collect::<Vec<_>>(), [3, 10, 17]);
    }
}
