//! Timestamps, intervals and numbers: what is read is in range, and prints as text that reads the
//! same. A second line is a pattern to read the first by.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tumblehop_data::pattern::{Dialect, Pattern};
use tumblehop_data::{Value, parse};
use tumblehop_fuzz::{mutate, seeded_rng};
use tumblehop_windows::{DateOrder, time};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let lines = String::from_utf8_lossy(bytes);
    let (text, pattern) = lines.split_once('\n').unwrap_or((&lines, ""));
    timestamps(text);
    intervals(text);
    numbers(text, seeded_rng(bytes).u8(..=38));
    for dialect in [Dialect::Strftime, Dialect::Java, Dialect::Postgres] {
        let Some(pattern) = Pattern::new(pattern, dialect) else { continue };
        pattern.read(text).into_iter().for_each(timestamp_reads_back);
        let mut written = String::new();
        pattern.write(&mut written, seeded_rng(bytes).i64(time::EARLIEST..=time::LATEST));
        pattern.read(&written).into_iter().for_each(timestamp_reads_back);
    }
});

fn timestamps(text: &str) {
    let [open, day_first, month_first] =
        [None, Some(DateOrder::DayFirst), Some(DateOrder::MonthFirst)]
            .map(|order| parse::timestamp(text, order).ok());
    [open, day_first, month_first].into_iter().flatten().for_each(timestamp_reads_back);
    if day_first.is_some() && month_first.is_some() && day_first != month_first {
        assert_eq!((open, parse::date_order(text)), (None, None), "the order was guessed");
    }
    // A space in front takes the text off the fast path.
    assert_eq!(parse::timestamp(&format!(" {text}"), None).ok(), open);
}

fn timestamp_reads_back(time: i64) {
    assert!(time::in_range(time));
    assert_eq!(parse::timestamp(&Value::Timestamp(time).to_string(), None), Ok(time));
}

fn intervals(text: &str) {
    let units = ["year", "month", "day", "hour", "minute", "second"].map(parse::unit);
    let (units, mut read) = (units.as_slice(), vec![parse::interval(text)]);
    for fields in [&units[..2], &units[2..]] {
        for (at, &from) in fields.iter().enumerate() {
            let ends = fields[at + 1..].iter().copied().chain([None]);
            read.extend(ends.map(|to| parse::interval_in(text, from.unwrap(), to)));
        }
    }
    for value in read.into_iter().flatten() {
        assert_eq!(parse::interval(&value.to_string()), Ok(value));
    }
}

fn numbers(text: &str, scale: u8) {
    if let Some(units) = parse::decimal(text, scale) {
        let printed = Value::Decimal { units, scale }.to_string();
        assert_eq!(parse::decimal(&printed, scale), Some(units));
    }
    if let (Some(ours), Ok(theirs)) = (parse::double(text), text.parse::<f64>()) {
        assert!(ours == theirs || theirs.is_nan(), "{ours} is not {theirs}");
    }
    if let Some(number) = parse::bigint(text) {
        assert_eq!(parse::decimal(text, 0), Some(number.into()));
        assert_eq!(parse::double(text), Some(number as f64));
    }
}
