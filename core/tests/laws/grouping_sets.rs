//! Grouping sets, against one plain `GROUP BY` for each set.

use fastrand::Rng;
use tumblehop_data::{Op, Value};

use crate::harness::{
    Coverage, Run, Values, each_seed_with_coverage, insert, minute, plan, sorted_lines,
    split_into_transactions,
};
use crate::model::Model;
use crate::scripts::{self, minutes, pick};

const KEYS: [&str; 3] = ["window_end", "k", "v % 2"];

/// Each clause, and its sets as the values of `GROUPING` over [`KEYS`].
const CLAUSES: [(&str, &[u8]); 6] = [
    ("window_end, ROLLUP (k, v % 2)", &[0, 1, 3]),
    ("CUBE (k, v % 2), window_end", &[0, 1, 2, 3]),
    ("ROLLUP (window_end, (k, v % 2))", &[0, 3, 7]),
    ("window_end, k, v % 2 WITH ROLLUP", &[0, 1, 3, 7]),
    ("GROUPING SETS ((window_end, k), v % 2, (), (k, window_end))", &[1, 6, 7, 1]),
    ("CUBE (window_end, k, v % 2)", &[0, 1, 2, 3, 4, 5, 6, 7]),
];

/// A script with grouping sets, and the same with `UNION ALL`.
fn equivalent_scripts(rng: &mut Rng) -> [String; 2] {
    let key = pick(rng, &["", "PRIMARY KEY"]);
    let columns =
        format!("(id BIGINT {key}, ts TIMESTAMP LATENESS {}, k VARCHAR, v BIGINT)", minutes(3));
    let tables = format!("CREATE TABLE a {columns}; CREATE TABLE b {columns};");
    let (from, _) = scripts::table_function(rng, "b");
    let total = pick(rng, &["COUNT(*)", "SUM(v)", "COUNT(DISTINCT k)", "MIN(v)"]);
    let having = pick(rng, &["", "HAVING COUNT(*) <> 1"]);
    let (clause, sets) = pick(rng, &CLAUSES);
    let keys = KEYS.join(", ");
    let plain = sets.iter().map(|set| {
        let is_kept = |key: usize| set & (4 >> key) == 0;
        let selected = [0, 1, 2].map(|key| if is_kept(key) { KEYS[key] } else { "NULL" });
        let kept: Vec<_> = (0..3).filter(|&key| is_kept(key)).map(|key| KEYS[key]).collect();
        let (selected, kept) = (selected.join(", "), kept.join(", "));
        format!("SELECT {selected}, {set}, {total} FROM {from} GROUP BY ({kept}) {having}")
    });
    [
        format!(
            "{tables} SELECT {keys}, GROUPING({keys}), {total} FROM {from} GROUP BY {clause} {having}"
        ),
        format!("{tables} {}", plain.collect::<Vec<_>>().join(" UNION ALL ")),
    ]
}

/// Without the values of the key, which follow those of the row.
fn selected(mut rows: Vec<Values>) -> Vec<String> {
    rows.iter_mut().for_each(|row| row.truncate(5));
    sorted_lines(&rows)
}

#[test]
fn the_rows_and_their_keyed_changes_are_those_of_each_set_alone() {
    each_seed_with_coverage(40, |rng| {
        let [text, united] = equivalent_scripts(rng);
        let (united, actions) = (plan(&united), scripts::actions(rng));
        let (mut run, mut model) =
            (Run::new(&plan(&text)).sweeping(rng.bool()), Model::new(&united));
        let (output, mut shown) = (run.outputs[0], Vec::<Values>::new());
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            for (op, row) in run.changes(output) {
                let same_key = shown.iter().position(|other| other[5..] == row[5..]);
                assert_eq!(same_key.is_none(), op.adds(), "{text}");
                match same_key {
                    None => shown.push(row),
                    Some(position) => assert_eq!(shown.swap_remove(position), row, "{text}"),
                }
            }
            let expected = selected(model.read(output));
            assert_eq!(selected(run.result()), expected, "{text}");
            assert_eq!(selected(shown.clone()), expected, "{text}");
        }
        Coverage::completed(!shown.is_empty())
    });
}

#[test]
fn a_set_with_the_window_is_final_with_it_whatever_the_other_sets_are() {
    each_seed_with_coverage(40, |rng| {
        let [text, united] = equivalent_scripts(rng);
        let (text, united) = (text + " EMIT FINAL", plan(&united));
        let (mut run, mut model) = (Run::new(&plan(&text)), Model::new(&united));
        let (output, actions) = (run.outputs[0], scripts::actions(rng));
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            assert!(run.changes(output).iter().all(|(op, _)| *op == Op::Insert), "{text}");
            let watermark = run.engine.stats().inputs[1].watermark;
            let mut expected = model.read(output);
            expected
                .retain(|row| matches!(row[0], Value::Timestamp(end) if Some(end) <= watermark));
            assert_eq!(selected(run.result()), selected(expected), "{text}");
        }
        run.engine.end().unwrap();
        assert_eq!(selected(run.result()), selected(model.read(output)), "{text}");
        Coverage::completed(!run.result().is_empty())
    });
}

#[test]
fn the_state_of_final_windows_is_freed_in_each_dialect() {
    let table = "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1' MINUTE, k BIGINT);";
    let stream = "CREATE STREAM t (ts TIMESTAMP, k BIGINT) WITH (TIMESTAMP = 'ts');";
    for (input, rest) in [
        (table, "TUMBLE(t, ts, INTERVAL '2' MINUTE) GROUP BY window_start, CUBE (k, k % 2)"),
        (table, "t GROUP BY window(ts, '4 minutes', '2 minutes'), ROLLUP (k)"),
        (table, "t GROUP BY session_window(ts, '2 minutes'), k"),
        (stream, "t WINDOW TUMBLING (SIZE 2 MINUTES, GRACE PERIOD 3 MINUTES) GROUP BY k"),
        (stream, "t WINDOW SESSION (2 MINUTES, GRACE PERIOD 3 MINUTES) GROUP BY k"),
    ] {
        let text = format!("{input} SELECT k, COUNT(*) FROM {rest} EMIT FINAL");
        let config = tumblehop_runtime::Config { report_changes: true, ..Default::default() };
        let (mut run, mut emitted) = (Run::with(&plan(&text), config), 0);
        for time in 0..400 {
            run.transact(&[insert(vec![minute(time), Value::BigInt(time % 5)])]);
            emitted += run.changes(run.outputs[0]).len();
            assert!(run.engine.stats().working_rows < 100, "{text}");
        }
        assert!(emitted > 380, "{text}");
    }
}
