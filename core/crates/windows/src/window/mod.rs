//! TUMBLE, HOP, CUMULATE and SESSION as plain arithmetic.
//!
//! Times and lengths are integers in any one unit. Windows are aligned to time 0, hold their start
//! and not their end, and work before time 0 as after it.
//!
//! ```
//! use tumblehop::window::{Fixed, Session, Window};
//!
//! // Five minutes long, a new one every two.
//! let hop = Fixed::hop(2, 5)?;
//! let windows: Vec<_> = hop.windows(7).collect();
//! assert_eq!(windows, [Window { start: 4, end: 9 }, Window { start: 6, end: 11 }]);
//!
//! // Ten quiet minutes end a session.
//! let sessions = Session::new(10)?.windows([13, 0, 4, 23]);
//! assert_eq!(sessions, [Window { start: 0, end: 23 }, Window { start: 23, end: 33 }]);
//! # Ok::<(), tumblehop::Diagnostic>(())
//! ```

mod fixed;
mod session;

use tumblehop_diagnostics::prelude::*;

pub use fixed::Fixed;
pub use session::Session;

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
#[doc(hidden)]
pub fn positive(name: &str, length: i64) -> Result<i64> {
    if (1..=MAX).contains(&length) {
        return Ok(length);
    }
    let fault = if length < 1 { "must be more than zero" } else { "is too long" };
    Err(Diagnostic::error(Code::Interval, format!("The {name} {fault}."))
        .with_hint("Give a positive length, such as 5 minutes."))
}
