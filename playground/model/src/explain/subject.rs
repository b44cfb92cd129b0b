//! Explains a row or a window that was clicked, as things stand at one moment.

use tumblehop_windows::retention::Policy;
use tumblehop_windows::time::MILLISECOND;

use super::context::{lane_prefix, rows};
use super::steps::{self, about, sentence};
use crate::frame::Sentence;
use crate::links::Linked;
use crate::trace_index::{RemovalCause, StageHistory, TraceIndex};
use crate::view::RecordId;
use crate::wording::{count, duration, list};

/// What happened when it arrived, and what has become of it since.
pub fn row(trace_index: &TraceIndex, record: RecordId, steps_done: usize) -> Vec<Sentence> {
    let Some(step) = trace_index.step_of(record) else { return Vec::new() };
    let mut sentences = steps::step(trace_index, step);
    if step >= steps_done {
        for sentence in &mut sentences {
            sentence.rest.pop();
            sentence.rest += ". It has not arrived yet: this is what will happen.";
        }
        return sentences;
    }
    for stage in &trace_index.stages {
        let about = Some(about(stage));
        let own = sentences
            .iter_mut()
            .find(|sentence| sentence.about.is_none() || sentence.about == about);
        let since =
            stage.mark_added_at(step).and_then(|mark| since(trace_index, stage, mark, steps_done));
        if let Some((sentence, since)) = own.zip(since) {
            sentence.rest += &since;
        }
    }
    sentences
}

fn since(
    trace_index: &TraceIndex,
    stage: &StageHistory,
    mark: usize,
    steps_done: usize,
) -> Option<String> {
    let Some((step, removal)) = stage.marks[mark].removal(steps_done) else {
        let (then, now) =
            (stage.bars_of(mark, stage.marks[mark].added_at + 1), stage.bars_of(mark, steps_done));
        let windows = list(now.iter().map(|&bar| stage.time_style.window(stage.bars[bar].window)));
        return (then != now).then(|| format!(" Its session is now {windows}."));
    };
    let cause = cause(trace_index, step);
    Some(match removal {
        RemovalCause::Evicted => format!(" It was evicted when {cause}."),
        RemovalCause::Deleted => format!(" It was taken out when {cause}."),
        RemovalCause::Replaced => format!(" It was updated when {cause}."),
    })
}

/// "row 8 arrived".
fn cause(trace_index: &TraceIndex, step: usize) -> String {
    match (trace_index.record_at(step), trace_index.steps[step].clock) {
        (Some(record), _) => format!("{} arrived", trace_index.row_name(record)),
        (None, Some(clock)) if step + 1 < trace_index.steps.len() => {
            format!("the clock reached {}", trace_index.clock_time_style().format(clock))
        }
        _ => "the input ended".into(),
    }
}

pub fn bar(
    trace_index: &TraceIndex,
    stage: usize,
    position: usize,
    steps_done: usize,
) -> Option<Sentence> {
    let stage = trace_index.stages.get(stage)?;
    let (bar, time_style) = (stage.bars.get(position)?, stage.time_style);
    let members: Vec<_> = stage.members(position, steps_done).collect();
    let (held, lane) = (rows(trace_index, stage, &members), lane_prefix(stage, bar.lane));
    let (start, end) = (time_style.format(bar.window.start), time_style.format(bar.window.end));
    let about = (trace_index.stages.len() > 1).then(|| about(stage));

    if let Some(policy) = stage.policy() {
        let rest = match (bar.removed.filter(|&step| step < steps_done), policy) {
            (Some(step), _) => {
                format!(" held {held}, and was emptied when {}.", cause(trace_index, step))
            }
            (None, Policy::EveryRows { count }) => {
                format!(" holds {held}, and empties when an insert finds {count} there.")
            }
            (None, _) => format!(" holds {held}, and empties when the clock reaches {end}."),
        };
        return Some(sentence(about, &format!("The {lane}batch from {start}"), rest));
    }
    let (noun, bounds) = match (stage.gap(), stage.reached_max_duration(bar.window)) {
        (_, Some(longest)) => (
            "session",
            format!(
                "it starts at its first row, {start}, and ends at its maximum duration, {} later",
                duration(longest)
            ),
        ),
        (Some(gap), _) => {
            let last = time_style.format(bar.window.end - gap);
            (
                "session",
                format!(
                    "it starts at its first row, {start}, and ends {} after its last, {last}",
                    duration(gap)
                ),
            )
        }
        (None, _) => ("window", format!("a row at {start} is in it, and one at {end} is not")),
    };
    let state = match bar.final_at.filter(|&step| step < steps_done) {
        _ if !trace_index.has_finality => String::new(),
        Some(step) => format!(" It became final when {}.", cause(trace_index, step)),
        None if stage
            .inputs
            .iter()
            .all(|&input| trace_index.plan.inputs[input].watermark.is_none()) =>
        {
            " With no watermark, it stays open until the input ends.".into()
        }
        None => {
            let inputs = stage.inputs.iter().map(|&input| &trace_index.plan.inputs[input]);
            let strategies = inputs.filter_map(|input| input.watermark.as_ref());
            let allowed = strategies.map(|strategy| strategy.allowed_lateness).max().unwrap_or(0);
            let margin = if trace_index.plan.flink { MILLISECOND } else { 0 };
            let closing = bar.window.end + allowed - margin;
            format!(" It stays open until the watermark reaches {}.", time_style.format(closing))
        }
    };
    let lead = format!("The {lane}{noun} {}", time_style.window(bar.window));
    Some(sentence(about, &lead, format!(" holds {held}: {bounds}.{state}")))
}

/// A result row is explained by its window, or else by the records that it comes from.
pub fn result(trace_index: &TraceIndex, linked: &Linked, steps_done: usize) -> Sentence {
    let window = linked
        .bars
        .iter()
        .min()
        .and_then(|&(stage, position)| bar(trace_index, stage, position, steps_done));
    window.unwrap_or_else(|| {
        let mut records: Vec<_> = linked.records.iter().copied().collect();
        records.sort_unstable_by_key(|record| (record.input, record.position));
        let sources = match records.len() {
            0 => "no row that can be told from its columns".into(),
            1..=5 => list(records.into_iter().map(|record| trace_index.row_name(record))),
            many => count(many, "row"),
        };
        sentence(None, "This result", format!(" comes from {sources}."))
    })
}
