//! Plain sentences, with the actual numbers, for each step of a run and for whatever is selected.

mod keep;
mod subject;
mod windows;

use tumblehop_data::{Operation, Reason};
use tumblehop_runtime::trace::{Cause, Event, StageEvent};

use crate::frame::Sentence;
use crate::story::{Scene, Story};
use crate::wording::{self, Dial, count, duration, list};
pub use subject::{bar, result, row};

/// One scene at one step, with what happened in it.
struct Telling<'a> {
    story: &'a Story,
    scene: &'a Scene,
    step: usize,
    happenings: Vec<&'a StageEvent>,
}

/// What there is to say before the first step.
pub fn opening(story: &Story) -> Sentence {
    let rows = story.records.iter().map(Vec::len).sum();
    let rest = match rows {
        0 => ". Paste some, or generate them.".into(),
        _ => format!(" yet. Step forward to see the {} come.", count(rows, "row")),
    };
    sentence(None, if rows == 0 { "There are no rows" } else { "No row has arrived" }, rest)
}

/// One sentence for each scene that the step changed, or one that says why it changed none.
pub fn step(story: &Story, position: usize) -> Vec<Sentence> {
    let step = &story.steps[position];
    let lead = match (&step.cause, story.record_at(position)) {
        (_, Some(record)) => story.row_name(record),
        (Cause::Clock, _) => {
            format!("The clock reaches {}", story.clock_dial().read(step.clock.unwrap_or(0)))
        }
        (Cause::End, _) => "The input ends".into(),
        _ => "The script's own rows arrive".into(),
    };
    let tellings = (0..story.scenes.len()).map(|scene| Telling::new(story, scene, position));
    let tellings: Vec<_> = tellings.filter(|telling| !telling.happenings.is_empty()).collect();
    if let Some(rest) = rejection(story, position, &tellings) {
        return vec![sentence(None, &lead, rest)];
    }
    let tell = |telling: &Telling| {
        let rest = match telling.scene.policy() {
            Some(policy) => keep::tell(telling, policy),
            None => windows::tell(telling),
        };
        let about = (story.scenes.len() > 1).then(|| about(telling.scene));
        sentence(about, &lead, rest + ".")
    };
    if tellings.is_empty() {
        vec![sentence(None, &lead, uneventful(story, position))]
    } else {
        tellings.iter().map(tell).collect()
    }
}

fn about(scene: &Scene) -> String {
    scene.name.clone().unwrap_or_else(|| scene.title())
}

/// The lead gets a capital, unless it starts with a name of the user's.
fn sentence(about: Option<String>, lead: &str, rest: String) -> Sentence {
    let lead =
        lead.strip_prefix("row ").map_or_else(|| lead.to_owned(), |number| format!("Row {number}"));
    Sentence { about, lead, rest }
}

fn rejection(story: &Story, position: usize, tellings: &[Telling]) -> Option<String> {
    let step = &story.steps[position];
    let (reason, message) = story.rejection(position)?;
    let Cause::Record { input, operation, .. } = step.cause else { return None };
    let lateness = story.plan.inputs[input]
        .lateness
        .filter(|_| reason == Reason::Late && operation == Operation::Insert);
    let (Some(lateness), Some(watermark)) = (lateness, story.watermark(input, position)) else {
        return Some(format!(" is rejected as {}. {message}", reason.as_str()));
    };
    let windowed = tellings.iter().find(|telling| telling.scene.policy().is_none());
    let dial = windowed.map_or(Dial::covering(watermark, watermark), |telling| telling.scene.dial);
    let mark = windowed.and_then(|telling| Some((telling, telling.scene.mark_born(position)?)));
    let place = mark.map_or_else(String::new, |(telling, mark)| telling.place(mark));
    let (at, newest) = (dial.read(watermark), dial.read(watermark + lateness.interval));
    let consequence = if story.plan.flink {
        "every window that it could be in is final"
    } else {
        "rows before that are rejected"
    };
    let lag = duration(lateness.interval);
    Some(format!(
        "{place} is late: the watermark is at {at}, {lag} behind the newest time so far ({newest}), and {consequence}."
    ))
}

fn uneventful(story: &Story, position: usize) -> String {
    let Cause::Record { input, operation, ref values, .. } = story.steps[position].cause else {
        return ", and no window changes.".into();
    };
    let values: Vec<_> =
        values.iter().map(|value| wording::shortened(&wording::value(value), 30)).take(6).collect();
    let what = match operation {
        _ if !story.scenes.iter().any(|scene| scene.inputs.contains(&input)) => {
            "arrives, and passes through no window"
        }
        Operation::Insert => {
            "changes no window: the query filters it out or holds it back before it gets there"
        }
        _ => "changes no row that a window holds",
    };
    format!(" ({}) {what}.", values.join(", "))
}

impl<'a> Telling<'a> {
    fn new(story: &'a Story, scene: usize, step: usize) -> Self {
        let happenings = story.steps[step].events.iter().filter_map(|event| match event {
            Event::Stage { stage, event: what } if *stage == scene => Some(what),
            _ => None,
        });
        Self { story, scene: &story.scenes[scene], step, happenings: happenings.collect() }
    }

    fn is_record(&self) -> bool {
        matches!(self.story.steps[self.step].cause, Cause::Record { .. })
    }

    /// " (tea, 10:30)".
    fn place(&self, mark: usize) -> String {
        let mark = &self.scene.marks[mark];
        let lane = Some(self.scene.lanes[mark.lane].label()).filter(|label| !label.is_empty());
        let parts: Vec<_> =
            lane.into_iter().chain(mark.time.map(|time| self.scene.dial.read(time))).collect();
        if parts.is_empty() { String::new() } else { format!(" ({})", parts.join(", ")) }
    }

    /// "tea " for a lane with a key, to stand before a noun.
    fn lane(&self, lane: usize) -> String {
        lane_prefix(self.scene, lane)
    }

    fn rows(&self, marks: &[usize]) -> String {
        rows(self.story, self.scene, marks)
    }
}

fn lane_prefix(scene: &Scene, lane: usize) -> String {
    let label = scene.lanes[lane].label();
    if label.is_empty() { label } else { label + " " }
}

/// "row 3", "rows 1, 3 and 4", or "2 rows" if a query made them.
fn rows(story: &Story, scene: &Scene, marks: &[usize]) -> String {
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
