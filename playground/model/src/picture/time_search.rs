//! Going to a time that the user types, in a run that is too long to take in at once.

use serde::{Deserialize, Serialize};
use tumblehop_data::Value;
use tumblehop_data::parse::{self, TimestampError};
use tumblehop_windows::time::{DAY, SECOND};

use super::scale::Scale;
use crate::trace_index::StageHistory;
use crate::view::Axis;
use crate::wording::TimeStyle;

/// So many rows can be told apart without zooming.
const FEW_ROWS: usize = 40;
/// A close-up is as long as this many windows, or as `FEW_ROWS` rows where there is no window.
const WINDOWS_IN_CLOSE_UP: i64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct TimeSearch {
    pub axis: Axis,
    time_style: TimeStyle,
    extent: (i64, i64),
    /// The length of time at which single windows can be made out.
    close_up: i64,
}

impl TimeSearch {
    /// `None` if all of the stage can be read as it is.
    pub(super) fn of(stage: &StageHistory) -> Option<Self> {
        let extent = stage.extent?;
        let (span, rows) = (extent.1 - extent.0, stage.marks.len());
        let longest = stage.bars.iter().map(|bar| bar.window.end - bar.window.start).max();
        let close_up = match stage.gap().or(longest).filter(|&length| length > 0) {
            Some(length) => length.saturating_mul(WINDOWS_IN_CLOSE_UP),
            None => (span / rows.max(1) as i64).saturating_mul(FEW_ROWS as i64).max(SECOND),
        };
        let is_needed = rows > FEW_ROWS || span / 10 > close_up;
        is_needed.then_some(Self {
            axis: stage.axis(),
            time_style: stage.time_style,
            extent,
            close_up,
        })
    }

    /// A time as this axis writes it.
    pub fn example(&self) -> String {
        self.time_style.format(self.extent.0)
    }

    /// The times to show so that the typed one is in the middle. The error is for the user.
    pub fn range_around(&self, text: &str, scale: Scale) -> Result<(i64, i64), String> {
        let (first, last) = self.extent;
        let time = self.read(text, scale.from + (scale.to - scale.from) / 2)?;
        if !(first - self.close_up / 2..=last + self.close_up / 2).contains(&time) {
            let [time, first, last] = [time, first, last].map(|time| self.time_style.format(time));
            return Err(format!("There is nothing at {time}. The run is from {first} to {last}."));
        }
        let half = (self.close_up.min(scale.to - scale.from) / 2).max(1);
        Ok((time - half, time + half))
    }

    /// A time without a date is the one within the run that is nearest to `middle`.
    fn read(&self, text: &str, middle: i64) -> Result<i64, String> {
        let unreadable = |why| format!("“{text}” {why}. Write it like {}.", self.example());
        if self.time_style == TimeStyle::Elapsed {
            let length = parse::interval(text).or_else(|_| parse::interval(&format!("{text}s")));
            let Ok(Value::Interval(length)) = length else { return Err(unreadable("is no time")) };
            return Ok(length);
        }
        match parse::timestamp(text, None) {
            Ok(clock @ 0..DAY) => {
                let (first, last) = self.extent;
                let midnight = middle.clamp(first, last).div_euclid(DAY) * DAY;
                let days = [0, -DAY, DAY].map(|day| midnight + day + clock);
                let distance =
                    |&it: &i64| (it.abs_diff(it.clamp(first, last)), it.abs_diff(middle));
                Ok(days.into_iter().min_by_key(distance).unwrap_or(clock))
            }
            Ok(time) => Ok(time),
            Err(TimestampError::Ambiguous) => {
                Err(unreadable("may have the day or the month first"))
            }
            Err(TimestampError::Unreadable) => Err(unreadable("is no time")),
        }
    }
}
