//! Describes joins.

use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause, until};
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{AsOfJoinSpec, JoinSpec};

impl Describe for JoinSpec {
    fn title(&self, names: &Names) -> String {
        let [left, right] = &self.sides;
        let kind = match (left.is_outer, right.is_outer) {
            (false, false) => "Inner",
            (true, false) => "Left",
            (false, true) => "Right",
            (true, true) => "Full",
        };
        let equality = |(&left, &right)| {
            format!("{} = {}", names.inputs[0].get(left), names.inputs[1].get(right))
        };
        let keys: Vec<String> = left.keys.iter().zip(&right.keys).map(equality).collect();
        let keys = if keys.is_empty() {
            "of every pair of rows".into()
        } else {
            format!("on {}", keys.join(", "))
        };
        let residual = self.residual.as_ref().map(|residual| names.own.expression(residual));
        format!("{kind} join {keys}{}", clause(", where", residual.unwrap_or_default()))
    }

    fn state(&self, names: &Names) -> String {
        let until = until(self.eviction, &self.sides[0].keys, names.inputs[0]);
        format!("the rows of both sides{until}")
    }

    fn growth(&self, _: &[&PlanProperties]) -> Option<Growth> {
        let hint = "Join on the bounds of windows whose time columns have a watermark, or limit both sides with KEEP.";
        self.eviction
            .is_none()
            .then(|| Growth::new("This join keeps every row of both sides.", hint))
    }
}

impl Describe for AsOfJoinSpec {
    fn title(&self, _: &Names) -> String {
        match *self {}
    }
}
