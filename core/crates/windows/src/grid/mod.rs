//! The windows of TUMBLE, HOP and CUMULATE, in absolute time or in a time zone's calendar.
//!
//! A [`Grid`] describes them, and a [`WindowFinder`] computes them. No two windows of a grid share
//! an end, and the later that one ends the later it starts, or at least no earlier. So a range of
//! ends stands for consecutive windows.

mod finder;
mod local;

pub use finder::{Slice, WindowFinder};
pub use local::LocalGrid;
use tumblehop_diagnostics::prelude::*;

use crate::calendar::Unit;
use crate::window::Fixed;
use crate::zone::ZoneId;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grid {
    Absolute(Fixed),
    Local(LocalGrid),
}

/// Which function makes a grid, with the length that HOP and CUMULATE take before the size.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum GridKind {
    Tumble,
    Hop { slide: Unit },
    Cumulate { step: Unit },
}

impl Grid {
    /// Months need a `zone`.
    pub fn new(kind: GridKind, size: Unit, offset: i64, zone: Option<ZoneId>) -> Result<Self> {
        use Unit::Fixed as Micros;
        let fixed = match (kind, size, zone) {
            (.., Some(zone)) => return LocalGrid::new(kind, size, offset, zone).map(Self::Local),
            (GridKind::Tumble, Micros(size), _) => Fixed::tumble(size),
            (GridKind::Hop { slide: Micros(slide) }, Micros(size), _) => Fixed::hop(slide, size),
            (GridKind::Cumulate { step: Micros(step) }, Micros(size), _) => {
                Fixed::cumulate(step, size)
            }
            _ => Err(Diagnostic::error(Code::Interval, "Windows in months need a time zone.")),
        };
        Ok(Self::Absolute(fixed?.offset(offset)))
    }

    pub fn kind(&self) -> GridKind {
        match self.step() {
            step if self.is_cumulative() => GridKind::Cumulate { step },
            slide if slide != self.size() => GridKind::Hop { slide },
            _ => GridKind::Tumble,
        }
    }

    /// From one window's end to the next one's.
    pub fn step(&self) -> Unit {
        match self {
            Self::Absolute(fixed) => Unit::Fixed(fixed.step()),
            Self::Local(local) => local.step,
        }
    }

    pub fn size(&self) -> Unit {
        match self {
            Self::Absolute(fixed) => Unit::Fixed(fixed.size()),
            Self::Local(local) => local.size,
        }
    }

    pub fn offset(&self) -> i64 {
        match self {
            Self::Absolute(fixed) => fixed.alignment(),
            Self::Local(local) => local.offset,
        }
    }

    pub fn zone(&self) -> Option<&str> {
        match self {
            Self::Absolute(_) => None,
            Self::Local(local) => Some(local.zone.name()),
        }
    }

    pub fn is_cumulative(&self) -> bool {
        match self {
            Self::Absolute(fixed) => fixed.is_cumulative(),
            Self::Local(local) => local.is_cumulative,
        }
    }

    /// Whether a time can be in more than one window.
    pub fn overlaps(&self) -> bool {
        self.size().length_range()[1] > self.step().length_range()[1]
    }

    /// Whether a time can be in no window.
    pub fn has_gaps(&self) -> bool {
        self.size().length_range()[1] < self.step().length_range()[1]
    }

    /// The most windows that one time is in.
    pub fn most_windows(&self) -> i64 {
        (self.size().length_range()[1] - 1) / self.step().length_range()[1] + 1
    }

    /// How many windows end from `first_end`, at which one does, up to but not including `limit`.
    /// For a calendar it is an estimate that errs low, and takes no look at the zone.
    pub fn count(&self, first_end: i64, limit: i64) -> u64 {
        let (span, step) = ((limit - first_end).max(0), self.step().length_range()[1]);
        match self {
            Self::Absolute(_) => span.unsigned_abs().div_ceil(step.unsigned_abs()),
            Self::Local(_) => (span / step).unsigned_abs(),
        }
    }
}
