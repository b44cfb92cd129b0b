//! `FILL` and `MAX_DURATION`: against the model, under the laws of time, and in the trace.

use std::collections::BTreeSet;

use fastrand::Rng;
use tumblehop_data::{Op, Value};
use tumblehop_diagnostics::Code;
use tumblehop_runtime::Config;
use tumblehop_runtime::trace::{Event, StageEvent};
use tumblehop_windows::time::{DAY, MINUTE, SECOND};
use tumblehop_windows::window::Window;

use crate::harness::{
    Action, Coverage, Run, Values, each_seed, each_seed_with_coverage, insert, lines, minute, plan,
    sorted_lines, split_into_transactions,
};
use crate::model::Model;
use crate::scripts::{self, minutes, pick};

/// The last two are not fused with their window: one always, and one where that saves work.
const AGGREGATES: [&str; 9] = [
    "COUNT(*)",
    "COUNT(DISTINCT v)",
    "SUM(v)",
    "MIN(v)",
    "MAX(v) FILTER (WHERE v < 4)",
    "ASCII(MAX(k))",
    "COUNT(v) + 10 * COALESCE(MAX(v), 9)",
    "COUNT(window_end) + 10 * COALESCE(MIN(v), 9)",
    "CAST(2 * MEDIAN(v) AS BIGINT)",
];

/// A table function, and whether its windows share their starts.
fn fixed_windows(rng: &mut Rng, from: &str) -> (String, bool) {
    let (step, offset) = (rng.i64(1..4), minutes(rng.i64(-3..4)));
    let (name, lengths) = match rng.u8(..4) {
        0 => ("HOP", [step, rng.i64(1..6)].map(minutes).join(", ")),
        1 => ("CUMULATE", [step, step * rng.i64(1..4)].map(minutes).join(", ")),
        _ => ("TUMBLE", minutes(step)),
    };
    (format!("{name}({from}, ts, {lengths}, {offset})"), name == "CUMULATE")
}

fn capped_sessions(rng: &mut Rng, from: &str, is_keyed: bool) -> String {
    let key = if is_keyed { "DESCRIPTOR(k), " } else { "" };
    let [gap, longest] = [rng.i64(1..6), rng.i64(1..9)].map(minutes);
    format!("SESSION({from}, ts, {key}{gap}, MAX_DURATION => {longest})")
}

/// A query with the columns `ts`, `k` and `v`, whose `ts` is the bound `time` if it can be.
fn chart(rng: &mut Rng, from: &str, time: &str) -> String {
    let is_keyed = rng.u8(..4) > 0;
    let (key, by_key) = if is_keyed { ("k", ", k") } else { ("MAX(k)", "") };
    let filter = pick(rng, &["", "", "WHERE v <> 2", "WHERE ts > window_start"]);
    let (total, having) = (pick(rng, &AGGREGATES), pick(rng, &["", "", "HAVING COUNT(*) <> 1"]));
    let (function, rest) = match rng.u8(..7) {
        0 => {
            return format!(
                "SELECT {time} AS ts, k, v FROM {}",
                capped_sessions(rng, from, is_keyed)
            );
        }
        1 | 2 => (
            capped_sessions(rng, from, is_keyed),
            format!("window_start, window_end, window_time{by_key}"),
        ),
        _ => {
            let (function, shares_starts) = fixed_windows(rng, from);
            let needs_end = shares_starts && time == "window_start";
            let end = if needs_end || rng.bool() { ", window_end" } else { "" };
            (function, format!("{time}{end}{by_key} {}", pick(rng, &["FILL", "FILL PREVIOUS"])))
        }
    };
    format!(
        "SELECT {time} AS ts, {key} AS k, {total} AS v FROM {function} {filter} GROUP BY {rest} {having}"
    )
}

fn any_bound(rng: &mut Rng) -> &'static str {
    pick(rng, &["window_start", "window_end", "window_time"])
}

/// A query with the columns `ts`, `k` and `v` that the model can follow over any relation with
/// those. For that, the time under a `FILL` loses its watermark.
pub fn random_chart(rng: &mut Rng, from: &str) -> String {
    let time = any_bound(rng);
    let query = chart(rng, "{from}", time);
    if !query.contains("FILL") {
        return query.replace("{from}", from);
    }
    query.replace(
        "{from}",
        &format!("(SELECT NULLIF(ts, TIMESTAMP '2000-01-01') AS ts, k, v FROM {from})"),
    )
}

/// The inputs `a` and `b`.
fn tables(rng: &mut Rng, watermarks: &[&str]) -> String {
    let (key, watermark) = (pick(rng, &["", "PRIMARY KEY"]), pick(rng, watermarks));
    let columns = format!("(id BIGINT {key}, ts TIMESTAMP, k VARCHAR, v BIGINT{watermark})");
    format!("CREATE TABLE a {columns}; CREATE TABLE b {columns};\n")
}

