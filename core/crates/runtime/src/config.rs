//! What the host chooses about a run.

use tumblehop_diagnostics::Limits;
use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::physical::PlanOptions;
use tumblehop_windows::DateOrder;
use tumblehop_windows::time::ZoneOffsets;

/// Lengths of time are in microseconds.
#[derive(Clone, Debug, Default)]
pub struct Config {
    pub limits: Limits,
    /// The outputs to compute, by position in the plan. An input rejects rows whether it is read or not.
    pub outputs: Vec<usize>,
    /// Whether outputs keep their rows for `read`.
    pub store: bool,
    /// Whether each commit works out its net changes.
    pub report_changes: bool,
    /// Results of final windows are deleted this far behind the watermark.
    pub retain: Option<i64>,
    /// After this long without a row, an input's watermark moves with the clock.
    pub idle: Option<i64>,
    /// A row this far ahead of the clock is rejected.
    pub max_ahead: Option<i64>,
    pub zones: Option<ZoneOffsets>,
    /// How `CAST` reads a date such as 3/4/2026.
    pub date_order: Option<DateOrder>,
    /// Whether to record a trace. Needs the `trace` feature.
    pub trace: bool,
}

impl Config {
    /// The part that decides the physical plan.
    pub fn plan_options(&self) -> PlanOptions<'_> {
        let Self { store, report_changes, retain, max_ahead, .. } = *self;
        let trace = cfg!(feature = "trace") && self.trace;
        PlanOptions { outputs: &self.outputs, store, report_changes, retain, max_ahead, trace }
    }

    /// For a one-shot query: one output, read once at the end.
    pub fn once(output: usize) -> Self {
        Self { outputs: vec![output], store: true, ..Self::default() }
    }
}
