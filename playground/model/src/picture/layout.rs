//! Lays out the whole picture: each stage's title, axis, lanes, watermark or clock, and legend.

use super::builder::{self, PictureBuilder, text_width};
use super::context::{RunAtStep, StageContext, colour};
use super::figure::{Figure, Picture};
use super::lanes::{self, LanePage};
use super::scale::Scale;
use super::time_search::TimeSearch;
use super::{arrival, bars, dots, lifetimes};
use crate::document::Side;
use crate::trace_index::{Lane, Mark, RemovalCause};
use crate::view::{Axis, Plot, Subject, View};
use crate::wording;

/// The names of this many lanes decide where the axis starts, so that it is the same on every page.
const MEASURED_LANES: usize = 1000;

/// Draws one run, or two that are compared, on shared axes.
pub fn draw(runs: &[RunAtStep], view: &View) -> Picture {
    let width = view.width.max(240) as f32;
    let stages = || runs.iter().flat_map(|run| &run.trace_index.stages);
    let labels = stages().flat_map(|it| it.lanes.iter().take(MEASURED_LANES).map(Lane::label));
    let least = if view.plot == Plot::Arrival { 52.0 } else { 0.0 };
    let label_width = labels.map(|label| text_width(&label) * 1.1).fold(least, f32::max);
    let (left, right) = ((label_width.min((width * 0.18).max(78.0)) + 18.0).round(), width - 12.0);

    let mut builder = PictureBuilder::new(width);
    builder.picture.scales = [Axis::Event, Axis::Clock].map(|axis| {
        let extents =
            stages().filter(|stage| stage.axis() == axis).filter_map(|stage| stage.extent);
        let extent = extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let chosen = view.ranges[axis as usize].filter(|(from, to)| from < to);
        Some(chosen.map_or(Scale::fitting(extent, left, right), |(from, to)| Scale {
            from,
            to,
            left,
            right,
        }))
    });
    builder.picture.lanes = stages().map(|stage| stage.lanes.len()).max().unwrap_or(0);
    builder.picture.time_search = stages().find_map(TimeSearch::of);

    for run in runs {
        let other = runs.iter().find(|other| other.side != run.side);
        for (position, stage) in run.trace_index.stages.iter().enumerate() {
            builder.title(&title(run, position, other.is_some(), view));
            let Some(scale) =
                builder.picture.scales[stage.axis() as usize].filter(|_| stage.extent.is_some())
            else {
                builder.note("No row with a time reaches this window.");
                continue;
            };
            let compared =
                other.and_then(|other| Some((other, other.trace_index.stages.get(position)?)));
            draw_stage(
                &mut builder,
                StageContext { run, position, stage, compared, scale, steps_done: run.latest.end },
                view,
            );
        }
    }
    if stages().next().is_none() {
        builder.title("Nothing to draw");
        builder.note("Use TUMBLE, HOP, CUMULATE, SESSION or KEEP, and its windows will show here.");
    }
    builder.finish()
}

fn title(run: &RunAtStep, position: usize, is_compared: bool, view: &View) -> String {
    let (trace_index, stage) = (run.trace_index, &run.trace_index.stages[position]);
    let mut parts = Vec::from_iter(is_compared.then(|| run.side.letter().to_owned()));
    if let Some(titles) = view.titles.as_ref().filter(|_| is_compared) {
        parts.push(titles[run.side as usize].clone());
        if trace_index.stages.len() > 1 {
            parts.push(format!("window {} of {}", position + 1, trace_index.stages.len()));
        }
    } else {
        let is_flink = trace_index.plan.flink && stage.policy().is_none();
        parts.extend(stage.name.clone());
        parts.push(stage.title() + if is_flink { ", by Flink's rules" } else { "" });
    }
    parts.join(": ")
}

