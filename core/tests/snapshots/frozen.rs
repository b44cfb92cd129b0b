//! The snapshots that earlier releases made still restore, and go on to the right results.
//!
//! `FREEZE=1` writes the snapshot of a new sample. One that is there is never written again.

use std::fs;

use tumblehop_driver::{Options, Pipeline};

use crate::sample::{Sample, take_step};

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../tests/stored/1-snapshots");

fn take_steps(pipeline: &mut Pipeline, steps: &[&str], name: &str) {
    for step in steps {
        let checked = take_step(pipeline, step).unwrap_or_else(|it| panic!("{name}: {step}: {it}"));
        checked.inspect(|(found, expected)| assert_eq!(found, expected, "{name}: {step}"));
    }
}

#[test]
fn each_frozen_snapshot_goes_on_as_its_pipeline_would() {
    let paths = fs::read_dir(FOLDER).unwrap().map(|entry| entry.unwrap().path());
    let paths: Vec<_> =
        paths.filter(|path| path.extension().is_some_and(|it| it == "txt")).collect();
    assert!(paths.len() >= 12);
    for path in paths {
        let (text, name) = (fs::read_to_string(&path).unwrap(), path.display().to_string());
        let (sample, frozen) = (Sample::new(&text), path.with_extension("snapshot"));
        let mut original = sample.open().unwrap_or_else(|error| panic!("{name}: {error}"));
        take_steps(&mut original, &sample.steps[0], &name);
        let fresh = original.snapshot().unwrap();
        take_steps(&mut original, &sample.steps[1], &name);
        if std::env::var_os("FREEZE").is_some() && !frozen.exists() {
            fs::write(&frozen, &fresh).unwrap();
        }
        for snapshot in [fresh, fs::read(frozen).unwrap()] {
            let restored = sample.restore(&snapshot, Options::default());
            take_steps(
                &mut restored.unwrap_or_else(|it| panic!("{name}: {it}")),
                &sample.steps[1],
                &name,
            );
        }
    }
}
