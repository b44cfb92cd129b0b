//! Moving, truncating and building times.

use chrono::Datelike;
use tumblehop_windows::calendar::{self, Unit};
use tumblehop_windows::time::{DAY, HOUR, MINUTE, SECOND, WEEK};

use super::conversion::time_or_date;
use super::prelude::*;

pub const TO_UNIT: &str = "TIMESTAMP, UNIT -> TIMESTAMP | DATE, UNIT -> DATE";

table! { "Dates and times"
    /// When the time's hour, day, week (from Monday), month or other unit began. With a zone, the
    /// UTC instant at which it began there.
    "DATE_TRUNC,TIMESTAMP_TRUNC" as "DATE_TRUNC(unit, time [, zone])",
    "DATE_TRUNC('day', TIMESTAMP '2026-07-01 12:00', 'Europe/Berlin')" returns "2026-06-30 22:00:00" {
        @monotonic(Argument(1)) "UNIT, TIMESTAMP, ZONE? -> TIMESTAMP" => Strict(truncate);
        @monotonic(Argument(0)) TO_UNIT => Strict(floor);
    }
    /// The start of the `size`-long interval that holds the time, counted from `origin` or 1970.
    "DATE_BIN" as "DATE_BIN(size, time [, origin])",
    "DATE_BIN(INTERVAL '15' MINUTE, TIMESTAMP '2026-03-14 09:20')" returns "2026-03-14 09:15:00" {
        @monotonic(Argument(1)) "INTERVAL, TIMESTAMP, TIMESTAMP? -> TIMESTAMP" => Strict(bin);
    }
    /// The time, `count` units later.
    "TIMESTAMPADD,DATEADD" as "TIMESTAMPADD(unit, count, time)",
    "TIMESTAMPADD(WEEK, 2, TIMESTAMP '2026-03-14 09:00')" returns "2026-03-28 09:00:00" {
        @monotonic(BY_FIXED_UNIT) "UNIT, BIGINT, TIMESTAMP -> TIMESTAMP" => Strict(|call| {
            checked(call.unit(0).add(call.integer(2), call.integer(1)))
        });
    }
    /// How many whole units have passed from `start` to `end`.
    "TIMESTAMPDIFF,DATEDIFF" as "TIMESTAMPDIFF(unit, start, end)",
    "TIMESTAMPDIFF(HOUR, TIMESTAMP '2026-03-14 09:30', TIMESTAMP '2026-03-14 12:00')" returns "2" {
        @monotonic(BY_FIXED_UNIT) "UNIT, TIMESTAMP, TIMESTAMP -> BIGINT" => Strict(difference);
    }
    /// How many starts of a unit lie after `start`, up to `end`, as in DuckDB. Weeks are whole
    /// weeks between the two dates.
    "DATE_DIFF" as "DATE_DIFF(unit, start, end)",
    "DATE_DIFF('day', TIMESTAMP '2026-03-14 23:30', TIMESTAMP '2026-03-15 00:10')" returns "1" {
        @monotonic(Argument(2)) "UNIT, TIMESTAMP, TIMESTAMP -> BIGINT" => Strict(bounds_crossed);
    }
    /// The last day of the month.
    "LAST_DAY" as "LAST_DAY(time)", "LAST_DAY(DATE '2028-02-10')" returns "2028-02-29" {
        @monotonic(Argument(0)) "TIMESTAMP -> DATE" => Strict(last_day);
    }
    /// A date from its parts.
    "MAKE_DATE" as "MAKE_DATE(year, month, day)", "MAKE_DATE(2026, 3, 14)" returns "2026-03-14" {
        "BIGINT, BIGINT, BIGINT -> DATE" => Strict(|call| {
            exact(make_date(call).ok_or(NO_SUCH_TIME)?)
        });
    }
    /// A time from its parts.
    "MAKE_TIMESTAMP" as "MAKE_TIMESTAMP(year, month, day, hour, minute, second)",
    "MAKE_TIMESTAMP(2026, 3, 14, 9, 5, 1.5)" returns "2026-03-14 09:05:01.5" {
        "BIGINT, BIGINT, BIGINT, BIGINT, BIGINT, DOUBLE -> TIMESTAMP" => Strict(make_timestamp);
    }
}

/// Not by months: a month after both 30 January 23:00 and 31 January 01:00 is on the same day.
const BY_FIXED_UNIT: Monotonicity =
    When(|args, rising, _| rising == 2 && args[0].ty == Type::Interval);

const NO_SUCH_TIME: KernelError = "there is no such date or time";

pub fn floor(call: &mut Call) -> KernelResult {
    time_or_date(call, call.unit(1).floor(call.time(0)).ok_or(OUT_OF_RANGE)?)
}

pub fn ceil(call: &mut Call) -> KernelResult {
    let unit = call.unit(1);
    let next = unit.floor(call.time(0) - 1).and_then(|start| unit.add(start, 1));
    time_or_date(call, next.ok_or(OUT_OF_RANGE)?)
}

fn truncate(call: &mut Call) -> KernelResult {
    let (unit, time) = (call.unit(0), call.integer(1));
    if call.has(2) {
        checked(call.zone(2)?.period(unit, 0, time).map(|period| period.start))
    } else {
        checked(unit.floor(time))
    }
}

fn bin(call: &mut Call) -> KernelResult {
    let (size, time) = (call.integer(0), call.integer(1));
    if size <= 0 {
        return Err("the size is not positive");
    }
    exact(time - (time - call.integer_or(2, 0)).rem_euclid(size))
}

fn difference(call: &mut Call) -> KernelResult {
    let (start, end) = (call.integer(1), call.integer(2));
    match call.unit(0) {
        Unit::Fixed(length) => exact((end - start) / length),
        Unit::Months(length) => {
            let (early, late) = (start.min(end), start.max(end));
            let months = calendar::month_number(late) - calendar::month_number(early);
            let falls_short = calendar::add_months(early, months).ok_or(OUT_OF_RANGE)? > late;
            exact((months - i64::from(falls_short)) / length * (end - start).signum())
        }
    }
}

fn bounds_crossed(call: &mut Call) -> KernelResult {
    let crossed = |number: &dyn Fn(i64) -> i64| number(call.integer(2)) - number(call.integer(1));
    exact(match call.unit(0) {
        Unit::Fixed(WEEK) => crossed(&|time| time.div_euclid(DAY)) / 7,
        Unit::Fixed(length) => crossed(&|time| time.div_euclid(length)),
        Unit::Months(count) => crossed(&|time| calendar::month_number(time) / count),
    })
}

fn last_day(call: &mut Call) -> KernelResult {
    let date = calendar::date(call.integer(0));
    checked(calendar::days(date.year(), date.month(), date.num_days_in_month().into()))
}

fn make_date(call: &Call) -> Option<i64> {
    let part = |at| u16::try_from(call.integer(at)).ok();
    calendar::days(part(0)?.into(), part(1)?.into(), part(2)?.into())
}

fn make_timestamp(call: &mut Call) -> KernelResult {
    let (hour, minute, second) = (call.integer(3), call.integer(4), call.double(5));
    let is_valid =
        (0..24).contains(&hour) && (0..60).contains(&minute) && (0.0..=60.0).contains(&second);
    let days = make_date(call).filter(|_| is_valid).ok_or(NO_SUCH_TIME)?;
    exact(days * DAY + hour * HOUR + minute * MINUTE + libm::rint(second * SECOND as f64) as i64)
}
