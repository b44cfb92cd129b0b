//! Times to and from epoch numbers, which count from 1970.

use tumblehop_data::decimal;
use tumblehop_windows::time::{MILLISECOND, SECOND};

use super::prelude::*;

const FROM_COUNT: &str = "DECIMAL -> TIMESTAMP | DOUBLE -> TIMESTAMP";
const TO_COUNT: &str = "TIMESTAMP -> BIGINT | INTERVAL -> BIGINT";

table! { "Times as text and numbers"
    /// A time from a count since 1970: of seconds with `digits` 0, of milliseconds with 3 or none,
    /// and so on to 9.
    "TO_TIMESTAMP_LTZ" as "TO_TIMESTAMP_LTZ(count [, digits])",
    "TO_TIMESTAMP_LTZ(86400500, 3)" returns "1970-01-02 00:00:00.5" {
        @monotonic(Argument(0))
        "DECIMAL, BIGINT? -> TIMESTAMP | DOUBLE, BIGINT? -> TIMESTAMP" => Strict(|call| {
            from_epoch(call, call.integer_or(1, 3))
        });
    }
    /// A time from seconds since 1970.
    "TIMESTAMP_SECONDS" as "TIMESTAMP_SECONDS(count)",
    "TIMESTAMP_SECONDS(90)" returns "1970-01-01 00:01:30" {
        @monotonic(Argument(0)) FROM_COUNT => Strict(|call| from_epoch(call, 0));
    }
    /// A time from milliseconds since 1970.
    "TIMESTAMP_MILLIS" as "TIMESTAMP_MILLIS(count)",
    "TIMESTAMP_MILLIS(90000)" returns "1970-01-01 00:01:30" {
        @monotonic(Argument(0)) FROM_COUNT => Strict(|call| from_epoch(call, 3));
    }
    /// A time from microseconds since 1970.
    "TIMESTAMP_MICROS" as "TIMESTAMP_MICROS(count)",
    "TIMESTAMP_MICROS(90000000)" returns "1970-01-01 00:01:30" {
        @monotonic(Argument(0)) FROM_COUNT => Strict(|call| from_epoch(call, 6));
    }
    /// Seconds since 1970, or in an interval, as a DOUBLE with their fraction.
    "EPOCH,TO_UNIXTIME" as "EPOCH(x)", "EPOCH(TIMESTAMP '1970-01-01 00:01:30.5')" returns "90.5" {
        @monotonic(Argument(0))
        "TIMESTAMP -> DOUBLE | INTERVAL -> DOUBLE" =>
            Strict(|call| double(decimal::to_double(call.exact(0), 6)));
    }
    /// Whole seconds since 1970.
    "UNIX_TIMESTAMP,UNIX_SECONDS" as "UNIX_TIMESTAMP(time)",
    "UNIX_TIMESTAMP(TIMESTAMP '1970-01-02 00:00')" returns "86400" {
        @monotonic(Argument(0))
        "TIMESTAMP -> BIGINT" => Strict(|call| exact(call.integer(0).div_euclid(SECOND)));
    }
    /// Whole milliseconds since 1970, or in an interval. Given a number, it is `TIMESTAMP_MILLIS`.
    "EPOCH_MS" as "EPOCH_MS(x)", "EPOCH_MS(TIMESTAMP '1970-01-01 00:01:30')" returns "90000" {
        @monotonic(Argument(0)) TO_COUNT => Strict(whole_milliseconds);
        @monotonic(Argument(0)) FROM_COUNT => Strict(|call| from_epoch(call, 3));
    }
    /// Whole milliseconds since 1970, rounded down.
    "UNIX_MILLIS" as "UNIX_MILLIS(time)",
    "UNIX_MILLIS(TIMESTAMP '1970-01-01 00:01:30')" returns "90000" {
        @monotonic(Argument(0)) "TIMESTAMP -> BIGINT" => Strict(whole_milliseconds);
    }
    /// Microseconds since 1970, or in an interval.
    "EPOCH_US,UNIX_MICROS" as "EPOCH_US(x)", "EPOCH_US(INTERVAL '2' SECOND)" returns "2000000" {
        @monotonic(Argument(0)) TO_COUNT => Strict(|call| exact(call.exact(0)));
    }
    /// Nanoseconds since 1970, or in an interval. They fit a BIGINT from 1678 to 2261.
    "EPOCH_NS" as "EPOCH_NS(x)", "EPOCH_NS(INTERVAL '2' SECOND)" returns "2000000000" {
        @monotonic(Argument(0)) TO_COUNT => Strict(|call| exact(call.exact(0) * 1000));
    }
}

fn whole_milliseconds(call: &mut Call) -> KernelResult {
    exact(call.integer(0).div_euclid(MILLISECOND))
}

/// The first argument counts 10<sup>−`digits`</sup> seconds.
pub fn from_epoch(call: &Call, digits: i64) -> KernelResult {
    let digits = u8::try_from(digits)
        .ok()
        .filter(|&digits| digits <= 9)
        .ok_or("the number of fractional digits must be from 0 to 9")?;
    let scale = call.scale(0) + digits;
    if call.types[0] == Type::Double {
        // The whole part apart, since the product would lose microseconds far from 1970.
        let (count, micros) = (call.double(0), 1e6 / decimal::power(digits) as i64 as f64);
        let units = libm::trunc(count);
        let whole =
            decimal::rescale(nearest_integer(units)?.into(), digits, 6).ok_or(OUT_OF_RANGE)?;
        exact(whole + i128::from(nearest_integer((count - units) * micros)?))
    } else {
        checked(decimal::rescale(call.exact(0), scale, 6))
    }
}
