//! One lane of a `KEEP`: each row's stay as a line from its dot, and a jumping window's batches behind them.

use std::fmt::Write;

use tumblehop_windows::retention::Policy;

use super::bars;
use super::context::{Act, colour};
use super::dots::{self, LARGE, SMALL};
use super::figure::Figure;
use super::sheet::{Sheet, first_fitting};
use crate::story::{Exit, Mark};
use crate::view::Subject;
use crate::wording::count;

const MOST_BATCHES: usize = 160;

pub(super) fn draw(sheet: &mut Sheet, act: Act, lane: usize) {
    let is_shown = |&mark: &usize| {
        let mark = &act.scene.marks[mark];
        (mark.is_record || mark.born < act.done) && end_of(act, mark) >= act.scale.from
    };
    let marks: Vec<_> = act
        .scene
        .marks_between(lane, i64::MIN, act.scale.to)
        .iter()
        .copied()
        .filter(is_shown)
        .collect();
    let (levels, top) = (act.scene.lanes[lane].levels.max(1), sheet.y + 6.0);
    let radius = match levels {
        _ if marks.len() > act.share(dots::MOST) => None,
        ..=8 if has_room(act, &marks, levels) => Some(LARGE),
        ..=24 => Some(SMALL),
        _ => None,
    };
    if let Some(radius) = radius {
        let pitch = 2.0 * radius + 4.0;
        sheet.y = top + pitch * levels as f32;
        for mark in marks {
            draw_stay(
                sheet,
                act,
                mark,
                sheet.y - pitch * (act.scene.marks[mark].level as f32 + 0.5),
                radius,
            );
        }
    } else {
        sheet.y = top + 56.0;
        occupancy(sheet, act, lane, &marks, 40.0);
        sheet.y += 20.0;
        dots::density(sheet, act, lane, &dots::in_view(act, lane), 14.0);
    }
    if act.scene.policy().is_some_and(Policy::jumps) {
        draw_batches(sheet, act, lane, top);
        sheet.y += 16.0;
    }
    sheet.y += 6.0;
}

/// Where a row's line ends: when it left, or now.
fn end_of(act: Act, mark: &Mark) -> i64 {
    let (story, start) = (act.still.story, mark.time.unwrap_or(0));
    match mark.exit(act.done) {
        Some((step, _)) => story.steps[step].clock.unwrap_or(start),
        None if mark.is_held(act.done) => story.clock(act.done).unwrap_or(start),
        None => start,
    }
}

/// Whether large dots on one level keep clear of each other.
fn has_room(act: Act, marks: &[usize], levels: usize) -> bool {
    let mut last = vec![f32::MIN; levels];
    let mut shown = marks
        .iter()
        .map(|&mark| &act.scene.marks[mark])
        .filter(|mark| mark.time >= Some(act.scale.from));
    shown.all(|mark| {
        let x = act.scale.x(mark.time.unwrap_or(0));
        x - std::mem::replace(&mut last[mark.level], x) >= 1.6 * LARGE
    })
}

fn draw_stay(sheet: &mut Sheet, act: Act, position: usize, y: f32, radius: f32) {
    let mark = &act.scene.marks[position];
    let (start, end) = (mark.time.unwrap_or(0), end_of(act, mark));
    let exit = mark.exit(act.done).map(|(_, exit)| exit);
    if exit.is_some() || mark.is_held(act.done) {
        let (span, record) = (act.scale.clipped(start, end), act.still.story.record_of(mark));
        let mut stay = Figure::new(format!("stay {}", colour(mark.lane)));
        stay.flag("gone", exit.is_some())
            .flag("linked", record.is_some_and(|it| act.still.linked.records.contains(&it)));
        stay.key = Some(act.key("stay", position));
        stay.subject = record.map(|record| Subject::Row { side: act.still.side, record });
        stay.rect("line", span, y - radius * 0.35, radius * 0.7);
        match mark.exit(act.done).filter(|_| act.scale.shows(end)) {
            Some((step, Exit::Deleted)) => {
                sheet.front.push(deletion(act, step, mark, (span.1, y), radius))
            }
            Some((_, Exit::Evicted)) => {
                stay.upright("stop", span.1, y - radius / 2.0, y + radius / 2.0);
            }
            _ => {}
        }
        sheet.middle.push(stay);
    }
    if act.scale.shows(start) {
        sheet.front.push(dots::dot(act, position, y, radius, false));
    }
}

