//! Snapshots with their checksum mended. One is refused, or its pipeline takes the steps of the sample
//! that it came from, within a small memory limit, and can be saved again.

#![no_main]

#[expect(dead_code, reason = "no sample is opened afresh")]
#[path = "../../../../core/tests/snapshots/sample.rs"]
mod sample;

use std::fs;
use std::sync::LazyLock;

use libfuzzer_sys::fuzz_target;
use sample::{Sample, take_step};
use tumblehop_diagnostics::Code;
use tumblehop_driver::Options;

static SAMPLES: LazyLock<Vec<String>> = LazyLock::new(|| {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../stored/1-snapshots");
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let samples = paths.filter(|path| path.extension().is_some_and(|it| it == "txt"));
    samples.map(|path| fs::read_to_string(path).unwrap()).collect()
});

fn with_checksum(content: &[u8]) -> Vec<u8> {
    let shift = |crc: u32, _| crc >> 1 ^ if crc & 1 == 1 { 0xedb8_8320 } else { 0 };
    let crc = !content.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    [content, &crc.to_le_bytes()].concat()
}

fuzz_target!(|bytes: &[u8]| {
    let snapshot = with_checksum(&bytes[..bytes.len().saturating_sub(4)]);
    let mut options = Options::default();
    (options.limits.memory_bytes, options.limits.result_rows) = (16 << 20, 10_000);
    for sample in SAMPLES.iter().map(|text| Sample::new(text)) {
        let Ok(mut pipeline) = sample.restore(&snapshot, options.clone()) else { continue };
        for step in sample.steps.iter().rev().flatten() {
            if let Err(error) = take_step(&mut pipeline, step) {
                assert_ne!(error.code(), Code::Internal);
            }
            assert!(pipeline.is_closed() || pipeline.snapshot().is_ok());
        }
    }
});
