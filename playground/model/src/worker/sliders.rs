//! Offers a slider for each literal that sizes a window, and writes a slider's value back into the script.

use tumblehop::data::time::{DAY, HOUR, MILLISECOND, MINUTE, SECOND};
use tumblehop::plan::{self, Bound, Environment, Tunable, TunableKind, Undeclared};
use tumblehop::run::Description;
use tumblehop::syntax;

use crate::frame::Slider;
use crate::run::{Attempt, Job};
use crate::story::{Scene, Story};
use crate::wording::in_whole_units;

pub fn bind(job: &Job, descriptions: &[Description]) -> Bound {
    let (script, _) = syntax::parse(job.script());
    let declared = plan::declared_inputs(&script);
    let is_undeclared =
        |it: &&Description| !declared.iter().any(|name| name.eq_ignore_ascii_case(&it.input));
    let undeclared = |it: &Description| Undeclared {
        name: it.input.clone(),
        columns: it.columns.clone(),
        open: it.records.is_empty(),
    };
    let undeclared = descriptions.iter().filter(is_undeclared).map(undeclared).collect();
    plan::bind(
        &script,
        job.script(),
        &Environment { undeclared, zones: job.host.zones, ..Environment::default() },
    )
}

pub fn sliders(job: &Job, attempt: &Attempt) -> Vec<Slider> {
    let tunables = bind(job, &attempt.descriptions).tunables;
    let span = attempt.run.as_ref().and_then(|run| span_of_rows(&run.story));
    let slider = |(literal, tunable): (usize, &Tunable)| {
        let values = notches(tunable, &tunables, span);
        let label = |value: i64| match in_whole_units(value) {
            _ if is_count(tunable) => value.to_string(),
            (amount, _, symbol) => format!("{amount} {symbol}"),
        };
        let name = name(tunable);
        let namesakes: Vec<_> = tunables.iter().filter(|other| self::name(other) == name).collect();
        let nth = namesakes
            .iter()
            .position(|other| other.span == tunable.span)
            .filter(|_| namesakes.len() > 1);
        Slider {
            side: job.side,
            literal,
            name: nth.map_or(name.into(), |nth| format!("{name} {}", nth + 1)),
            position: values.partition_point(|&value| value < tunable.value),
            notches: values.into_iter().map(|value| (value, label(value))).collect(),
        }
    };
    tunables.iter().enumerate().map(slider).collect()
}

/// The script with one literal set to `value`.
pub fn tuned(
    job: &Job,
    descriptions: &[Description],
    literal: usize,
    value: i64,
) -> Result<String, String> {
    let tunables = bind(job, descriptions).tunables;
    let tunable = tunables.get(literal).ok_or("The script has an error. Mend that first.")?;
    let (amount, unit, _) = in_whole_units(value);
    let text = match tunable.bare {
        _ if is_count(tunable) => value.to_string(),
        true => format!("{amount} {unit}{}", if amount == 1 { "" } else { "S" }),
        false => format!("INTERVAL '{amount}' {unit}"),
    };
    let mut script = job.script().to_owned();
    script.replace_range(tunable.span.start..tunable.span.end, &text);
    Ok(script)
}

fn is_count(tunable: &Tunable) -> bool {
    matches!(tunable.kind, TunableKind::Count | TunableKind::Slack)
}

fn name(tunable: &Tunable) -> &'static str {
    match tunable.kind {
        TunableKind::Size if tunable.bare => "interval",
        TunableKind::Size => "size",
        TunableKind::Slide => "slide",
        TunableKind::Step => "step",
        TunableKind::Gap => "gap",
        TunableKind::Offset => "offset",
        TunableKind::Count => "rows",
        TunableKind::Slack => "slack",
        TunableKind::Lateness => "lateness",
    }
}

/// From the first row to the last. Sliding does not change it, so a slider's range holds still.
fn span_of_rows(story: &Story) -> Option<i64> {
    let span = |scene: &Scene| {
        let times = scene.marks.iter().filter(|mark| mark.is_record).filter_map(|mark| mark.time);
        Some(times.clone().max()? - times.min()?)
    };
    story.scenes.iter().filter_map(span).max().filter(|&span| span > 0)
}

/// Round values on the scale of the rows that keep the script valid, and the value that it has now.
fn notches(tunable: &Tunable, all: &[Tunable], span: Option<i64>) -> Vec<i64> {
    let mut values: Vec<i64> = if is_count(tunable) {
        (1..=12).chain([15, 20, 50, 100, 1000]).collect()
    } else {
        let span = span.unwrap_or(tunable.value.abs().max(SECOND) * 6);
        let sibling = |kind| {
            all.iter()
                .find(|other| other.owner == tunable.owner && other.kind == kind)
                .map(|it| it.value)
        };
        let keeps_multiple = |&length: &i64| match (
            tunable.kind,
            sibling(TunableKind::Step),
            sibling(TunableKind::Size),
        ) {
            (TunableKind::Step, _, Some(size)) => size % length == 0,
            (TunableKind::Size, Some(step), _) if step > 0 => length % step == 0,
            _ => true,
        };
        let least = (span / 100).min(tunable.value.abs().max(span / 10_000));
        let lengths =
            notch_lengths().filter(|length| (least..=span.saturating_mul(2)).contains(length));
        let zero = matches!(tunable.kind, TunableKind::Offset | TunableKind::Lateness).then_some(0);
        zero.into_iter().chain(lengths.filter(keeps_multiple)).collect()
    };
    if let Err(position) = values.binary_search(&tunable.value) {
        values.insert(position, tunable.value);
    }
    values
}

fn notch_lengths() -> impl Iterator<Item = i64> {
    const SIXTIETHS: &[i64] = &[1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 12, 15, 20, 25, 30, 45];
    let ladders: [(i64, &[i64]); 5] = [
        (MILLISECOND, &[1, 2, 5, 10, 20, 50, 100, 200, 250, 500]),
        (SECOND, SIXTIETHS),
        (MINUTE, SIXTIETHS),
        (HOUR, &[1, 2, 3, 4, 6, 8, 12]),
        (DAY, &[1, 2, 3, 5, 7, 14, 30, 60, 90, 180, 365]),
    ];
    ladders.into_iter().flat_map(|(unit, counts)| counts.iter().map(move |count| count * unit))
}
