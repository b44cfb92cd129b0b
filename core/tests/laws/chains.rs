//! Random chains of views through which time moves, with any emit policy on any of them. Each view
//! comes with the watermark that the rules give its column `ts`, worked out apart from the planner.

use fastrand::Rng;
use tumblehop_data::Value;
use tumblehop_windows::time::{DAY, MILLISECOND, MINUTE};

use crate::charts::random_chart;
use crate::frames::random_frame;
use crate::harness::Values;
use crate::joins::random_join;
use crate::scripts::{minutes, pick};

/// The watermark of `ts` in each relation so far, and the rows of each.
pub struct Relations<'a> {
    pub watermarks: &'a [Option<i64>],
    pub rows: &'a dyn Fn(usize) -> Vec<Values>,
}

type Rule = Box<dyn Fn(&Relations) -> Option<i64>>;

pub struct View {
    query: String,
    pub watermark: Rule,
    pub emit: &'static str,
}

/// The relations are the inputs `a` and `b`, and then the views. All have the columns `ts`, `k`, `v`.
pub struct Chain {
    pub views: Vec<View>,
}

fn name(relation: usize) -> String {
    ["a", "b"].get(relation).map_or_else(|| format!("v{}", relation - 2), |name| name.to_string())
}

fn floor(time: i64, unit: i64) -> i64 {
    time - time.rem_euclid(unit)
}

fn mapped(from: usize, map: impl Fn(i64) -> i64 + 'static) -> Rule {
    Box::new(move |relations| relations.watermarks[from].map(&map))
}

/// The least of `left`'s watermark and `right`'s with `shift` added.
fn least(left: usize, right: usize, shift: i64) -> Rule {
    Box::new(move |all| Some(all.watermarks[left]?.min(all.watermarks[right]? + shift)))
}

fn total(rng: &mut Rng) -> &'static str {
    let calls = [
        "COUNT(*)",
        "SUM(v)",
        "MAX(v)",
        "COUNT(DISTINCT v)",
        "CAST(2 * MEDIAN(v) AS BIGINT)",
        "LENGTH(STRING_AGG(k, ','))",
    ];
    pick(rng, &calls)
}

/// An expression of `ts` that never falls, selected or grouped by.
fn expression(rng: &mut Rng, from: usize) -> (String, Rule) {
    let (shift, bin) = (rng.i64(-4..5), rng.i64(2..6));
    let (time, rule) = match rng.u8(..5) {
        0 => (format!("ts + {}", minutes(shift)), mapped(from, move |at| at + shift * MINUTE)),
        1 => (
            format!("DATE_BIN({}, ts - {})", minutes(bin), minutes(shift)),
            mapped(from, move |at| floor(at - shift * MINUTE, bin * MINUTE)),
        ),
        2 => ("DATE_TRUNC('hour', ts)".into(), mapped(from, |at| floor(at, 60 * MINUTE))),
        3 => ("CAST(CAST(ts AS DATE) AS TIMESTAMP)".into(), mapped(from, |at| floor(at, DAY))),
        _ => ("ts".into(), mapped(from, |at| at)),
    };
    let from = name(from);
    let query = match rng.bool() {
        true => format!("SELECT {time} AS ts, k, v FROM {from} WHERE v IS DISTINCT FROM 3"),
        false => format!("SELECT {time} AS ts, k, {} AS v FROM {from} GROUP BY 1, 2", total(rng)),
    };
    (query, rule)
}

/// The rows of a table function or an aggregate over it, with one of the bounds as their time.
fn windows(rng: &mut Rng, from: usize, function: String, bounds: [Rule; 2]) -> (String, Rule) {
    let [start, end] = bounds;
    let is_grouped = rng.u8(..3) > 0;
    let (time, rule): (_, Rule) = match rng.u8(..4) {
        0 => ("window_end", end),
        1 => ("window_time", Box::new(move |all| Some(end(all)? - MILLISECOND))),
        2 if !is_grouped => ("ts", Box::new(move |all| start(all).min(all.watermarks[from]))),
        _ => ("window_start", start),
    };
    let query = match is_grouped {
        true => format!(
            "SELECT {time} AS ts, k, {} AS v FROM {function} GROUP BY window_start, window_end, window_time, k",
            if rng.u8(..4) > 0 { total(rng) } else { "COUNT(window_end)" },
        ),
        false => format!("SELECT {time} AS ts, k, v FROM {function}"),
    };
    (query, rule)
}

fn hop(rng: &mut Rng, from: usize) -> (String, Rule) {
    let slide = rng.i64(1..5);
    let size = slide * rng.i64(1..3);
    let function = format!("HOP({}, ts, {}, {})", name(from), minutes(slide), minutes(size));
    let end = move |at| floor(at, slide * MINUTE) + slide * MINUTE;
    windows(
        rng,
        from,
        function,
        [mapped(from, move |at| end(at) - size * MINUTE), mapped(from, end)],
    )
}

fn session(rng: &mut Rng, from: usize) -> (String, Rule) {
    let gap = rng.i64(1..4);
    let function =
        format!("SESSION(TABLE {}, DESCRIPTOR(ts), DESCRIPTOR(k), {})", name(from), minutes(gap));
    // Goes back from the watermark through each key's rows, for as long as they are a gap apart.
    let start = move |all: &Relations| {
        let (watermark, rows) = (all.watermarks[from]?, (all.rows)(from));
        let start_of = |key: &Value| {
            let times = rows.iter().filter(|row| row[1] == *key).filter_map(|row| match row[0] {
                Value::Timestamp(time) => Some(time),
                _ => None,
            });
            let mut start = watermark;
            while let Some(time) = times.clone().find(|&it| it < start && start - it < gap * MINUTE)
            {
                start = time;
            }
            start
        };
        rows.iter().map(|row| start_of(&row[1])).chain([watermark]).min()
    };
    windows(rng, from, function, [Box::new(start), mapped(from, |at| at + 1)])
}

