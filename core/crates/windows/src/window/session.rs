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
}

impl Session {
    /// Sessions that end after `gap` without a row.
    ///
    /// # Errors
    /// `interval`, if `gap` is not from 1 to [`MAX`](super::MAX).
    pub fn new(gap: i64) -> Result<Self, Diagnostic> {
        Ok(Self { gap: positive("gap", gap)?, inclusive: false })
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
        let sessions = times.chunk_by(|&earlier, &later| self.joins(earlier, later));
        sessions.map(|times| self.window(times[0], times[times.len() - 1])).collect()
    }
}

#[doc(hidden)]
impl Session {
    pub fn gap(self) -> i64 {
        self.gap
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
        Window { start: first, end: last.saturating_add(self.gap) }
    }
}
