//! Windows of windows: which windows of one table function are rows in the windows of another.

use tumblehop_diagnostics::Span;
use tumblehop_plan::Relation;
use tumblehop_windows::time::MILLISECOND;

use super::lineage::{Lineage, Origin};
use crate::trace_index::{Bar, TraceIndex};

/// A stage whose time column is a bound of another stage's windows.
pub struct Cascade {
    pub inner: usize,
    pub outer: usize,
    /// The time at which an inner window is a row of the outer stage.
    time_of: fn(&Bar) -> i64,
    /// The positions, inner and outer, of each lane column that both have.
    shared: Vec<(usize, usize)>,
}

impl Cascade {
    /// In the plan's order, so that one which feeds another comes before it.
    pub fn all(trace_index: &TraceIndex) -> Vec<Self> {
        let mut all = Vec::new();
        for node in &trace_index.plan.nodes {
            let Relation::Window { from, time, .. } = node.relation else { continue };
            let Some(outer) = trace_index.stages.iter().position(|it| it.span == node.span) else {
                continue;
            };
            let lineage = Lineage::of(&trace_index.plan, from);
            for (inner, stage) in trace_index.stages.iter().enumerate() {
                let Some(time_of) = bound_among(&lineage.0[time], stage.span) else { continue };
                let outer_lane = |name: &String| {
                    let column = lineage.column_from(&Origin::Through(stage.span, name.clone()))?;
                    let name = &node.columns[column].name;
                    trace_index.stages[outer].lane_columns.iter().position(|other| other == name)
                };
                let lanes = stage.lane_columns.iter().enumerate();
                let shared = lanes.filter_map(|(at, name)| Some((at, outer_lane(name)?))).collect();
                all.push(Self { inner, outer, time_of, shared });
            }
        }
        all
    }

    /// The outer bars that hold an inner bar's row, once `steps_done` steps have happened.
    pub fn outer_bars(
        &self,
        trace_index: &TraceIndex,
        inner: usize,
        steps_done: usize,
    ) -> Vec<usize> {
        let bars = 0..trace_index.stages[self.outer].bars.len();
        bars.filter(|&outer| self.feeds(trace_index, inner, outer, steps_done)).collect()
    }

    /// The inner bars whose rows an outer bar holds.
    pub fn inner_bars(
        &self,
        trace_index: &TraceIndex,
        outer: usize,
        steps_done: usize,
    ) -> Vec<usize> {
        let bars = 0..trace_index.stages[self.inner].bars.len();
        bars.filter(|&inner| self.feeds(trace_index, inner, outer, steps_done)).collect()
    }

    fn feeds(
        &self,
        trace_index: &TraceIndex,
        inner: usize,
        outer: usize,
        steps_done: usize,
    ) -> bool {
        let (inner_stage, outer_stage) =
            (&trace_index.stages[self.inner], &trace_index.stages[self.outer]);
        let (inner, outer) = (&inner_stage.bars[inner], &outer_stage.bars[outer]);
        let time = (self.time_of)(inner);
        let agrees = |&(a, b): &(usize, usize)| {
            inner_stage.lanes[inner.lane].key[a] == outer_stage.lanes[outer.lane].key[b]
        };
        // A query between the two may have filtered the row out.
        let is_held = |&mark: &usize| outer_stage.marks[mark].is_held(steps_done);
        outer.window.contains(time)
            && inner.exists(steps_done)
            && outer.exists(steps_done)
            && self.shared.iter().all(agrees)
            && outer_stage.marks_between(outer.lane, time, time).iter().any(is_held)
    }
}

/// Reads the bound, of the table function at `span`, that a column with these origins holds.
fn bound_among(origins: &[Origin], span: Span) -> Option<fn(&Bar) -> i64> {
    origins.iter().find_map(|origin| -> Option<fn(&Bar) -> i64> {
        match *origin {
            Origin::Start(of) if of == span => Some(|bar| bar.window.start),
            Origin::End(of) if of == span => Some(|bar| bar.window.end),
            Origin::Time(of) if of == span => Some(|bar| bar.window.end - MILLISECOND),
            _ => None,
        }
    })
}
