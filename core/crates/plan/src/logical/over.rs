//! Calls with `OVER`, and their frames.

use core::cmp::Ordering;

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;

use super::AggregateCall;

#[derive(Clone, Debug, PartialEq)]
pub enum OverCall {
    RowNumber,
    Rank,
    DenseRank,
    PercentRank,
    CumeDist,
    /// With the number of buckets.
    Ntile(u64),
    /// `LEAD` for a positive `offset`, `LAG` for a negative one. Both expressions have one type.
    LagOrLead {
        value: Expr,
        offset: i64,
        default: Expr,
        ignores_nulls: bool,
    },
    /// `n` counts from 1. `FIRST_VALUE` and `LAST_VALUE` are aggregates.
    NthValue {
        value: Expr,
        n: i64,
        ignores_nulls: bool,
        frame: Frame,
    },
    Aggregate(Box<AggregateCall>, Frame),
}

impl OverCall {
    /// `None` for a function that ignores it.
    pub fn frame(&self) -> Option<Frame> {
        match *self {
            Self::NthValue { frame, .. } | Self::Aggregate(_, frame) => Some(frame),
            _ => None,
        }
    }

    /// The expression that its result is taken from or computed from.
    pub fn value(&self) -> Option<&Expr> {
        match self {
            Self::LagOrLead { value, .. } | Self::NthValue { value, .. } => Some(value),
            Self::Aggregate(call, _) => call.argument.as_ref(),
            _ => None,
        }
    }

    /// Every expression that it evaluates for a row.
    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::LagOrLead { value, default, .. } => vec![value, default],
            Self::NthValue { value, .. } => vec![value],
            Self::Aggregate(call, _) => call.expressions_mut().collect(),
            _ => Vec::new(),
        }
    }
}

/// The rows of its partition that a call reads for one row. Both bounds are included, and one that
/// is `None` is `UNBOUNDED`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Frame {
    pub units: FrameUnits,
    pub start: Option<FrameOffset>,
    pub end: Option<FrameOffset>,
}

impl Frame {
    /// Up to the row and its peers, which are the rows that are equal to it in the `ORDER BY`.
    pub const DEFAULT: Self = Self { end: Some(FrameOffset::ZERO), ..Self::WHOLE };
    pub const WHOLE: Self = Self { units: FrameUnits::Range, start: None, end: None };
    pub const PEERS: Self = Self { start: Some(FrameOffset::ZERO), ..Self::DEFAULT };

    /// The frame that has the same rows under the opposite order.
    #[must_use]
    pub fn mirrored(self) -> Self {
        let [start, end] = [self.end, self.start].map(|bound| bound.map(FrameOffset::negated));
        Self { start, end, ..self }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FrameUnits {
    Rows,
    /// With an offset other than zero, the `ORDER BY` has exactly one key.
    Range,
    /// Groups of peers.
    Groups,
}

/// Negative for `PRECEDING`, zero for `CURRENT ROW` and positive for `FOLLOWING`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FrameOffset {
    /// A count, or a distance in the order key's smallest unit: microseconds, days, or the last
    /// digit of a number.
    Exact(i128),
    /// A distance from a DOUBLE. It is finite, and not zero.
    Double(f64),
}

impl FrameOffset {
    pub const ZERO: Self = Self::Exact(0);

    #[must_use]
    pub fn negated(self) -> Self {
        match self {
            Self::Exact(units) => Self::Exact(-units),
            Self::Double(distance) => Self::Double(-distance),
        }
    }

    /// How it compares with zero.
    pub fn sign(self) -> Ordering {
        match self {
            Self::Exact(units) => units.cmp(&0),
            Self::Double(distance) => distance.total_cmp(&0.0),
        }
    }

    /// Cut off far beyond any count of rows and any length of time, so that sums do not overflow.
    pub fn clamped(self) -> i64 {
        const FARTHEST: i128 = 1 << 61;
        match self {
            Self::Exact(units) => units.clamp(-FARTHEST, FARTHEST) as i64,
            Self::Double(distance) => distance as i64,
        }
    }
}
