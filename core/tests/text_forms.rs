//! Values to and from text: the spellings that are read, those that are refused, and round trips.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use tumblehop_data::parse::{self, IntervalError, TimestampError, Unit};
use tumblehop_data::pattern::{Dialect, Pattern};
use tumblehop_data::{Value, print};
use tumblehop_windows::DateOrder::{DayFirst, MonthFirst};
use tumblehop_windows::time::{DAY, EARLIEST, HOUR, LATEST, LONGEST, MINUTE, SECOND};

/// 2026-03-14 00:00 UTC: 56 years, 14 leap days, and the 72 days before the 14th of March.
const MARCH_14: i64 = (56 * 365 + 14 + 72) * DAY;
const AFTERNOON: i64 = MARCH_14 + 13 * HOUR + 5 * MINUTE;

#[test]
fn one_instant_in_every_spelling() {
    let spellings = "2026-03-14 13:05:00|2026-03-14T13:05:00Z|2026-03-14t13:05z|2026-3-14 13:05
        2026-03-14T14:05:00+01:00|2026-03-14 08:05:00-05|2026-03-14 18:35:00.000 +0530
        2026-03-14 13:05:00 UTC|2026-03-14 13:05:00,000|2026-03-14 14:05:00 +0100 CET
        2026-03-14T14:05+01:00[Europe/Berlin]|20260314T130500Z|2026/03/14 13:05|2026.03.14 13:05
        14 Mar 2026 13:05|14-Mar-2026 13:05|14-MAR-26 1:05 PM|14. March 2026, 13:05
        14/Mar/2026:15:05:00 +0200|2026-Mar-14 13:05|Mar 14, 2026 1:05pm|Mar. 14 2026 1:05 p.m.
        Saturday, March 14th, 2026 at 1:05\u{202f}PM|Sat, 14 Mar 2026 13:05:00 GMT
        Sat Mar 14 2026 14:05:00 GMT+0100 (Central European Standard Time)
        Sat Mar 14 09:05:00 EDT 2026|Sat Mar 14 13:05:00 +0000 2026|Sat Mar 14 13:05:00 2026
        14.3.2026 13:05|14.03.26 13:05|14/03/2026 13:05|14-03-2026 13:05|3/14/2026, 1:05:00 PM
        3/14/26 13:05|2026-03-14 13:04:60";
    for text in spellings.split(['|', '\n']) {
        assert_eq!(parse::timestamp(text, None), Ok(AFTERNOON), "{text}");
    }
}

#[test]
fn parts_that_are_left_out() {
    for (text, time) in [
        ("2026-03-14", MARCH_14),
        ("Mar 14, 2026 12 AM", MARCH_14),
        ("2026-03-14 12:00 PM", MARCH_14 + 12 * HOUR),
        ("2026-03-13 24:00", MARCH_14),
        ("10:04", 10 * HOUR + 4 * MINUTE),
        ("9:05:01.5 PM", 21 * HOUR + 5 * MINUTE + 1_500_000),
        ("2026-03-14T00:00:00.999999999Z", MARCH_14 + 999_999),
        ("0001-01-01 00:00:00", EARLIEST),
        ("9999-12-31 23:59:59.999999", LATEST),
    ] {
        assert_eq!(parse::timestamp(text, None), Ok(time), "{text}");
    }
}

#[test]
fn what_is_no_time_is_refused() {
    let texts =
        "|2026|20260314|2026-03|12.5|1.2.10|12-03-04|555-12-1234|10.0.0.1|March|Mar 14|Monday
        2026-02-30 09:55:00|2026-13-01|0000-01-01 00:00:00|2026-03-14 25:00|2026-03-14 10:60|10:4
        2026-03-14 13:05 AM|2026-03-14 10:00 CST|2026-03-14 10:00+25|2026-03-14 10|2026-03-14-
        2026-03-14 10:00 tomorrow|2026-03-14 10:00 UTC foo|2026-03-14 2026-03-15|Mar 14 10:00:00
        10:00-11:00|10:00 - 11:00|9999-12-31 23:00-05:00|2026-03-14T10:00:00.|1:2:3|2026-03-1é
        1 Mark 2026|10:00:00:00|3/4/20261|2026-03-14 10:00:00 +0100 tomorrow";
    for text in texts.split(['|', '\n']) {
        assert_eq!(parse::timestamp(text, None), Err(TimestampError::Unreadable), "{text}");
    }
}

