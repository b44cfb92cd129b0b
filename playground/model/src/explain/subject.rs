//! Explains a row or a window that was clicked, as things stand at one moment.

use tumblehop_windows::retention::Policy;
use tumblehop_windows::time::MILLISECOND;

use super::context::{lane_prefix, rows};
use super::steps::{self, about, sentence};
use crate::frame::Sentence;
use crate::links::Linked;
use crate::story::{Exit, Scene, Story};
use crate::view::RecordId;
use crate::wording::{count, duration, list};

/// What happened when it arrived, and what has become of it since.
pub fn row(story: &Story, record: RecordId, done: usize) -> Vec<Sentence> {
    let Some(step) = story.step_of(record) else { return Vec::new() };
    let mut sentences = steps::step(story, step);
    if step >= done {
        for sentence in &mut sentences {
            sentence.rest.pop();
            sentence.rest += ". It has not arrived yet: this is what will happen.";
        }
        return sentences;
    }
    for scene in &story.scenes {
        let about = Some(about(scene));
        let own = sentences
            .iter_mut()
            .find(|sentence| sentence.about.is_none() || sentence.about == about);
        let since = scene.mark_born(step).and_then(|mark| since(story, scene, mark, done));
        if let Some((sentence, since)) = own.zip(since) {
            sentence.rest += &since;
        }
    }
    sentences
}

fn since(story: &Story, scene: &Scene, mark: usize, done: usize) -> Option<String> {
    let Some((step, exit)) = scene.marks[mark].exit(done) else {
        let (then, now) =
            (scene.bars_of(mark, scene.marks[mark].born + 1), scene.bars_of(mark, done));
        let windows = list(now.iter().map(|&bar| scene.dial.window(scene.bars[bar].window)));
        return (then != now).then(|| format!(" Its session is now {windows}."));
    };
    let cause = cause(story, step);
    Some(match exit {
        Exit::Evicted => format!(" It was evicted when {cause}."),
        Exit::Deleted => format!(" It was taken out when {cause}."),
        Exit::Replaced => format!(" It was updated when {cause}."),
    })
}

/// "row 8 arrived".
fn cause(story: &Story, step: usize) -> String {
    match (story.record_at(step), story.steps[step].clock) {
        (Some(record), _) => format!("{} arrived", story.row_name(record)),
        (None, Some(clock)) if step + 1 < story.steps.len() => {
            format!("the clock reached {}", story.clock_dial().read(clock))
        }
        _ => "the input ended".into(),
    }
}

pub fn bar(story: &Story, scene: usize, position: usize, done: usize) -> Option<Sentence> {
    let scene = story.scenes.get(scene)?;
    let (bar, dial) = (scene.bars.get(position)?, scene.dial);
    let members: Vec<_> = scene.members(position, done).collect();
    let (held, lane) = (rows(story, scene, &members), lane_prefix(scene, bar.lane));
    let (start, end) = (dial.read(bar.window.start), dial.read(bar.window.end));
    let about = (story.scenes.len() > 1).then(|| about(scene));

    if let Some(policy) = scene.policy() {
        let rest = match (bar.gone.filter(|&step| step < done), policy) {
            (Some(step), _) => {
                format!(" held {held}, and was emptied when {}.", cause(story, step))
            }
            (None, Policy::EveryRows { count }) => {
                format!(" holds {held}, and empties when an insert finds {count} there.")
            }
            (None, _) => format!(" holds {held}, and empties when the clock reaches {end}."),
        };
        return Some(sentence(about, &format!("The {lane}batch from {start}"), rest));
    }
    let (noun, bounds) = match scene.gap() {
        Some(gap) => {
            let last = dial.read(bar.window.end - gap);
            (
                "session",
                format!(
                    "it starts at its first row, {start}, and ends {} after its last, {last}",
                    duration(gap)
                ),
            )
        }
        None => ("window", format!("a row at {start} is in it, and one at {end} is not")),
    };
    let state = match bar.final_at.filter(|&step| step < done) {
        _ if !story.has_finality => String::new(),
        Some(step) => format!(" It became final when {}.", cause(story, step)),
        None if scene.inputs.iter().all(|&input| story.plan.inputs[input].lateness.is_none()) => {
            " With no watermark, it stays open until the input ends.".into()
        }
        None => {
            let closing = bar.window.end - if story.plan.flink { MILLISECOND } else { 0 };
            format!(" It stays open until the watermark reaches {}.", dial.read(closing))
        }
    };
    let lead = format!("The {lane}{noun} {}", dial.window(bar.window));
    Some(sentence(about, &lead, format!(" holds {held}: {bounds}.{state}")))
}

/// A result row is explained by its window, or else by the records that it comes from.
pub fn result(story: &Story, linked: &Linked, done: usize) -> Sentence {
    let window =
        linked.bars.iter().min().and_then(|&(scene, position)| bar(story, scene, position, done));
    window.unwrap_or_else(|| {
        let mut records: Vec<_> = linked.records.iter().copied().collect();
        records.sort_unstable_by_key(|record| (record.input, record.position));
        let sources = match records.len() {
            0 => "no row that can be told from its columns".into(),
            1..=5 => list(records.into_iter().map(|record| story.row_name(record))),
            many => count(many, "row"),
        };
        sentence(None, "This result", format!(" comes from {sources}."))
    })
}
