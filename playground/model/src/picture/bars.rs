//! A table function's windows as bars, with a square start that is in and a round, broken end that is out.

use std::fmt::Write;

use super::builder::{PictureBuilder, first_fitting};
use super::context::{RunAtStep, StageContext, colour};
use super::figure::Figure;
use crate::compare::{hash_by_value, pair_columns};
use crate::trace_index::{Bar, Lane, StageHistory};
use crate::view::Subject;
use crate::wording::count;

/// Past this many bars in a stage, each lane's are drawn as one outline.
const MAX_COUNT: usize = 240;
/// Past this many levels, they wrap round.
const MAX_LEVELS: usize = 32;

pub(super) fn draw(builder: &mut PictureBuilder, context: StageContext, lane: usize) {
    let levels = context.stage.lanes[lane].levels.min(MAX_LEVELS);
    let (height, pitch) = match levels {
        ..=3 => (24.0, 27.0),
        4..=8 => (18.0, 21.0),
        _ => (3.0, 5.0),
    };
    let top = builder.y + 3.0;
    builder.y = top + pitch * levels as f32 + 7.0;
    let y = |bar: &Bar| top + pitch * (bar.level % MAX_LEVELS) as f32;
    let bars = in_view(context, lane);
    if bars.len() <= context.share(MAX_COUNT) {
        // Where windows stack, it is not plain which of them the newest row went into.
        let newest =
            context.steps_done.checked_sub(1).and_then(|step| context.stage.mark_added_at(step));
        let entered = newest
            .filter(|_| levels > 1)
            .map(|mark| context.stage.bars_of(mark, context.steps_done))
            .unwrap_or_default();
        for bar in bars {
            let mut figure = figure(context, bar, y(&context.stage.bars[bar]), height);
            figure.flag("current", entered.contains(&bar));
            builder.middle.push(figure);
        }
        return;
    }

    let mut runs: Vec<Vec<(f32, f32)>> = vec![Vec::new(); levels];
    for bar in bars.iter().map(|&bar| &context.stage.bars[bar]) {
        let (left, right) = context.scale.clipped(bar.window.start, bar.window.end);
        let runs = &mut runs[bar.level % MAX_LEVELS];
        match runs
            .last_mut()
            .filter(|run| left - run.1 < 1.0 && (left - run.0 < 3.0 || right - left < 3.0))
        {
            Some(run) => run.1 = run.1.max(right),
            None => runs.push((left, right)),
        }
    }
    let mut path = String::new();
    for (level, runs) in runs.iter().enumerate() {
        for (left, right) in runs {
            let width = (right - left - 1.0).max(1.0);
            let _ =
                write!(path, "M{left} {}h{width}v{height}h-{width}z", top + pitch * level as f32);
        }
    }
    let mut crowd = Figure::new(format!("crowd {}", colour(lane)));
    crowd.path("", path).tooltip =
        Some(format!("{}. Zoom in to see each.", count(bars.len(), "window")));
    builder.middle.push(crowd);
    let linked =
        bars.into_iter().filter(|&bar| context.run.linked.bars.contains(&(context.position, bar)));
    builder.middle.extend(
        linked
            .take(MAX_LEVELS)
            .map(|bar| figure(context, bar, y(&context.stage.bars[bar]), height)),
    );
}

pub(super) fn in_view(context: StageContext, lane: usize) -> Vec<usize> {
    let is_shown = |&bar: &usize| {
        let bar = &context.stage.bars[bar];
        bar.exists(context.steps_done) && context.scale.overlaps(bar.window.start, bar.window.end)
    };
    context.stage.lanes[lane].bars.iter().copied().filter(is_shown).collect()
}

/// A window's classes, identity and tooltip, without any shape.
pub(super) fn blank(context: StageContext, position: usize, class: &str) -> Figure {
    let bar = &context.stage.bars[position];
    let mut figure = Figure::new(format!("{class} {}", colour(bar.lane)));
    figure.flag("final", context.run.trace_index.has_finality && bar.is_final(context.steps_done));
    figure.flag("linked", context.run.linked.bars.contains(&(context.position, position)));
    figure.key = Some(context.key(class, bar.identity));
    figure.subject =
        Some(Subject::Bar { side: context.run.side, stage: context.position, bar: position });
    let (lane, window) =
        (context.stage.lanes[bar.lane].label(), context.stage.time_style.window(bar.window));
    figure.tooltip = Some(format!("{lane} {window}").trim_start().into());
    figure
}

