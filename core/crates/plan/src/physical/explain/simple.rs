//! Describes the operators that keep nothing, and `KEEP`.

use tumblehop_data::print::duration;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::retention::Policy;

use super::describe::{Describe, Growth, Names, clause};
use crate::physical::nodes::Operator;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::RetainSpec;

pub struct Stateless<'a>(pub &'a Operator);

impl Describe for Stateless<'_> {
    fn title(&self, names: &Names) -> String {
        match self.0 {
            Operator::Project(exprs) => {
                let computed = exprs.iter().filter(|expr| expr.as_call().is_some());
                let computed: Vec<String> =
                    computed.map(|expr| names.inputs[0].expression(expr)).collect();
                if computed.is_empty() {
                    "Select columns".into()
                } else {
                    format!("Compute {}", computed.join(", "))
                }
            }
            Operator::Filter(condition) => {
                format!("Filter by {}", names.inputs[0].expression(condition))
            }
            Operator::Unnest { array, .. } => format!("UNNEST {}", names.inputs[0].get(*array)),
            Operator::Union => "UNION ALL".into(),
            Operator::Consolidate { .. } => "Net the changes of each record".into(),
            Operator::Stream => "Turn updates into inserts, and drop deletes".into(),
            _ => "Constant rows".into(),
        }
    }
}

impl Describe for RetainSpec {
    fn title(&self, names: &Names) -> String {
        keep(self.policy) + &clause(" PER", names.inputs[0].list(&self.per))
    }

    fn state(&self, _: &Names) -> String {
        "the rows in the window".into()
    }

    fn growth(&self, _: &[&PlanProperties]) -> Option<Growth> {
        if self.policy.uses_clock() || (self.policy != Policy::All && self.per.is_empty()) {
            return None;
        }
        let message = "This window keeps rows for every key that it has seen.";
        let hint = "Use KEEP with an interval, which also drops idle keys.";
        Some(Growth { span: Some(self.span), ..Growth::new(message, hint) })
    }
}

fn keep(policy: Policy) -> String {
    match policy {
        Policy::EveryRows { count } => format!("KEEP EVERY {count} ROWS"),
        Policy::EveryTime { interval, .. } => format!("KEEP EVERY {}", duration(interval)),
        Policy::Rows { count, .. } => format!("KEEP {count} ROWS"),
        Policy::Time { age } => format!("KEEP {}", duration(age)),
        _ => "KEEP ALL".into(),
    }
}
