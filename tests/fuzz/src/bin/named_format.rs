//! Any text under any format, delimiter and header that a host can name, whether they fit or not.

#![no_main]

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tumblehop_formats::{Delimiter, Format, TextOptions};
use tumblehop_fuzz::{mutate, reading, seeded_rng};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let mut random = seeded_rng(bytes);
    for format in [Format::Json, Format::Xml, Format::Table] {
        reading::check_with(bytes, TextOptions { format: Some(format), ..TextOptions::default() });
    }
    // A character of the text itself is the likeliest to find something.
    let delimiter =
        random.choice(bytes).and_then(|&byte| Delimiter::new(str::from_utf8(&[byte]).ok()?));
    for delimiter in [None, delimiter] {
        let header = [None, Some(true), Some(false)][random.usize(..3)];
        reading::check_with(bytes, TextOptions { format: Some(Format::Csv), delimiter, header });
    }
});
