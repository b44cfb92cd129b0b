//! The events of one stage at one step, and the phrases for rows and lanes that all sentences use.

use tumblehop_runtime::trace::{Cause, Event, StageEvent};

use crate::story::{Scene, Story};
use crate::wording::{self, count, list};

/// One scene at one step, with what happened in it.
pub struct Telling<'a> {
    pub story: &'a Story,
    pub scene: &'a Scene,
    pub step: usize,
    pub happenings: Vec<&'a StageEvent>,
}

impl<'a> Telling<'a> {
    pub fn new(story: &'a Story, scene: usize, step: usize) -> Self {
        let happenings = story.steps[step].events.iter().filter_map(|event| match event {
            Event::Stage { stage, event: what } if *stage == scene => Some(what),
            _ => None,
        });
        Self { story, scene: &story.scenes[scene], step, happenings: happenings.collect() }
    }

    pub fn is_record(&self) -> bool {
        matches!(self.story.steps[self.step].cause, Cause::Record { .. })
    }

    /// " (tea, 10:30)".
    pub fn place(&self, mark: usize) -> String {
        let mark = &self.scene.marks[mark];
        let lane = Some(self.scene.lanes[mark.lane].label()).filter(|label| !label.is_empty());
        let parts: Vec<_> =
            lane.into_iter().chain(mark.time.map(|time| self.scene.dial.read(time))).collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    }

    /// "tea " for a lane with a key, to stand before a noun.
    pub fn lane(&self, lane: usize) -> String {
        lane_prefix(self.scene, lane)
    }

    pub fn rows(&self, marks: &[usize]) -> String {
        rows(self.story, self.scene, marks)
    }
}

pub fn lane_prefix(scene: &Scene, lane: usize) -> String {
    let label = scene.lanes[lane].label();
    if label.is_empty() { label } else { label + " " }
}

/// "row 3", "rows 1, 3 and 4", or "2 rows" if a query made them.
pub fn rows(story: &Story, scene: &Scene, marks: &[usize]) -> String {
    let records: Option<Vec<_>> =
        marks.iter().map(|&mark| story.record_of(&scene.marks[mark])).collect();
    match records.as_deref() {
        None | Some([]) => count(marks.len(), "row"),
        Some(&[only]) => story.row_name(only),
        Some(records) => {
            format!("rows {}", list(records.iter().map(|it| wording::number(it.position + 1))))
        }
    }
}
