//! Laws of aggregate functions.

use fastrand::Rng;
use tumblehop_data::Operation;

use crate::harness::{Action, Run, each_seed, plan, sorted_lines, split_into_transactions};
use crate::model::Model;
use crate::scripts::{pick, row, table_function};

/// A call over the columns `ts`, `k` and `v` that gives a BIGINT, whatever the order of the rows.
pub fn random_aggregate(rng: &mut Rng) -> String {
    let fraction = pick(rng, &["0", "0.1", "0.25", "0.5", "0.7", "0.95", "1"]);
    let direction = pick(rng, &["", "DESC"]);
    let filter = pick(rng, &["", "", "FILTER (WHERE k <> 'b')", "FILTER (WHERE v > 2)"]);
    let within = |value| format!("WITHIN GROUP (ORDER BY {value} {direction}) {filter}");
    // The odd term keeps a result away from a half, where the model might round the other way.
    let rounded = |call: String| format!("CAST({call} * 100 + 0.0137e0 AS BIGINT)");
    let statistic = pick(rng, &["CORR", "COVAR_POP", "COVAR_SAMP", "REGR_SLOPE", "REGR_INTERCEPT"]);
    match rng.u8(..11) {
        0 | 1 => rounded(format!("PERCENTILE_CONT({fraction}) {}", within("v"))),
        2 => format!("PERCENTILE_DISC({fraction}) {}", within("v")),
        3 => format!("ASCII(PERCENTILE_DISC({fraction}) {})", within("k")),
        4 => format!("QUANTILE_DISC(DISTINCT v, {fraction}) {filter}"),
        5 => format!("MODE() {}", within("v")),
        6 => format!("ASCII(MODE(k) {filter})"),
        // The value follows from the time, so ties do not matter.
        7 => format!("{}(MINUTE(ts), ts) {filter}", pick(rng, &["FIRST", "LAST"])),
        _ => rounded(format!("{statistic}(v % 50, MINUTE(ts) % 7) {filter}")),
    }
}

#[test]
fn in_any_window_a_row_that_has_left_leaves_no_mark() {
    each_seed(150, |rng| {
        let calls = [(); 3].map(|()| random_aggregate(rng)).join(", ");
        let (windows, keys) = table_function(rng, "t");
        let query = match rng.u8(..4) {
            0 => format!("SELECT k, {calls} FROM t GROUP BY k"),
            _ => format!(
                "SELECT window_start, window_end, {calls} FROM {windows} \
                 GROUP BY window_start, window_end{keys}"
            ),
        };
        // Without a key nothing is retracted, so sessions merge their accumulators.
        let (key, operations) = match rng.bool() {
            true => ("PRIMARY KEY", [Operation::Upsert, Operation::Upsert, Operation::SafeDelete]),
            false => ("", [Operation::Insert; 3]),
        };
        let text = format!(
            "CREATE TABLE t (id BIGINT {key}, ts TIMESTAMP, k VARCHAR, v BIGINT);
             CREATE VIEW result AS {query}"
        );
        let action = |_| {
            let around = rng.i64(-6..7);
            Action::Record { input: 0, operation: pick(rng, &operations), values: row(rng, around) }
        };
        let (actions, plan): (Vec<_>, _) = ((0..30).map(action).collect(), plan(&text));
        let (mut run, mut model) = (Run::new(&plan).sweeping(rng.bool()), Model::new(&plan));
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            transaction.iter().for_each(|action| model.apply(action));
            let expected = model.read(run.outputs[0]);
            assert_eq!(sorted_lines(&run.result()), sorted_lines(&expected), "{text}");
        }
    });
}
