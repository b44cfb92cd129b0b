//! Whole runs. Rows that come one at a time give the result that they give together, and the
//! changes on the way add up to it. The check and the export to Flink see the same script.

#![no_main]

use std::collections::HashMap;

use libfuzzer_sys::{fuzz_mutator, fuzz_target};
use tumblehop_diagnostics::{Code, Diagnostic, Severity};
use tumblehop_driver::{self as driver, Clock, LiveOptions, Pipeline, Replay, RunMode};
use tumblehop_flink::{Target, export};
use tumblehop_fuzz::sample::Sample;
use tumblehop_fuzz::{assert_helpful, mutate, values};

fuzz_mutator!(|data: &mut [u8], size: usize, most: usize, seed: u32| {
    mutate::words(data, size, most, seed)
});

fuzz_target!(|bytes: &[u8]| {
    let text = String::from_utf8_lossy(bytes);
    let sample = Sample::new(&text);
    let problems = driver::check(sample.script, sample.inputs(), sample.options());
    problems.iter().for_each(assert_helpful);
    let refusal = problems.iter().find(|problem| problem.severity() == Severity::Error);
    let answer = match driver::query(sample.script, sample.inputs(), sample.options(), None) {
        Ok(answer) => answer,
        Err(error) => {
            assert!(refusal.is_some() || error.code() == Code::Limit, "the check missed: {error}");
            return assert_helpful(&error);
        }
    };
    // The check and the live run build every output, so they may pass a limit that this did not.
    assert!(refusal.is_none_or(|error| error.code() == Code::Limit), "it ran: {refusal:?}");
    let together = values(&answer.columns, &answer.rows, &answer.pool);
    match row_by_row(&sample) {
        Ok(rows) => assert_eq!(rows, together.iter().map(shown).collect::<Vec<_>>()),
        Err(error) => assert_eq!(error.code(), Code::Limit, "{error}"),
    }
    if let Err(error) = export(sample.script, sample.inputs(), sample.options(), &Target::default())
    {
        assert_ne!(error.code(), Code::Internal);
    }
});

/// As text, in which NaN equals itself.
fn shown(row: impl std::fmt::Debug) -> String {
    format!("{row:?}")
}

fn row_by_row(sample: &Sample) -> Result<Vec<String>, Diagnostic> {
    let run_mode = RunMode::Live(LiveOptions { clock: Clock::Data, ..LiveOptions::default() });
    let mut replay = Replay::new(sample.script, sample.inputs(), sample.options(), run_mode);
    let mut counts = HashMap::new();
    while replay.feed(1)? == 1 {
        let pipeline = replay.pipeline().unwrap();
        pipeline.commit()?;
        add_changes(pipeline, &mut counts)?;
    }
    let mut pipeline = replay.into_pipeline()?;
    pipeline.end(0)?;
    add_changes(&pipeline, &mut counts)?;

    let output = pipeline.output(None)?;
    let (rows, shape) = (pipeline.read(output)?, pipeline.shape(output).unwrap());
    let rows: Vec<_> = values(&shape.columns, &rows, pipeline.pool()).iter().map(shown).collect();
    if shape.reported {
        rows.iter().for_each(|row| *counts.entry(row.clone()).or_default() -= 1);
        counts.retain(|_, count| *count != 0);
        assert_eq!(counts, HashMap::new(), "the changes, less the result");
    }
    Ok(rows)
}

fn add_changes(pipeline: &Pipeline, counts: &mut HashMap<String, i64>) -> Result<(), Diagnostic> {
    let output = pipeline.output(None)?;
    let (changes, shape) = (pipeline.changes(output), pipeline.shape(output).unwrap());
    for (row, op) in values(&shape.columns, changes, pipeline.pool()).iter().zip(&changes.ops) {
        *counts.entry(shown(row)).or_default() += if op.adds() { 1 } else { -1 };
    }
    Ok(())
}
