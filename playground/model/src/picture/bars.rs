//! A table function's windows as bars, with a square start that is in and a round, broken end that is out.

use std::fmt::Write;

use super::context::{Act, Still, colour};
use super::figure::Figure;
use super::sheet::{Sheet, first_fitting};
use crate::compare::{hash_by_value, pair_columns};
use crate::story::{Bar, Lane, Scene};
use crate::view::Subject;
use crate::wording::count;

/// Past this many bars in a scene, each lane's are drawn as one outline.
const MOST: usize = 240;
/// Past this many levels, they wrap round.
const MOST_LEVELS: usize = 32;

pub(super) fn draw(sheet: &mut Sheet, act: Act, lane: usize) {
    let levels = act.scene.lanes[lane].levels.min(MOST_LEVELS);
    let (height, pitch) = match levels {
        ..=3 => (24.0, 27.0),
        4..=8 => (18.0, 21.0),
        _ => (3.0, 5.0),
    };
    let top = sheet.y + 3.0;
    sheet.y = top + pitch * levels as f32 + 7.0;
    let y = |bar: &Bar| top + pitch * (bar.level % MOST_LEVELS) as f32;
    let bars = in_view(act, lane);
    if bars.len() <= act.share(MOST) {
        // Where windows stack, it is not plain which of them the newest row went into.
        let newest = act.done.checked_sub(1).and_then(|step| act.scene.mark_born(step));
        let entered = newest
            .filter(|_| levels > 1)
            .map(|mark| act.scene.bars_of(mark, act.done))
            .unwrap_or_default();
        for bar in bars {
            let mut figure = figure(act, bar, y(&act.scene.bars[bar]), height);
            figure.flag("current", entered.contains(&bar));
            sheet.middle.push(figure);
        }
        return;
    }

    let mut runs: Vec<Vec<(f32, f32)>> = vec![Vec::new(); levels];
    for bar in bars.iter().map(|&bar| &act.scene.bars[bar]) {
        let (left, right) = act.scale.clipped(bar.window.start, bar.window.end);
        let runs = &mut runs[bar.level % MOST_LEVELS];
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
    sheet.middle.push(crowd);
    let linked =
        bars.into_iter().filter(|&bar| act.still.linked.bars.contains(&(act.position, bar)));
    sheet.middle.extend(
        linked.take(MOST_LEVELS).map(|bar| figure(act, bar, y(&act.scene.bars[bar]), height)),
    );
}

pub(super) fn in_view(act: Act, lane: usize) -> Vec<usize> {
    let is_shown = |&bar: &usize| {
        let bar = &act.scene.bars[bar];
        bar.exists(act.done) && act.scale.overlaps(bar.window.start, bar.window.end)
    };
    act.scene.lanes[lane].bars.iter().copied().filter(is_shown).collect()
}

/// A window's classes, identity and tooltip, without any shape.
pub(super) fn blank(act: Act, position: usize, class: &str) -> Figure {
    let bar = &act.scene.bars[position];
    let mut figure = Figure::new(format!("{class} {}", colour(bar.lane)));
    figure.flag("final", act.still.story.has_finality && bar.is_final(act.done));
    figure.flag("linked", act.still.linked.bars.contains(&(act.position, position)));
    figure.key = Some(act.key(class, bar.identity));
    figure.subject =
        Some(Subject::Bar { side: act.still.side, scene: act.position, bar: position });
    let (lane, window) = (act.scene.lanes[bar.lane].label(), act.scene.dial.window(bar.window));
    figure.tooltip = Some(format!("{lane} {window}").trim_start().into());
    figure
}

fn figure(act: Act, position: usize, y: f32, height: f32) -> Figure {
    let (bar, scale) = (&act.scene.bars[position], act.scale);
    let (left, right) = scale.clipped(bar.window.start, bar.window.end);
    let right = (right - 1.0).max(left + 1.0);
    let (bottom, differs) = (y + height, differs(act, position));
    let mut figure = blank(act, position, "bar");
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
        .path(if act.scene.gap().is_some() { "fill gap" } else { "fill" }, outline);
    if let Some(gap) = act.scene.gap() {
        figure.rect(
            "fill",
            (left, scale.clipped(bar.window.start, bar.window.end - gap).1.min(shoulder)),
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
        .then(|| first_fitting(labels(act, position, differs), room))
        .flatten()
    {
        figure.text("label", left + 7.0, y + height / 2.0, label);
    }
    figure
}

/// From the fullest wording to the briefest.
fn labels(act: Act, position: usize, differs: bool) -> Vec<String> {
    let rows = || count(act.scene.members(position, act.done).count(), "row");
    let full = act.still.labels.get(&(act.position, position)).cloned().unwrap_or_else(rows);
    let first = full.split(" · ").next().unwrap_or_default();
    let bare = first
        .split(' ')
        .rfind(|word| word.starts_with(|c: char| c.is_ascii_digit() || c == '-'))
        .unwrap_or(first);
    let states: &[&str] = match act.scene.bars[position].is_final(act.done) {
        _ if !act.still.story.has_finality => &[""],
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
fn differs(act: Act, position: usize) -> bool {
    let Some((rival, scene)) = act.rival else { return false };
    let bar = &act.scene.bars[position];
    let key = &act.scene.lanes[bar.lane].key;
    if scene.lane_columns.len() != key.len() {
        return true;
    }
    let pairs = pair_columns(&act.scene.lane_columns, &scene.lane_columns);
    let wanted = hash_by_value(pairs.iter().map(|pair| &key[pair.0]));
    let has_key = |lane: &&Lane| hash_by_value(pairs.iter().map(|it| &lane.key[it.1])) == wanted;
    let is_twin = |&theirs: &usize| {
        scene.bars[theirs].window == bar.window && scene.bars[theirs].exists(rival.latest.end)
    };
    let lane = scene.lanes.iter().find(has_key);
    let Some(twin) = lane.and_then(|lane| lane.bars.iter().copied().find(is_twin)) else {
        return true;
    };

    // A record is known by its number in our run, and a row that a query made by its time.
    let rows = |still: &Still, scene: &Scene, bar: usize| {
        let identity = |mark: usize| {
            let mark = &scene.marks[mark];
            let record = still.story.record_of(mark);
            match record.and_then(|record| act.still.story.counterpart(still.story, record)) {
                Some(record) => (Some(record.input), record.position as i64),
                None => (None, mark.time.unwrap_or(0)),
            }
        };
        let mut rows: Vec<_> = scene.members(bar, still.latest.end).map(identity).collect();
        rows.sort_unstable();
        rows
    };
    rows(act.still, act.scene, position) != rows(rival, scene, twin)
}
