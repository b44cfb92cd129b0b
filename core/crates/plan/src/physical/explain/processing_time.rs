//! Describes the operators whose rows depend on when they came, or on the clock.

use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause, when_final};
use super::growth::missing_watermark;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{DecisionStore, LookupJoinSpec, StampSpec, TemporalFilterSpec};

impl Describe for StampSpec {
    fn title(&self, _: &Names) -> String {
        let time = if self.watermark.is_some() { "the watermark" } else { "the clock's time" };
        format!("Add {time} as each row finds it")
    }

    fn state(&self, names: &Names) -> String {
        match &self.decisions {
            Some(decisions) => format!("each row with its time{}", until(decisions, names)),
            None => "none".into(),
        }
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let message = "Each row is kept with the time that it found, since it may be retracted.";
        decision_growth(self.decisions.as_ref()?, inputs[0], message)
    }
}

impl Describe for TemporalFilterSpec {
    fn title(&self, names: &Names) -> String {
        let condition = names.inputs[0].and("NOW()").expression(&self.condition);
        format!("Filter by {condition}, as the clock moves")
    }

    fn state(&self, _: &Names) -> String {
        match self.store.lookup.is_none() || self.expires_every_row {
            true => "the rows that are still to come or go",
            false => "the rows that pass, or are still to",
        }
        .into()
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let message = "This filter keeps each row that passes, since it may be retracted.";
        let hint = "Add a condition by which rows expire, such as ts > NOW() - INTERVAL '1' HOUR.";
        (inputs[0].retracts && !self.expires_every_row).then(|| Growth::new(message, hint))
    }
}

impl Describe for LookupJoinSpec {
    fn title(&self, names: &Names) -> String {
        let kind = if self.is_outer { "LEFT JOIN" } else { "JOIN" };
        let keys = clause(" by", names.inputs[1].list(&self.keys[0]));
        format!("Look-up {kind}{keys}, decided as each left row arrives")
    }

    fn state(&self, names: &Names) -> String {
        let results = self
            .decisions
            .as_ref()
            .map(|decisions| format!("; and each joined row{}", until(decisions, names)));
        format!("the right side's current rows{}", results.unwrap_or_default())
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        if !inputs[0].is_bounded {
            let message =
                "The look-up join keeps each row of its right side until that is deleted.";
            let hint = "Give that side a PRIMARY KEY, so that a row replaces the one before, or limit it with KEEP.";
            let keyed = "Delete the keys that are no longer in use, or limit that side with KEEP.";
            return Some(Growth::new(message, if inputs[0].key.is_some() { keyed } else { hint }));
        }
        let message = "The look-up join keeps what each left row found, since it may be retracted.";
        decision_growth(self.decisions.as_ref()?, inputs[1], message)
    }
}

fn until(decisions: &DecisionStore, names: &Names) -> String {
    let retracted = ", freed when it is retracted";
    match &decisions.final_when[..] {
        [] => retracted.into(),
        columns => format!("{retracted} or {}", when_final(columns, names.own)),
    }
}

fn decision_growth(store: &DecisionStore, input: &PlanProperties, message: &str) -> Option<Growth> {
    (store.final_when.is_empty() && !input.is_bounded)
        .then(|| Growth::new(message, missing_watermark(input, &input.visible)))
}
