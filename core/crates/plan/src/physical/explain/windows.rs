//! Describes table functions.

use tumblehop_data::print::duration;
use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause};
use super::growth::missing_watermark;
use super::names::ColumnNames;
use crate::logical::Windowing;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{FillSpec, SeriesSpec, WindowSpec};

pub struct TableFunction<'a> {
    pub spec: &'a WindowSpec,
    /// Whether it is fused with the `GROUP BY` over it.
    pub is_aggregated: bool,
}

impl Describe for TableFunction<'_> {
    fn title(&self, names: &Names) -> String {
        let input = names.inputs[0];
        let aggregate = if self.is_aggregated { "Aggregate " } else { "" };
        let keys = clause(" for each", input.list(&self.spec.keys));
        format!("{aggregate}{}{keys}", table_function(self.spec, input))
    }

    fn state(&self, _: &Names) -> String {
        let kept = match self.spec.windowing {
            Windowing::Fixed(_) if !self.is_aggregated => return "none".into(),
            Windowing::Fixed(_) => "the aggregates of each window",
            Windowing::Session(_) if self.spec.session_rows.is_some() => "the rows of each session",
            Windowing::Session(_) => "the aggregates of each session",
        };
        let until = if self.spec.watermarks.is_some() { ", freed when it is final" } else { "" };
        format!("{kept}{until}")
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        let (message, span) = match self.spec.windowing {
            _ if self.spec.watermarks.is_some() => return None,
            Windowing::Fixed(_) if !self.is_aggregated => return None,
            Windowing::Fixed(_) => {
                ("No window of this aggregate is ever final, so all are kept.", None)
            }
            Windowing::Session(_) => {
                ("No session is ever final, so all are kept.", Some(self.spec.span))
            }
        };
        let hint = missing_watermark(inputs[0], &[self.spec.time]);
        Some(Growth { span, ..Growth::new(message, hint) })
    }
}

fn table_function(window: &WindowSpec, input: &ColumnNames) -> String {
    let time = input.get(window.time);
    let fixed = match window.windowing {
        Windowing::Session(session) => {
            return format!("SESSION({time}, gap {})", duration(session.gap()));
        }
        Windowing::Fixed(fixed) => fixed,
    };
    let (step, size) = (duration(fixed.step()), duration(fixed.size()));
    if fixed.is_cumulative() {
        format!("CUMULATE({time}, step {step}, size {size})")
    } else if step == size {
        format!("TUMBLE({time}, size {size})")
    } else {
        format!("HOP({time}, slide {step}, size {size})")
    }
}

impl Describe for FillSpec {
    fn title(&self, _: &Names) -> String {
        match *self {}
    }
}

impl Describe for SeriesSpec {
    fn title(&self, _: &Names) -> String {
        match *self {}
    }
}