const LATE_BY_3: &str = ", WATERMARK FOR ts AS ts - INTERVAL '3' MINUTE";
const ALLOWING_2: &str =
    ", WATERMARK FOR ts AS ts - INTERVAL '1' MINUTE ALLOWED LATENESS INTERVAL '2' MINUTE";

#[test]
fn after_every_transaction_a_chart_matches_the_model() {
    each_seed_with_coverage(250, |rng| {
        let time = any_bound(rng);
        let query = if rng.u8(..8) == 0 { random_chart(rng, "b") } else { chart(rng, "b", time) };
        let text = tables(rng, &["", LATE_BY_3]) + &query;
        let (plan, actions) = (plan(&text), scripts::actions(rng));
        let (mut run, mut model) = (Run::new(&plan).sweeping(rng.bool()), Model::new(&plan));
        let (output, mut shown, mut had_rows) = (run.outputs[0], Vec::<Values>::new(), false);
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            let expected = sorted_lines(&model.read(output));
            assert_eq!(sorted_lines(&run.result()), expected, "{text}");
            for (op, row) in run.changes(output) {
                match op.adds() {
                    true => shown.push(row[..3].to_vec()),
                    false => {
                        _ = shown.swap_remove(shown.iter().position(|it| *it == row[..3]).unwrap())
                    }
                }
            }
            assert_eq!(sorted_lines(&shown), expected, "{text}");
            had_rows |= !shown.is_empty();
        }
        run.engine.end().unwrap();
        assert_eq!(sorted_lines(&run.result()), sorted_lines(&model.read(output)), "{text}");
        Coverage::completed(had_rows)
    });
}

#[test]
fn emit_final_shows_exactly_the_windows_that_the_watermark_has_passed() {
    each_seed_with_coverage(150, |rng| {
        let text = tables(rng, &[LATE_BY_3]) + &chart(rng, "b", "window_end") + " EMIT FINAL";
        let (plan, actions) = (plan(&text), scripts::actions(rng));
        let (mut run, mut model) = (Run::new(&plan).sweeping(rng.bool()), Model::new(&plan));
        let output = run.outputs[0];
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            assert!(run.changes(output).iter().all(|(op, _)| *op == Op::Insert), "{text}");
            let watermark = run.engine.stats().inputs[1].watermark;
            let mut expected = model.read(output);
            expected
                .retain(|row| matches!(row[0], Value::Timestamp(end) if Some(end) <= watermark));
            assert_eq!(sorted_lines(&run.result()), sorted_lines(&expected), "{text}");
        }
        run.engine.end().unwrap();
        assert_eq!(sorted_lines(&run.result()), sorted_lines(&model.read(output)), "{text}");
        Coverage::completed(!run.result().is_empty())
    });
}

#[test]
fn no_batching_trace_or_emit_policy_changes_a_chain_of_charts() {
    each_seed_with_coverage(150, |rng| {
        let semantics = pick(rng, &["standard", "flink"]);
        let times = [any_bound(rng), any_bound(rng)];
        let outer_from = pick(rng, &["b", "inner_chart"]);
        let text = format!(
            "SET semantics = '{semantics}'; {} CREATE VIEW inner_chart AS {};\n{}",
            tables(rng, &[LATE_BY_3, ALLOWING_2]),
            chart(rng, "b", times[0]),
            chart(rng, outer_from, times[1]),
        );
        let can_be_on_time = semantics == "standard";
        let policies = ["FINAL", "EVERY INTERVAL '1' SECOND", "ON TIME"];
        let emit = pick(rng, &policies[..2 + usize::from(can_be_on_time)]);
        let (plain, held) = (plan(&text), plan(&format!("{text} EMIT {emit}")));
        let config = Config { store: true, trace: rng.bool(), ..Config::default() };
        let (mut row_by_row, mut batched) = (Run::new(&plain), Run::with(&plain, config));
        let (mut once, mut held) = (Run::new(&plain), Run::new(&held).sweeping(true));
        let actions = scripts::actions(rng);
        for transaction in split_into_transactions(rng, &actions) {
            transaction.chunks(1).for_each(|action| row_by_row.transact(action));
            [&mut batched, &mut held].into_iter().for_each(|run| run.transact(transaction));
            assert_eq!(lines(&batched.result()), lines(&row_by_row.result()), "{text}");
        }
        once.feed(&actions);
        for run in [&mut once, &mut held] {
            run.engine.end().unwrap();
            assert_eq!(lines(&run.result()), lines(&row_by_row.result()), "{text} EMIT {emit}");
        }
        Coverage::completed(!once.result().is_empty())
    });
}

