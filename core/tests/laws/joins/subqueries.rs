//! Subqueries: their rows, when those are final, and what is stored.
//!
//! The model runs the joins that the binder makes of them. That those mean what the subquery does
//! is for the text cases and the comparison with DuckDB to show.

use fastrand::Rng;
use tumblehop_data::{Op, Operation, Value};
use tumblehop_windows::time::DAY;

use super::queries::interval_join;
use super::{output, tables, time, watermarks};
use crate::harness::{
    Action, Coverage, Run, Values, each_seed, each_seed_with_coverage, minute, plan, sorted_lines,
    split_into_transactions,
};
use crate::model::Model;
use crate::scripts::{self, pick};

/// A query with the columns `ts`, `k` and `v`, whose subquery has the rows `r` of `right` that meet
/// `condition` for a row `l` of `left`.
pub fn random_subquery(rng: &mut Rng, left: &str, right: &str, condition: &str) -> String {
    let (rows, not) = (format!("FROM {right} r WHERE {condition}"), pick(rng, &["", "NOT"]));
    let filtered = |test: String| format!("SELECT ts, k, v FROM {left} l WHERE {test}");
    let with_value = |value: String| format!("SELECT ts, k, {value} AS v FROM {left} l");
    match rng.u8(..9) {
        0 | 1 => filtered(format!("{not} EXISTS (SELECT 1 {rows})")),
        2 => filtered(format!("v = 2 OR {not} EXISTS (SELECT 1 {rows})")),
        3 => filtered(format!("v {not} IN (SELECT r.v {rows})")),
        4 => filtered(format!("v >= {} (SELECT r.v {rows})", pick(rng, &["ANY", "ALL"]))),
        5 => with_value(format!(
            "CASE v IN (SELECT r.v {rows}) WHEN TRUE THEN 1 WHEN FALSE THEN 0 END"
        )),
        6 => with_value(format!("(SELECT {} {rows})", pick(rng, &["COUNT(*)", "MAX(r.v)", "r.v"]))),
        7 => with_value(format!("(SELECT SUM(r.v - l.v) {rows} HAVING COUNT(*) < 3)")),
        _ => format!(
            "SELECT l.ts, l.k, x.v FROM {left} l {} JOIN LATERAL (SELECT r.v {rows} ORDER BY r.v LIMIT 2) x ON TRUE",
            pick(rng, &["", "LEFT"])
        ),
    }
}

#[test]
fn a_subquery_matches_the_model_and_is_sound_and_prompt() {
    each_seed_with_coverage(60, |rng| {
        let join = interval_join(rng);
        let (condition, is_bounded) = match rng.u8(..6) {
            0 => (
                pick(rng, &["TRUE", "r.k = l.k", "r.k IS NOT DISTINCT FROM l.k AND l.v > 1"]),
                false,
            ),
            _ => (join.condition.as_str(), true),
        };
        let (are_keyed, have_watermarks) =
            ([rng.bool(), rng.bool()], [0; 2].map(|_| rng.u8(..6) > 0));
        let query = random_subquery(rng, "a", "b", condition);
        let text = format!(
            "{}CREATE VIEW live AS {query};
             CREATE VIEW shared AS SELECT * FROM live EMIT FINAL;
             CREATE VIEW alone AS {query} EMIT FINAL",
            tables(rng, are_keyed, have_watermarks),
        );
        let (plan, actions) = (plan(&text), scripts::actions(rng));
        let [live, shared, alone] = ["live", "shared", "alone"].map(|name| output(&plan, name));
        let (mut run, mut model) = (Run::new(&plan).sweeping(rng.bool()), Model::new(&plan));
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            let expected = model.read(live);
            assert_eq!(sorted_lines(&run.read(live)), sorted_lines(&expected), "{text}");
            let promised = join.watermarks(watermarks(&run))[0].filter(|_| is_bounded);
            let is_final = |row: &&Values| time(&row[0]).is_some_and(|it| Some(it) < promised);
            for view in [shared, alone] {
                let shown = run.read(view);
                assert!(run.changes(view).iter().all(|(op, _)| *op == Op::Insert), "{text}");
                assert!(shown.iter().all(|row| expected.contains(row)), "unsound: {text}");
                assert!(
                    expected.iter().filter(is_final).all(|it| shown.contains(it)),
                    "late: {text}"
                );
            }
        }
        run.engine.end().unwrap();
        for view in [live, shared, alone] {
            assert_eq!(sorted_lines(&run.read(view)), sorted_lines(&model.read(view)), "{text}");
        }
        Coverage::completed(!run.read(live).is_empty())
    });
}

