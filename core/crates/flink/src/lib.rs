//! Writes a checked script as Apache Flink SQL.
//!
//! [`export`] takes a script, its inputs and a [`Target`], and returns an [`Export`]: the SQL, and
//! notes on where Flink may answer differently. It reads the logical plan, and runs nothing.
//!
//! ```text
//! usage       what the readers of each node need of it, from the outputs back
//! sample      what the supplied rows show about an input
//! script      the loop over the nodes, and the order of the statements
//! tables      CREATE TABLE, and the rows that are embedded in the script
//! formats     a table's columns and options, from how its sample is written
//! relations   each node of the plan adds to a SELECT, or starts one that reads it
//! scalar      expressions
//! ```
//!
//! Where Flink behaves differently, the query is rewritten, or gets one of the notes in
//! `differences`, or is an error. An unknown function or relation is never passed through.

#![forbid(unsafe_code)]

mod differences;
mod formats;
mod relations;
mod sample;
mod scalar;
mod script;
mod select;
mod sql;
mod tables;
mod target;
mod usage;
mod watermarks;
mod writer;

use tumblehop_diagnostics::{Diagnostic, Result};
use tumblehop_driver::{CheckedScript, Inputs, Options};

use sample::Sample;
pub use target::{Connector, Export, Target};
use writer::Writer;

/// `inputs` give undeclared inputs their types, and are the rows that may be embedded in the
/// script.
///
/// # Errors
///
/// Whatever stops the script or its data from being read, and `unsupported` for what Flink can't
/// express.
pub fn export(
    script: &str,
    inputs: Inputs,
    mut options: Options,
    target: &Target,
) -> Result<Export> {
    options.limits.setting_names = options.limits.setting_names.without_limits();
    let zones = options.zones;
    let mut checked = CheckedScript::new(script, inputs, options)?;
    let output = checked.output(target.output.as_deref())?;
    let bound = checked.bound().clone();
    let embeds_rows = tables::embeds_rows(&bound, target)?;
    let samples = bound.plan.inputs.iter().enumerate();
    let samples = samples.map(|(at, input)| Sample::read(&mut checked, at, input, embeds_rows));
    let samples = samples.collect::<Result<Vec<_>>>()?;

    let write = |outputs: &[usize], left_out: Option<Diagnostic>| {
        let general = bound.diagnostics.iter().cloned().chain(left_out).collect();
        Writer::new(&bound, target, &samples, outputs, zones).write(output, embeds_rows, general)
    };
    let all: Vec<usize> = (0..bound.plan.outputs.len()).collect();
    // What Flink can't express in another output should not stand in the way of this one.
    let export = write(&all, None)
        .or_else(|error| write(&[output], Some(differences::others_left_out(&error))));
    let locate = |diagnostic: Diagnostic| diagnostic.locate(script);
    let Export { sql, notes } = export.map_err(locate)?;
    Ok(Export { sql, notes: notes.into_iter().map(locate).collect() })
}
