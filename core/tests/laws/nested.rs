//! `UNNEST`, paths and `ARRAY_AGG`, against scripts that say the same with flat values.

use fastrand::Rng;
use tumblehop_data::{Op, Value};

use crate::harness::{
    Coverage, Run, each_seed_with_coverage, plan, sorted_lines, split_into_transactions,
};
use crate::model::Model;
use crate::scripts::{self, minutes, pick};

/// Rows of `(ts, k, v)`, made with nested values and without.
const SOURCES: [[&str; 2]; 4] = [
    [
        "SELECT ts, k, e * place AS v FROM b, UNNEST([v, id]) WITH ORDINALITY AS u (e, place)",
        "SELECT ts, k, v FROM b UNION ALL SELECT ts, k, id * 2 FROM b",
    ],
    [
        "SELECT ts, k, e AS v FROM b LEFT JOIN UNNEST(CASE WHEN v > 1 THEN [v, 7] END) AS u (e) ON TRUE",
        "SELECT ts, k, CASE WHEN v > 1 THEN v END AS v FROM b UNION ALL SELECT ts, k, 7 FROM b WHERE v > 1",
    ],
    [
        "SELECT ts, key AS k, value AS v FROM b, UNNEST(MAP['v', v, 'id', id])",
        "SELECT ts, 'v' AS k, v FROM b UNION ALL SELECT ts, 'id', id FROM b",
    ],
    [
        "SELECT ts, r.k, r.f2[2] AS v FROM (SELECT ts, ROW(k, [id, v]) AS r FROM b)",
        "SELECT ts, k, v FROM b",
    ],
];

/// The same total, with an array and without.
const TOTALS: [[&str; 2]; 4] = [
    ["SUM(v)", "SUM(v)"],
    ["CARDINALITY(ARRAY_AGG(v))", "COUNT(*)"],
    ["ARRAY_AGG(k ORDER BY k)[1]", "MIN(k)"],
    ["ARRAY_AGG(DISTINCT v ORDER BY v DESC NULLS LAST)[1]", "MAX(v)"],
];

fn equivalent_scripts(rng: &mut Rng) -> [String; 2] {
    let key = pick(rng, &["", "PRIMARY KEY"]);
    let columns =
        format!("(id BIGINT {key}, ts TIMESTAMP LATENESS {}, k VARCHAR, v BIGINT)", minutes(3));
    let (sources, totals) = (pick(rng, &SOURCES), pick(rng, &TOTALS));
    let (from, _) = scripts::table_function(rng, "source");
    [0, 1].map(|side| {
        format!(
            "CREATE TABLE a {columns}; CREATE TABLE b {columns}; WITH source AS ({})
             SELECT window_end, k, {} FROM {from} GROUP BY window_start, window_end, k",
            sources[side], totals[side]
        )
    })
}

#[test]
fn every_transaction_leaves_the_rows_of_the_flat_script() {
    each_seed_with_coverage(60, |rng| {
        let [text, flat] = equivalent_scripts(rng);
        let (flat, actions) = (plan(&flat), scripts::actions(rng));
        let (mut run, mut model) = (Run::new(&plan(&text)).sweeping(rng.bool()), Model::new(&flat));
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            assert_eq!(
                sorted_lines(&run.result()),
                sorted_lines(&model.read(run.outputs[0])),
                "{text}"
            );
        }
        Coverage::completed(!run.result().is_empty())
    });
}

#[test]
fn a_window_after_unnest_is_final_as_soon_as_the_watermark_passes() {
    each_seed_with_coverage(60, |rng| {
        let [text, flat] = equivalent_scripts(rng);
        let (text, flat) = (text + " EMIT FINAL", plan(&flat));
        let (mut run, mut model) = (Run::new(&plan(&text)), Model::new(&flat));
        let (output, actions) = (run.outputs[0], scripts::actions(rng));
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            assert!(run.changes(output).iter().all(|(op, _)| *op == Op::Insert), "{text}");
            let (watermark, mut expected) =
                (run.engine.stats().inputs[1].watermark, model.read(output));
            expected
                .retain(|row| matches!(row[0], Value::Timestamp(end) if Some(end) <= watermark));
            assert_eq!(sorted_lines(&run.result()), sorted_lines(&expected), "{text}");
        }
        run.engine.end().unwrap();
        Coverage::completed(!run.result().is_empty())
    });
}