#[test]
fn day_and_month_are_never_guessed() {
    let march_4 = Ok(MARCH_14 - 10 * DAY);
    assert_eq!(parse::timestamp("3/4/2026", None), Err(TimestampError::Ambiguous));
    assert_eq!(parse::timestamp("26/03/04", None), Err(TimestampError::Ambiguous));
    assert_eq!(parse::timestamp("3/3/2026", None), Ok(MARCH_14 - 11 * DAY));
    assert_eq!(parse::timestamp("3/4/2026", Some(MonthFirst)), march_4);
    assert_eq!(parse::timestamp("4/3/2026", Some(DayFirst)), march_4);
    assert_eq!(parse::timestamp("4.3.2026", Some(MonthFirst)), march_4);
    assert_eq!(parse::timestamp("3/14/2026", Some(DayFirst)), Err(TimestampError::Unreadable));
    assert_eq!(parse::date_order("14/3/2026 9:05"), Some(DayFirst));
    assert_eq!(parse::date_order("3/14/26"), Some(MonthFirst));
    for text in ["3/4/2026", "14.3.2026", "2026/03/14", "14 Mar 2026", "26/03/04", "14/14/2026"] {
        assert_eq!(parse::date_order(text), None, "{text}");
    }
}

fn with_pattern(text: &str, strftime: &str) -> Option<i64> {
    Pattern::new(strftime, Dialect::Strftime)?.read(text)
}

#[test]
fn patterns_in_three_dialects() {
    for (dialect, pattern, text) in [
        (Dialect::Strftime, "%d/%m/%y %T%.f%%", "14/03/26 13:05:00.25%"),
        (Dialect::Strftime, "%Y%j%H%M%S.%3f", "2026073130500.250"),
        (
            Dialect::Java,
            "EEE, d MMMM yyyy 'at' h:mm:ss.SSS a",
            "Sat, 14 March 2026 at 1:05:00.250 PM",
        ),
        (Dialect::Java, "yyyy-MM-dd'T'HH:mm:ss.SS''", "2026-03-14T13:05:00.25'"),
        (Dialect::Postgres, "DD-MON-YYYY HH:MI:SS.MS pm", "14-MAR-2026 01:05:00.250 pm"),
        (
            Dialect::Postgres,
            "Month FMDay DD \"of\" yyyy hh24miss.US",
            "March     Saturday 14 of 2026 130500.250000",
        ),
    ] {
        let (pattern, mut written) =
            (Pattern::new(pattern, dialect).expect(pattern), String::new());
        pattern.write(&mut written, AFTERNOON + 250_000);
        assert_eq!(written, text);
        assert_eq!(pattern.read(text), Some(AFTERNOON + 250_000), "{text}");
    }
    assert_eq!(with_pattern("2026-03-14T13:05:00.5", "%FT%T"), Some(AFTERNOON + 500_000));
    assert_eq!(with_pattern("2026-03-14 13:05", "%F"), None);
    assert_eq!(with_pattern("2026-366", "%Y-%j"), None);
    assert!(Pattern::new("%Q", Dialect::Strftime).is_none());
}

#[test]
fn intervals_in_words() {
    let spellings =
        "1 hour 30 minutes|90 MIN|1h30m|1.5 hrs|5400s|1 HR, 1800000 MILLIS|01:30|0 01:30:00
        PT1H30M|2 hours -30 mins|1 day -22:30:00";
    for text in spellings.split(['|', '\n']) {
        assert_eq!(parse::interval(text), Ok(Value::Interval(90 * MINUTE)), "{text}");
    }
    for text in ["1 year 6 mons", "6 quarters", "1.5 years", "P1Y6M"] {
        assert_eq!(parse::interval(text), Ok(Value::Months(18)), "{text}");
    }
    for text in ["", "10", "hour", "1 hour 30", "1 fortnight", "1:60", "P", "1:30 hours"] {
        assert_eq!(parse::interval(text), Err(IntervalError::Unreadable), "{text}");
    }
    assert_eq!(parse::interval("1 month 1 day"), Err(IntervalError::Mixed));
    assert_eq!(parse::interval("999999999999 days"), Err(IntervalError::TooLong));
}

