//! One lane of a `KEEP`: each row's lifetime as a line from its dot, and a jumping window's batches
//! behind them.

use std::fmt::Write;

use tumblehop_windows::retention::Policy;

use super::bars;
use super::builder::{PictureBuilder, first_fitting};
use super::context::{StageContext, colour};
use super::dots::{self, LARGE, SMALL};
use super::figure::Figure;
use crate::trace_index::{Mark, RemovalCause};
use crate::view::Subject;
use crate::wording::count;

const MAX_BATCHES: usize = 160;

pub(super) fn draw(builder: &mut PictureBuilder, context: StageContext, lane: usize) {
    let is_shown = |&mark: &usize| {
        let mark = &context.stage.marks[mark];
        (mark.is_record || mark.added_at < context.steps_done)
            && end_of(context, mark) >= context.scale.from
    };
    let marks: Vec<_> = context
        .stage
        .marks_between(lane, i64::MIN, context.scale.to)
        .iter()
        .copied()
        .filter(is_shown)
        .collect();
    let (levels, top) = (context.stage.lanes[lane].levels.max(1), builder.y + 6.0);
    let radius = match levels {
        _ if marks.len() > context.share(dots::MAX_COUNT) => None,
        ..=8 if has_room(context, &marks, levels) => Some(LARGE),
        ..=24 => Some(SMALL),
        _ => None,
    };
    if let Some(radius) = radius {
        let pitch = 2.0 * radius + 4.0;
        builder.y = top + pitch * levels as f32;
        for mark in marks {
            draw_lifetime(
                builder,
                context,
                mark,
                builder.y - pitch * (context.stage.marks[mark].level as f32 + 0.5),
                radius,
            );
        }
    } else {
        builder.y = top + 56.0;
        occupancy(builder, context, lane, &marks, 40.0);
        builder.y += 20.0;
        dots::density(builder, context, lane, &dots::in_view(context, lane), 14.0);
    }
    if context.stage.policy().is_some_and(Policy::jumps) {
        draw_batches(builder, context, lane, top);
        builder.y += 16.0;
    }
    builder.y += 6.0;
}

/// Where a row's line ends: when it left, or now.
fn end_of(context: StageContext, mark: &Mark) -> i64 {
    let (trace_index, start) = (context.run.trace_index, mark.time.unwrap_or(0));
    match mark.removal(context.steps_done) {
        Some((step, _)) => trace_index.steps[step].clock.unwrap_or(start),
        None if mark.is_held(context.steps_done) => {
            trace_index.clock(context.steps_done).unwrap_or(start)
        }
        None => start,
    }
}

/// Whether large dots on one level keep clear of each other.
fn has_room(context: StageContext, marks: &[usize], levels: usize) -> bool {
    let mut last = vec![f32::MIN; levels];
    let mut shown = marks
        .iter()
        .map(|&mark| &context.stage.marks[mark])
        .filter(|mark| mark.time >= Some(context.scale.from));
    shown.all(|mark| {
        let x = context.scale.x(mark.time.unwrap_or(0));
        x - std::mem::replace(&mut last[mark.level], x) >= 1.6 * LARGE
    })
}

fn draw_lifetime(
    builder: &mut PictureBuilder,
    context: StageContext,
    position: usize,
    y: f32,
    radius: f32,
) {
    let mark = &context.stage.marks[position];
    let (start, end) = (mark.time.unwrap_or(0), end_of(context, mark));
    let removal = mark.removal(context.steps_done).map(|(_, removal)| removal);
    if removal.is_some() || mark.is_held(context.steps_done) {
        let (span, record) =
            (context.scale.clipped(start, end), context.run.trace_index.record_of(mark));
        let mut stay = Figure::new(format!("stay {}", colour(mark.lane)));
        stay.flag("gone", removal.is_some())
            .flag("linked", record.is_some_and(|it| context.run.linked.records.contains(&it)));
        stay.key = Some(context.key("stay", position));
        stay.subject = record.map(|record| Subject::Row { side: context.run.side, record });
        stay.rect("line", span, y - radius * 0.35, radius * 0.7);
        match mark.removal(context.steps_done).filter(|_| context.scale.shows(end)) {
            Some((step, RemovalCause::Deleted)) => {
                builder.front.push(deletion(context, step, mark, (span.1, y), radius))
            }
            Some((_, RemovalCause::Evicted)) => {
                stay.upright("stop", span.1, y - radius / 2.0, y + radius / 2.0);
            }
            _ => {}
        }
        builder.middle.push(stay);
    }
    if context.scale.shows(start) {
        builder.front.push(dots::dot(context, position, y, radius, false));
    }
}