fn draw_stage(builder: &mut PictureBuilder, context: StageContext, view: &View) {
    let (stage, trace_index) = (context.stage, context.run.trace_index);
    let name = if stage.axis() == Axis::Event { "event time" } else { "arrival time" };
    let time_style = context.scale.time_style_in_view(stage.time_style);
    let top = builder.axis(
        context.scale,
        time_style,
        name,
        stage.extent.map_or(context.scale.from, |it| it.0),
    );
    let (page, explained) = (LanePage::new(stage, view), lanes::explained(context, view));
    builder.picture.matching_lanes = builder.picture.matching_lanes.max(page.matching.len());
    let mut lanes = page.lanes().to_vec();
    for lane in explained.map(|(lane, _)| lane).into_iter().chain(lanes::pointed_at(context, view))
    {
        if !lanes.contains(&lane) {
            lanes.push(lane);
        }
    }
    if view.plot == Plot::Arrival && stage.axis() == Axis::Event {
        arrival::draw(builder, context, &lanes);
    } else {
        for &lane in &lanes {
            draw_lane(builder, context, lane);
        }
        builder.grid(context.scale, stage.time_style, top);
        draw_cursors(builder, context, top);
    }
    builder.end_plot();
    if let Some((lane, time)) = explained {
        let is_selected_here = match view.selected {
            Some(Subject::Row { side, .. }) => side == Side::B && context.position == 0,
            Some(Subject::Bar { side, stage, .. }) => {
                (side, stage) == (context.run.side, context.position)
            }
            _ => false,
        };
        if builder.picture.focus.is_none() || is_selected_here {
            builder.focus_on(lane, time);
        }
    }

    let untimed =
        stage.marks.iter().filter(|mark| mark.time.is_none() && mark.added_at < context.steps_done);
    let untimed: Vec<_> = untimed.filter_map(|mark| trace_index.record_of(mark)).collect();
    if !untimed.is_empty() {
        let names = wording::list(untimed.iter().map(|&record| trace_index.row_name(record)));
        builder.note(&format!("No time, so in no window: {names}"));
    }
    let has_more = explained.is_some_and(|(lane, _)| !page.lanes().contains(&lane));
    if let Some(note) = page.note(stage, view, has_more) {
        builder.note(&note);
    }
    let is_last = context.position + 1 == trace_index.stages.len()
        && (context.compared.is_none() || context.run.side == Side::B);
    if is_last
        || trace_index
            .stages
            .get(context.position + 1)
            .is_some_and(|next| next.axis() != stage.axis())
    {
        builder.legend(&legend(context, view.plot));
    }
}

fn draw_lane(builder: &mut PictureBuilder, context: StageContext, lane: usize) {
    let top = builder.y;
    if context.stage.policy().is_some() {
        lifetimes::draw(builder, context, lane);
    } else {
        dots::draw_lane(builder, context, lane);
        bars::draw(builder, context, lane);
    }
    let mut label = Figure::new(format!("lane {}", colour(lane)));
    let text = context.stage.lanes[lane].label();
    label.text(
        "name",
        12.0,
        (top + builder.y) / 2.0,
        builder::fitted_key(&text, (context.scale.left - 16.0) / 1.1),
    );
    label.level("rule", (12.0, context.scale.right), top).tooltip =
        Some(text).filter(|text| !text.is_empty());
    builder.back.push(label);
    builder.band(context, Some(lane), top);
}

/// The watermark or the clock, as a line through every lane.
fn draw_cursors(builder: &mut PictureBuilder, context: StageContext, top: f32) {
    let (trace_index, scale, bottom) = (context.run.trace_index, context.scale, builder.y);
    let watermarked = context
        .stage
        .inputs
        .iter()
        .filter(|&&input| trace_index.plan.inputs[input].watermark.is_some());
    let cursors: Vec<_> = match context.stage.axis() {
        Axis::Clock => vec![("clock", "clock".to_owned(), trace_index.clock(context.steps_done))],
        Axis::Event => watermarked
            .map(|&input| {
                let of = if context.stage.inputs.len() > 1 {
                    format!("{} ", trace_index.plan.inputs[input].name)
                } else {
                    String::new()
                };
                ("watermark", of + "watermark", trace_index.watermark(input, context.steps_done))
            })
            .collect(),
    };
    for (number, (class, name, time)) in cursors.into_iter().enumerate() {
        builder.y += 20.0;
        let Some(time) = time else { continue };
        let (mut cursor, (_, x)) = (Figure::new(class), scale.clipped(time, time));
        cursor.key = Some(context.key(class, number));
        cursor.rect("passed", (scale.left, x), top, bottom - top);
        if scale.shows(time) {
            cursor.upright("line", x, top, builder.y - 3.0);
        }
        let text = format!("{name} {}", context.stage.time_style.format(time));
        let fits = x + 6.0 + text_width(&text) < builder.picture.width;
        cursor.text(
            if fits { "" } else { "end" },
            if fits { x + 6.0 } else { x - 6.0 },
            builder.y - 10.0,
            text,
        );
        builder.ground.push(cursor);
    }
}

fn legend(context: StageContext, plot: Plot) -> Vec<&'static str> {
    let has = |test: fn(&Mark) -> bool| context.stage.marks.iter().any(test);
    let is_keep = context.stage.policy().is_some();
    let has_bars = !is_keep && plot == Plot::Timeline;
    let entries = [
        (
            !is_keep && plot == Plot::Arrival,
            "a box is a window, from its first row until it is final",
        ),
        (has_bars, "a window's solid start is in, its broken end is out"),
        (has_bars && context.stage.gap().is_some(), "the lighter part is the gap"),
        (is_keep, "a line is a row's stay"),
        (is_keep && has(|mark| mark.replaces.is_some()), "◇ update"),
        (
            is_keep && has(|mark| matches!(mark.removed, Some((_, RemovalCause::Deleted)))),
            "× delete",
        ),
        (context.compared.is_some(), "≠ differs between A and B"),
    ];
    entries.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
}
