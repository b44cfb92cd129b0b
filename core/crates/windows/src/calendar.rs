//! The Gregorian calendar over counts of microseconds and days.

use chrono::{Datelike, Months, NaiveDate};

use super::time::{DAY, WEEK};

/// Days from the start of the common era to 1970-01-01, as chrono counts them.
const EPOCH_DAY: i64 = 719_163;
/// 1970-01-05, the first Monday.
const MONDAY: i64 = 4 * DAY;

pub const MONTH_NAMES: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];
pub const WEEKDAY_NAMES: [&str; 7] =
    ["Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday"];

/// A length of time: a unit such as HOUR or QUARTER, or a number of them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// Microseconds.
    Fixed(i64),
    Months(i64),
}

/// Days from 1970, if there is such a date.
#[inline]
pub fn days(year: i32, month: u32, day: u32) -> Option<i64> {
    NaiveDate::from_ymd_opt(year, month, day).map(days_of)
}

#[inline]
pub fn days_of(date: NaiveDate) -> i64 {
    i64::from(date.num_days_from_ce()) - EPOCH_DAY
}

/// The date on which a time falls. It stops at chrono's limits, far outside the range of time.
pub fn date(time: i64) -> NaiveDate {
    let date = NaiveDate::from_num_days_from_ce_opt((time.div_euclid(DAY) + EPOCH_DAY) as i32);
    date.unwrap_or(if time < 0 { NaiveDate::MIN } else { NaiveDate::MAX })
}

/// Whole months from January of the year 0.
pub fn month_number(time: i64) -> i64 {
    let date = date(time);
    i64::from(date.year()) * 12 + i64::from(date.month0())
}

/// The same day and time in another month, or that month's last day if it is shorter.
pub fn add_months(time: i64, months: i64) -> Option<i64> {
    let (from, count) = (date(time), Months::new(months.unsigned_abs().try_into().ok()?));
    let to =
        if months < 0 { from.checked_sub_months(count) } else { from.checked_add_months(count) };
    Some(days_of(to?) * DAY + time.rem_euclid(DAY))
}

impl Unit {
    /// The fewest and the most microseconds that it can be on a wall clock.
    pub fn length_range(self) -> [i64; 2] {
        match self {
            Self::Fixed(length) => [length; 2],
            Self::Months(months) => [28, 31].map(|days| months.saturating_mul(days * DAY)),
        }
    }

    /// The start of the period that holds `time`. Weeks start on Monday, and months count from
    /// a January, so that three make a quarter. The unit must be positive.
    pub fn floor(self, time: i64) -> Option<i64> {
        match self {
            Self::Fixed(length) => {
                let origin = if length % WEEK == 0 { MONDAY } else { 0 };
                time.checked_sub(time.checked_sub(origin)?.rem_euclid(length))
            }
            Self::Months(count) => {
                // The 21st century began in 2001.
                let origin = if count % 1200 == 0 { 12 } else { 0 };
                let month = (month_number(time) - origin).div_euclid(count) * count + origin;
                let year = month.div_euclid(12).try_into().ok()?;
                Some(days(year, month.rem_euclid(12) as u32 + 1, 1)? * DAY)
            }
        }
    }

    /// `count` of these units after `time`.
    pub fn add(self, time: i64, count: i64) -> Option<i64> {
        match self {
            Self::Fixed(length) => time.checked_add(length.checked_mul(count)?),
            Self::Months(months) => add_months(time, months.checked_mul(count)?),
        }
    }
}