#[test]
fn a_subquery_with_bounds_on_time_or_equal_windows_frees_all_its_state() {
    each_seed(60, |rng| {
        let join = interval_join(rng);
        let query = if join.lower.is_some() && join.upper.is_some() {
            random_subquery(rng, "a", "b", &join.condition)
        } else {
            let [left, right] =
                ["a", "b"].map(|it| format!("TUMBLE({it}, ts, INTERVAL '3' MINUTE)"));
            random_subquery(
                rng,
                &left,
                &right,
                "r.window_start = l.window_start AND r.window_end = l.window_end",
            )
        };
        let text = tables(rng, [false; 2], [true; 2]) + &query + pick(rng, &["", " EMIT FINAL"]);
        let mut actions = scripts::actions(rng);
        actions
            .retain(|it| !matches!(it, Action::Record { values, .. } if values[1] == Value::Null));
        actions.extend([0, 1].map(|input| Action::Watermark { input, time: DAY }));
        let mut run = Run::new(&plan(&text));
        split_into_transactions(rng, &actions).into_iter().for_each(|it| run.transact(it));
        assert_eq!(run.engine.stats().working_rows, 0, "{text}");
    });
}

fn record(input: usize, id: i64, at: i64, v: i64) -> Action {
    let values = vec![Value::BigInt(id), minute(at), Value::Null, Value::BigInt(v)];
    Action::Record { input, operation: Operation::Insert, values }
}

#[test]
fn over_inserts_a_match_is_final_and_forgotten_at_once() {
    let exists = "EXISTS (SELECT 1 FROM b WHERE b.id = a.id AND b.ts BETWEEN a.ts AND a.ts + INTERVAL '5' MINUTE)";
    for query in [
        format!("SELECT id FROM a WHERE {exists}"),
        format!("SELECT id FROM a WHERE v = 1 OR {exists}"),
    ] {
        let text = tables(&mut Rng::with_seed(0), [false; 2], [true; 2]) + &query + " EMIT FINAL";
        let mut run = Run::new(&plan(&text));
        run.transact(&[record(0, 7, 0, 0)]);
        assert_eq!(run.result(), Vec::<Values>::new(), "{query}");
        run.transact(&[record(1, 7, 1, 0)]);
        assert_eq!(run.result(), [[Value::BigInt(7)]], "{query}");
        // The right row and its key.
        assert_eq!(run.engine.stats().working_rows, 2, "{query}");
    }
}

#[test]
fn the_work_of_a_subquery_is_in_proportion_to_its_rows_however_few_their_values() {
    const ROWS: i64 = 600;
    let records = |input| (0..ROWS).map(move |at| record(input, at, at, at % 2 + 2 * input as i64));
    for test in [
        "v IN (SELECT v - 2 FROM b)",
        "v NOT IN (SELECT v FROM b)",
        "(v, id) NOT IN (SELECT v, id FROM b)",
        "v < ALL (SELECT v FROM b)",
        "EXISTS (SELECT 1 FROM b WHERE b.v > a.v)",
        "v < (SELECT MAX(v) FROM b WHERE b.v - 2 = a.v)",
    ] {
        for (are_keyed, first) in [(false, 0), (false, 1), (true, 0), (true, 1)] {
            // A condition that is no equality must count its matches if they can be retracted.
            if are_keyed && test.starts_with("EXISTS") {
                continue;
            }
            let tables = tables(&mut Rng::with_seed(0), [are_keyed; 2], [false; 2]);
            let mut run = Run::new(&plan(&format!("{tables}SELECT id FROM a WHERE {test}")));
            records(first).chain(records(1 - first)).for_each(|it| run.transact(&[it]));
            assert_eq!(run.result().len(), ROWS as usize, "{test}");
            assert!(run.engine.work() < 50 * ROWS as u64, "{test}: {}", run.engine.work());
        }
    }
}
