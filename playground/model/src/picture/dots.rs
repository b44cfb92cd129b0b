//! Rows as dots: numbered where there is room, small where there is less, and a density where there is none.

use std::fmt::Write;

use tumblehop_data::Reason;

use super::context::{Act, colour};
use super::figure::Figure;
use super::scale::Scale;
use super::sheet::{Sheet, text_width};
use crate::story::{Exit, Fate, Mark};
use crate::view::Subject;
use crate::wording::count;

pub const LARGE: f32 = 10.0;
pub const SMALL: f32 = 3.5;
/// More dots than this in one scene cost more to draw than they tell.
pub const MOST: usize = 480;
const BIN: f32 = 3.0;

/// The rows of one lane of a table function, stacked where they would overlap.
pub(super) fn draw_lane(sheet: &mut Sheet, act: Act, lane: usize) {
    let marks = in_view(act, lane);
    let sizes = [(LARGE, 3), (SMALL, 5)].into_iter().filter(|_| marks.len() <= act.share(MOST));
    let stacked =
        sizes.filter_map(|(radius, most)| Some((radius, stack(act, &marks, radius, most)?))).next();
    let Some((radius, levels)) = stacked else {
        sheet.y += 40.0;
        return density(sheet, act, lane, &marks, 34.0);
    };
    let pitch = 2.0 * radius + 2.0;
    sheet.y += 9.0 + pitch * levels.iter().max().map_or(1.0, |&highest| highest as f32 + 1.0);
    for (&mark, level) in marks.iter().zip(levels) {
        let dot = dot(act, mark, sheet.y - pitch * (level as f32 + 0.5), radius, true);
        sheet.front.push(dot);
    }
}

/// Rows that have not arrived are shown too, but those that a query made only while they count.
pub(super) fn in_view(act: Act, lane: usize) -> Vec<usize> {
    let is_shown =
        |&mark: &usize| act.scene.marks[mark].is_record || act.scene.marks[mark].is_held(act.done);
    act.scene
        .marks_between(lane, act.scale.from, act.scale.to)
        .iter()
        .copied()
        .filter(is_shown)
        .collect()
}

/// Each mark's level, if `most` levels are enough. It allows for notes to come, so that dots keep still.
fn stack(act: Act, marks: &[usize], radius: f32, most: usize) -> Option<Vec<usize>> {
    let mut ends = vec![f32::MIN; most];
    let place = |&mark: &usize| {
        let mark = &act.scene.marks[mark];
        let x = act.scale.x(mark.time?);
        let note = note(mark, usize::MAX)
            .filter(|_| radius == LARGE)
            .map_or(0.0, |note| text_width(note) + 6.0);
        let (before, after) = if is_near_edge(act.scale, x) { (note, 0.0) } else { (0.0, note) };
        let level = ends.iter().position(|&end| end <= x - radius - before)?;
        ends[level] = x + radius + after;
        Some(level)
    };
    marks.iter().map(place).collect()
}

fn is_near_edge(scale: Scale, x: f32) -> bool {
    x > scale.right - 80.0
}

fn note(mark: &Mark, done: usize) -> Option<&'static str> {
    match (mark.fate, mark.exit(done)) {
        _ if mark.born >= done => None,
        (Fate::Rejected(Reason::Late), _) => Some("late"),
        (Fate::Rejected(_), _) => Some("rejected"),
        (Fate::LeftOut, _) => Some("left out"),
        (_, Some((_, Exit::Deleted))) => Some("deleted"),
        (_, Some((_, Exit::Replaced))) => Some("updated"),
        (Fate::Windowless, _) => Some("in none"),
        _ => None,
    }
}

