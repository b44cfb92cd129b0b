//! Windows that are laid out on a zone's wall clock. Each bound is the first instant at which the
//! clocks show it, so a day may have 23 or 25 hours.

use tumblehop_diagnostics::prelude::*;

use super::{GridKind, Slice};
use crate::calendar::{Unit, month_number};
use crate::time::DAY;
use crate::window::{Fixed, Window, positive};
use crate::zone::{Zone, ZoneId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LocalGrid {
    pub(super) step: Unit,
    pub(super) size: Unit,
    /// On the wall clock.
    pub(super) offset: i64,
    pub(super) is_cumulative: bool,
    pub(super) zone: ZoneId,
}

impl LocalGrid {
    pub(super) fn new(kind: GridKind, size: Unit, offset: i64, zone: ZoneId) -> Result<Self> {
        let (name, step) = match kind {
            GridKind::Tumble => ("size", size),
            GridKind::Hop { slide } => ("slide", slide),
            GridKind::Cumulate { step } => ("step", step),
        };
        let is_cumulative = matches!(kind, GridKind::Cumulate { .. });
        let shortest = positive(name, step.length_range()[0])?;
        let shortest = shortest.min(positive("size", size.length_range()[0])?);
        let error = |message: String, hint: &str| {
            Err(Diagnostic::error(Code::Interval, message).with_hint(hint))
        };
        match (step, size) {
            _ if kind != GridKind::Tumble && shortest < DAY => {
                let message =
                    format!("With a time zone, the {name} and size must be a day or more.");
                let hint = "For shorter windows leave the zone out, and align them with an offset.";
                return error(message, hint);
            }
            (Unit::Fixed(step), Unit::Fixed(size)) | (Unit::Months(step), Unit::Months(size)) => {
                if is_cumulative {
                    Fixed::cumulate(step, size)?;
                }
            }
            (Unit::Fixed(DAY), Unit::Months(_)) if is_cumulative => {}
            _ => {
                let message =
                    format!("The {name} and size don't fit each other: months vary in length.");
                let hint = match is_cumulative {
                    true => "Give both in days or both in months, or a step of 1 day.",
                    false => "Give both in days, or both in months.",
                };
                return error(message, hint);
            }
        }
        Ok(Self { step, size, offset, is_cumulative, zone })
    }

    /// `None` only at the far ends of the calendar.
    pub(super) fn slice(&self, zone: &mut Zone, time: i64) -> Option<Slice> {
        let Self { step, size, offset, .. } = *self;
        if step == size {
            let period = zone.period(size, offset, time)?;
            let window = Window { start: period.start, end: period.end };
            return Some(Slice { bounds: window, first: window, last_end: window.end });
        }
        let wall = zone.latest_shown(time) - offset;
        let mut instant = |wall: Option<i64>| Some(zone.first_reaching(wall? + offset));
        if self.is_cumulative {
            let start = size.floor(wall)?;
            let steps = match step {
                Unit::Fixed(length) => (wall - start) / length,
                Unit::Months(months) => (month_number(wall) - month_number(start)) / months,
            };
            let end = instant(step.add(start, steps + 1))?;
            return Some(Slice {
                bounds: Window { start: instant(step.add(start, steps))?, end },
                first: Window { start: instant(Some(start))?, end },
                last_end: instant(size.add(start, 1))?,
            });
        }
        let (last_ended, last_started) = (step.floor(size.add(wall, -1)?)?, step.floor(wall)?);
        let mut first = step.add(last_ended, 1)?;
        // Samoa once skipped a whole day. A window that would start on it is left out, as is one
        // that would end with it, since each would share a bound with its neighbour.
        if instant(Some(first))? == instant(step.add(first, 1))? {
            first = step.add(first, 1)?;
        }
        let first = Window { start: instant(Some(first))?, end: instant(size.add(first, 1))? };
        let bounds = Window {
            start: instant(size.add(last_ended, 1).max(Some(last_started)))?,
            end: first.end.min(instant(step.add(last_started, 1))?),
        };
        Some(Slice { bounds, first, last_end: instant(size.add(last_started, 1))? })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::grid::{Grid, WindowFinder};
    use crate::time::{HOUR, MINUTE, WEEK};
    use crate::zone::tests::{CHANGES, at, zone_id};

    /// What the operators rely on, around each odd change of the clocks.
    #[test]
    fn a_slice_names_exactly_the_windows_that_contain_its_times() {
        let days = |days| Unit::Fixed(days * DAY);
        let shapes = [
            (GridKind::Tumble, Unit::Fixed(50 * MINUTE)),
            (GridKind::Tumble, days(1)),
            (GridKind::Hop { slide: days(1) }, days(2)),
            (GridKind::Hop { slide: days(1) }, days(3)),
            (GridKind::Hop { slide: days(2) }, days(5)),
            (GridKind::Hop { slide: days(3) }, days(2)),
            (GridKind::Cumulate { step: days(1) }, Unit::Fixed(WEEK)),
            (GridKind::Cumulate { step: days(1) }, Unit::Months(1)),
        ];
        for (name, change, ..) in CHANGES {
            for ((kind, size), offset) in
                shapes.iter().flat_map(|&it| [(it, 0), (it, 150 * MINUTE)])
            {
                let grid = Grid::new(kind, size, offset, zone_id(name).ok()).unwrap();
                let (mut finder, change) = (WindowFinder::new(grid), at(change));
                let all: Vec<_> = finder.ending_in(change - 3 * DAY..change + 40 * DAY).collect();
                let is_ascending = |a: &Window, b: &Window| {
                    a.end < b.end && (a.start < b.start || grid.is_cumulative())
                };
                assert!(all.is_sorted_by(is_ascending), "{grid:?}");
                for time in (-96..96).map(|halves| change + halves * HOUR / 2) {
                    let expected: Vec<_> = all.iter().filter(|it| it.contains(time)).collect();
                    let slice = WindowFinder::new(grid).slice(time);
                    let found: Vec<_> = finder.ending_in(slice.ends()).collect();
                    assert_eq!(found.iter().collect::<Vec<_>>(), expected, "{grid:?} at {time}");
                    assert!(slice.bounds.contains(time), "{grid:?} at {time}");
                    for edge in [slice.bounds.start, slice.bounds.end - 1] {
                        assert_eq!(
                            WindowFinder::new(grid).slice(edge),
                            slice,
                            "{grid:?} at {time}"
                        );
                    }
                }
            }
        }
    }
}
