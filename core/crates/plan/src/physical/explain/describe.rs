//! What each operator says about itself. The files beside this one implement it for each family.

use tumblehop_diagnostics::prelude::*;

use super::names::ColumnNames;
use super::simple::Stateless;
use super::windows::TableFunction;
use crate::physical::nodes::Operator;
use crate::physical::properties::PlanProperties;
use crate::physical::specs::EvictionWatermark;

/// The names of the columns around a node.
pub struct Names<'a> {
    /// Of each of its inputs.
    pub inputs: Vec<&'a ColumnNames>,
    pub own: &'a ColumnNames,
}

/// State that grows for as long as rows arrive.
pub struct Growth {
    pub message: String,
    /// What would bound it.
    pub hint: String,
    /// Its place, if that is not the node's.
    pub span: Option<Span>,
}

impl Growth {
    pub fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { message: message.into(), hint: hint.into(), span: None }
    }
}

pub trait Describe {
    /// What it does, in a line.
    fn title(&self, names: &Names) -> String;

    /// What it keeps, and until when.
    fn state(&self, _names: &Names) -> String {
        "none".into()
    }

    /// It is not asked if all its `inputs` are bounded.
    fn growth(&self, _inputs: &[&PlanProperties]) -> Option<Growth> {
        None
    }
}

pub fn describe<R>(operator: &Operator, ask: impl FnOnce(&dyn Describe) -> R) -> R {
    match operator {
        Operator::Source(spec) => ask(&**spec),
        Operator::Series(spec) => ask(spec),
        Operator::Window(spec) => ask(&TableFunction { spec, is_aggregated: false }),
        Operator::WindowAggregate(spec, _) => ask(&TableFunction { spec, is_aggregated: true }),
        Operator::Aggregate(spec) => ask(spec),
        Operator::Fill(spec) => ask(&**spec),
        Operator::Join(spec) => ask(&**spec),
        Operator::AsOfJoin(spec) => ask(&**spec),
        Operator::LookupJoin(spec) => ask(&**spec),
        Operator::Stamp(spec) => ask(&**spec),
        Operator::TemporalFilter(spec) => ask(&**spec),
        Operator::Over(spec) => ask(&**spec),
        Operator::TopN(spec) => ask(&**spec),
        Operator::Retain(spec) => ask(&**spec),
        Operator::Emit(spec) => ask(&**spec),
        other => ask(&Stateless(other)),
    }
}

/// Nothing if `text` is empty.
pub fn clause(words: &str, text: String) -> String {
    if text.is_empty() { text } else { format!("{words} {text}") }
}

/// When state is freed by `eviction`, whose column is a position in `key`.
pub fn until(eviction: Option<EvictionWatermark>, key: &[usize], input: &ColumnNames) -> String {
    match eviction {
        Some(by) => format!(", freed when the watermark passes {}", input.get(key[by.column])),
        None => String::new(),
    }
}

/// When rows are final, if that is as soon as one of `columns` is behind its watermark.
pub fn when_final(columns: &[EvictionWatermark], names: &ColumnNames) -> String {
    if columns.is_empty() {
        return "only when the input ends".into();
    }
    let mut distinct: Vec<&str> = Vec::new();
    for name in columns.iter().map(|by| names.get(by.column)) {
        if !distinct.contains(&name) {
            distinct.push(name);
        }
    }
    format!("when the watermark passes {}", distinct.join(" or "))
}
