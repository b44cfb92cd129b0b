//! How state grows over a long feed, and what happens at the limits.

use tumblehop_data::{Operation, Pool, Reason, Records, Value};
use tumblehop_diagnostics::{Code, Limits};
use tumblehop_runtime::{Config, Engine};
use tumblehop_windows::time::{MINUTE, SECOND};

use crate::harness::{Action, Run, insert, lines, minute, plan, sorted_lines};

const TABLE: &str = "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '5' SECOND, k VARCHAR);";
const TUMBLE: &str = "TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND))";

fn keyed_row(time: Value, key: impl ToString) -> Action {
    insert(vec![time, Value::Varchar(key.to_string())])
}

#[test]
fn memory_is_flat_behind_a_watermark_even_where_no_key_repeats() {
    let grouped = |function: &str, aggregate| {
        format!(
            "SELECT k, {aggregate} FROM {function} GROUP BY k, window_start, window_end EMIT FINAL"
        )
    };
    let session = "TABLE(SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(k), INTERVAL '10' SECOND))";
    let hop = "TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '4' SECOND, INTERVAL '10' SECOND))";
    let queries = [
        grouped(TUMBLE, "COUNT(DISTINCT k)"),
        grouped(hop, "MAX(k)"),
        grouped(hop, "STRING_AGG(k, '')"),
        grouped(session, "LAST_VALUE(k)"),
        format!("SELECT * FROM {session} EMIT FINAL"),
        format!(
            "SELECT * FROM {TUMBLE} l FULL JOIN {TUMBLE} r ON l.window_end = r.window_end AND l.k = r.k EMIT FINAL"
        ),
        format!(
            "SELECT * FROM {TUMBLE} QUALIFY ROW_NUMBER() OVER (PARTITION BY window_start, k ORDER BY ts) = 1 EMIT FINAL"
        ),
        "SELECT k, COUNT(*) FROM t KEEP 10 SECONDS PER (k) GROUP BY k".to_string(),
        "SELECT k FROM t KEEP 7 ROWS".to_string(),
        "SELECT k FROM t KEEP EVERY 7 ROWS".to_string(),
    ];
    for query in queries {
        let mut run = Run::with(
            &plan(&format!("{TABLE}{query}")),
            Config { report_changes: true, ..Config::default() },
        );
        assert_eq!(run.engine.unbounded(), [], "{query}");
        let mut peaks = [(0, 0); 3];
        for second in 0..9000 {
            run.engine.collect_garbage(|_| {});
            run.transact(&[
                Action::Clock(second * SECOND),
                keyed_row(Value::Timestamp(second * SECOND), format!("{second:0200}")),
            ]);
            let (stats, peak) = (run.engine.stats(), &mut peaks[second as usize / 3000]);
            *peak = (peak.0.max(stats.working_rows), peak.1.max(stats.bytes));
        }
        assert!(peaks[2].0 <= peaks[0].0 && peaks[2].0 < 300, "{query}: {peaks:?}");
        assert!(peaks[2].1 <= peaks[1].1 + peaks[1].1 / 20, "{query}: {peaks:?}");
    }
}

#[test]
fn a_sweep_keeps_the_text_that_operators_and_outputs_hold() {
    let script = "CREATE TABLE t (ts TIMESTAMP, k VARCHAR);
        SELECT MIN(k), FIRST_VALUE(k), MAX('constant'), COUNT(DISTINCT LEFT(k, 6)) FROM t";
    let mut run = Run::new(&plan(script));
    let key = |number: i64| format!("{number:0300}");
    for number in 0..5000 {
        run.engine.collect_garbage(|_| {});
        run.transact(&[keyed_row(minute(0), key((number + 7) % 5000))]);
    }
    assert!(run.engine.pool().sweeps() > 2);
    assert_eq!(lines(&run.result()), [format!("{} | {} | constant | 1", key(0), key(7))]);
}

#[test]
fn unbounded_state_is_reported() {
    for (query, mentions) in [
        ("SELECT k, COUNT(*) FROM t GROUP BY k", "group"),
        ("SELECT * FROM t a JOIN t b ON a.k = b.k", "join"),
        ("SELECT * FROM t KEEP LAST PER (k)", "key"),
        ("SELECT LAG(k) OVER (ORDER BY k) FROM t", "partition"),
    ] {
        let notes =
            Run::with(&plan(&format!("{TABLE}{query}")), Config::default()).engine.unbounded();
        assert!(notes.len() == 1 && notes[0].message().contains(mentions), "{query}: {notes:?}");
    }
}

