//! A script's physical plan, in words.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::{self, Step};

use crate::options::{Inputs, Options, RunMode};
use crate::replay::Replay;

/// The plan by which the script would run for `mode`. The data is read only to infer types.
pub fn explain(script: &str, inputs: Inputs, options: Options, mode: RunMode) -> Result<String> {
    Ok(physical::to_text(&Replay::new(script, inputs, options, mode).plan_steps()?))
}

impl Replay<'_> {
    /// The steps of the plan that it runs. It feeds no record.
    pub fn plan_steps(&mut self) -> Result<Vec<Step>> {
        self.feed(0)?;
        let Some(pipeline) = self.pipeline() else {
            return Err(Diagnostic::error(
                Code::Argument,
                "The plan needs the types of an input whose data has not come.",
            ));
        };
        let (logical, config) = (pipeline.plan(), pipeline.config());
        let plan = physical::plan(logical, &config.plan_options())?;
        Ok(physical::steps(logical, &plan, config.limits.setting_names))
    }
}
