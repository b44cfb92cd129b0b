//! Lays out the whole picture: each stage's title, axis, lanes, watermark or clock, and legend.

use super::context::{Act, Still, colour};
use super::figure::{Figure, Picture};
use super::lanes::{self, LanePage};
use super::scale::Scale;
use super::sheet::{self, Sheet, text_width};
use super::time_search::TimeSearch;
use super::{arrival, bars, dots, stays};
use crate::document::Side;
use crate::story::{Exit, Lane, Mark};
use crate::view::{Axis, Plot, Subject, View};
use crate::wording;

/// The names of this many lanes decide where the axis starts, so that it is the same on every page.
const MEASURED_LANES: usize = 1000;

/// Draws one still, or two that are compared, on shared axes.
pub fn draw(stills: &[Still], view: &View) -> Picture {
    let width = view.width.max(240) as f32;
    let scenes = || stills.iter().flat_map(|still| &still.story.scenes);
    let labels = scenes().flat_map(|it| it.lanes.iter().take(MEASURED_LANES).map(Lane::label));
    let least = if view.plot == Plot::Arrival { 52.0 } else { 0.0 };
    let label_width = labels.map(|label| text_width(&label) * 1.1).fold(least, f32::max);
    let (left, right) = ((label_width.min((width * 0.18).max(78.0)) + 18.0).round(), width - 12.0);

    let mut sheet = Sheet::new(width);
    sheet.picture.scales = [Axis::Event, Axis::Clock].map(|axis| {
        let extents =
            scenes().filter(|scene| scene.axis() == axis).filter_map(|scene| scene.extent);
        let extent = extents.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1)))?;
        let chosen = view.ranges[axis as usize].filter(|(from, to)| from < to);
        Some(chosen.map_or(Scale::fitting(extent, left, right), |(from, to)| Scale {
            from,
            to,
            left,
            right,
        }))
    });
    sheet.picture.lanes = scenes().map(|scene| scene.lanes.len()).max().unwrap_or(0);
    sheet.picture.time_search = scenes().find_map(TimeSearch::of);

    for still in stills {
        let other = stills.iter().find(|other| other.side != still.side);
        for (position, scene) in still.story.scenes.iter().enumerate() {
            sheet.title(&title(still, position, other.is_some(), view));
            let Some(scale) =
                sheet.picture.scales[scene.axis() as usize].filter(|_| scene.extent.is_some())
            else {
                sheet.note("No row with a time reaches this window.");
                continue;
            };
            let rival = other.and_then(|other| Some((other, other.story.scenes.get(position)?)));
            draw_scene(
                &mut sheet,
                Act { still, position, scene, rival, scale, done: still.latest.end },
                view,
            );
        }
    }
    if scenes().next().is_none() {
        sheet.title("Nothing to draw");
        sheet.note("Use TUMBLE, HOP, CUMULATE, SESSION or KEEP, and its windows will show here.");
    }
    sheet.finish()
}

fn title(still: &Still, position: usize, is_compared: bool, view: &View) -> String {
    let (story, scene) = (still.story, &still.story.scenes[position]);
    let mut parts = Vec::from_iter(is_compared.then(|| still.side.letter().to_owned()));
    if let Some(titles) = view.titles.as_ref().filter(|_| is_compared) {
        parts.push(titles[still.side as usize].clone());
        if story.scenes.len() > 1 {
            parts.push(format!("window {} of {}", position + 1, story.scenes.len()));
        }
    } else {
        let is_flink = story.plan.flink && scene.policy().is_none();
        parts.extend(scene.name.clone());
        parts.push(scene.title() + if is_flink { ", by Flink's rules" } else { "" });
    }
    parts.join(": ")
}

