//! The sentences for one step of a run: what arrived, and what each stage did with it.

use tumblehop_data::{Operation, Reason};
use tumblehop_runtime::trace::Cause;

use super::context::Telling;
use super::{keep, windows};
use crate::frame::Sentence;
use crate::story::{Scene, Story};
use crate::wording::{self, Dial, count, duration};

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

pub(super) fn about(scene: &Scene) -> String {
    scene.name.clone().unwrap_or_else(|| scene.title())
}

/// The lead gets a capital, unless it starts with a name of the user's.
pub(super) fn sentence(about: Option<String>, lead: &str, rest: String) -> Sentence {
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
