//! Any text as lines, which must be those that the standard library finds.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tumblehop_data::Value;
use tumblehop_formats::{Format, TextOptions};
use tumblehop_fuzz::{mutate, reading, values};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let options = TextOptions { format: Some(Format::Lines), ..TextOptions::default() };
    reading::check_with(bytes, options);
    let Ok(text) = str::from_utf8(bytes) else { return };
    let plain = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
    let expected: Vec<_> = plain.lines().map(|line| vec![Value::Varchar(line.into())]).collect();
    match reading::query("SELECT line FROM t", reading::whole(text, options), false) {
        Ok(answer) => assert_eq!(values(&answer.columns, &answer.rows, &answer.pool), expected),
        Err(error) => assert_eq!(error.code(), tumblehop_diagnostics::Code::Limit),
    }
});
