//! `TIME_BUCKET`, as DuckDB and TimescaleDB have it.

use tumblehop_windows::calendar::{self, Unit};
use tumblehop_windows::time::DAY;
use tumblehop_windows::zone::Zone;

use super::conversion::time_or_date;
use super::prelude::*;

table! { "Dates and times"
    /// The start of the `size`-long interval that holds the time. Sizes count from Monday
    /// 2000-01-03, and months from January 2000, or else from `origin` (of which months use only
    /// the month). An interval `offset` moves the bounds. With a zone they follow its clocks,
    /// `origin` is a wall time, and the result is a UTC instant.
    "TIME_BUCKET" as "TIME_BUCKET(size, time [, zone] [, origin] [, offset])",
    "TIME_BUCKET('1 week', TIMESTAMP '2026-03-14 09:20', 'Europe/Berlin')"
    returns "2026-03-08 23:00:00" {
        @monotonic(Argument(1))
        "INTERVAL, TIMESTAMP, TIMESTAMP?, INTERVAL? -> TIMESTAMP \
         | INTERVAL, TIMESTAMP, INTERVAL -> TIMESTAMP \
         | INTERVAL, TIMESTAMP, ZONE, TIMESTAMP?, INTERVAL? -> TIMESTAMP \
         | INTERVAL, TIMESTAMP, ZONE, INTERVAL -> TIMESTAMP \
         | INTERVAL, DATE, DATE? -> DATE | INTERVAL, DATE, INTERVAL -> DATE \
         | MONTHS, TIMESTAMP, TIMESTAMP?, INTERVAL? -> TIMESTAMP \
         | MONTHS, TIMESTAMP, INTERVAL -> TIMESTAMP | MONTHS, TIMESTAMP, MONTHS -> TIMESTAMP \
         | MONTHS, TIMESTAMP, ZONE, TIMESTAMP?, INTERVAL? -> TIMESTAMP \
         | MONTHS, TIMESTAMP, ZONE, INTERVAL -> TIMESTAMP \
         | MONTHS, DATE, DATE? -> DATE | MONTHS, DATE, INTERVAL -> DATE \
         | MONTHS, DATE, MONTHS -> DATE" => Strict(time_bucket), check_size;
    }
}

/// Monday 2000-01-03, from which buckets count unless a call gives an origin.
pub const TIME_BUCKET_ORIGIN: i64 = 10_959 * DAY;

fn check_size(PendingCall { args, .. }: &mut PendingCall) -> Result<()> {
    if let Some(Value::Interval(..=0) | Value::Months(..=0)) = args[0].as_literal() {
        let error = Diagnostic::error(Code::Argument, "The size of a bucket must be positive.");
        return Err(error.at(args[0].span).with_hint("Write it like INTERVAL '5' MINUTE."));
    }
    Ok(())
}

fn time_bucket(call: &mut Call) -> KernelResult {
    if call.integer(0) <= 0 {
        return Err("the size is not positive");
    }
    let (size, time) = (call.unit(0), call.time(1));
    let (mut origin, mut offset, mut has_zone) = (TIME_BUCKET_ORIGIN, 0, false);
    for at in 2..call.cells.len() {
        match call.types[at] {
            Type::Varchar => has_zone = true,
            Type::Interval => offset = call.integer(at),
            Type::Months => {
                origin = calendar::add_months(origin, call.integer(at)).ok_or(OUT_OF_RANGE)?;
            }
            _ => origin = call.time(at),
        }
    }
    let start = match size {
        _ if has_zone => local_start(call.zone(2)?, size, origin, offset, time),
        Unit::Fixed(length) => Some(time - (time - origin - offset).rem_euclid(length)),
        Unit::Months(count) => first_month(count, origin, time - offset).map(|it| it + offset),
    };
    time_or_date(call, start.ok_or(OUT_OF_RANGE)?)
}

/// The start of the run of `count` months that holds `time`. One run starts in `origin`'s month.
fn first_month(count: i64, origin: i64, time: i64) -> Option<i64> {
    let months_in =
        (calendar::month_number(time) - calendar::month_number(origin)).rem_euclid(count);
    calendar::add_months(Unit::Months(1).floor(time)?, -months_in)
}

/// The bounds are those of [`Zone::period`], so the result never falls, even where clocks go back.
fn local_start(zone: &mut Zone, size: Unit, origin: i64, offset: i64, time: i64) -> Option<i64> {
    match size {
        Unit::Fixed(_) => {
            let bound = origin + offset;
            Some(zone.period(size, bound - size.floor(bound)?, time)?.start)
        }
        Unit::Months(count) => {
            // The middle of a month is in that month in every zone.
            const HALF_A_MONTH: i64 = 15 * DAY;
            let month = zone.period(Unit::Months(1), offset, time)?.start - offset + HALF_A_MONTH;
            let first = first_month(count, origin, month)? + offset + HALF_A_MONTH;
            Some(zone.period(Unit::Months(1), offset, first)?.start)
        }
    }
}
