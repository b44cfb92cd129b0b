//! CSV with any delimiter, and tab-separated text.

#![no_main]

use libfuzzer_sys::{Corpus, fuzz_mutator, fuzz_target};
use tumblehop_fuzz::{mutate, reading};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|bytes: &[u8]| -> Corpus {
    if reading::check(bytes, &["CSV", "tab-separated"]) { Corpus::Keep } else { Corpus::Reject }
});