fn join(rng: &mut Rng, left: usize, right: usize) -> (String, Rule) {
    let (kind, [l, r]) =
        (pick(rng, &["", "LEFT", "LEFT", "RIGHT", "FULL"]), [left, right].map(name));
    let (before, after, size) = (rng.i64(0..3), rng.i64(0..3), rng.i64(1..4));
    let tumble = |from| {
        format!(
            "(SELECT window_start, window_end, k, COUNT(*) AS v FROM TUMBLE({from}, ts, {}) GROUP BY 1, 2, 3)",
            minutes(size)
        )
    };
    let select = |time| format!("SELECT l.{time} AS ts, COALESCE(l.k, r.k) AS k, r.v FROM");
    match rng.u8(..3) {
        0 => (
            format!("{} {l} l {kind} JOIN {r} r ON l.ts = r.ts AND l.k = r.k", select("ts")),
            least(left, right, 0),
        ),
        1 => (
            format!(
                "{} {l} l {kind} JOIN {r} r ON l.k = r.k AND r.ts BETWEEN l.ts - {} AND l.ts + {}",
                select("ts"),
                minutes(before),
                minutes(after)
            ),
            least(left, right, -after * MINUTE),
        ),
        // Each window beside the one before it.
        _ => (
            format!(
                "{} {} l {kind} JOIN {} r ON l.window_start = r.window_end AND l.k = r.k",
                select("window_start"),
                tumble(l),
                tumble(r)
            ),
            Box::new(move |all| {
                Some(floor(least(left, right, size * MINUTE)(all)?, size * MINUTE))
            }),
        ),
    }
}

fn shape(rng: &mut Rng, from: usize, other: usize) -> (String, Rule) {
    let [this, that] = [from, other].map(name);
    match rng.u8(..12) {
        0 | 1 => expression(rng, from),
        2..=4 => hop(rng, from),
        5 | 6 => session(rng, from),
        7 | 8 => join(rng, from, other),
        9 => {
            let call = pick(
                rng,
                &["RANK() OVER (PARTITION BY ts ORDER BY v)", "SUM(v) OVER (PARTITION BY ts)"],
            );
            (format!("SELECT ts, k, {call} AS v FROM {this}"), mapped(from, |at| at))
        }
        _ => {
            let all = pick(rng, &["", "ALL"]);
            let query =
                format!("SELECT ts, k, v FROM {this} UNION {all} SELECT ts, k, v FROM {that}");
            (query, least(from, other, 0))
        }
    }
}

const EMITS: [&str; 7] = [
    "",
    "",
    "EMIT FINAL",
    "EMIT FINAL",
    "EMIT EVERY INTERVAL '2' SECOND",
    "EMIT ON TIME",
    "EMIT EVERY INTERVAL '3' SECOND, ON TIME",
];
/// How many of those need no watermark.
const WITHOUT_WATERMARK: usize = 5;

impl Chain {
    pub fn random(rng: &mut Rng) -> Self {
        Self::of(rng, shape, &EMITS)
    }

    /// Also with frames, as-of joins and charts. Their own laws say what their watermarks are, so
    /// here they claim none.
    pub fn with_every_operator(rng: &mut Rng) -> Self {
        let any_shape = |rng: &mut Rng, from, other| -> (String, Rule) {
            let query = match rng.u8(..6) {
                0 => random_frame(rng, &name(from)),
                1 => random_join(rng, &name(from), &name(other)),
                2 => random_chart(rng, &name(from)),
                _ => return shape(rng, from, other),
            };
            (query, Box::new(|_| None))
        };
        Self::of(rng, any_shape, &EMITS[..WITHOUT_WATERMARK])
    }

    fn of(
        rng: &mut Rng,
        shape: fn(&mut Rng, usize, usize) -> (String, Rule),
        emits: &[&'static str],
    ) -> Self {
        let mut views: Vec<View> = Vec::new();
        for relations in 2..rng.usize(3..7) {
            let from = if rng.u8(..4) > 0 { relations - 1 } else { rng.usize(..relations) };
            let other = rng.usize(..relations);
            let (query, rule) = shape(rng, from, other);
            views.push(View { query, watermark: rule, emit: pick(rng, emits) });
        }
        Self { views }
    }

    /// `inputs` have what follows the columns of each. With `is_local`, only the last view is an
    /// output, so that work on the others may be deferred.
    pub fn script(&self, inputs: &[String; 2], is_local: bool) -> String {
        let mut text = String::new();
        for (input, ending) in inputs.iter().enumerate() {
            let columns = "id BIGINT, ts TIMESTAMP, k VARCHAR, v BIGINT";
            text += &format!("CREATE TABLE {} ({columns}, {ending});\n", name(input));
        }
        for (view, View { query, emit, .. }) in self.views.iter().enumerate() {
            let local = if is_local && view + 1 < self.views.len() { "LOCAL" } else { "" };
            text += &format!("CREATE {local} VIEW v{view} AS {query} {emit};\n");
        }
        text
    }
}