fn draw_scene(sheet: &mut Sheet, act: Act, view: &View) {
    let (scene, story) = (act.scene, act.still.story);
    let name = if scene.axis() == Axis::Event { "event time" } else { "arrival time" };
    let dial = act.scale.dial_in_view(scene.dial);
    let top = sheet.axis(act.scale, dial, name, scene.extent.map_or(act.scale.from, |it| it.0));
    let (page, explained) = (LanePage::new(scene, view), lanes::explained(act, view));
    sheet.picture.matching_lanes = sheet.picture.matching_lanes.max(page.matching.len());
    let mut lanes = page.lanes().to_vec();
    for lane in explained.map(|(lane, _)| lane).into_iter().chain(lanes::pointed_at(act, view)) {
        if !lanes.contains(&lane) {
            lanes.push(lane);
        }
    }
    if view.plot == Plot::Arrival && scene.axis() == Axis::Event {
        arrival::draw(sheet, act, &lanes);
    } else {
        for &lane in &lanes {
            draw_lane(sheet, act, lane);
        }
        sheet.grid(act.scale, scene.dial, top);
        draw_cursors(sheet, act, top);
    }
    sheet.end_plot();
    if let Some((lane, time)) = explained {
        let is_selected_here = match view.selected {
            Some(Subject::Row { side, .. }) => side == Side::B && act.position == 0,
            Some(Subject::Bar { side, scene, .. }) => {
                (side, scene) == (act.still.side, act.position)
            }
            _ => false,
        };
        if sheet.picture.focus.is_none() || is_selected_here {
            sheet.focus_on(lane, time);
        }
    }

    let untimed = scene.marks.iter().filter(|mark| mark.time.is_none() && mark.born < act.done);
    let untimed: Vec<_> = untimed.filter_map(|mark| story.record_of(mark)).collect();
    if !untimed.is_empty() {
        let names = wording::list(untimed.iter().map(|&record| story.row_name(record)));
        sheet.note(&format!("No time, so in no window: {names}"));
    }
    let has_more = explained.is_some_and(|(lane, _)| !page.lanes().contains(&lane));
    if let Some(note) = page.note(scene, view, has_more) {
        sheet.note(&note);
    }
    let is_last = act.position + 1 == story.scenes.len()
        && (act.rival.is_none() || act.still.side == Side::B);
    if is_last || story.scenes.get(act.position + 1).is_some_and(|next| next.axis() != scene.axis())
    {
        sheet.legend(&legend(act, view.plot));
    }
}

fn draw_lane(sheet: &mut Sheet, act: Act, lane: usize) {
    let top = sheet.y;
    if act.scene.policy().is_some() {
        stays::draw(sheet, act, lane);
    } else {
        dots::draw_lane(sheet, act, lane);
        bars::draw(sheet, act, lane);
    }
    let mut label = Figure::new(format!("lane {}", colour(lane)));
    let text = act.scene.lanes[lane].label();
    label.text(
        "name",
        12.0,
        (top + sheet.y) / 2.0,
        sheet::fitted_key(&text, (act.scale.left - 16.0) / 1.1),
    );
    label.level("rule", (12.0, act.scale.right), top).tooltip =
        Some(text).filter(|text| !text.is_empty());
    sheet.back.push(label);
    sheet.band(act, Some(lane), top);
}

/// The watermark or the clock, as a line through every lane.
fn draw_cursors(sheet: &mut Sheet, act: Act, top: f32) {
    let (story, scale, bottom) = (act.still.story, act.scale, sheet.y);
    let watermarked =
        act.scene.inputs.iter().filter(|&&input| story.plan.inputs[input].lateness.is_some());
    let cursors: Vec<_> = match act.scene.axis() {
        Axis::Clock => vec![("clock", "clock".to_owned(), story.clock(act.done))],
        Axis::Event => watermarked
            .map(|&input| {
                let of = if act.scene.inputs.len() > 1 {
                    format!("{} ", story.plan.inputs[input].name)
                } else {
                    String::new()
                };
                ("watermark", of + "watermark", story.watermark(input, act.done))
            })
            .collect(),
    };
    for (number, (class, name, time)) in cursors.into_iter().enumerate() {
        sheet.y += 20.0;
        let Some(time) = time else { continue };
        let (mut cursor, (_, x)) = (Figure::new(class), scale.clipped(time, time));
        cursor.key = Some(act.key(class, number));
        cursor.rect("passed", (scale.left, x), top, bottom - top);
        if scale.shows(time) {
            cursor.upright("line", x, top, sheet.y - 3.0);
        }
        let text = format!("{name} {}", act.scene.dial.read(time));
        let fits = x + 6.0 + text_width(&text) < sheet.picture.width;
        cursor.text(
            if fits { "" } else { "end" },
            if fits { x + 6.0 } else { x - 6.0 },
            sheet.y - 10.0,
            text,
        );
        sheet.ground.push(cursor);
    }
}

fn legend(act: Act, plot: Plot) -> Vec<&'static str> {
    let has = |test: fn(&Mark) -> bool| act.scene.marks.iter().any(test);
    let is_keep = act.scene.policy().is_some();
    let has_bars = !is_keep && plot == Plot::Timeline;
    let entries = [
        (
            !is_keep && plot == Plot::Arrival,
            "a box is a window, from its first row until it is final",
        ),
        (has_bars, "a window's solid start is in, its broken end is out"),
        (has_bars && act.scene.gap().is_some(), "the lighter part is the gap"),
        (is_keep, "a line is a row's stay"),
        (is_keep && has(|mark| mark.replaces.is_some()), "◇ update"),
        (is_keep && has(|mark| matches!(mark.gone, Some((_, Exit::Deleted)))), "× delete"),
        (act.rival.is_some(), "≠ differs between A and B"),
    ];
    entries.into_iter().filter(|(applies, _)| *applies).map(|(_, text)| text).collect()
}