/// A cross where a lifetime ends, which stands for the record that deleted the row.
fn deletion(
    context: StageContext,
    step: usize,
    mark: &Mark,
    (x, y): (f32, f32),
    radius: f32,
) -> Figure {
    let (record, reach) = (context.run.trace_index.record_at(step), radius / 2.0);
    let mut cross = Figure::new(format!("deletion {}", colour(mark.lane)));
    cross.flag("current", context.run.latest.contains(&step));
    cross.flag("linked", record.is_some_and(|it| context.run.linked.records.contains(&it)));
    cross.subject = record.map(|record| Subject::Row { side: context.run.side, record });
    cross.tooltip =
        record.map(|record| format!("{} deletes it", context.run.trace_index.row_name(record)));
    let (left, right, above, below) = (x - reach, x + reach, y - reach, y + reach);
    cross.circle("halo", x, y, radius);
    cross.path("cross", format!("M{left} {above}L{right} {below}M{left} {below}L{right} {above}"));
    cross
}

/// How many rows are held over time, for when there are too many lifetimes to draw.
fn occupancy(
    builder: &mut PictureBuilder,
    context: StageContext,
    lane: usize,
    marks: &[usize],
    height: f32,
) {
    let (scale, floor) = (context.scale, builder.y);
    let mut changes = vec![0_i32; (scale.right - scale.left) as usize + 2];
    let stayed = |mark: &&Mark| {
        mark.is_held(context.steps_done) || mark.removal(context.steps_done).is_some()
    };
    for mark in marks.iter().map(|&mark| &context.stage.marks[mark]).filter(stayed) {
        let (left, right) = scale.clipped(mark.time.unwrap_or(0), end_of(context, mark));
        changes[(left - scale.left) as usize] += 1;
        changes[(right - scale.left) as usize] -= 1;
    }
    let (most, mut held) = (context.stage.lanes[lane].levels.max(1), 0);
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
    builder.middle.push(figure);
}

fn draw_batches(builder: &mut PictureBuilder, context: StageContext, lane: usize, top: f32) {
    let (stage, scale, bottom) = (context.stage, context.scale, builder.y);
    let batches = &stage.lanes[lane].bars;
    let begun = &batches
        [..batches.partition_point(|&batch| stage.bars[batch].added_at < context.steps_done)];
    let by_rows = if let Some(Policy::EveryRows { count }) = stage.policy() {
        Some(count as usize)
    } else {
        None
    };
    let bounds = |batch: usize| {
        let bar = &stage.bars[batch];
        let now = context
            .run
            .trace_index
            .clock(context.steps_done)
            .filter(|_| by_rows.is_some() && bar.exists(context.steps_done));
        (bar.window.start, now.unwrap_or(bar.window.end))
    };
    let shown = begun
        .iter()
        .enumerate()
        .filter(|&(_, &batch)| scale.overlaps(bounds(batch).0, bounds(batch).1));
    if shown.clone().count() > context.share(MAX_BATCHES) {
        return;
    }
    for (number, &batch) in shown {
        let ((start, end), has_jumped) =
            (bounds(batch), !stage.bars[batch].exists(context.steps_done));
        let (left, right) = scale.clipped(start, end);
        let mut figure = bars::blank(context, batch, "batch");
        figure.tooltip = Some(format!("batch {}", number + 1));
        figure.rect("fill", (left, right), top - 2.0, bottom - top + 4.0);
        if has_jumped && scale.shows(end) {
            figure.upright("jump", right, top - 2.0, bottom + 2.0);
        }
        let rows = stage.members(batch, context.steps_done).count();
        let held = by_rows.map_or_else(|| count(rows, "row"), |full| format!("{rows} of {full}"));
        let state = match by_rows {
            _ if has_jumped => format!(" · jump at {}", stage.time_style.format(end)),
            Some(full) if rows >= full => " · full".into(),
            Some(_) => String::new(),
            None => format!(" · until {}", stage.time_style.format(end)),
        };
        let next = begun.get(number + 1).map_or(builder.picture.width, |&next| {
            scale.x(bounds(next).0).min(builder.picture.width)
        });
        let wordings =
            [format!("batch {} · {held}{state}", number + 1), format!("{held}{state}"), held];
        if let Some(label) = first_fitting(wordings, next - left - 8.0) {
            figure.text("label", left + 4.0, bottom + 11.0, label);
        }
        builder.back.push(figure);
    }
}
