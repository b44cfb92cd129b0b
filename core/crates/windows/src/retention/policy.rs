//! The rules of each `KEEP` policy, without any stored rows.
//!
//! ```text
//! insert                  a    b     c       d      e
//! KEEP EVERY 3 ROWS       a    a b   a b c   d      d e
//! KEEP 3 ROWS             a    a b   a b c   b c d  c d e
//! KEEP 2 ROWS SLACK 2     a    a b   a b c   c d    c d e
//! ```

use tumblehop_diagnostics::prelude::*;

use crate::window::positive;

/// When rows leave a window. Times and lengths are integers in any one unit.
///
/// ```
/// use tumblehop::retention::{Policy, Retainer};
///
/// let mut window = Retainer::new(Policy::Rows { count: 2, slack: 2 })?;
/// for row in ["a", "b", "c", "d"] {
///     window.insert(0, row, drop);
/// }
/// assert!(window.rows(0).eq(&["c", "d"]));
/// # Ok::<(), tumblehop::Diagnostic>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Policy {
    /// `KEEP ALL`: never.
    All,
    /// `KEEP EVERY n ROWS`: all at once, when an insert finds its group full.
    EveryRows {
        /// The rows in a full group.
        count: u64,
    },
    /// `KEEP EVERY interval`: all at once, when the clock reaches `offset` + k·`interval`.
    EveryTime {
        /// The time between jumps.
        interval: i64,
        /// `OFFSET BY`.
        offset: i64,
    },
    /// `KEEP n ROWS`: the oldest `slack`, when a group reaches `count` + `slack`.
    Rows {
        /// The rows that stay.
        count: u64,
        /// `SLACK`; 1 for a window that slides by single rows.
        slack: u64,
    },
    /// `KEEP interval`: each when it reaches this age.
    Time {
        /// How long a row stays.
        age: i64,
    },
}

impl Policy {
    #[doc(hidden)]
    pub fn checked(self) -> Result<Self> {
        match self {
            Self::EveryRows { count: 0 }
            | Self::Rows { count: 0, .. }
            | Self::Rows { slack: 0, .. } => {
                Err(Diagnostic::error(Code::Retention, "A count of rows must be at least 1.")
                    .with_hint("KEEP 1 ROW holds just the newest row."))
            }
            Self::EveryTime { interval: length, .. } | Self::Time { age: length } => {
                positive("interval", length).map(|_| self)
            }
            _ => Ok(self),
        }
    }

    #[doc(hidden)]
    pub fn uses_clock(self) -> bool {
        matches!(self, Self::EveryTime { .. } | Self::Time { .. })
    }

    /// Whether rows leave all at once. In such a window an updated row keeps its place.
    #[doc(hidden)]
    pub fn jumps(self) -> bool {
        matches!(self, Self::EveryRows { .. } | Self::EveryTime { .. })
    }

    /// How many rows, oldest first, `arrivals` inserts evict from a group that holds `held`.
    #[inline]
    #[doc(hidden)]
    pub fn evictions(self, held: u64, arrivals: u64) -> u64 {
        let (most, at_once) = match self {
            Self::EveryRows { count } => (count, count),
            Self::Rows { count, slack } => (count.saturating_add(slack) - 1, slack),
            _ => return 0,
        };
        (held + arrivals).checked_sub(most).map_or(0, |excess| excess.next_multiple_of(at_once))
    }

    /// Whether an update may bring one more row into a group that holds `held`.
    pub(super) fn has_room(self, held: u64) -> bool {
        match self {
            Self::EveryRows { count } | Self::Rows { count, .. } => held < count,
            _ => true,
        }
    }

    /// When a row that arrives at `now` is evicted, under a time policy.
    #[doc(hidden)]
    #[inline]
    pub fn expiry(self, now: i64) -> Option<i64> {
        match self {
            Self::Time { age } => Some(now.saturating_add(age)),
            Self::EveryTime { interval, offset } => {
                let past = now.rem_euclid(interval) - offset.rem_euclid(interval);
                Some(now.saturating_add(interval - past.rem_euclid(interval)))
            }
            _ => None,
        }
    }
}
