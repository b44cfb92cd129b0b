//! Describes how an input makes its watermark, and how a query holds its changes back.

use tumblehop_data::print::duration;
use tumblehop_diagnostics::prelude::*;

use super::describe::{Describe, Growth, Names, clause, when_final};
use super::growth::missing_watermark;
use super::names::ColumnNames;
use crate::logical::{EmitPolicy, WatermarkStrategy};
use crate::physical::properties::PlanProperties;
use crate::physical::specs::{EmitSpec, LateInserts, SourceSpec};

/// `on_clock` are the columns whose watermark follows the clock.
pub fn source_watermark(spec: &SourceSpec, on_clock: &[usize], names: &ColumnNames) -> String {
    let clock = clause("the clock, on", names.list(on_clock));
    match &spec.input.watermark {
        Some(strategy) => declared_watermark(spec, strategy, names) + &clause("; and", clock),
        None if on_clock.is_empty() => "none; declare one with LATENESS on the time column".into(),
        None => clock,
    }
}

fn declared_watermark(
    spec: &SourceSpec,
    strategy: &WatermarkStrategy,
    names: &ColumnNames,
) -> String {
    let (column, delay) = (names.get(strategy.column), duration(strategy.delay));
    let mut text = format!("on {column}, {delay} behind its latest value");
    text += &clause(" in the slowest partition by", names.list(&strategy.per));
    if let Some(partitions) = strategy.partitions {
        text += &format!(", once {partitions} have had a row");
    }
    if let Some(idle) = strategy.idle {
        text += &format!("; idle after {} without a row", duration(idle));
    }
    let allowed = match strategy.allowed_lateness {
        0 => String::new(),
        allowed => format!(" more than {}", duration(allowed)),
    };
    match spec.late_inserts {
        LateInserts::Reject => format!("{text}; a row{allowed} behind it is rejected as late"),
        LateInserts::Admit => format!("{text}; a row is late only if all its windows are final"),
    }
}

pub fn emit_finality(spec: &EmitSpec, names: &ColumnNames) -> String {
    let when = when_final(&spec.final_when, names);
    match spec.policy {
        EmitPolicy::FINAL if spec.retractable_if.is_some() => {
            format!("a matched row at once, and any other {when}; it is held back until then")
        }
        EmitPolicy::FINAL => format!("{when}; rows are held back until then"),
        _ => when,
    }
}

impl Describe for EmitSpec {
    fn title(&self, _: &Names) -> String {
        match self.policy {
            _ if self.is_deferral => "Wait until rows are final, to do the next step once".into(),
            EmitPolicy { every: None, on_time: false } => "EMIT FINAL".into(),
            EmitPolicy { every: None, on_time: true } => "EMIT ON TIME".into(),
            EmitPolicy { every: Some(every), on_time } => {
                format!("EMIT EVERY {}{}", duration(every), if on_time { ", ON TIME" } else { "" })
            }
        }
    }

    fn state(&self, _: &Names) -> String {
        match self.policy {
            EmitPolicy::FINAL => "the rows that are not final yet".into(),
            _ => "the changes that are not due yet".into(),
        }
    }

    fn growth(&self, inputs: &[&PlanProperties]) -> Option<Growth> {
        // The step that a deferral serves has its own note.
        if !self.emit_when.is_empty() || self.policy.every.is_some() || self.is_deferral {
            return None;
        }
        let message = "No row is final before the input ends, so all are held back.";
        Some(Growth::new(message, missing_watermark(inputs[0], &inputs[0].visible)))
    }
}