/// A cross where a stay ends, which stands for the record that deleted the row.
fn deletion(act: Act, step: usize, mark: &Mark, (x, y): (f32, f32), radius: f32) -> Figure {
    let (record, reach) = (act.still.story.record_at(step), radius / 2.0);
    let mut cross = Figure::new(format!("deletion {}", colour(mark.lane)));
    cross.flag("current", act.still.latest.contains(&step));
    cross.flag("linked", record.is_some_and(|it| act.still.linked.records.contains(&it)));
    cross.subject = record.map(|record| Subject::Row { side: act.still.side, record });
    cross.tooltip = record.map(|record| format!("{} deletes it", act.still.story.row_name(record)));
    let (left, right, above, below) = (x - reach, x + reach, y - reach, y + reach);
    cross.circle("halo", x, y, radius);
    cross.path("cross", format!("M{left} {above}L{right} {below}M{left} {below}L{right} {above}"));
    cross
}

/// How many rows are held over time, for when there are too many stays to draw.
fn occupancy(sheet: &mut Sheet, act: Act, lane: usize, marks: &[usize], height: f32) {
    let (scale, floor) = (act.scale, sheet.y);
    let mut changes = vec![0_i32; (scale.right - scale.left) as usize + 2];
    let stayed = |mark: &&Mark| mark.is_held(act.done) || mark.exit(act.done).is_some();
    for mark in marks.iter().map(|&mark| &act.scene.marks[mark]).filter(stayed) {
        let (left, right) = scale.clipped(mark.time.unwrap_or(0), end_of(act, mark));
        changes[(left - scale.left) as usize] += 1;
        changes[(right - scale.left) as usize] -= 1;
    }
    let (most, mut held) = (act.scene.lanes[lane].levels.max(1), 0);
    let mut path = format!("M{} {floor}", scale.left);
    for (x, change) in changes.into_iter().enumerate().filter(|&(_, change)| change != 0) {
        held += change;
        let _ = write!(
            path,
            "H{}V{}",
            scale.left + x as f32,
            floor - (held as f32 / most as f32 * height).round()
        );
    }
    let mut figure = Figure::new(format!("crowd {}", colour(lane)));
    figure.path("", path + "Z").text(
        "label",
        scale.left + 4.0,
        floor - height - 9.0,
        format!("rows held, up to {most}"),
    );
    sheet.middle.push(figure);
}

fn draw_batches(sheet: &mut Sheet, act: Act, lane: usize, top: f32) {
    let (scene, scale, bottom) = (act.scene, act.scale, sheet.y);
    let batches = &scene.lanes[lane].bars;
    let begun = &batches[..batches.partition_point(|&batch| scene.bars[batch].born < act.done)];
    let by_rows = if let Some(Policy::EveryRows { count }) = scene.policy() {
        Some(count as usize)
    } else {
        None
    };
    let bounds = |batch: usize| {
        let bar = &scene.bars[batch];
        let now =
            act.still.story.clock(act.done).filter(|_| by_rows.is_some() && bar.exists(act.done));
        (bar.window.start, now.unwrap_or(bar.window.end))
    };
    let shown = begun
        .iter()
        .enumerate()
        .filter(|&(_, &batch)| scale.overlaps(bounds(batch).0, bounds(batch).1));
    if shown.clone().count() > act.share(MOST_BATCHES) {
        return;
    }
    for (number, &batch) in shown {
        let ((start, end), has_jumped) = (bounds(batch), !scene.bars[batch].exists(act.done));
        let (left, right) = scale.clipped(start, end);
        let mut figure = bars::blank(act, batch, "batch");
        figure.tooltip = Some(format!("batch {}", number + 1));
        figure.rect("fill", (left, right), top - 2.0, bottom - top + 4.0);
        if has_jumped && scale.shows(end) {
            figure.upright("jump", right, top - 2.0, bottom + 2.0);
        }
        let rows = scene.members(batch, act.done).count();
        let held = by_rows.map_or_else(|| count(rows, "row"), |full| format!("{rows} of {full}"));
        let state = match by_rows {
            _ if has_jumped => format!(" · jump at {}", scene.dial.read(end)),
            Some(full) if rows >= full => " · full".into(),
            Some(_) => String::new(),
            None => format!(" · until {}", scene.dial.read(end)),
        };
        let next = begun
            .get(number + 1)
            .map_or(sheet.picture.width, |&next| scale.x(bounds(next).0).min(sheet.picture.width));
        let wordings =
            [format!("batch {} · {held}{state}", number + 1), format!("{held}{state}"), held];
        if let Some(label) = first_fitting(wordings, next - left - 8.0) {
            figure.text("label", left + 4.0, bottom + 11.0, label);
        }
        sheet.back.push(figure);
    }
}
