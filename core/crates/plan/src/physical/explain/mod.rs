//! The physical plan in words that a user can act on. The wording is no stable format.

mod names;
mod titles;

use core::fmt;

use names::ColumnNames;
use tumblehop_data::print::duration;
use tumblehop_diagnostics::SettingNames;
use tumblehop_diagnostics::prelude::*;

use super::nodes::{Operator, PhysicalNode, PhysicalPlan, SinkSpec};
use super::properties::PlanProperties;
use super::specs::{EvictionWatermark, LateInserts, SourceSpec};
use super::state::{node_growth, sink_growth};
use crate::logical::{Plan, Windowing};

/// A node or an output. Steps are numbered from 1, in the order of [`steps`].
#[derive(Clone, Debug, PartialEq)]
pub struct Step {
    pub title: String,
    /// The numbers of the steps that it reads.
    pub reads: Vec<usize>,
    /// The columns under which a delete and an insert are an update.
    pub key: String,
    pub watermark: String,
    /// When its rows can no longer change.
    pub finality: String,
    pub state: String,
    /// Set if its state grows for as long as rows arrive. The hint says what would bound it.
    pub growth: Option<Diagnostic>,
    pub is_per_record: bool,
    pub span: Span,
}

/// As numbered paragraphs.
pub fn to_text(steps: &[Step]) -> String {
    let numbered = steps.iter().zip(1usize..);
    numbered.map(|(step, number)| format!("{number}. {step}")).collect::<Vec<_>>().join("\n")
}

/// The nodes, and then the outputs.
pub fn steps(logical: &Plan, physical: &PhysicalPlan, settings: SettingNames) -> Vec<Step> {
    let names = ColumnNames::of_all(logical, physical);
    let mut steps = Vec::new();
    for (node, own) in physical.nodes.iter().zip(&names) {
        let input = node.inputs.first().map_or(own, |&input| &names[input]);
        let mut step =
            Step::new(titles::title(node, &names), &node.inputs, &node.properties, own, node.span);
        step.state = state(node, input);
        (step.growth, step.is_per_record) = (node_growth(physical, node), node.is_per_record);
        match &node.operator {
            Operator::Source(spec) => step.watermark = source_watermark(spec),
            Operator::EmitFinal { emit_when, .. } => {
                step.finality =
                    format!("{}; rows are held back until then", when_final(emit_when, own));
            }
            _ => {}
        }
        steps.push(step);
    }
    for sink in &physical.sinks {
        let SinkSpec { name, properties, .. } = sink;
        let mut own = names[properties.node].clone();
        own.rename(&properties.visible, &sink.columns);
        let mut step =
            Step::new(format!("Output {name}"), &[properties.node], properties, &own, sink.span);
        step.state = sink_state(sink).into();
        // A one-shot query reports no changes, and its rows are the result that was asked for.
        if sink.reports_changes {
            step.growth = sink_growth(sink, settings);
        }
        steps.push(step);
    }
    steps
}

impl Step {
    /// With all that `properties` tell.
    fn new(
        title: String,
        inputs: &[usize],
        properties: &PlanProperties,
        names: &ColumnNames,
        span: Span,
    ) -> Self {
        let key = match properties.key.as_deref() {
            Some([]) => "none is needed: there is one row".into(),
            Some(key) => names.list(key),
            None if properties.retracts => "none, so a change is a delete and an insert".into(),
            None => "none; rows are only inserted".into(),
        };
        let has_watermark = |&column: &usize| properties.columns[column].watermark.is_some();
        let with_watermark: Vec<usize> = (0..properties.width()).filter(has_watermark).collect();
        let watermark = if with_watermark.is_empty() {
            "none".into()
        } else {
            format!("on {}", names.list(&with_watermark))
        };
        let finality = if properties.retracts {
            when_final(&properties.finality(), names)
        } else {
            "at once: no row is ever retracted".into()
        };
        let reads = inputs.iter().map(|input| input + 1).collect();
        Self {
            title,
            reads,
            key,
            watermark,
            finality,
            state: String::new(),
            growth: None,
            is_per_record: false,
            span,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Self { title, key, watermark, finality, state, .. } = self;
        f.write_str(title)?;
        for (position, number) in self.reads.iter().enumerate() {
            write!(f, "{}{number}", if position == 0 { ", from " } else { " and " })?;
        }
        writeln!(
            f,
            "\n   key: {key}\n   watermark: {watermark}\n   final: {finality}\n   state: {state}"
        )?;
        if let Some(growth) = &self.growth {
            writeln!(f, "   grows: {} {}", growth.message(), growth.hint().unwrap_or_default())?;
        }
        if self.is_per_record {
            writeln!(f, "   speed: takes one record at a time")?;
        }
        Ok(())
    }
}

fn when_final(by: &[EvictionWatermark], names: &ColumnNames) -> String {
    match by.first() {
        Some(by) => format!("when the watermark passes {}", names.get(by.column)),
        None => "only when the input ends".into(),
    }
}

fn source_watermark(spec: &SourceSpec) -> String {
    let Some(lateness) = spec.input.lateness else {
        return "none; declare one with LATENESS on the time column".into();
    };
    let (column, delay) = (&spec.input.columns[lateness.column].name, duration(lateness.interval));
    let late = match spec.late_inserts {
        LateInserts::Reject => "a row behind it is rejected as late",
        LateInserts::Admit => "a row is late only if all its windows are final",
    };
    format!("on {column}, {delay} behind its latest value; {late}")
}

/// `input` names the columns of its first input.
fn state(node: &PhysicalNode, input: &ColumnNames) -> String {
    const UNTIL_FINAL: &str = ", freed when it is final";
    let until = |eviction: Option<EvictionWatermark>, key: &[usize]| match eviction {
        Some(by) => format!(", freed when the watermark passes {}", input.get(key[by.column])),
        None => String::new(),
    };
    match &node.operator {
        Operator::Source(spec) if spec.stores_rows => "the current row of each key".into(),
        Operator::Window(window) | Operator::WindowAggregate(window, _) => {
            let kept = match (window.windowing, &node.operator) {
                (Windowing::Fixed(_), Operator::Window(_)) => return "none".into(),
                (Windowing::Fixed(_), _) => "the aggregates of each window",
                (Windowing::Session(_), _) if window.session_rows.is_some() => {
                    "the rows of each session"
                }
                (Windowing::Session(_), _) => "the aggregates of each session",
            };
            format!("{kept}{}", if window.watermarks.is_some() { UNTIL_FINAL } else { "" })
        }
        Operator::Aggregate(spec) => {
            format!("the aggregates of each group{}", until(spec.eviction, &spec.keys))
        }
        Operator::Join(spec) => {
            format!("the rows of both sides{}", until(spec.eviction, &spec.sides[0].keys))
        }
        Operator::Over { spec, .. } => {
            let rows = spec.most_rows.map_or("the rows".into(), |most| format!("the top {most}"));
            format!("{rows} of each partition{}", until(spec.eviction, &spec.partition))
        }
        Operator::Retain(_) => "the rows in the window".into(),
        Operator::EmitFinal { .. } => "the rows that are not final yet".into(),
        _ => "none".into(),
    }
}

fn sink_state(sink: &SinkSpec) -> &'static str {
    match (sink.stores_rows, &sink.retention) {
        (_, Some(_)) => "its rows, until their retention ends",
        (true, None) => "its rows, to be read",
        (false, None) => "none",
    }
}
