//! Builds the part of a frame that depends on the view: picture, sentences, table, chart and plan.

use std::rc::Rc;

use tumblehop_diagnostics::Diagnostic;

use super::plan::PlanCache;
use super::showing::Showing;
use super::tables::{self, Listing};
use crate::document::Side;
use crate::explain;
use crate::frame::{Chart, MarkKind, Playback, Sentence, Shown, TextMark};
use crate::links::Linked;
use crate::picture::chart;
use crate::run::Run;
use crate::view::{RecordId, Subject, Tab, View};

/// The most lines of one kind that are marked in the editor.
const MOST_MARKS: usize = 500;

/// What is too slow to compute again for every hover and scroll. It is valid for one set of runs.
#[derive(Default)]
pub struct RenderCache {
    /// Set while the Result tab is shown.
    listing: Option<Listing>,
    plans: PlanCache,
}

pub fn render(
    showing: &mut Showing,
    cache: &mut RenderCache,
    view: &View,
) -> Result<Shown, Diagnostic> {
    showing.go_to(view)?;
    let kept = cache.listing.take();
    cache.listing = Listing::new(showing, view, kept);
    let (outputs, selected) = (showing.outputs(), showing.resolve(view.selected));
    let output = showing.output(view);
    let linked = showing.linked(showing.resolve(view.hovered).or(selected), output);
    let results = output.map(|(side, _)| &linked[side as usize]);
    let rejected = tables::rejected_steps(showing, output.map_or(Side::A, |(side, _)| side));
    let plan = match output {
        Some(output @ (side, _)) if view.tab == Tab::Plan => {
            let output = showing.output_id(output);
            Some(cache.plans.steps(&showing.runs[side as usize].job, output)?)
        }
        _ => None,
    };
    Ok(Shown {
        plan,
        playback: Playback {
            stop: showing.stop,
            last: showing.stops.len() - 1,
            label: showing.stop_label(),
            can_run_on: showing.runs.iter().any(|run| run.can_run_on),
        },
        sentences: sentences(showing, selected, output),
        selected,
        picture: Rc::new(showing.picture(view, &linked)),
        marks: marks(showing, &linked[0]),
        output: outputs.iter().position(|&other| Some(other) == output).unwrap_or(0),
        outputs: outputs.iter().map(|&output| showing.output_id(output)).collect(),
        rejected: rejected.len(),
        table: Rc::new(tables::table(showing, view, cache.listing.as_ref(), &linked, &rejected)),
        chart: output
            .zip(results)
            .filter(|_| view.tab == Tab::Chart)
            .and_then(|(output, linked)| chart(showing, view, output, linked)),
    })
}

fn chart(
    showing: &Showing,
    view: &View,
    (side, output): (Side, usize),
    linked: &Linked,
) -> Option<Chart> {
    let snapshot = &showing.run(side).player.snapshots[output];
    let numeric = snapshot.columns.iter().enumerate().filter(|(_, column)| column.ty.is_number());
    let choices: Vec<_> =
        numeric.map(|(position, column)| (position, column.name.clone())).collect();
    let charted =
        choices.iter().find(|choice| Some(choice.0) == view.charted).or(choices.last())?.0;
    let picture = chart::draw(
        &snapshot.columns,
        &snapshot.rows,
        charted,
        &linked.results,
        view.width.max(240) as f32,
    );
    Some(Chart { choices, charted, picture: Rc::new(picture) })
}

fn sentences(
    showing: &Showing,
    selected: Option<Subject>,
    output: Option<(Side, usize)>,
) -> Vec<Sentence> {
    if selected.is_none() && showing.stop == 0 {
        return vec![explain::opening(&showing.runs[0].story)];
    }
    let of_side = |&side: &Side| {
        let story = &showing.run(side).story;
        let latest = showing.latest(story);
        let mut sentences = match selected {
            Some(Subject::Row { side: of, record }) => {
                let record = story.counterpart(&showing.run(of).story, record);
                record.map(|record| explain::row(story, record, latest.end)).unwrap_or_default()
            }
            Some(Subject::Bar { side: of, scene, bar }) if of == side => {
                Vec::from_iter(explain::bar(story, scene, bar, latest.end))
            }
            Some(Subject::Result(_)) if output.is_some_and(|output| output.0 == side) => {
                vec![explain::result(
                    story,
                    &showing.linked(selected, output)[side as usize],
                    latest.end,
                )]
            }
            Some(_) => Vec::new(),
            None => {
                latest.rev().take(20).rev().flat_map(|step| explain::step(story, step)).collect()
            }
        };
        for sentence in sentences.iter_mut().filter(|_| showing.runs.len() > 1) {
            let letter = side.letter();
            sentence.about = Some(
                sentence.about.as_ref().map_or(letter.into(), |about| format!("{letter}: {about}")),
            );
        }
        sentences
    };
    showing.sides().iter().flat_map(of_side).collect()
}

fn marks(showing: &Showing, linked: &Linked) -> Vec<TextMark> {
    let Run { story, places, .. } = &showing.runs[0];
    let latest = showing.latest(story);
    let mut marks = Vec::new();
    for (input, places) in places.in_text.iter().enumerate() {
        let future = &places
            [places.partition_point(|place| story.step_of(place.record) < Some(latest.end))..];
        if let (Some(first), Some(last)) = (future.first(), future.last()) {
            marks.push(TextMark {
                input,
                from: first.units.start,
                to: last.units.end,
                kind: MarkKind::Future,
            });
        }
    }
    let mut add = |kind, records: &mut dyn Iterator<Item = RecordId>| {
        let places = records.filter_map(|record| places.of(record)).take(MOST_MARKS);
        marks.extend(places.map(|place| TextMark {
            input: place.input,
            from: place.units.start,
            to: place.units.end,
            kind,
        }));
    };
    add(MarkKind::Current, &mut latest.filter_map(|step| story.record_at(step)));
    add(
        MarkKind::Rejected,
        &mut tables::rejected_steps(showing, Side::A)
            .into_iter()
            .rev()
            .filter_map(|step| story.record_at(step)),
    );
    add(MarkKind::Linked, &mut linked.records.iter().copied());
    marks
}
