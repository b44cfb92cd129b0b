//! The contents of the Plan tab: an output's physical plan, in words.

use std::rc::Rc;

use tumblehop_diagnostics::Diagnostic;
use tumblehop_plan::physical::Step;

use crate::frame::{PlanStep, StateGrowth};
use crate::run::Job;
use crate::view::OutputId;

/// The plan that was shown last. Planning infers the inputs' types, which is too slow to repeat for
/// every hover and playback step.
#[derive(Default)]
pub struct PlanCache(Option<(OutputId, Rc<[PlanStep]>)>);

impl PlanCache {
    /// `job` must be the same whenever `output` is.
    pub fn steps(&mut self, job: &Job, output: OutputId) -> Result<Rc<[PlanStep]>, Diagnostic> {
        if let Some((cached, steps)) = &self.0
            && *cached == output
        {
            return Ok(steps.clone());
        }
        let steps: Rc<[_]> = job.plan_steps(&output.name)?.into_iter().map(plan_step).collect();
        self.0 = Some((output, steps.clone()));
        Ok(steps)
    }
}

fn plan_step(step: Step) -> PlanStep {
    let Step { title, reads, key, watermark, finality, state, growth, is_per_record, .. } = step;
    let growth = growth.map(|growth| StateGrowth {
        message: growth.message().into(),
        hint: growth.hint().map(String::from),
    });
    PlanStep { title, reads, key, watermark, finality, state, growth, is_per_record }
}
