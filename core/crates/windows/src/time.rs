//! Time is a count of microseconds from 1970-01-01 00:00 UTC, in the years 0001 to 9999.

pub const MILLISECOND: i64 = 1_000;
pub const SECOND: i64 = 1_000 * MILLISECOND;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;
pub const DAY: i64 = 24 * HOUR;
pub const WEEK: i64 = 7 * DAY;

/// 0001-01-01 00:00:00.
pub const EARLIEST: i64 = -719_162 * DAY;
/// 9999-12-31 23:59:59.999999.
pub const LATEST: i64 = 2_932_897 * DAY - 1;
/// The longest interval. A few times and intervals can be added without overflow.
pub const LONGEST: i64 = LATEST - EARLIEST;
pub const LONGEST_IN_MONTHS: i64 = 9999 * 12;

pub fn in_range(time: i64) -> bool {
    (EARLIEST..=LATEST).contains(&time)
}

/// How many seconds a named zone is ahead of UTC at an instant, or `None` for an unknown zone.
/// The host supplies it: no zone database ships.
pub type ZoneOffsets = fn(zone: &str, instant: i64) -> Option<i32>;
