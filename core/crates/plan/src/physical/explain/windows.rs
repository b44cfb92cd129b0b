//! Describes table functions, and `FILL`.

use tumblehop_data::print::duration;
use tumblehop_diagnostics::prelude::*;
use tumblehop_windows::grid::GridKind;

use super::describe::{Describe, Growth, Names, clause};
use super::growth::missing_watermark;
use super::names::ColumnNames;
use crate::logical::{FilledColumn, WindowClosing, Windowing, describe_length as length};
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
        let grace = match self.spec.closing {
            WindowClosing::AfterGrace(grace) => clause(", with a grace period of", duration(grace)),
            _ => String::new(),
        };
        format!("{aggregate}{}{keys}{grace}", table_function(self.spec, input))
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
        let hint = match self.spec.closing {
            WindowClosing::Never => "Give the WINDOW clause a GRACE PERIOD.",
            _ => missing_watermark(inputs[0], &[self.spec.time]),
        };
        Some(Growth { span, ..Growth::new(message, hint) })
    }
}

fn table_function(window: &WindowSpec, input: &ColumnNames) -> String {
    let time = input.get(window.time);
    let grid = match &window.windowing {
        Windowing::Session(session) => {
            let longest =
                clause(", at most", session.max_duration().map(duration).unwrap_or_default());
            return format!("SESSION({time}, gap {}{longest})", duration(session.gap()));
        }
        Windowing::Fixed(grid) => grid,
    };
    let (name, step) = match grid.kind() {
        GridKind::Tumble => ("TUMBLE", String::new()),
        GridKind::Hop { slide } => ("HOP", clause(", slide", length(slide))),
        GridKind::Cumulate { step } => ("CUMULATE", clause(", step", length(step))),
    };
    let zone = clause(", in", grid.zone().unwrap_or_default().into());
    format!("{name}({time}{step}, size {}{zone})", length(grid.size()))
}

impl Describe for FillSpec {
    fn title(&self, names: &Names) -> String {
        let repeats = self.columns.contains(&FilledColumn::Previous);
        let how = if repeats { " from the one before" } else { "" };
        format!("Fill empty windows{how}{}", clause(" for each", names.inputs[0].list(&self.keys)))
    }

    fn state(&self, _: &Names) -> String {
        match self.first_open_end {
            Some(_) => "the results of open windows, and of each key's last final one".into(),
            None => "the result of each window that has rows".into(),
        }
    }

    fn growth(&self, _: &[&PlanProperties]) -> Option<Growth> {
        // Without a watermark the aggregate's own note has the cause.
        self.first_open_end.filter(|_| !self.keys.is_empty())?;
        let message =
            "FILL keeps every key that has had a row, and gives it a row in each later window.";
        Some(Growth::new(message, "Use it with a fixed set of keys, or with none."))
    }
}

impl Describe for SeriesSpec {
    fn title(&self, _: &Names) -> String {
        format!("Generate a series of length {}", self.count)
    }
}
