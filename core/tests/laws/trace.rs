//! Replaying the trace's events must lead to the engine's result.

use std::collections::BTreeSet;

use tumblehop_data::Value;
use tumblehop_runtime::Config;
use tumblehop_runtime::trace::{Cause, Event, StageEvent, Trace};
use tumblehop_windows::time::{MILLISECOND, MINUTE};
use tumblehop_windows::window::Window;

use crate::harness::{Action, Run, Values, each_seed, insert, minute, plan, sorted_lines};
use crate::scripts;

fn traced(script: &str, actions: &[Action]) -> Run {
    let mut run =
        Run::with(&plan(script), Config { store: true, trace: true, ..Config::default() });
    run.feed(actions);
    run.engine.end().unwrap();
    let records =
        run.engine.trace().steps.iter().filter(|step| matches!(step.cause, Cause::Record { .. }));
    assert_eq!(
        records.count(),
        actions.iter().filter(|action| matches!(action, Action::Record { .. })).count()
    );
    run
}

fn stage_events(trace: &Trace) -> impl Iterator<Item = &StageEvent> {
    let events = trace.steps.iter().flat_map(|step| &step.events);
    events
        .filter_map(|event| if let Event::Stage { event, .. } = event { Some(event) } else { None })
}

const COLUMNS: &str =
    "(id BIGINT PRIMARY KEY, ts TIMESTAMP LATENESS INTERVAL '4' MINUTE, k VARCHAR, v BIGINT)";

#[test]
fn the_windows_that_end_up_final_are_the_results() {
    each_seed(200, |rng| {
        let (function, _) = scripts::table_function(rng, "b");
        let keys = if !function.contains("SESSION") || function.contains("DESCRIPTOR(k)") {
            ", k"
        } else {
            ""
        };
        let script = format!(
            "SET semantics = '{}'; CREATE TABLE a {COLUMNS}; CREATE TABLE b {COLUMNS};
             SELECT window_start, window_end{keys} FROM {function} GROUP BY window_start, window_end{keys} HAVING COUNT({}) > 0",
            scripts::pick(rng, &["standard", "flink"]),
            scripts::pick(rng, &["*", "window_end"]),
        );
        let mut run = traced(&script, &scripts::actions(rng));
        let trace = run.engine.trace();
        let (mut open, mut finals) = (BTreeSet::new(), Vec::new());
        for event in stage_events(trace) {
            let (lane, removed, added): (_, &[Window], &[Window]) = match event {
                StageEvent::Opened { lane, window } => (lane, &[], &[*window]),
                StageEvent::Resized { lane, from, to } => (lane, &[*from], &[*to]),
                StageEvent::Merged { lane, from, to } => (lane, from, &[*to]),
                StageEvent::Split { lane, from, to } => (lane, &[*from], to),
                StageEvent::Emptied { lane, window } => (lane, &[*window], &[]),
                StageEvent::Final { lane, window } => {
                    let bounds = [window.start, window.end].map(Value::Timestamp);
                    finals.push([&bounds[..], &trace.stages[0].lanes[*lane]].concat());
                    (lane, &[*window], &[])
                }
                StageEvent::Assigned { row, windows, missed, .. } => {
                    let row = &trace.stages[0].rows[*row];
                    assert!(missed.iter().all(|window| window.contains(row.time.unwrap())));
                    if function.contains("SESSION") {
                        assert_eq!(windows.len() + missed.len(), row.time.iter().count());
                    }
                    assert!(windows.iter().all(|&window| open.contains(&(row.lane, window))
                        && window.contains(row.time.unwrap())));
                    continue;
                }
                _ => continue,
            };
            assert!(removed.iter().all(|&window| open.remove(&(*lane, window))), "{script}");
            assert!(added.iter().all(|&window| open.insert((*lane, window))), "{script}");
        }
        assert!(open.is_empty());
        assert_eq!(sorted_lines(&finals), sorted_lines(&run.result()), "{script}");
        let rejections = trace
            .steps
            .iter()
            .flat_map(|step| &step.events)
            .filter(|event| matches!(event, Event::Rejected { .. }));
        assert_eq!(rejections.count(), run.rejected().len());
    });
}

#[test]
fn the_rows_that_are_kept_and_never_leave_are_the_result() {
    each_seed(200, |rng| {
        let policy =
            scripts::pick(rng, &["EVERY 2 ROWS", "EVERY 2 SECONDS", "2 ROWS SLACK 2", "3 SECONDS"]);
        let script = format!(
            "CREATE TABLE a {COLUMNS}; CREATE TABLE b {COLUMNS}; SELECT * FROM b KEEP {policy} PER (k)"
        );
        let run = traced(&script, &scripts::actions(rng));
        let (trace, mut held) = (run.engine.trace(), BTreeSet::new());
        let rows = &trace.stages[0].rows;
        for event in stage_events(trace) {
            match event {
                StageEvent::Kept { row, held: count, .. } => {
                    held.insert(*row);
                    assert_eq!(
                        held.iter().filter(|&&other| rows[other].lane == rows[*row].lane).count(),
                        *count
                    );
                }
                StageEvent::Removed { row } => assert!(held.remove(row)),
                StageEvent::Evicted { rows, .. } => {
                    assert!(rows.iter().all(|row| held.remove(row)))
                }
                _ => {}
            }
        }
        let values = |row: usize| match &trace.steps[rows[row].origin.unwrap()].cause {
            Cause::Record { values, .. } => values.clone(),
            other => panic!("{other:?} brought a row"),
        };
        let expected: Vec<Values> = held.into_iter().map(values).collect();
        assert_eq!(sorted_lines(&run.result()), sorted_lines(&expected), "{script}");
    });
}

#[test]
fn a_window_is_traced_as_final_at_its_end_and_in_flink_a_millisecond_sooner() {
    for (semantics, final_at) in [("standard", MINUTE), ("flink", MINUTE - MILLISECOND)] {
        let plan = plan(&format!(
            "SET semantics = '{semantics}';
             CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1' MINUTE);
             SELECT COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
             GROUP BY window_start, window_end"
        ));
        let mut run = Run::with(&plan, Config { trace: true, ..Config::default() });
        run.transact(&[insert(vec![minute(0)])]);
        for (time, expected) in [(final_at - MILLISECOND, 0), (final_at, 1)] {
            run.transact(&[Action::Watermark { input: 0, time }]);
            let finals = stage_events(run.engine.trace())
                .filter(|event| matches!(event, StageEvent::Final { .. }));
            assert_eq!(finals.count(), expected, "{semantics} at {time}");
        }
    }
}
