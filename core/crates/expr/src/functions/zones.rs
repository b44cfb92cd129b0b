//! Wall times: what the clocks of a time zone show.

use tumblehop_windows::time::{DAY, SECOND, in_range};
use tumblehop_windows::zone::Zone;

use super::conversion::read_time;
use super::prelude::*;

table! { "Dates and times"
    /// What a zone's clocks show at a UTC instant.
    "AT TIME ZONE" as "time AT TIME ZONE zone",
    "TIMESTAMP '2026-07-01 12:00' AT TIME ZONE 'Europe/Berlin'" returns "2026-07-01 14:00:00" {
        @monotonic(BoundedBelow(0, &EARLIEST_AT_TIME_ZONE))
        "TIMESTAMP, ZONE -> TIMESTAMP" => Strict(|call| wall_time(call, call.integer(0), 1));
    }
    /// `AT TIME ZONE` as a function.
    "TIMEZONE" as "TIMEZONE(zone, time)",
    "TIMEZONE('+05:30', TIMESTAMP '2026-07-01 12:00')" returns "2026-07-01 17:30:00" {
        @monotonic(BoundedBelow(1, &EARLIEST_TIMEZONE))
        "ZONE, TIMESTAMP -> TIMESTAMP" => Strict(|call| wall_time(call, call.integer(1), 0));
    }
    /// One zone's wall time as another's. Of a time that repeats, it takes the later. Given text
    /// other than a literal, it gives text in whole seconds, as in Flink.
    "CONVERT_TZ" as "CONVERT_TZ(time, from, to)",
    "CONVERT_TZ(TIMESTAMP '2026-01-10 09:00', 'America/New_York', 'UTC')"
    returns "2026-01-10 14:00:00" {
        @monotonic(BoundedBelow(0, &EARLIEST_CONVERT_TZ))
        "TIMESTAMP, ZONE, ZONE -> TIMESTAMP" => Strict(|call| convert_zone(call, 0, 1));
        "TEXT, ZONE, ZONE -> VARCHAR" => Strict(convert_text);
    }
    /// `CONVERT_TZ` with the time last.
    "CONVERT_TIMEZONE" as "CONVERT_TIMEZONE(from, to, time)",
    "CONVERT_TIMEZONE('UTC', 'Asia/Tokyo', TIMESTAMP '2026-01-10 09:00')"
    returns "2026-01-10 18:00:00" {
        @monotonic(BoundedBelow(2, &EARLIEST_CONVERT_TIMEZONE))
        "ZONE, ZONE, TIMESTAMP -> TIMESTAMP" => Strict(|call| convert_zone(call, 2, 0));
    }
}

// A wall time falls when clocks go back, so its watermark is the earliest that can still come.
static EARLIEST_AT_TIME_ZONE: Function =
    Function::internal(EARLIEST, Strict(|call| earliest_wall_time(call, call.integer(0), 1)));
static EARLIEST_TIMEZONE: Function =
    Function::internal(EARLIEST, Strict(|call| earliest_wall_time(call, call.integer(1), 0)));
static EARLIEST_CONVERT_TZ: Function =
    Function::internal(EARLIEST, Strict(|call| earliest_converted(call, 0, 1)));
static EARLIEST_CONVERT_TIMEZONE: Function =
    Function::internal(EARLIEST, Strict(|call| earliest_converted(call, 2, 0)));
const EARLIEST: &str = "EARLIEST_WALL_TIME";

fn wall_time(call: &mut Call, instant: i64, zone: usize) -> KernelResult {
    exact(call.zone(zone)?.wall_time(instant))
}

/// The zone to convert to is the argument after `from`.
fn convert_zone(call: &mut Call, time: usize, from: usize) -> KernelResult {
    let wall = call.integer(time);
    let instant = call.zone(from)?.instant(wall);
    wall_time(call, instant, from + 1)
}

fn convert_text(call: &mut Call) -> KernelResult {
    let wall = read_time(call, 0)?;
    let instant = call.zone(1)?.instant(wall - wall.rem_euclid(SECOND));
    let converted = call.zone(2)?.wall_time(instant);
    if !in_range(converted) {
        return Err(OUT_OF_RANGE);
    }
    call.write(&Value::Timestamp(converted).to_string())
}

/// The earliest time that the zone's clocks show at `instant` or later.
fn earliest_wall_time(call: &mut Call, instant: i64, zone: usize) -> KernelResult {
    let zone = call.zone(zone)?;
    // No clock has gone back by more than a day.
    let change = offset_change(zone, instant, instant + DAY).unwrap_or(instant);
    exact(zone.wall_time(instant).min(zone.wall_time(change)))
}

/// The earliest result of [`convert_zone`] for this wall time or a later one.
fn earliest_converted(call: &mut Call, time: usize, from: usize) -> KernelResult {
    let wall = call.integer(time);
    let zone = call.zone(from)?;
    let instant = zone.instant(wall);
    // A skipped time is read as an instant after the change, at which the next real one comes.
    let skipped = zone.wall_time(instant) - wall;
    let earliest = offset_change(zone, instant - skipped, instant).unwrap_or(instant);
    earliest_wall_time(call, earliest, from + 1)
}

/// When the zone's offset changes after `from`, up to and including `to`, at most a day later.
fn offset_change(zone: &mut Zone, mut from: i64, mut to: i64) -> Option<i64> {
    let mut offset = |instant| zone.wall_time(instant) - instant;
    let before = offset(from);
    if offset(to) == before {
        return None;
    }
    while to - from > 1 {
        let middle = from + (to - from) / 2;
        if offset(middle) == before {
            from = middle;
        } else {
            to = middle;
        }
    }
    Some(to)
}
