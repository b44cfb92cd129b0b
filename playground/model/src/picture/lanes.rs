//! Which of a stage's lanes are drawn: a page of those that match the search, and the one being explained.

use tumblehop_runtime::trace::{Event, StageEvent};

use super::context::{LANES, StageContext};
use crate::links::Linked;
use crate::trace_index::StageHistory;
use crate::view::{Subject, View};
use crate::wording::{count, number, shortened};

/// A lane, and the time in it that matters, if any does.
pub(super) type LanePosition = (usize, Option<i64>);

pub(super) struct LanePage {
    /// The lanes that match the search, with any that is exactly what was asked for first.
    pub matching: Vec<usize>,
    first: usize,
}

impl LanePage {
    pub fn new(stage: &StageHistory, view: &View) -> Self {
        let search = view.key_search.trim().to_lowercase();
        let mut matching: Vec<_> = (0..stage.lanes.len()).collect();
        if !search.is_empty() && !stage.lane_columns.is_empty() {
            let label = |lane: usize| stage.lanes[lane].label().to_lowercase();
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
    pub fn note(&self, stage: &StageHistory, view: &View, has_more: bool) -> Option<String> {
        let (shown, all) = (self.lanes().len(), count(stage.lanes.len(), "lane"));
        let (search, matching) = (shortened(view.key_search.trim(), 30), self.matching.len());
        let range = format!("Showing {} to {}", number(self.first + 1), number(self.first + shown));
        let note = match matching {
            _ if shown == stage.lanes.len() => return None,
            _ if matching == stage.lanes.len() => format!("{range} of {all}"),
            0 => return Some(format!("None of the {all} has “{search}” in its key")),
            _ if shown == matching => format!("Showing the {shown} of {all} with “{search}”"),
            _ => format!("{range} of the {} with “{search}”", count(matching, "lane")),
        };
        Some(note + if has_more { ", and the one that is explained" } else { "" })
    }
}

/// Where in this stage the thing is that the sentence describes: the selection, or else the step.
pub(super) fn explained(context: StageContext, view: &View) -> Option<LanePosition> {
    if let Some(selection) = context.run.selection {
        let bar = selection.bars.iter().filter(|(stage, _)| *stage == context.position).min();
        let bar = bar.map(|&(_, bar)| &context.stage.bars[bar]);
        return of_record(context, selection).or(bar.map(|bar| (bar.lane, Some(bar.window.start))));
    }
    let step = context.run.latest.clone().last().filter(|_| !view.has_chosen_lanes)?;
    let trace_index = context.run.trace_index;
    let changed = trace_index.steps[step].events.iter().find_map(|event| match event {
        Event::Stage { stage: source, event: what } if *source == context.position => match *what {
            StageEvent::Evicted { lane, .. } => Some((lane, trace_index.steps[step].clock)),
            StageEvent::Removed { row } => Some(of_mark(context, row)),
            _ => None,
        },
        _ => None,
    });
    context.stage.mark_added_at(step).map(|mark| of_mark(context, mark)).or(changed)
}

/// The lane of the row whose line the pointer is over in the editor.
pub(super) fn pointed_at(context: StageContext, view: &View) -> Option<usize> {
    let is_in_editor = matches!(view.hovered, Some(Subject::TextOffset { .. }));
    of_record(context, context.run.linked).filter(|_| is_in_editor).map(|(lane, _)| lane)
}

fn of_record(context: StageContext, linked: &Linked) -> Option<LanePosition> {
    let step = context.run.trace_index.step_of(linked.only_record()?)?;
    Some(of_mark(context, context.stage.mark_added_at(step)?))
}

fn of_mark(context: StageContext, mark: usize) -> LanePosition {
    (context.stage.marks[mark].lane, context.stage.marks[mark].time)
}
