//! Random scripts and random operations. Every relation has the columns `ts`, `k` and `v`, so any
//! can be built on any other.

use fastrand::Rng;
use tumblehop_data::{Operation, Value};
use tumblehop_windows::time::{MINUTE, SECOND};

use crate::aggregates::random_aggregate;
use crate::charts::random_chart;
use crate::frames::random_frame;
use crate::harness::{Action, minute};
use crate::joins::random_join;

pub struct Script {
    pub text: String,
    /// By view: whether the model knows the order of its rows.
    pub is_ordered: Vec<bool>,
}

#[derive(Clone, Copy)]
struct Source {
    /// Whether the model knows the order of its rows. Queries that break ties or retain rows depend
    /// on it.
    is_ordered: bool,
    /// Whether its updates reach a `KEEP` as updates, rather than as deletes and inserts.
    keeps_updates: bool,
}

pub fn pick<T: Clone>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())].clone()
}

pub fn minutes(count: i64) -> String {
    format!("INTERVAL '{count}' MINUTE")
}

/// A table function over `from`, and the columns to add to its `GROUP BY`.
pub fn table_function(rng: &mut Rng, from: &str) -> (String, &'static str) {
    let (step, offset) = (rng.i64(1..5), minutes(rng.i64(-7..8)));
    let (name, arguments, keys) = match rng.u8(..5) {
        0 => ("TUMBLE", format!("{}, {offset}", minutes(step + 1)), pick(rng, &["", ", k"])),
        1 => (
            "HOP",
            format!("{}, {}, {offset}", minutes(step), minutes(rng.i64(1..11))),
            pick(rng, &["", ", k"]),
        ),
        2 => (
            "CUMULATE",
            format!("{}, {}, {offset}", minutes(step), minutes(step * rng.i64(1..5))),
            ", k",
        ),
        3 => ("SESSION", minutes(step), pick(rng, &["", "", ", k"])),
        _ => (
            "SESSION",
            format!("DESCRIPTOR(k), {}", minutes(step + 1)),
            pick(rng, &[", k", ", k", ""]),
        ),
    };
    (format!("TABLE({name}(TABLE {from}, DESCRIPTOR(ts), {arguments}))"), keys)
}

fn aggregate(rng: &mut Rng, is_ordered: bool) -> String {
    let any_order = [
        "COUNT(*)",
        "COUNT(v)",
        "SUM(v)",
        "MIN(v)",
        "MAX(v)",
        "COUNT(DISTINCT v)",
        "SUM(DISTINCT v)",
        "COUNT(*) FILTER (WHERE v > 3)",
        "MAX(v) FILTER (WHERE k = 'a')",
        "ASCII(MIN(k))",
        "CAST(2 * MEDIAN(v) AS BIGINT)",
        "CAST(SUM(v * 0.5e0) * 2 AS BIGINT)",
        "CAST(AVG(v) * 100 + 0.013e0 AS BIGINT)",
        "CAST(VAR_SAMP(v) * 100 + 0.013e0 AS BIGINT)",
    ];
    let by_order = [
        "FIRST_VALUE(v)",
        "LAST_VALUE(v)",
        "ARG_MAX(v, k)",
        "ARG_MIN(v, ts)",
        "POSITION('a' IN STRING_AGG(k, ','))",
    ];
    match rng.u8(..8) {
        0 | 1 if is_ordered => pick(rng, &by_order).into(),
        2 | 3 => random_aggregate(rng),
        _ => pick(rng, &any_order).into(),
    }
}

fn keep(rng: &mut Rng) -> String {
    let count = rng.u8(1..5);
    let policy = match rng.u8(..6) {
        0 => format!("EVERY {count} ROWS"),
        1 => format!("EVERY {count} SECONDS OFFSET BY {} SECONDS", rng.u8(1..7)),
        2 => format!("{count} ROWS"),
        3 => format!("{count} ROWS SLACK {}", rng.u8(2..4)),
        4 => "LAST".to_string(),
        _ => format!("{count} SECONDS"),
    };
    format!("KEEP {policy} {}", pick(rng, &["", "PER (k)"]))
}