/// With `notes_exit` false, the row's going is left for its stay to show.
pub(super) fn dot(act: Act, position: usize, y: f32, radius: f32, notes_exit: bool) -> Figure {
    let (mark, story) = (&act.scene.marks[position], act.still.story);
    let (x, record) = (act.scale.x(mark.time.unwrap_or(0)), story.record_of(mark));
    let (has_come, differs) = (mark.born < act.done, differs(act, mark));
    let is_deleted_now =
        |(step, exit)| notes_exit && exit == Exit::Deleted && act.still.latest.contains(&step);
    let is_current = act.still.latest.contains(&mark.born) || mark.gone.is_some_and(is_deleted_now);
    let is_linked = record.is_some_and(|record| act.still.linked.records.contains(&record));

    let mut dot = Figure::new(format!("dot {}", colour(mark.lane)));
    dot.flag("future", !has_come)
        .flag("current", is_current)
        .flag("linked", is_linked)
        .flag("differs", differs);
    dot.flag("refused", has_come && matches!(mark.fate, Fate::Rejected(_) | Fate::LeftOut));
    dot.flag(
        "hollow",
        has_come && (mark.fate == Fate::Windowless || mark.replaces.is_some() && !notes_exit),
    );
    dot.flag("gone", mark.exit(act.done).is_some());
    dot.key = Some(act.key("dot", position));
    dot.subject = record.map(|record| Subject::Row { side: act.still.side, record });
    let name = record.map_or("a query's row".into(), |record| story.row_name(record));
    dot.tooltip = Some(format!("{name} at {}", act.scene.dial.read(mark.time.unwrap_or(0))));

    dot.circle("halo", x, y, radius + 3.5);
    if record.is_none() {
        dot.rect("body", (x - radius * 0.6, x + radius * 0.6), y - radius * 0.6, radius * 1.2);
    } else if mark.replaces.is_some() {
        let reach = radius + 2.0;
        dot.path(
            "body",
            format!("M{} {y}L{x} {}L{} {y}L{x} {}Z", x - reach, y - reach, x + reach, y + reach),
        );
    } else {
        dot.circle("body", x, y, radius);
    }
    if radius < LARGE {
        return dot;
    }
    if let Some(number) = record.map(|record| record.position + 1).filter(|&number| number < 1000) {
        dot.text(
            if number < 100 { "number middle" } else { "number middle tiny" },
            x,
            y,
            number.to_string(),
        );
    }
    let note = note(mark, act.done).filter(|_| notes_exit || mark.fate != Fate::Placed);
    if let Some(note) = note {
        let (class, x) = if is_near_edge(act.scale, x) {
            ("remark end", x - radius - 4.0)
        } else {
            ("remark", x + radius + 4.0)
        };
        dot.text(class, x, y, note);
    }
    if differs {
        dot.circle("badge", x - 10.0, y - 10.0, 6.0).text(
            "unequal middle",
            x - 10.0,
            y - 10.5,
            "≠",
        );
    }
    dot
}

/// Whether the compared script holds this row where this one does not, or the other way round.
fn differs(act: Act, mark: &Mark) -> bool {
    let (Some((rival, scene)), Some(record)) = (act.rival, act.still.story.record_of(mark)) else {
        return false;
    };
    let step = rival
        .story
        .counterpart(act.still.story, record)
        .and_then(|record| rival.story.step_of(record));
    let theirs = step.and_then(|step| scene.mark_born(step));
    theirs.is_some_and(|theirs| scene.marks[theirs].is_held(rival.latest.end))
        != mark.is_held(act.done)
}

/// A histogram that stands on the sheet's current line, with the rows that matter now as dots over it.
pub(super) fn density(sheet: &mut Sheet, act: Act, lane: usize, marks: &[usize], height: f32) {
    let (scale, floor) = (act.scale, sheet.y - 2.0);
    // All rows, those that have come, and those that were rejected.
    let mut bins = vec![[0_u32; 3]; ((scale.right - scale.left) / BIN) as usize + 2];
    let pointed = act.still.linked.only_record().and_then(|record| act.still.story.step_of(record));
    let mut notable = Vec::new();
    for &position in marks {
        let mark = &act.scene.marks[position];
        let bin =
            &mut bins[((scale.x(mark.time.unwrap_or(0)) - scale.left).max(0.0) / BIN) as usize];
        let has_come = mark.born < act.done;
        let counts = [true, has_come, has_come && matches!(mark.fate, Fate::Rejected(_))];
        bin.iter_mut().zip(counts).for_each(|(total, counts)| *total += u32::from(counts));
        if Some(mark.born) == pointed || mark.born + 1 == act.done {
            notable.push(position);
        }
    }
    let tallest = bins.iter().map(|bin| bin[0]).max().unwrap_or(1).max(1) as f32;
    let mut figure = Figure::new(format!("density {}", colour(lane)));
    for (layer, class) in ["all", "come", "refused"].into_iter().enumerate() {
        let mut path = String::new();
        for (position, bin) in bins.iter().enumerate().filter(|(_, bin)| bin[layer] > 0) {
            let (x, rise) = (
                scale.left + position as f32 * BIN,
                (bin[layer] as f32 / tallest * height).round().max(2.0),
            );
            let _ = write!(path, "M{x} {floor}v-{rise}h{BIN}v{rise}z");
        }
        figure.path(class, path);
    }
    figure.tooltip = Some(format!("{}. Zoom in to see each.", count(marks.len(), "row")));
    sheet.middle.push(figure);
    sheet.front.extend(
        notable.into_iter().take(8).map(|mark| dot(act, mark, floor - height / 2.0, SMALL, true)),
    );
}
