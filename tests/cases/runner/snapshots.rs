//! Every case's pipeline can be saved after its rows, and then ends as it would have.

use tumblehop_diagnostics::Result;
use tumblehop_driver::{Clock, LiveOptions, Options, Pipeline};

use crate::case;
use crate::outcome::{inputs, options};

/// Every output's rows, before the end and after it. As text, NaN equals itself.
fn outcome(mut pipeline: Pipeline) -> Result<String> {
    let mut values = Vec::new();
    for has_ended in [false, true] {
        if has_ended {
            pipeline.end(0)?;
        }
        for output in 0..pipeline.outputs() {
            let rows = pipeline.read(output)?;
            for (cells, field) in rows.columns.iter().zip(&pipeline.shape(output).unwrap().columns)
            {
                values.extend(cells.iter().map(|&cell| pipeline.pool().value(cell, field.ty)));
            }
        }
    }
    Ok(format!("{values:?}"))
}

#[test]
fn every_case_is_restored_as_it_was_saved() {
    let (live, mut saved) = (LiveOptions { clock: Clock::Data, ..LiveOptions::default() }, 0);
    for case in case::all() {
        let Ok(original) = Pipeline::open(&case.script, inputs(&case), options(&case), live) else {
            continue;
        };
        let (snapshot, name) = (original.snapshot().unwrap(), &case.name);
        let options = Options { seed: 1, ..options(&case) };
        let restored = Pipeline::restore(&case.script, Vec::new(), options, live, &snapshot);
        let mut restored = restored.unwrap_or_else(|error| panic!("{name}: {error}"));
        assert_eq!(restored.take_report().warnings, [], "{name}");
        assert!(
            restored.snapshot().unwrap() == snapshot,
            "{name} is saved otherwise the second time"
        );
        assert_eq!(outcome(restored), outcome(original), "{name}");
        saved += 1;
    }
    assert!(saved > 100);
}
