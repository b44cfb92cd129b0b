//! Windows that last while rows keep coming.
//!
//! ```text
//! rows      a  b   c          d
//! windows   [-------····)     [····)      ···· is the gap
//! ```

use tumblehop_diagnostics::prelude::*;

use super::bounds::{Window, positive};

/// SESSION: times less than a gap apart share a window, from the first to a gap past the last.
///
/// ```
/// use tumblehop::window::{Session, Window};
///
/// let session = Session::new(10)?;
///
/// assert_eq!(session.windows([0, 10]).len(), 2);
/// assert_eq!(session.inclusive().windows([0, 10]), [Window { start: 0, end: 20 }]);
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Session {
    gap: i64,
    inclusive: bool,
    /// `i64::MAX` if there is none.
    max_duration: i64,
}

impl Session {
    /// Sessions that end after `gap` without a row.
    ///
    /// # Errors
    /// `interval`, if `gap` is not from 1 to [`MAX`](super::MAX).
    pub fn new(gap: i64) -> Result<Self, Diagnostic> {
        Ok(Self { gap: positive("gap", gap)?, inclusive: false, max_duration: i64::MAX })
    }

    /// Lets times exactly one gap apart share a session too, as Flink does.
    #[must_use]
    pub fn inclusive(self) -> Self {
        Self { inclusive: true, ..self }
    }

    /// The sessions of `times`, ascending. The times may come in any order.
    pub fn windows(self, times: impl IntoIterator<Item = i64>) -> Vec<Window> {
        let mut times: Vec<i64> = times.into_iter().collect();
        times.sort_unstable();
        let (mut windows, mut times) = (Vec::new(), times.into_iter().peekable());
        while let Some(first) = times.next() {
            let mut last = first;
            while let Some(time) = times.next_if(|&time| self.extends(first, last, time)) {
                last = time;
            }
            windows.push(self.window(first, last));
        }
        windows
    }
}

#[doc(hidden)]
impl Session {
    pub fn gap(self) -> i64 {
        self.gap
    }

    /// Starts a new session with a time that is `length` or more after its session's first.
    pub fn with_max_duration(self, length: i64) -> Result<Self, Diagnostic> {
        Ok(Self { max_duration: positive("maximum duration", length)?, ..self })
    }

    pub fn max_duration(self) -> Option<i64> {
        Some(self.max_duration).filter(|&length| length != i64::MAX)
    }

    /// The latest end of a session that starts at `first`.
    #[inline]
    pub fn latest_end(self, first: i64) -> i64 {
        self.max_duration().map_or(i64::MAX, |length| first.saturating_add(length))
    }

    /// Whether `time`, which is after `first`, is in the session of the rows from there to `last`.
    #[inline]
    pub fn extends(self, first: i64, last: i64, time: i64) -> bool {
        let is_in_time = |length| time.abs_diff(first) < length as u64;
        self.joins(last, time) && self.max_duration().is_none_or(is_in_time)
    }

    pub fn is_inclusive(self) -> bool {
        self.inclusive
    }

    /// Whether `later` comes soon enough after `earlier` to share its session.
    #[inline]
    pub fn joins(self, earlier: i64, later: i64) -> bool {
        // Without a branch, since out-of-order rows would make it hard to predict.
        let apart = later.max(earlier).wrapping_sub(earlier) as u64;
        apart < self.gap as u64 + u64::from(self.inclusive)
    }

    /// The session whose rows run from `first` to `last`.
    #[inline]
    pub fn window(self, first: i64, last: i64) -> Window {
        Window { start: first, end: last.saturating_add(self.gap).min(self.latest_end(first)) }
    }
}
