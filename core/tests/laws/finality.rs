//! Checks when windows become final, and Flink's rule for late rows, against a plain list of open
//! windows.

use tumblehop_data::{Operation, Reason, Value};
use tumblehop_plan::{Relation, Windowing};
use tumblehop_windows::time::{MILLISECOND, MINUTE};

use crate::harness::{Action, Run, Values, each_seed, insert, minute, plan, sorted_lines};
use crate::model::fixed_windows;
use crate::scripts;

struct Window {
    key: Value,
    start: i64,
    end: i64,
    count: i64,
}

impl Window {
    fn row(&self) -> Values {
        vec![Value::Timestamp(self.start), Value::Timestamp(self.end), Value::BigInt(self.count)]
    }
}

#[test]
fn a_window_is_emitted_once_and_exactly_when_it_is_final() {
    each_seed(400, |rng| {
        let (is_flink, lateness) = (rng.bool(), rng.i64(0..4));
        let (function, _) = scripts::table_function(rng, "t");
        let is_keyed = !function.contains("SESSION") || function.contains("DESCRIPTOR(k)");
        // An aggregate that reads a window bound is not fused, so both kinds of operator are
        // tested.
        let count = scripts::pick(rng, &["COUNT(*)", "COUNT(window_end)"]);
        let text = format!(
            "SET semantics = '{}';
             CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '{lateness}' MINUTE, k VARCHAR);
             SELECT window_start, window_end, {count} FROM {function} GROUP BY window_start, window_end{} EMIT FINAL",
            if is_flink { "flink" } else { "standard" },
            if is_keyed { ", k" } else { "" },
        );
        let plan = plan(&text);
        let mut windowings = plan.nodes.iter().filter_map(|node| match node.relation {
            Relation::Window { windowing, .. } => Some(windowing),
            _ => None,
        });
        let windowing = windowings.next().unwrap();
        let final_before_end = if is_flink { MILLISECOND } else { 0 };

        let (mut run, mut open, mut emitted) = (Run::new(&plan), Vec::<Window>::new(), Vec::new());
        let mut watermark = i64::MIN;
        for arrival in 0..60 {
            let time = (arrival / 2 - 10 + rng.i64(-6..3)) * MINUTE
                - scripts::pick(rng, &[0, 0, MILLISECOND]);
            let key = Value::Varchar(scripts::pick(rng, &["a", "b"]).to_string());
            run.transact(&[insert(vec![Value::Timestamp(time), key.clone()])]);
            let key = if is_keyed { key } else { Value::Null };

            let mut is_late = !is_flink && time < watermark;
            if !is_late {
                let windows = match windowing {
                    Windowing::Fixed(fixed) => fixed_windows(fixed, time),
                    Windowing::Session(session) => vec![(time, time + session.gap())],
                };
                is_late = !windows.is_empty();
                for (start, end) in windows {
                    let touches = |other: &mut Window| {
                        other.key == key
                            && match windowing {
                                Windowing::Fixed(_) => (other.start, other.end) == (start, end),
                                _ if is_flink => other.start <= end && start <= other.end,
                                _ => other.start < end && start < other.end,
                            }
                    };
                    let mut window = Window { key: key.clone(), start, end, count: 1 };
                    for other in open.extract_if(.., touches) {
                        (window.start, window.end) =
                            (window.start.min(other.start), window.end.max(other.end));
                        window.count += other.count;
                    }
                    if window.end - final_before_end > watermark {
                        open.push(window);
                        is_late = false;
                    }
                }
                watermark = watermark.max(time - lateness * MINUTE);
            }
            emitted.extend(
                open.extract_if(.., |window| window.end - final_before_end <= watermark)
                    .map(|window| window.row()),
            );
            let expected = is_late.then_some((arrival as usize, Reason::Late));
            assert_eq!(run.rejected(), expected.as_slice(), "{text}");
            assert_eq!(sorted_lines(&run.result()), sorted_lines(&emitted), "{text}");
        }
        run.engine.end().unwrap();
        emitted.extend(open.iter().map(Window::row));
        assert_eq!(sorted_lines(&run.result()), sorted_lines(&emitted), "{text}");
    });
}

#[test]
fn a_session_s_start_is_final_once_no_open_session_starts_as_early() {
    let plan = plan(
        "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1' MINUTE);
         SELECT window_start, COUNT(*) FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '5' MINUTE))
         GROUP BY window_start EMIT FINAL",
    );
    let mut run = Run::new(&plan);
    // The watermark passes the first session's end, at minute 8, only with the last row.
    for minute in [0, 3, 8, 10] {
        assert!(run.result().is_empty());
        run.transact(&[insert(vec![Value::Timestamp(minute * MINUTE)])]);
    }
    assert_eq!(run.result(), [vec![Value::Timestamp(0), Value::BigInt(2)]]);
}

/// Under the standard rule no late row can stretch a session backwards, so its rows' times keep a
/// watermark: the start of the earliest open session.
#[test]
fn a_window_over_session_rows_is_final_once_their_session_is() {
    let mut run = Run::new(&plan(
        "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1' MINUTE);
         CREATE VIEW s AS SELECT ts FROM TABLE(SESSION(TABLE t, DESCRIPTOR(ts), INTERVAL '5' MINUTE));
         SELECT window_start, COUNT(*) FROM TABLE(TUMBLE(TABLE s, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
         GROUP BY window_start EMIT FINAL",
    ));
    run.transact(&[insert(vec![Value::Timestamp(0)])]);
    run.transact(&[Action::Watermark { input: 0, time: 5 * MINUTE - MILLISECOND }]);
    assert!(run.result().is_empty());
    run.transact(&[Action::Watermark { input: 0, time: 5 * MINUTE }]);
    assert_eq!(run.result(), [vec![Value::Timestamp(0), Value::BigInt(1)]]);
}

#[test]
fn in_flink_a_delete_at_the_watermark_can_still_make_a_session_end_there() {
    let mut run = Run::new(&plan(
        "SET semantics = 'flink';
         CREATE TABLE t (id BIGINT PRIMARY KEY, ts TIMESTAMP LATENESS INTERVAL '0' MINUTE, k BIGINT);
         CREATE VIEW s AS SELECT k, window_end AS until
         FROM SESSION(t, ts, DESCRIPTOR(k), INTERVAL '5' MINUTE) GROUP BY k, window_end;
         SELECT until, COUNT(*) FROM s GROUP BY until EMIT FINAL",
    ));
    let row = |id, time, key| vec![Value::BigInt(id), minute(time), Value::BigInt(key)];
    run.transact(&[row(1, 0, 1), row(2, 0, 2), row(3, 5, 2)].map(insert));
    let (input, operation) = (0, Operation::Delete);
    run.transact(&[Action::Record { input, operation, values: row(3, 5, 2) }]);
    assert!(run.result().is_empty() && run.rejected().is_empty());
    run.transact(&[Action::Watermark { input, time: 5 * MINUTE + 1 }]);
    assert_eq!(run.result(), [vec![minute(5), Value::BigInt(2)]]);
}