#[test]
fn final_results_are_deleted_once_they_are_as_far_behind_as_retain_says() {
    let script =
        format!("{TABLE} SELECT window_start, COUNT(*) FROM {TUMBLE} GROUP BY window_start");
    let mut run = Run::with(
        &plan(&script),
        Config { store: true, retain: Some(MINUTE), ..Config::default() },
    );
    run.transact(&[keyed_row(minute(0), "a")]);
    for (time, rows) in [(70 * SECOND - 1, 1), (70 * SECOND, 0)] {
        run.transact(&[Action::Watermark { input: 0, time }]);
        assert_eq!(run.result().len(), rows);
    }
}

#[test]
fn an_idle_inputs_watermark_moves_with_the_clock_and_a_row_from_the_future_is_rejected() {
    let script =
        format!("{TABLE} SELECT window_start FROM {TUMBLE} GROUP BY window_start EMIT FINAL");
    let config =
        Config { store: true, idle: Some(MINUTE), max_ahead: Some(MINUTE), ..Config::default() };
    let mut run = Run::with(&plan(&script), config);
    run.transact(&[keyed_row(minute(0), "a"), keyed_row(minute(2), "from the future")]);
    assert_eq!(run.rejected(), [(1, Reason::Future)]);
    assert_eq!(run.engine.next_wake(), Some(MINUTE));
    for (clock, watermark, rows) in [(MINUTE - 1, -5 * SECOND, 0), (MINUTE, 55 * SECOND, 1)] {
        run.transact(&[Action::Clock(clock)]);
        assert_eq!(
            (run.engine.stats().inputs[0].watermark, run.result().len()),
            (Some(watermark), rows)
        );
    }
}

#[test]
fn exceeding_a_limit_is_a_limit_error() {
    let mut limits = Limits::default();
    (limits.result_rows, limits.memory_bytes) = (1000, 1 << 20);
    limits.join_pairs = 10_000_000;
    limits.setting_names = tumblehop_diagnostics::SettingNames::new(|setting| match setting {
        tumblehop_diagnostics::Setting::ResultRows => "limits.resultRows",
        tumblehop_diagnostics::Setting::JoinPairs => "limits.joinPairs",
        tumblehop_diagnostics::Setting::MemoryBytes => "limits.memoryBytes",
        _ => "another setting",
    });
    for (query, setting) in [
        ("SELECT * FROM t", "resultRows"),
        ("SELECT COUNT(*) FROM t a, t b, t c", "memoryBytes"),
        ("SELECT MEDIAN(ts) FROM t", "memoryBytes"),
        (
            "SELECT COUNT(*) FROM TABLE(HOP(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '1' DAY)) GROUP BY window_end",
            "memoryBytes",
        ),
    ] {
        let plan = plan(&format!("CREATE TABLE t (ts TIMESTAMP); {query}"));
        let mut engine = Engine::new(
            &plan,
            Pool::default(),
            Config { limits, ..Config::once(plan.outputs.len() - 1) },
        )
        .unwrap();
        let count = 100_000;
        let times =
            (0..count).map(|time| engine.pool_mut().cell(&Value::Timestamp(time as i64))).collect();
        let records = Records {
            operations: vec![Operation::Insert; count],
            columns: vec![times],
            indexes: vec![0; count],
        };
        let error = engine.feed(0, &records, 0..count).and_then(|()| engine.end()).unwrap_err();
        assert!(
            error.code() == Code::Limit && error.hint().unwrap().contains(setting),
            "{query}: {error}"
        );
    }
}

#[test]
fn deferred_session_rows_are_all_aggregated_within_the_memory_limit() {
    const ROWS_PER_BURST: i64 = 500;
    let limits = Limits { memory_bytes: 1 << 20, ..Limits::default() };
    let plan = plan(
        "CREATE TABLE t (ts TIMESTAMP, k VARCHAR);
         SELECT k, window_start, COUNT(*), MAX(ts)
         FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), DESCRIPTOR(k), INTERVAL '1' MINUTE))
         GROUP BY k, window_start, window_end",
    );
    // Each key has a burst of rows every ten minutes. Held all at once, they would not fit.
    let (mut rows, mut expected) = (Vec::new(), Vec::new());
    for (key, start) in (0..200).map(|burst| (burst / 50, burst % 50 * 10 * MINUTE)) {
        let time = |row| Value::Timestamp(start + row * SECOND / 100);
        rows.extend((0..ROWS_PER_BURST).map(|row| keyed_row(time(row), key)));
        let key = Value::Varchar(key.to_string());
        expected.push(vec![key, time(0), Value::BigInt(ROWS_PER_BURST), time(ROWS_PER_BURST - 1)]);
    }
    fastrand::Rng::with_seed(1).shuffle(&mut rows);

    let mut run = Run::with(&plan, Config { limits, store: true, ..Config::default() });
    rows.chunks(500).for_each(|batch| run.feed(batch));
    run.transact(&[]);
    assert_eq!(sorted_lines(&run.result()), sorted_lines(&expected));
}
