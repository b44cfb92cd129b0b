//! Event time across and order of arrival down, with the watermark as a staircase.
//!
//! Rows in order lie on a slope, and a late one falls left of the stairs. A window is a box from the
//! row that opened it to the row that made it final.

use std::collections::HashSet;
use std::fmt::Write;

use super::bars;
use super::builder::{PictureBuilder, fitted, text_width};
use super::context::{StageContext, colour};
use super::dots::{self, LARGE, SMALL};
use super::figure::Figure;
use crate::trace_index::Placement;
use crate::wording;

const MAX_HEIGHT: f32 = 280.0;
const MAX_BOXES: usize = 160;
/// The side of a square of the density.
const CELL: f32 = 4.0;

/// Where the steps of a run lie, from top to bottom.
#[derive(Clone, Copy)]
struct StepScale<'a> {
    context: StageContext<'a>,
    top: f32,
    pitch: f32,
}

impl StepScale<'_> {
    fn y(&self, step: usize) -> f32 {
        let records = self.context.run.trace_index.moments[step].records.max(1);
        (self.top + self.pitch * (records as f32 - 0.5)).round()
    }
}

pub(super) fn draw(builder: &mut PictureBuilder, context: StageContext, lanes: &[usize]) {
    let records = context.run.trace_index.moments.last().map_or(1, |moment| moment.records.max(1));
    let step_scale =
        StepScale { context, top: builder.y + 4.0, pitch: (MAX_HEIGHT / records as f32).min(24.0) };
    let top = builder.y;
    builder.y = (step_scale.top + step_scale.pitch * records as f32 + 4.0).round();
    builder.band(context, None, top);
    builder.grid(context.scale, context.stage.time_style, top);

    let mut axis = Figure::new("axis");
    let every = (18.0 / step_scale.pitch).ceil() as usize;
    let every = (0..9)
        .flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)))
        .find(|&round| round >= every)
        .unwrap_or(every);
    for number in (every..=records).step_by(every) {
        let y = (step_scale.top + step_scale.pitch * (number as f32 - 0.5)).round();
        axis.text(
            "end",
            context.scale.left - 6.0,
            y,
            if records < 1000 { wording::ordinal(number) } else { wording::number(number) },
        );
    }
    axis.text("end", context.scale.left - 6.0, top - 11.0, "arrival ↓");
    builder.back.push(axis);

    draw_boxes(builder, step_scale, lanes);
    draw_stairs(builder, step_scale);
    draw_rows(builder, step_scale, lanes);
    draw_key(builder, context, lanes);
}

fn draw_boxes(builder: &mut PictureBuilder, step_scale: StepScale, lanes: &[usize]) {
    let context = step_scale.context;
    let shown: Vec<_> = lanes.iter().flat_map(|&lane| bars::in_view(context, lane)).collect();
    for &position in shown.iter().filter(|_| shown.len() <= MAX_BOXES) {
        let bar = &context.stage.bars[position];
        let last = bar
            .final_at
            .filter(|&step| step < context.steps_done)
            .unwrap_or(context.steps_done - 1);
        let top = step_scale.y(context.stage.bars[bar.identity].added_at) - step_scale.pitch / 2.0;
        let mut figure = bars::blank(context, position, "box");
        figure.rect(
            "fill",
            context.scale.clipped(bar.window.start, bar.window.end),
            top,
            step_scale.y(last) + step_scale.pitch / 2.0 - top,
        );
        builder.middle.push(figure);
    }
}

fn draw_stairs(builder: &mut PictureBuilder, step_scale: StepScale) {
    let (context, trace_index) = (step_scale.context, step_scale.context.run.trace_index);
    for &input in &context.stage.inputs {
        let (mut path, mut at) = (String::new(), None);
        for &(step, time) in
            trace_index.watermarks[input].iter().take_while(|&&(step, _)| step < context.steps_done)
        {
            // A row is checked for lateness before it moves the watermark, so each stair is just
            // below its row.
            let (x, y) = (
                context.scale.clipped(time, time).0.round(),
                (step_scale.y(step) + step_scale.pitch / 2.0).round(),
            );
            let _ = match at.replace(x) {
                None => write!(path, "M{} {y}H{x}", context.scale.left),
                Some(before) if before != x => write!(path, "V{y}H{x}"),
                Some(_) => Ok(()),
            };
        }
        let (Some(x), Some(time)) = (at, trace_index.watermark(input, context.steps_done)) else {
            continue;
        };
        let bottom = step_scale.y(context.steps_done - 1) + step_scale.pitch / 2.0 + 4.0;
        let text = format!("watermark {}", context.stage.time_style.format(time));
        let half = text_width(&text) / 2.0;
        let mut stairs = Figure::new("watermark");
        stairs
            .path("passed", format!("{path}V{bottom}H{}Z", context.scale.left))
            .path("line stairs", format!("{path}V{bottom}"));
        stairs.text("middle", x.min(context.scale.right - half).max(half), builder.y + 10.0, text);
        builder.middle.push(stairs);
    }
}

fn draw_rows(builder: &mut PictureBuilder, step_scale: StepScale, lanes: &[usize]) {
    let context = step_scale.context;
    let marks: Vec<_> = lanes.iter().flat_map(|&lane| dots::in_view(context, lane)).collect();
    if marks.len() <= dots::MAX_COUNT {
        let radius = if step_scale.pitch >= 18.0 { LARGE } else { SMALL };
        let dot = |mark: usize| {
            dots::dot(context, mark, step_scale.y(context.stage.marks[mark].added_at), radius, true)
        };
        return builder.front.extend(marks.into_iter().map(dot));
    }
    let (mut paths, mut filled) = ([String::new(), String::new(), String::new()], HashSet::new());
    for mark in marks.into_iter().map(|mark| &context.stage.marks[mark]) {
        let layer = if mark.added_at >= context.steps_done {
            0
        } else {
            1 + usize::from(matches!(mark.placement, Placement::Rejected(_)))
        };
        let [x, y] = [context.scale.x(mark.time.unwrap_or(0)), step_scale.y(mark.added_at)]
            .map(|at| (at / CELL) as usize * CELL as usize);
        if filled.insert((layer, x * 100_000 + y)) {
            let _ = write!(paths[layer], "M{x} {y}h{CELL}v{CELL}h-{CELL}z");
        }
    }
    let mut density = Figure::new("density colour0");
    for (class, path) in ["all", "come", "refused"].into_iter().zip(paths) {
        density.path(class, path);
    }
    builder.front.push(density);
}

/// With no lanes to tell keys apart, this names their colours.
fn draw_key(builder: &mut PictureBuilder, context: StageContext, lanes: &[usize]) {
    let plot_bottom = builder.y;
    let (mut x, mut y) = (12.0, plot_bottom + 29.0);
    for &lane in lanes.iter().filter(|_| !context.stage.lane_columns.is_empty()) {
        let label = fitted(&context.stage.lanes[lane].label(), 140.0);
        let width = text_width(&label) * 1.1 + 28.0;
        if x + width > builder.picture.width {
            (x, y) = (12.0, y + 18.0);
        }
        let mut entry = Figure::new(format!("lane {}", colour(lane)));
        entry.circle("swatch", x + 4.0, y, 4.0).text("name", x + 12.0, y, label);
        builder.back.push(entry);
        x += width;
    }
    builder.y = if context.stage.lane_columns.is_empty() { plot_bottom + 20.0 } else { y + 9.0 };
}
