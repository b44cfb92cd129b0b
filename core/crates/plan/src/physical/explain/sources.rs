//! Describes inputs.

use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names};
use crate::physical::properties::PlanProperties;
use crate::physical::specs::SourceSpec;

impl Describe for SourceSpec {
    fn title(&self, _: &Names) -> String {
        let kind = if self.input.is_history { ", as a history of versions" } else { "" };
        format!("Input {}{kind}", self.input.name)
    }

    fn state(&self, _: &Names) -> String {
        if self.stores_rows { "the current row of each key" } else { "none" }.into()
    }

    fn growth(&self, _: &[&PlanProperties]) -> Option<Growth> {
        if !self.stores_rows {
            return None;
        }
        let name = &self.input.name;
        let hint = match self.input.is_history {
            true => "Delete the keys that are no longer in use.",
            false => "Declare it as an input window with its own KEEP, or without a key.",
        };
        Some(Growth::new(
            format!("{name} remembers each of its keys until that key is deleted."),
            hint,
        ))
    }
}
