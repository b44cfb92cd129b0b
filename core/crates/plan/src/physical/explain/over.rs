//! Describes `OVER` and top-N.

use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause, until};
use super::growth::missing_watermark;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{OverSpec, TopNSpec};

impl Describe for OverSpec {
    fn title(&self, names: &Names) -> String {
        let input = names.inputs[0];
        let what = match self.top.as_ref().map(|top| (top.range.start, top.range.end)) {
            None => "OVER".into(),
            Some((1, end)) if end < u64::MAX => format!("Top {}", end - 1),
            Some((start, u64::MAX)) => format!("Rows from {start} on"),
            Some((start, end)) => format!("Rows {start} to {}", end - 1),
        };
        what + &clause(" by", input.order(&self.order[..self.peer_keys]))
            + &clause(" for each", input.list(&self.partition))
    }

    fn state(&self, names: &Names) -> String {
        let rows = self.most_rows.map_or("the rows".into(), |most| format!("the top {most}"));
        format!(
            "{rows} of each partition{}",
            until(self.eviction, &self.partition, names.inputs[0])
        )
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        if self.eviction.is_some() || (self.most_rows.is_some() && self.partition.is_empty()) {
            return None;
        }
        let message = "No partition of this OVER or ORDER BY is ever final, so all are kept.";
        Some(Growth::new(message, missing_watermark(inputs[0], &self.partition)))
    }
}

impl Describe for TopNSpec {
    fn title(&self, _: &Names) -> String {
        match *self {}
    }
}