#[test]
fn intervals_in_fields() {
    let [day, hour, minute, second] = [DAY, HOUR, MINUTE, SECOND].map(Unit::Fixed);
    for (text, from, to, micros) in [
        ("0.5", second, None, Some(SECOND / 2)),
        ("-8", hour, None, Some(-8 * HOUR)),
        ("1:30", hour, Some(minute), Some(90 * MINUTE)),
        ("90:30", minute, Some(second), Some(5430 * SECOND)),
        ("-1 02:00:00.5", day, Some(second), Some(-26 * HOUR - SECOND / 2)),
        ("1:30", hour, None, None),
        ("1 24", day, Some(hour), None),
        ("30", minute, Some(second), None),
        ("1:30", minute, Some(hour), None),
    ] {
        assert_eq!(parse::interval_in(text, from, to).ok(), micros.map(Value::Interval), "{text}");
    }
    let (year, month) = (Unit::Months(12), Unit::Months(1));
    assert_eq!(parse::interval_in("1-6", year, Some(month)), Ok(Value::Months(18)));
}

#[test]
fn numbers() {
    for text in
        ["0.1", "100", "1e+21", "100000000000000000000", "1e-7", "0.000001", "-Infinity", "NaN"]
    {
        assert_eq!(Value::Double(parse::double(text).unwrap()).to_string(), text);
    }
    for text in ["", "-", ".", "1e", "0x10", "1,5", "Nan", "INF", "1 "] {
        assert_eq!((parse::double(text), parse::decimal(text, 2)), (None, None), "{text}");
    }
    for (text, units) in
        [("1.005", 101), ("-1.005", -101), (".5", 50), ("1e2", 10_000), ("4e-3", 0)]
    {
        assert_eq!(parse::decimal(text, 2), Some(units), "{text}");
    }
    assert_eq!(parse::decimal(&"9".repeat(38), 0), Some(10_i128.pow(38) - 1));
    assert_eq!(parse::decimal(&"9".repeat(38), 1), None);
}

#[test]
fn lengths_of_time_for_sentences() {
    for text in [
        "10 minutes",
        "1 day 1 hour 30 minutes",
        "1 minute 4.9 seconds",
        "250 milliseconds",
        "0 seconds",
    ] {
        let Ok(Value::Interval(micros)) = parse::interval(text) else { panic!("{text}") };
        assert_eq!(print::duration(micros), text);
    }
}

proptest! {
    #![proptest_config(Config {
        rng_seed: RngSeed::Fixed(1), failure_persistence: None, cases: 2000, ..Config::default()
    })]

    #[test]
    fn what_is_printed_reads_back(
        time in EARLIEST..=LATEST,
        length in -LONGEST..=LONGEST,
        months in -100_000..100_000_i64,
        double in prop::num::f64::NORMAL | prop::num::f64::SUBNORMAL,
        units in -(10_i128.pow(38) - 1)..10_i128.pow(38),
        (scale, shift) in (0..=38_u8, 0..127),
    ) {
        let text = Value::Timestamp(time).to_string();
        prop_assert_eq!(parse::timestamp(&text, None), Ok(time));
        // A zone in this form takes it off the fast path.
        prop_assert_eq!(parse::timestamp(&format!("{text}+00"), None), Ok(time));
        for zone in ["+05:30", "-00:01"] {
            let read = |gap| parse::timestamp(&format!("{text}{gap}{zone}"), None);
            prop_assert_eq!(read(""), read(" "));
        }
        let fixed = [length, length % DAY].map(Value::Interval);
        for value in fixed.into_iter().chain([Value::Months(months)]) {
            prop_assert_eq!(parse::interval(&value.to_string()), Ok(value));
        }
        prop_assert_eq!(parse::double(&Value::Double(double).to_string()), Some(double));
        let units = units >> shift;
        let text = Value::Decimal { units, scale }.to_string();
        prop_assert_eq!(parse::decimal(&text, scale), Some(units));
    }

    #[test]
    fn any_text_gives_a_value_in_range_or_none(
        text in "([0-9]{1,5}|[0-9]{30}|[-+:/., TZPe%é]|Mar|PM|h|%[dYsj]){0,12}",
    ) {
        if let Ok(time) = parse::timestamp(&text, Some(DayFirst)) {
            prop_assert!((EARLIEST..=LATEST).contains(&time));
        }
        if let Ok(Value::Interval(length)) = parse::interval(&text) {
            prop_assert!(length.abs() <= LONGEST);
        }
        prop_assert!(parse::decimal(&text, 3).is_none_or(|units| units.abs() < 10_i128.pow(38)));
        prop_assert!(with_pattern("2026 14", &text).is_none_or(|time| time <= LATEST));
    }
}
