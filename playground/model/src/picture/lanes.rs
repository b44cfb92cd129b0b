//! Which of a scene's lanes are drawn: a page of those that match the search, and the one being explained.

use tumblehop_runtime::trace::{Event, StageEvent};

use super::context::{Act, LANES};
use crate::links::Linked;
use crate::story::Scene;
use crate::view::{Subject, View};
use crate::wording::{count, number, shortened};

/// A lane, and the time in it that matters, if any does.
pub(super) type Spot = (usize, Option<i64>);

pub(super) struct LanePage {
    /// The lanes that match the search, with any that is exactly what was asked for first.
    pub matching: Vec<usize>,
    first: usize,
}

impl LanePage {
    pub fn new(scene: &Scene, view: &View) -> Self {
        let search = view.key_search.trim().to_lowercase();
        let mut matching: Vec<_> = (0..scene.lanes.len()).collect();
        if !search.is_empty() && !scene.lane_columns.is_empty() {
            let label = |lane: usize| scene.lanes[lane].label().to_lowercase();
            matching.retain(|&lane| label(lane).contains(&search));
            if let Some(exact) = matching.iter().position(|&lane| label(lane) == search) {
                matching[..=exact].rotate_right(1);
            }
        }
        let first = if view.first_lane < matching.len() { view.first_lane } else { 0 };
        Self { matching, first }
    }

    pub fn lanes(&self) -> &[usize] {
        &self.matching[self.first..self.matching.len().min(self.first + LANES)]
    }

    /// Says what is left out. `has_more` is whether a lane from another page is drawn as well.
    pub fn note(&self, scene: &Scene, view: &View, has_more: bool) -> Option<String> {
        let (shown, all) = (self.lanes().len(), count(scene.lanes.len(), "lane"));
        let (search, matching) = (shortened(view.key_search.trim(), 30), self.matching.len());
        let range = format!("Showing {} to {}", number(self.first + 1), number(self.first + shown));
        let note = match matching {
            _ if shown == scene.lanes.len() => return None,
            _ if matching == scene.lanes.len() => format!("{range} of {all}"),
            0 => return Some(format!("None of the {all} has “{search}” in its key")),
            _ if shown == matching => format!("Showing the {shown} of {all} with “{search}”"),
            _ => format!("{range} of the {} with “{search}”", count(matching, "lane")),
        };
        Some(note + if has_more { ", and the one that is explained" } else { "" })
    }
}

/// Where in this scene the thing is that the sentence describes: the selection, or else the step.
pub(super) fn explained(act: Act, view: &View) -> Option<Spot> {
    if let Some(selection) = act.still.selection {
        let bar = selection.bars.iter().filter(|(scene, _)| *scene == act.position).min();
        let bar = bar.map(|&(_, bar)| &act.scene.bars[bar]);
        return of_record(act, selection).or(bar.map(|bar| (bar.lane, Some(bar.window.start))));
    }
    let step = act.still.latest.clone().last().filter(|_| !view.has_chosen_lanes)?;
    let story = act.still.story;
    let changed = story.steps[step].events.iter().find_map(|event| match event {
        Event::Stage { stage, event: what } if *stage == act.position => match *what {
            StageEvent::Evicted { lane, .. } => Some((lane, story.steps[step].clock)),
            StageEvent::Removed { row } => Some(of_mark(act, row)),
            _ => None,
        },
        _ => None,
    });
    act.scene.mark_born(step).map(|mark| of_mark(act, mark)).or(changed)
}

/// The lane of the row whose line the pointer is over in the editor.
pub(super) fn pointed_at(act: Act, view: &View) -> Option<usize> {
    let is_in_editor = matches!(view.hovered, Some(Subject::Place { .. }));
    of_record(act, act.still.linked).filter(|_| is_in_editor).map(|(lane, _)| lane)
}

fn of_record(act: Act, linked: &Linked) -> Option<Spot> {
    let step = act.still.story.step_of(linked.only_record()?)?;
    Some(of_mark(act, act.scene.mark_born(step)?))
}

fn of_mark(act: Act, mark: usize) -> Spot {
    (act.scene.marks[mark].lane, act.scene.marks[mark].time)
}
