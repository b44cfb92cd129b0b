//! A window's bounds, and the range that times and lengths must stay in.

use tumblehop_diagnostics::prelude::*;

/// Times and lengths are at most this far from 0, so that no sum of them overflows.
/// In microseconds it is over 70,000 years.
pub const MAX: i64 = 1 << 61;

/// The times from `start` up to, but not including, `end`.
///
/// ```
/// let window = tumblehop::window::Window { start: 0, end: 5 };
///
/// assert!(window.contains(0) && !window.contains(5));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Window {
    /// The first time inside.
    pub start: i64,
    /// The first time after.
    pub end: i64,
}

impl Window {
    /// Whether `time` is inside.
    #[inline]
    pub fn contains(self, time: i64) -> bool {
        self.start <= time && time < self.end
    }
}

/// Checks a size, slide, step, gap or age.
pub fn positive(name: &str, length: i64) -> Result<i64> {
    if (1..=MAX).contains(&length) {
        return Ok(length);
    }
    let problem = if length < 1 { "must be more than zero" } else { "is too long" };
    Err(Diagnostic::error(Code::Interval, format!("The {name} {problem}."))
        .with_hint("Give a positive length, such as 5 minutes."))
}
