//! One-shot calls: running a query to the end of its inputs, and checking or explaining a script.

use js_sys::Array;
use tumblehop_diagnostics as diagnostic;
use tumblehop_driver::{self as run, Pipeline, Replay, RunMode};
use tumblehop_names as names;
use wasm_bindgen::prelude::*;

use crate::inputs::inputs;
use crate::packed_strings::unpack;
use crate::protocol::ReplayStatus;
use crate::report::{Report, Result, diagnostics, to_js};
use crate::settings::Settings;
use crate::table::{Table, columns};

pub fn read_table(pipeline: &mut Pipeline, output: usize) -> diagnostic::Result<JsValue> {
    let rows = pipeline.read(output)?;
    let shape = pipeline.shape(output);
    let table = shape.map(|shape| Table::new(&shape.name, &shape.columns, &rows, pipeline.pool()));
    Ok(to_js(&table))
}

#[wasm_bindgen]
pub struct Query(Replay<'static>);

#[wasm_bindgen]
impl Query {
    #[wasm_bindgen(constructor)]
    pub fn new(
        script: &str,
        names: &str,
        sources: Vec<JsValue>,
        settings: &Settings,
        all_outputs: bool,
    ) -> Self {
        let goal =
            if all_outputs { RunMode::AllOutputs } else { RunMode::Output(settings.output()) };
        Self(Replay::new(script, inputs(names, sources), settings.options(), goal))
    }

    pub fn advance(&mut self, records: usize) -> Result<ReplayStatus> {
        Ok(self.0.advance_to_end(records)?.into())
    }

    /// A table of the result's next rows, if any are final already. `finish` then omits them.
    pub fn drain(&mut self) -> JsValue {
        let drained = self.0.drain();
        to_js(
            &drained
                .map(|(shape, rows, pool)| Table::new(&shape.name, &shape.columns, &rows, pool)),
        )
    }

    /// Returns `[report, table]`.
    pub fn finish(self) -> Result<Array> {
        let result = self.0.finish()?;
        let table = Table::new(&result.name, &result.columns, &result.rows, &result.pool);
        Ok(Array::of2(&to_js(&Report::from(&result.report)), &to_js(&Some(table))))
    }

    /// Returns `[report, ...tables]`, with a table for each output.
    #[wasm_bindgen(js_name = finishAll)]
    pub fn finish_all(self) -> Result<Array> {
        let mut pipeline = self.0.into_ended_pipeline()?;
        let result = Array::of1(&to_js(&Report::from(&pipeline.take_report())));
        let last = pipeline.output(None)?;
        for output in 0..pipeline.outputs() {
            if output == last || pipeline.plan().outputs[output].reported {
                result.push(&read_table(&mut pipeline, output)?);
            }
        }
        Ok(result)
    }
}

#[wasm_bindgen]
pub fn check(script: &str, names: &str, sources: Vec<JsValue>, settings: &Settings) -> JsValue {
    to_js(&diagnostics(&run::check(script, inputs(names, sources), settings.options())))
}

/// Describes the plan of a live pipeline, or that of a query if an output is named.
#[wasm_bindgen]
pub fn explain(
    script: &str,
    names: &str,
    sources: Vec<JsValue>,
    settings: &Settings,
    now: f64,
) -> Result<String> {
    let goal = match settings.output() {
        Some(output) => RunMode::Output(Some(output)),
        None => RunMode::Live(settings.live(now)),
    };
    Ok(tumblehop_driver::explain(script, inputs(names, sources), settings.options(), goal)?)
}

/// The columns of a script's inputs and outputs, as `../js/command/types.ts` takes them.
#[wasm_bindgen(js_name = describeScript)]
pub fn describe_script(
    script: &str,
    names: &str,
    sources: Vec<JsValue>,
    settings: &Settings,
) -> Result<Array> {
    let (inputs, live) = (inputs(names, sources), settings.live(0.0));
    let pipeline = Pipeline::open(script, inputs, settings.options(), live)?;
    let last = pipeline.output(None)?;
    let (inputs, outputs) = (Array::new(), Array::new());
    for input in &pipeline.plan().inputs {
        inputs.push(&Array::of2(&input.name.as_str().into(), &to_js(&columns(&input.columns))));
    }
    for output in 0..pipeline.outputs() {
        let Some(shape) = pipeline.shape(output) else { continue };
        outputs.push(&Array::of5(
            &shape.name.as_str().into(),
            &to_js(&columns(&shape.columns)),
            &shape.key.is_some().into(),
            &shape.reported.into(),
            &(output == last).into(),
        ));
    }
    Ok(Array::of2(&inputs, &outputs))
}

#[wasm_bindgen(js_name = inputNames)]
pub fn input_names(script: &str, only_declared: bool) -> Vec<String> {
    if only_declared { run::declared_inputs(script) } else { run::input_names(script) }
}

/// The packed names of a schema's fields, made distinct as those of a CSV's header are.
#[wasm_bindgen(js_name = distinctNames)]
pub fn distinct_names(packed: &str) -> Vec<String> {
    names::distinct(&unpack(packed).map(String::from).collect())
}
