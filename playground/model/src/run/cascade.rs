//! Windows of windows: which windows of one table function are rows in the windows of another.

use tumblehop_diagnostics::Span;
use tumblehop_plan::Relation;
use tumblehop_windows::time::MILLISECOND;

use super::lineage::{Lineage, Origin};
use crate::story::{Bar, Story};

/// A scene whose time column is a bound of another scene's windows.
pub struct Cascade {
    pub inner: usize,
    pub outer: usize,
    /// The time at which an inner window is a row of the outer scene.
    time_of: fn(&Bar) -> i64,
    /// The positions, inner and outer, of each lane column that both have.
    shared: Vec<(usize, usize)>,
}

impl Cascade {
    /// In the plan's order, so that one which feeds another comes before it.
    pub fn all(story: &Story) -> Vec<Self> {
        let mut all = Vec::new();
        for node in &story.plan.nodes {
            let Relation::Window { from, time, .. } = node.relation else { continue };
            let Some(outer) = story.scenes.iter().position(|it| it.span == node.span) else {
                continue;
            };
            let lineage = Lineage::of(&story.plan, from);
            for (inner, scene) in story.scenes.iter().enumerate() {
                let Some(time_of) = bound_among(&lineage.0[time], scene.span) else { continue };
                let outer_lane = |name: &String| {
                    let column = lineage.column_from(&Origin::Through(scene.span, name.clone()))?;
                    let name = &node.columns[column].name;
                    story.scenes[outer].lane_columns.iter().position(|other| other == name)
                };
                let lanes = scene.lane_columns.iter().enumerate();
                let shared = lanes.filter_map(|(at, name)| Some((at, outer_lane(name)?))).collect();
                all.push(Self { inner, outer, time_of, shared });
            }
        }
        all
    }

    /// The outer bars that hold an inner bar's row, once `done` steps have happened.
    pub fn outer_bars(&self, story: &Story, inner: usize, done: usize) -> Vec<usize> {
        let bars = 0..story.scenes[self.outer].bars.len();
        bars.filter(|&outer| self.feeds(story, inner, outer, done)).collect()
    }

    /// The inner bars whose rows an outer bar holds.
    pub fn inner_bars(&self, story: &Story, outer: usize, done: usize) -> Vec<usize> {
        let bars = 0..story.scenes[self.inner].bars.len();
        bars.filter(|&inner| self.feeds(story, inner, outer, done)).collect()
    }

    fn feeds(&self, story: &Story, inner: usize, outer: usize, done: usize) -> bool {
        let (inner_scene, outer_scene) = (&story.scenes[self.inner], &story.scenes[self.outer]);
        let (inner, outer) = (&inner_scene.bars[inner], &outer_scene.bars[outer]);
        let time = (self.time_of)(inner);
        let agrees = |&(a, b): &(usize, usize)| {
            inner_scene.lanes[inner.lane].key[a] == outer_scene.lanes[outer.lane].key[b]
        };
        // A query between the two may have filtered the row out.
        let is_held = |&mark: &usize| outer_scene.marks[mark].is_held(done);
        outer.window.contains(time)
            && inner.exists(done)
            && outer.exists(done)
            && self.shared.iter().all(agrees)
            && outer_scene.marks_between(outer.lane, time, time).iter().any(is_held)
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