fn window_aggregate(rng: &mut Rng, from: &str, is_ordered: bool) -> String {
    let (function, keys) = table_function(rng, from);
    let time = pick(rng, &["window_start", "window_end", "window_time"]);
    let filter = pick(rng, &["", "", "WHERE v <> 2", "WHERE ts > window_start"]);
    let (key, total) = (if keys.is_empty() { "MAX(k)" } else { "k" }, aggregate(rng, is_ordered));
    format!(
        "SELECT {time} AS ts, {key} AS k, {total} AS v FROM {function} {filter} GROUP BY window_start, window_end, window_time{keys}"
    )
}

fn over(rng: &mut Rng, from: &str) -> String {
    let order = pick(rng, &["ts", "v DESC", "v NULLS FIRST, ts DESC"]);
    let over = format!(
        "OVER ({} ORDER BY {order})",
        pick(rng, &["", "PARTITION BY k", "PARTITION BY ts"])
    );
    let ranking = pick(rng, &["ROW_NUMBER()", "RANK()", "DENSE_RANK()"]);
    let call =
        pick(rng, &[ranking, "LAG(v)", "LEAD(v, 2, 0)", "SUM(v)", "MIN(v)", "COUNT(DISTINCT v)"]);
    match rng.u8(..4) {
        0 => format!("SELECT ts, k, v FROM {from} QUALIFY {ranking} {over} <= {}", rng.u8(1..4)),
        1 => format!("SELECT ts, k, MAX(v) OVER (PARTITION BY k) AS v FROM {from}"),
        _ => format!("SELECT ts, k, {call} {over} AS v FROM {from}"),
    }
}

fn join(rng: &mut Rng, left: &str, right: &str) -> String {
    let kind = pick(rng, &["", "LEFT", "RIGHT", "FULL"]);
    let tumble = |from| format!("TABLE(TUMBLE(TABLE {from}, DESCRIPTOR(ts), {}))", minutes(4));
    let (left, right, time, on) = match rng.u8(..3) {
        0 => (
            tumble(left),
            tumble(right),
            "window_start",
            "l.window_start = r.window_start AND l.k = r.k",
        ),
        1 => (left.to_string(), right.to_string(), "ts", "l.ts = r.ts"),
        _ => (
            left.to_string(),
            right.to_string(),
            "ts",
            "r.k = l.k AND l.v = r.v + 1 AND l.ts < r.ts",
        ),
    };
    format!(
        "SELECT l.{time} AS ts, COALESCE(l.k, r.k) AS k, r.v FROM {left} l {kind} JOIN {right} r ON {on}"
    )
}

fn query(rng: &mut Rng, (from, source): (&str, Source), other: &str) -> (String, Source) {
    let regrouped = Source { is_ordered: true, keeps_updates: true };
    let rewritten = Source { keeps_updates: false, ..source };
    let unordered = Source { is_ordered: false, keeps_updates: false };
    match rng.u8(..16) {
        0 => (format!("SELECT ts, k, v + 1 AS v FROM {from} WHERE v % 3 <> 0"), source),
        1 => {
            let (function, _) = table_function(rng, from);
            (
                format!(
                    "SELECT {} AS ts, k, v FROM {function}",
                    pick(rng, &["ts", "window_start", "window_end"])
                ),
                rewritten,
            )
        }
        2 => (
            format!(
                "SELECT MAX(ts) AS ts, k, {} AS v FROM {from} GROUP BY k",
                aggregate(rng, source.is_ordered)
            ),
            regrouped,
        ),
        3 => (
            format!(
                "SELECT MIN(ts) AS ts, 'a' AS k, {} AS v FROM {from}",
                aggregate(rng, source.is_ordered)
            ),
            regrouped,
        ),
        4 => (join(rng, from, other), unordered),
        5 => (
            format!(
                "SELECT ts, k, v FROM {from} UNION {} SELECT ts, k, v FROM {other}",
                pick(rng, &["", "ALL"])
            ),
            unordered,
        ),
        6 if source.is_ordered => (over(rng, from), rewritten),
        7 if source.is_ordered => (
            format!(
                "SELECT ts, k, v FROM {from} ORDER BY v DESC LIMIT {} OFFSET {}",
                rng.u8(..5),
                rng.u8(..3)
            ),
            rewritten,
        ),
        8..=10 if source.is_ordered && source.keeps_updates => {
            (format!("SELECT ts, k, v FROM {from} {}", keep(rng)), source)
        }
        11 if source.is_ordered => (random_frame(rng, from), rewritten),
        12 => (random_join(rng, from, other), unordered),
        13 => (random_chart(rng, from), unordered),
        _ => (window_aggregate(rng, from, source.is_ordered), regrouped),
    }
}

