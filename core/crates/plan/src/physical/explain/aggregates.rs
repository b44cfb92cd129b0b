//! Describes `GROUP BY` on its own.

use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, until};
use super::growth::missing_watermark;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::AggregateSpec;

impl Describe for AggregateSpec {
    fn title(&self, names: &Names) -> String {
        if self.keys.is_empty() {
            return "Aggregate all rows".into();
        }
        format!("Aggregate for each {}", names.inputs[0].list(&self.keys))
    }

    fn state(&self, names: &Names) -> String {
        format!("the aggregates of each group{}", until(self.eviction, &self.keys, names.inputs[0]))
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let summarises =
            self.accumulators.iter().all(|call| call.function.has_fixed_size_state(call.distinct));
        if self.eviction.is_some() || (summarises && self.keys.is_empty()) {
            return None;
        }
        let message = "No group of this aggregate is ever final, so all are kept.";
        Some(Growth::new(message, missing_watermark(inputs[0], &self.keys)))
    }
}
