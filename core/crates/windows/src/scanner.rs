//! A cursor over text, for parsing the numbers and words in times and intervals.
//!
//! Its methods are called in many places, and inlined would add kilobytes to the wasm.

use crate::time::SECOND;

/// What is left to read. It is `Copy`, so that a reader can look ahead and go back.
#[derive(Clone, Copy)]
pub struct Scanner<'a>(pub &'a str);

impl<'a> Scanner<'a> {
    pub fn is_done(self) -> bool {
        self.0.is_empty()
    }

    pub fn peek(self) -> Option<u8> {
        self.0.bytes().next()
    }

    /// Takes one of the ASCII `choices`, if it is next.
    #[inline(never)]
    pub fn one_of(&mut self, choices: &[u8]) -> Option<u8> {
        let next = self.peek().filter(|next| choices.contains(next))?;
        self.0 = &self.0[1..];
        Some(next)
    }

    pub fn eat(&mut self, byte: u8) -> bool {
        self.one_of(&[byte]).is_some()
    }

    /// Takes `word`, in either case, if it is next.
    #[inline(never)]
    pub fn eat_text(&mut self, word: &str) -> bool {
        let split = self.0.split_at_checked(word.len());
        let rest = split.filter(|(next, _)| next.eq_ignore_ascii_case(word));
        rest.map(|(_, rest)| self.0 = rest).is_some()
    }

    /// Skips spaces of every kind: browsers put a narrow one before `AM`.
    #[inline(never)]
    pub fn spaces(&mut self) {
        self.0 = self.0.trim_start();
    }

    fn take(&mut self, most: usize, test: fn(&u8) -> bool) -> &'a str {
        let (taken, rest) = self.0.split_at(self.0.bytes().take(most).take_while(test).count());
        self.0 = rest;
        taken
    }

    #[inline(never)]
    pub fn word(&mut self) -> &'a str {
        self.take(usize::MAX, u8::is_ascii_alphabetic)
    }

    #[inline(never)]
    pub fn digits(&mut self) -> &'a str {
        self.take(usize::MAX, u8::is_ascii_digit)
    }

    /// A number of `least` to `most` digits; at most 18.
    #[inline(never)]
    pub fn number(&mut self, least: usize, most: usize) -> Option<i64> {
        let digits = self.take(most, u8::is_ascii_digit);
        let value = digits.bytes().fold(0, |value, digit| value * 10 + i64::from(digit - b'0'));
        (digits.len() >= least).then_some(value)
    }

    /// The digits after a second's point, in microseconds. Finer ones are cut, not rounded, so
    /// that a row never moves into the next window.
    pub fn fraction(&mut self) -> Option<i64> {
        let digits = self.digits();
        Some(Scanner(digits).number(1, 6)? * (SECOND / 10_i64.pow(digits.len().min(6) as u32)))
    }

    /// -1 after a minus; 1 after a plus.
    pub fn sign(&mut self) -> Option<i64> {
        self.one_of(b"+-").map(|sign| if sign == b'-' { -1 } else { 1 })
    }
}