/// Views over the inputs `a` and `b`. The last may be `EMIT FINAL`.
pub fn script(rng: &mut Rng) -> Script {
    let (mut text, mut sources) = (String::new(), Vec::new());
    for name in ["a", "b"] {
        let lateness = pick(
            rng,
            &[
                String::new(),
                format!("LATENESS {}", minutes(2)),
                format!("LATENESS {}", minutes(5)),
            ],
        );
        text += &match rng.u8(..7) {
            0 => format!(
                "CREATE INPUT WINDOW {name} SCHEMA (id long, ts timestamp, k string, v long) PRIMARY KEY (id) {};\n",
                keep(rng)
            ),
            kind => format!(
                "CREATE TABLE {name} (id BIGINT {}, ts TIMESTAMP {lateness}, k VARCHAR, v BIGINT);\n",
                ["", "PRIMARY KEY"][usize::from(kind % 2)]
            ),
        };
        sources.push((name.to_string(), Source { is_ordered: true, keeps_updates: true }));
    }
    let views = rng.usize(1..5);
    for view in 0..views {
        let (from, source) =
            if rng.u8(..4) > 0 { sources[sources.len() - 1].clone() } else { pick(rng, &sources) };
        let other = pick(rng, &sources).0;
        let (query, source) = query(rng, (&from, source), &other);
        let emit = if view == views - 1 && rng.u8(..3) == 0 { "EMIT FINAL" } else { "" };
        text += &format!("CREATE VIEW v{view} AS {query} {emit};\n");
        sources.push((format!("v{view}"), source));
    }
    Script { text, is_ordered: sources[2..].iter().map(|(_, source)| source.is_ordered).collect() }
}

/// A row with the columns `id`, `ts`, `k` and `v`, at about the minute `around`.
pub fn row(rng: &mut Rng, around: i64) -> Vec<Value> {
    let values = [
        Value::BigInt(rng.i64(0..10)),
        minute(around + rng.i64(-4..5)),
        Value::Varchar(pick(rng, &["a", "a", "b", "c"]).to_string()),
        Value::BigInt(rng.i64(0..8)),
    ];
    values.map(|value| if rng.u8(..16) == 0 { Value::Null } else { value }).to_vec()
}

/// Sixty random actions. Their times are out of order, and drift from before 1970 to after it.
pub fn actions(rng: &mut Rng) -> Vec<Action> {
    use Operation::{Delete, Insert, SafeDelete, Update, Upsert};
    let (mut around, mut clock, mut input) = (-8, 0, 1);
    let action = |_| match rng.u8(..14) {
        0 | 1 => {
            clock += rng.i64(0..5) * SECOND / 2;
            Action::Clock(clock)
        }
        2 if rng.bool() => {
            Action::Watermark { input: rng.usize(..2), time: (around + rng.i64(-4..1)) * MINUTE }
        }
        _ => {
            around += rng.i64(0..3) / 2;
            input ^= usize::from(rng.u8(..4) == 0);
            let operation = pick(
                rng,
                &[Insert, Insert, Insert, Upsert, Upsert, Upsert, Update, Delete, SafeDelete],
            );
            Action::Record { input, operation, values: row(rng, around) }
        }
    };
    (0..60).map(action).collect()
}
