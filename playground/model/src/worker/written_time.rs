//! Writes a new time the way the user wrote the old one.

use tumblehop_data::parse;
use tumblehop_windows::DateOrder;
use tumblehop_windows::time::{DAY, MILLISECOND, SECOND};

use super::time_format::TimeFormat;
use crate::wording;

/// A time as it stands in the user's text.
#[derive(Clone)]
pub struct WrittenTime {
    pub text: String,
    pub time: i64,
    /// Its column's, for dates such as `3/4/2026`.
    pub order: DateOrder,
}

/// The order of day and month in which `text` gives `time`, if only one does.
pub fn order_of(text: &str, time: i64) -> Option<DateOrder> {
    let orders = [DateOrder::DayFirst, DateOrder::MonthFirst];
    let mut fitting = orders.into_iter().filter(|&it| parse::timestamp(text, Some(it)) == Ok(time));
    fitting.next().filter(|_| fitting.next().is_none())
}

impl WrittenTime {
    /// Another time in the same unit, or in the same format and zone.
    pub fn with_time(&self, time: i64) -> String {
        let Self { text, time: was, order } = self;
        if let Some(number) = parse::double(text) {
            let is_unit = |unit: &i64| (number * *unit as f64 - *was as f64).abs() < *unit as f64;
            return match [MILLISECOND, SECOND, 1].into_iter().find(is_unit) {
                None if number > 1e17 => format!("{time}000"),
                Some(SECOND) => wording::seconds(time),
                Some(1) => time.to_string(),
                _ => time.div_euclid(MILLISECOND).to_string(),
            };
        }
        if !text.contains(':') && parse::interval(text).is_ok() {
            return format!("{}s", wording::seconds(time.max(0)));
        }
        if text.trim().is_empty() {
            return wording::timestamp(time);
        }
        let format = TimeFormat::of(text, *order);
        // The zone is kept as text. Its offset is how far the engine reads a local time from itself.
        let local = if format.has_date() { time } else { time.rem_euclid(DAY) };
        let read = parse::timestamp(&format.write(local), Some(*order));
        let local = time + read.map_or(0, |read| local - read);
        format.write(if format.has_date() { local } else { local.clamp(0, DAY - SECOND) })
    }
}

#[cfg(test)]
mod tests {
    use tumblehop_windows::time::{HOUR, MINUTE};

    use super::*;

    fn moved(text: &str, time: i64, order: DateOrder, by: i64) -> String {
        WrittenTime { text: text.into(), time, order }.with_time(time + by)
    }

    #[test]
    fn a_number_keeps_its_unit() {
        let day = 20_516 * DAY;
        for (old, was, later) in [
            ("4.9s", 4_900_000, "64.9s"),
            ("1500", 1_500_000, "61500"),
            ("1772582400", day, "1772582460"),
            ("1772582400000", day, "1772582460000"),
        ] {
            assert_eq!(moved(old, was, DateOrder::DayFirst, MINUTE), later);
        }
    }

    #[test]
    fn a_time_keeps_its_format_and_its_zone() {
        for (old, by, later) in [
            ("10:04", MINUTE, "10:05"),
            ("10:04", 30 * SECOND, "10:04:30"),
            ("10:04:00", MINUTE, "10:05:00"),
            ("9:50", HOUR, "10:50"),
            ("10:50", -HOUR, "09:50"),
            ("11 am", 90 * MINUTE, "12:30 pm"),
            ("2026-03-04T00:00:00Z", MINUTE, "2026-03-04T00:01:00Z"),
            ("2026-03-04T00:30:00+01:00", -HOUR, "2026-03-03T23:30:00+01:00"),
            ("2026-03-04 23:59:59.500-0500", SECOND, "2026-03-05 00:00:00.500-0500"),
            ("2026-03-04 10:00:00,1", 25_000, "2026-03-04 10:00:00,125"),
            ("2026-03-04", MINUTE, "2026-03-04 00:01"),
            ("2026/12/31", DAY, "2027/01/01"),
            ("20260304T101500Z", DAY + MINUTE, "20260305T101600Z"),
            ("4.3.2026 00:00", MINUTE, "4.3.2026 00:01"),
            ("31.03.26 23:00", HOUR, "01.04.26 00:00"),
            ("3/14/2026 1:40 PM", -2 * HOUR, "3/14/2026 11:40 AM"),
            ("3/31/2026 11:40 PM", HOUR, "4/1/2026 12:40 AM"),
            ("03/04/26 09:05 p.m.", DAY, "03/05/26 09:05 p.m."),
            ("Mar 31, 2026 9:05 AM", DAY, "Apr 1, 2026 9:05 AM"),
            ("Tuesday, March 3rd 2026 at 9:05 EST", DAY, "Wednesday, March 4th 2026 at 9:05 EST"),
            ("31-MAR-2026 10:00", DAY, "01-APR-2026 10:00"),
            ("31/Mar/2026:10:00:00 +0200", DAY, "01/Apr/2026:10:00:00 +0200"),
            ("Thu Dec 31 23:00:00 CET 2026", 2 * HOUR, "Fri Jan 1 01:00:00 CET 2027"),
            (
                "Wed Mar 04 2026 10:00:00 GMT+0100 (Central European Time)",
                DAY,
                "Thu Mar 05 2026 10:00:00 GMT+0100 (Central European Time)",
            ),
        ] {
            let was = parse::timestamp(old, Some(DateOrder::MonthFirst)).expect(old);
            assert_eq!(moved(old, was, DateOrder::MonthFirst, by), later);
            assert_eq!(parse::timestamp(later, Some(DateOrder::MonthFirst)), Ok(was + by));
        }
    }
}
