//! Event time across and order of arrival down, with the watermark as a staircase.
//!
//! Rows in order lie on a slope, and a late one falls left of the stairs. A window is a box from the
//! row that opened it to the row that made it final.

use std::collections::HashSet;
use std::fmt::Write;

use super::bars;
use super::context::{Act, colour};
use super::dots::{self, LARGE, SMALL};
use super::figure::Figure;
use super::sheet::{Sheet, fitted, text_width};
use crate::story::Fate;
use crate::wording;

const TALLEST: f32 = 280.0;
const MOST_BOXES: usize = 160;
/// The side of a square of the density.
const CELL: f32 = 4.0;

/// Where the steps of a run lie, from top to bottom.
#[derive(Clone, Copy)]
struct Rungs<'a> {
    act: Act<'a>,
    top: f32,
    pitch: f32,
}

impl Rungs<'_> {
    fn y(&self, step: usize) -> f32 {
        let records = self.act.still.story.moments[step].records.max(1);
        (self.top + self.pitch * (records as f32 - 0.5)).round()
    }
}

pub(super) fn draw(sheet: &mut Sheet, act: Act, lanes: &[usize]) {
    let records = act.still.story.moments.last().map_or(1, |moment| moment.records.max(1));
    let rungs = Rungs { act, top: sheet.y + 4.0, pitch: (TALLEST / records as f32).min(24.0) };
    let top = sheet.y;
    sheet.y = (rungs.top + rungs.pitch * records as f32 + 4.0).round();
    sheet.band(act, None, top);
    sheet.grid(act.scale, act.scene.dial, top);

    let mut axis = Figure::new("axis");
    let every = (18.0 / rungs.pitch).ceil() as usize;
    let every = (0..9)
        .flat_map(|power| [1, 2, 5].map(|digit| digit * 10_usize.pow(power)))
        .find(|&round| round >= every)
        .unwrap_or(every);
    for number in (every..=records).step_by(every) {
        let y = (rungs.top + rungs.pitch * (number as f32 - 0.5)).round();
        axis.text(
            "end",
            act.scale.left - 6.0,
            y,
            if records < 1000 { wording::ordinal(number) } else { wording::number(number) },
        );
    }
    axis.text("end", act.scale.left - 6.0, top - 11.0, "arrival ↓");
    sheet.back.push(axis);

    draw_boxes(sheet, rungs, lanes);
    draw_stairs(sheet, rungs);
    draw_rows(sheet, rungs, lanes);
    draw_key(sheet, act, lanes);
}

fn draw_boxes(sheet: &mut Sheet, rungs: Rungs, lanes: &[usize]) {
    let act = rungs.act;
    let shown: Vec<_> = lanes.iter().flat_map(|&lane| bars::in_view(act, lane)).collect();
    for &position in shown.iter().filter(|_| shown.len() <= MOST_BOXES) {
        let bar = &act.scene.bars[position];
        let last = bar.final_at.filter(|&step| step < act.done).unwrap_or(act.done - 1);
        let top = rungs.y(act.scene.bars[bar.identity].born) - rungs.pitch / 2.0;
        let mut figure = bars::blank(act, position, "box");
        figure.rect(
            "fill",
            act.scale.clipped(bar.window.start, bar.window.end),
            top,
            rungs.y(last) + rungs.pitch / 2.0 - top,
        );
        sheet.middle.push(figure);
    }
}

fn draw_stairs(sheet: &mut Sheet, rungs: Rungs) {
    let (act, story) = (rungs.act, rungs.act.still.story);
    for &input in &act.scene.inputs {
        let (mut path, mut at) = (String::new(), None);
        for &(step, time) in
            story.watermarks[input].iter().take_while(|&&(step, _)| step < act.done)
        {
            // A row is judged before it moves the watermark, so each stair is just below its row.
            let (x, y) = (
                act.scale.clipped(time, time).0.round(),
                (rungs.y(step) + rungs.pitch / 2.0).round(),
            );
            let _ = match at.replace(x) {
                None => write!(path, "M{} {y}H{x}", act.scale.left),
                Some(before) if before != x => write!(path, "V{y}H{x}"),
                Some(_) => Ok(()),
            };
        }
        let (Some(x), Some(time)) = (at, story.watermark(input, act.done)) else { continue };
        let bottom = rungs.y(act.done - 1) + rungs.pitch / 2.0 + 4.0;
        let text = format!("watermark {}", act.scene.dial.read(time));
        let half = text_width(&text) / 2.0;
        let mut stairs = Figure::new("watermark");
        stairs
            .path("passed", format!("{path}V{bottom}H{}Z", act.scale.left))
            .path("line stairs", format!("{path}V{bottom}"));
        stairs.text("middle", x.min(act.scale.right - half).max(half), sheet.y + 10.0, text);
        sheet.middle.push(stairs);
    }
}

fn draw_rows(sheet: &mut Sheet, rungs: Rungs, lanes: &[usize]) {
    let act = rungs.act;
    let marks: Vec<_> = lanes.iter().flat_map(|&lane| dots::in_view(act, lane)).collect();
    if marks.len() <= dots::MOST {
        let radius = if rungs.pitch >= 18.0 { LARGE } else { SMALL };
        let dot =
            |mark: usize| dots::dot(act, mark, rungs.y(act.scene.marks[mark].born), radius, true);
        return sheet.front.extend(marks.into_iter().map(dot));
    }
    let (mut paths, mut filled) = ([String::new(), String::new(), String::new()], HashSet::new());
    for mark in marks.into_iter().map(|mark| &act.scene.marks[mark]) {
        let layer = if mark.born >= act.done {
            0
        } else {
            1 + usize::from(matches!(mark.fate, Fate::Rejected(_)))
        };
        let [x, y] = [act.scale.x(mark.time.unwrap_or(0)), rungs.y(mark.born)]
            .map(|at| (at / CELL) as usize * CELL as usize);
        if filled.insert((layer, x * 100_000 + y)) {
            let _ = write!(paths[layer], "M{x} {y}h{CELL}v{CELL}h-{CELL}z");
        }
    }
    let mut density = Figure::new("density colour0");
    for (class, path) in ["all", "come", "refused"].into_iter().zip(paths) {
        density.path(class, path);
    }
    sheet.front.push(density);
}

/// With no lanes to tell keys apart, this names their colours.
fn draw_key(sheet: &mut Sheet, act: Act, lanes: &[usize]) {
    let plot_bottom = sheet.y;
    let (mut x, mut y) = (12.0, plot_bottom + 29.0);
    for &lane in lanes.iter().filter(|_| !act.scene.lane_columns.is_empty()) {
        let label = fitted(&act.scene.lanes[lane].label(), 140.0);
        let width = text_width(&label) * 1.1 + 28.0;
        if x + width > sheet.picture.width {
            (x, y) = (12.0, y + 18.0);
        }
        let mut entry = Figure::new(format!("lane {}", colour(lane)));
        entry.circle("swatch", x + 4.0, y, 4.0).text("name", x + 12.0, y, label);
        sheet.back.push(entry);
        x += width;
    }
    sheet.y = if act.scene.lane_columns.is_empty() { plot_bottom + 20.0 } else { y + 9.0 };
}