#[test]
fn after_every_record_the_trace_has_the_windows_of_the_result() {
    each_seed(100, |rng| {
        let (function, fill) = match rng.bool() {
            true => (capped_sessions(rng, "b", true), ""),
            false => (fixed_windows(rng, "b").0, "FILL"),
        };
        let text = format!(
            "SET semantics = '{}'; {} SELECT k, window_start, window_end, COUNT({}) > 0
             FROM {function} GROUP BY k, window_start, window_end {fill}",
            pick(rng, &["standard", "flink"]),
            tables(rng, &["", LATE_BY_3]),
            pick(rng, &["*", "window_end"]),
        );
        let mut run =
            Run::with(&plan(&text), Config { store: true, trace: true, ..Config::default() });
        let (mut windows, mut events_read) = (BTreeSet::new(), 0);
        for action in scripts::actions(rng) {
            run.transact(&[action]);
            let trace = run.engine.trace();
            let events = trace.steps.iter().flat_map(|step| &step.events);
            for event in events.clone().skip(events_read) {
                let Event::Stage { event, .. } = event else { continue };
                let (lane, has_rows, removed, added): (_, _, &[Window], &[Window]) = match event {
                    StageEvent::Opened { lane, window } => (lane, true, &[], &[*window]),
                    StageEvent::Resized { lane, from, to } => (lane, true, &[*from], &[*to]),
                    StageEvent::Merged { lane, from, to } => (lane, true, from, &[*to]),
                    StageEvent::Split { lane, from, to } => (lane, true, &[*from], to),
                    StageEvent::Recut { lane, from, to } => (lane, true, from, to),
                    StageEvent::Emptied { lane, window } => (lane, true, &[*window], &[]),
                    StageEvent::Filled { lane, window } => (lane, false, &[], &[*window]),
                    StageEvent::Unfilled { lane, window } => (lane, false, &[*window], &[]),
                    _ => continue,
                };
                assert!(removed.iter().all(|&it| windows.remove(&(*lane, it, has_rows))), "{text}");
                assert!(added.iter().all(|&it| windows.insert((*lane, it, has_rows))), "{text}");
            }
            events_read = events.count();
            let row = |&(lane, window, has_rows): &(usize, Window, bool)| {
                let [start, end] = [window.start, window.end].map(Value::Timestamp);
                vec![trace.stages[0].lanes[lane][0].clone(), start, end, Value::Boolean(has_rows)]
            };
            let traced: Vec<Values> = windows.iter().map(row).collect();
            assert_eq!(sorted_lines(&traced), sorted_lines(&run.result()), "{text}");
        }
    });
}

const FEED: &str = "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1' MINUTE, k BIGINT);";

#[test]
fn state_is_flat_for_a_session_that_never_ends_and_for_keys_that_fall_quiet() {
    let session = "SESSION(t, ts, INTERVAL '5' MINUTE, MAX_DURATION => INTERVAL '10' MINUTE)";
    for query in [
        format!("SELECT window_start, MAX(k) FROM {session} GROUP BY window_start"),
        format!("SELECT * FROM {session}"),
        format!("SELECT COUNT(*) FROM {} GROUP BY window_end", session.replace("'10'", "'500'")),
        "SELECT k, MAX(ts) FROM TUMBLE(t, ts, INTERVAL '1' MINUTE) GROUP BY k, window_end FILL PREVIOUS".into(),
    ] {
        let config = Config { report_changes: true, ..Config::default() };
        let mut run = Run::with(&plan(&format!("{FEED} {query} EMIT FINAL")), config);
        let mut most_rows = [0; 2];
        for at in 0..2400 {
            let key = Value::BigInt(if at < 30 { at % 3 } else { 0 });
            run.transact(&[insert(vec![Value::Timestamp((at ^ 1) * 10 * SECOND), key])]);
            let most = &mut most_rows[usize::from(at >= 240)];
            *most = run.engine.stats().working_rows.max(*most);
        }
        assert!(most_rows[1] <= most_rows[0] && most_rows[0] < 150, "{most_rows:?} in {query}");
    }
}

#[test]
fn a_watermark_far_ahead_is_refused_before_its_windows_are_built() {
    let query = "SELECT COUNT(*) FROM TUMBLE(t, ts, INTERVAL '1' MINUTE) GROUP BY window_end FILL";
    let mut config = Config { report_changes: true, ..Config::default() };
    config.limits.result_rows = 100;
    let mut run = Run::with(&plan(&format!("{FEED} {query}")), config);
    run.transact(&[insert(vec![minute(0), Value::Null])]);
    // The limit is on what is added at once, since a live feed may add rows for ever.
    for time in [101 * MINUTE, 201 * MINUTE] {
        run.transact(&[Action::Watermark { input: 0, time }]);
        assert_eq!(run.changes(run.outputs[0]).len(), 100);
    }
    run.feed(&[Action::Watermark { input: 0, time: 2_000_000 * DAY }]);
    assert_eq!(run.engine.commit().unwrap_err().code(), Code::Limit);
}
