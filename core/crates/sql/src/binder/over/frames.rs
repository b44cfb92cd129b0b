//! Binds the frame of an `OVER`, whose offsets must be constants that suit its order.

use tumblehop_data::{Type, Value, decimal, parse};
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::{Frame, FrameOffset, FrameUnits, SortKey};
use tumblehop_windows::time::DAY;

use crate::binder::scope::Scope;
use crate::binder::state::Binder;
use crate::syntax::tree::{self, ExprKind, FrameBound};

/// An offset in the units of the order key, which may lie between two of them.
#[derive(Clone, Copy)]
struct Distance {
    down: FrameOffset,
    up: FrameOffset,
    /// Roughly, to compare it with the other bound's.
    size: f64,
}

impl Distance {
    const ZERO: Self = Self { down: FrameOffset::ZERO, up: FrameOffset::ZERO, size: 0.0 };

    /// `units` is not negative.
    fn ratio(units: i128, divisor: i128) -> Self {
        let (down, has_rest) = (units / divisor, units % divisor != 0);
        let [down, up] = [down, down + i128::from(has_rest)].map(FrameOffset::Exact);
        Self { down, up, size: units as f64 / divisor as f64 }
    }

    fn negated(self) -> Self {
        Self { down: self.up.negated(), up: self.down.negated(), size: -self.size }
    }
}

impl Binder<'_> {
    #[inline(never)]
    pub(super) fn frame(&mut self, frame: &tree::Frame, order: &[SortKey]) -> Option<Frame> {
        let mut distances = [None; 2];
        for (bound, distance) in [&frame.start, &frame.end].into_iter().zip(&mut distances) {
            *distance = match bound {
                FrameBound::UnboundedPreceding | FrameBound::UnboundedFollowing => None,
                FrameBound::CurrentRow => Some(Distance::ZERO),
                FrameBound::Preceding(offset) => {
                    Some(self.distance(frame, offset, order)?.negated())
                }
                FrameBound::Following(offset) => Some(self.distance(frame, offset, order)?),
            };
        }
        let [start, end] = distances;
        if matches!(frame.start, FrameBound::UnboundedFollowing)
            || matches!(frame.end, FrameBound::UnboundedPreceding)
            || start.zip(end).is_some_and(|(start, end)| start.size > end.size)
        {
            let hint = "Put the earlier bound first, as in BETWEEN 3 PRECEDING AND 1 PRECEDING. Without BETWEEN, a frame ends at the current row.";
            self.error(Code::Argument, frame.span, "The frame starts after its end.", hint);
            return None;
        }
        let (start, end) = (start.map(|it| it.up), end.map(|it| it.down));
        let counts_nothing = [start, end].iter().flatten().all(|&it| it == FrameOffset::ZERO);
        Some(match frame.units {
            _ if (start, end) == (None, None) => Frame::WHOLE,
            FrameUnits::Groups if counts_nothing => Frame { units: FrameUnits::Range, start, end },
            units => Frame { units, start, end },
        })
    }

    fn distance(
        &mut self,
        frame: &tree::Frame,
        offset: &tree::Expr,
        order: &[SortKey],
    ) -> Option<Distance> {
        let (message, hint) = match (frame.units, order) {
            (FrameUnits::Range, [key]) => return self.range_distance(offset, key),
            (FrameUnits::Range, _) => (
                "A RANGE with an offset needs an ORDER BY with exactly one key.",
                "Order by the time or the number that it measures, or count rows with ROWS.",
            ),
            (FrameUnits::Groups, []) => (
                "GROUPS counts the distinct values of an ORDER BY, but there is none.",
                "Add one, or count rows with ROWS.",
            ),
            _ => return self.count(offset),
        };
        self.error(Code::Argument, frame.span, message, hint);
        None
    }

    /// The value of an offset, which is bound in no scope.
    fn offset_value(&mut self, offset: &tree::Expr) -> Option<Value> {
        if matches!(*offset.kind, ExprKind::Column { .. }) {
            let hint = "Write a number, an interval or a parameter.";
            self.error(Code::Argument, offset.span, "A frame's offset must be a constant.", hint);
            return None;
        }
        let bound = self.scalar_without_errors(offset, &Scope::default(), "a frame's offset")?;
        Some(match self.constant(&bound).unwrap_or(Value::Null) {
            Value::Varchar(text) => parse::interval(&text).unwrap_or(Value::Varchar(text)),
            value => value,
        })
    }

    fn count(&mut self, offset: &tree::Expr) -> Option<Distance> {
        if let Value::Interval(_) | Value::Months(_) = self.offset_value(offset)? {
            let message = "ROWS and GROUPS take a count, but this is an interval.";
            self.error(Code::Argument, offset.span, message, "Use RANGE for a length of time.");
            return None;
        }
        let count = self.constant_count(offset, 0, Code::Argument, "A frame's offset")?;
        Some(Distance::ratio(count.into(), 1))
    }

    fn range_distance(&mut self, offset: &tree::Expr, key: &SortKey) -> Option<Distance> {
        let value = self.offset_value(offset)?;
        let is_interval = matches!(value, Value::Interval(_) | Value::Months(_));
        let is_parameter = matches!(*offset.kind, ExprKind::Parameter(_));
        let distance = match key.expr.ty {
            Type::Timestamp | Type::Date | Type::Interval | Type::Null
                if matches!(value, Value::Months(_)) =>
            {
                let hint = "Use days or weeks, or count monthly rows with ROWS.";
                self.unsupported("A RANGE in months, quarters or years", hint, offset.span);
                return None;
            }
            Type::Date if !is_interval && !is_parameter => number(&value, Some(0)),
            Type::Null if !is_interval => number(&value, Some(0)),
            ty @ (Type::Timestamp | Type::Date | Type::Interval | Type::Null) => {
                let length = self.constant_interval(offset, &Scope::default(), "frame's offset")?;
                let unit = if ty == Type::Date { DAY } else { 1 };
                (length >= 0).then(|| Distance::ratio(length.into(), unit.into()))
            }
            Type::BigInt => number(&value, Some(0)),
            Type::Decimal { scale, .. } => number(&value, Some(scale)),
            Type::Double => number(&value, None),
            ty => {
                let message = format!("A RANGE measures a number or a time, but this is {ty}.");
                self.error(Code::Type, key.expr.span, &message, "Count with ROWS or GROUPS.");
                return None;
            }
        };
        if distance.is_none() {
            let (code, message, hint) = match key.expr.ty {
                ty @ (Type::BigInt | Type::Decimal { .. } | Type::Double) if is_interval => (
                    Code::Type,
                    format!("The offset is an interval, but the order is by {ty}."),
                    "Write a plain number, or make a time of the key, as with TIMESTAMP_MILLIS.",
                ),
                _ => (
                    Code::Argument,
                    "A frame's offset must be a constant distance that is not negative.".into(),
                    "Write its size, and then PRECEDING or FOLLOWING for its direction.",
                ),
            };
            self.error(code, offset.span, &message, hint);
        }
        distance
    }
}

