//! Offers a slider for each literal that sizes a window, and writes a slider's value back into the script.

use tumblehop_driver::Description;
use tumblehop_plan::Plan;
use tumblehop_sql::{BoundScript, Environment, Tunable, TunableKind, Undeclared, syntax};
use tumblehop_windows::time::{DAY, HOUR, MILLISECOND, MINUTE, SECOND};

use crate::frame::Slider;
use crate::run::{Job, RunOutcome};
use crate::trace_index::{StageHistory, TraceIndex};
use crate::wording::{in_whole_units, line_of};

pub fn bind(job: &Job, descriptions: &[Description]) -> BoundScript {
    let (script, _) = syntax::parse(job.script());
    let declared = tumblehop_sql::declared_inputs(&script);
    let is_undeclared =
        |it: &&Description| !declared.iter().any(|name| name.eq_ignore_ascii_case(&it.input));
    let undeclared = |it: &Description| Undeclared {
        name: it.input.clone(),
        columns: it.columns.clone(),
        open: it.records.is_empty(),
    };
    let undeclared = descriptions.iter().filter(is_undeclared).map(undeclared).collect();
    tumblehop_sql::bind(
        &script,
        job.script(),
        &Environment { undeclared, zones: job.host.zones, ..Environment::default() },
    )
}

/// What a script's sliders are laid out from. It is kept while they are slid, or their notches
/// would follow the value, and a slider could not be slid back.
#[derive(Clone)]
pub struct SliderBasis {
    /// From the first row to the last.
    span: Option<i64>,
    /// Each literal's name, and its value as it was typed.
    literals: Vec<(String, i64)>,
}

/// `kept` is the basis from before a slider wrote this script, if one did.
pub fn sliders(
    job: &Job,
    run_outcome: &RunOutcome,
    kept: Option<SliderBasis>,
) -> (Vec<Slider>, SliderBasis) {
    let BoundScript { tunables, plan, .. } = bind(job, &run_outcome.descriptions);
    let trace_index = run_outcome.run.as_ref().map(|run| &run.trace_index);
    let basis = kept.filter(|kept| kept.literals.len() == tunables.len()).unwrap_or_else(|| {
        let literal =
            |it: &Tunable| (name(it, &tunables, &plan, trace_index, job.script()), it.value);
        SliderBasis {
            span: trace_index.and_then(span_of_rows),
            literals: tunables.iter().map(literal).collect(),
        }
    });
    let slider = |(literal, tunable): (usize, &Tunable)| {
        let (name, typed) = basis.literals[literal].clone();
        let values = notches(tunable, &tunables, basis.span, typed);
        let label = |value: i64| match in_whole_units(value) {
            _ if is_count(tunable) => value.to_string(),
            (amount, _, symbol) => format!("{amount} {symbol}"),
        };
        Slider {
            side: job.side,
            literal,
            name,
            position: values.partition_point(|&value| value < tunable.value),
            notches: values.into_iter().map(|value| (value, label(value))).collect(),
        }
    };
    (tunables.iter().enumerate().map(slider).collect(), basis)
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

/// What the literal sets. Where several windows or inputs have sliders, it also says whose it is.
fn name(
    tunable: &Tunable,
    all: &[Tunable],
    plan: &Plan,
    trace_index: Option<&TraceIndex>,
    script: &str,
) -> String {
    let is_lateness = |it: &Tunable| it.kind == TunableKind::Lateness;
    let is_alone =
        all.iter().all(|it| it.owner == tunable.owner || is_lateness(it) != is_lateness(tunable));
    if is_alone {
        return role(tunable).into();
    }
    let owner = if is_lateness(tunable) {
        plan.inputs.iter().find(|input| input.span == tunable.owner).map(|it| it.name.clone())
    } else {
        let mut stages = trace_index.into_iter().flat_map(|trace_index| &trace_index.stages);
        stages.find(|stage| stage.span == tunable.owner).and_then(|stage| stage.name.clone())
    };
    format!("{} ({})", role(tunable), owner.unwrap_or_else(|| line_of(script, tunable.owner)))
}

fn role(tunable: &Tunable) -> &'static str {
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

/// From the first row to the last.
fn span_of_rows(trace_index: &TraceIndex) -> Option<i64> {
    let span = |stage: &StageHistory| {
        let times = stage.marks.iter().filter(|mark| mark.is_record).filter_map(|mark| mark.time);
        Some(times.clone().max()? - times.min()?)
    };
    trace_index.stages.iter().filter_map(span).max().filter(|&span| span > 0)
}

/// Round values on the scale of the rows that keep the script valid, the typed value and the present one.
fn notches(tunable: &Tunable, all: &[Tunable], span: Option<i64>, typed: i64) -> Vec<i64> {
    let mut values: Vec<i64> = if is_count(tunable) {
        (1..=12).chain([15, 20, 50, 100, 1000, typed]).collect()
    } else {
        let span = span.unwrap_or(typed.abs().max(SECOND) * 6);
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
        let least = if typed == 0 { span / 100 } else { (span / 100).min(typed.abs() / 10) };
        let most = span.saturating_mul(2).max(typed);
        let lengths =
            notch_lengths().filter(|length| (least..=most).contains(length)).chain([typed]);
        let zero = matches!(tunable.kind, TunableKind::Offset | TunableKind::Lateness).then_some(0);
        zero.into_iter().chain(lengths.filter(keeps_multiple)).collect()
    };
    values.push(tunable.value);
    values.sort_unstable();
    values.dedup();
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