fn figure(context: StageContext, position: usize, y: f32, height: f32) -> Figure {
    let (bar, scale) = (&context.stage.bars[position], context.scale);
    let (left, right) = scale.clipped(bar.window.start, bar.window.end);
    let right = (right - 1.0).max(left + 1.0);
    let (bottom, differs) = (y + height, differs(context, position));
    let mut figure = blank(context, position, "bar");
    figure.flag("differs", differs);

    let bulge = if scale.shows(bar.window.end) {
        (height / 5.0).min((right - left) / 2.0).round()
    } else {
        0.0
    };
    let shoulder = right - bulge;
    let end = format!("Q{} {} {shoulder} {bottom}", right + bulge, y + height / 2.0);
    let outline = format!("M{left} {y}H{shoulder}{end}H{left}Z");
    figure
        .path("ground", outline.clone())
        .path(if context.stage.gap().is_some() { "fill gap" } else { "fill" }, outline);
    if let Some(last) = context.stage.last_row_time(position, context.steps_done) {
        figure.rect(
            "fill",
            (left, scale.clipped(bar.window.start, last).1.min(shoulder)),
            y,
            height,
        );
    }
    figure.path("edge", format!("M{left} {y}H{shoulder}M{left} {bottom}H{shoulder}"));
    if scale.shows(bar.window.end) {
        figure.path("edge out", format!("M{shoulder} {y}{end}"));
    }
    if scale.shows(bar.window.start) {
        figure.rect("in", (left, (left + 3.0).min(right)), y - 0.5, height + 1.0);
    }
    let room = right - left - 11.0;
    if let Some(label) = (height >= 18.0 && room > 5.0)
        .then(|| first_fitting(labels(context, position, differs), room))
        .flatten()
    {
        figure.text("label", left + 7.0, y + height / 2.0, label);
    }
    figure
}

/// From the fullest wording to the briefest.
fn labels(context: StageContext, position: usize, differs: bool) -> Vec<String> {
    let rows = || count(context.stage.members(position, context.steps_done).count(), "row");
    let full = context.run.labels.get(&(context.position, position)).cloned().unwrap_or_else(rows);
    let first = full.split(" · ").next().unwrap_or_default();
    let bare = first
        .split(' ')
        .rfind(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        .unwrap_or(first);
    let states: &[&str] = match context.stage.bars[position].is_final(context.steps_done) {
        _ if !context.run.trace_index.has_finality => &[""],
        true => &[" · final", " ✓"],
        false => &[" · open", ""],
    };
    let sign = if differs { "≠ " } else { "" };
    let wordings = [&full, first, bare]
        .into_iter()
        .flat_map(|text| states.iter().map(move |state| format!("{sign}{text}{state}")));
    wordings.chain([if differs { "≠" } else { bare }.to_owned()]).collect()
}

/// Whether the compared script lacks this window, or has other rows in it.
fn differs(context: StageContext, position: usize) -> bool {
    let Some((compared, stage)) = context.compared else { return false };
    let bar = &context.stage.bars[position];
    let key = &context.stage.lanes[bar.lane].key;
    if stage.lane_columns.len() != key.len() {
        return true;
    }
    let pairs = pair_columns(&context.stage.lane_columns, &stage.lane_columns);
    let wanted = hash_by_value(pairs.iter().map(|pair| &key[pair.0]));
    let has_key = |lane: &&Lane| hash_by_value(pairs.iter().map(|it| &lane.key[it.1])) == wanted;
    let is_twin = |&theirs: &usize| {
        stage.bars[theirs].window == bar.window && stage.bars[theirs].exists(compared.latest.end)
    };
    let lane = stage.lanes.iter().find(has_key);
    let Some(twin) = lane.and_then(|lane| lane.bars.iter().copied().find(is_twin)) else {
        return true;
    };

    // A record is known by its number in our run, and a row that a query made by its time.
    let rows = |run: &RunAtStep, stage: &StageHistory, bar: usize| {
        let identity = |mark: usize| {
            let mark = &stage.marks[mark];
            let record = run.trace_index.record_of(mark);
            match record
                .and_then(|record| context.run.trace_index.counterpart(run.trace_index, record))
            {
                Some(record) => (Some(record.input), record.position as i64),
                None => (None, mark.time.unwrap_or(0)),
            }
        };
        let mut rows: Vec<_> = stage.members(bar, run.latest.end).map(identity).collect();
        rows.sort_unstable();
        rows
    };
    rows(context.run, context.stage, position) != rows(compared, stage, twin)
}