/// The distance `value` from an exact key with so many digits after the point, or from a DOUBLE.
/// `None` unless it is a finite number that is not negative.
fn number(value: &Value, key_scale: Option<u8>) -> Option<Distance> {
    let (exact, size) = match *value {
        Value::BigInt(units) => (Some((units.into(), 0)), units as f64),
        Value::Decimal { units, scale } => (Some((units, scale)), decimal::to_double(units, scale)),
        Value::Double(size) => (None, size),
        _ => return None,
    };
    Some(match (exact, key_scale) {
        _ if size < 0.0 || !size.is_finite() => return None,
        _ if size == 0.0 => Distance::ZERO,
        (_, None) => {
            Distance { down: FrameOffset::Double(size), up: FrameOffset::Double(size), size }
        }
        (Some((units, scale)), Some(key_scale)) => match key_scale.checked_sub(scale) {
            Some(added) => Distance::ratio(decimal::power(added).saturating_mul(units), 1),
            None => Distance::ratio(units, decimal::power(scale - key_scale)),
        },
        (None, Some(key_scale)) => {
            // A parameter such as 0.07 means the decimal that it is nearest to.
            let scaled = size * decimal::power(key_scale) as f64;
            let nearest = libm::round(scaled);
            let size = if (scaled - nearest).abs() <= scaled * 1e-15 { nearest } else { scaled };
            let [down, up] =
                [libm::floor(size), libm::ceil(size)].map(|it| FrameOffset::Exact(it as i128));
            Distance { down, up, size }
        }
    })
}
