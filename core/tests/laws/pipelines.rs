//! Properties of live pipelines that must hold for every random script.

use tumblehop_data::{Op, Operation, Value};
use tumblehop_plan::{Plan, Relation};
use tumblehop_runtime::Config;

use crate::harness::{
    Action, Coverage, Run, Values, each_seed, each_seed_with_coverage, insert, lines, plan,
    sorted_lines, split_into_transactions,
};
use crate::model::Model;
use crate::scripts::{self, Script};

/// A seed is abandoned once a result passes some multiple of this. Joins of joins can grow too
/// large for the model's nested loops.
const MAX_ROWS: usize = 150;

fn is_final(plan: &Plan, output: usize) -> bool {
    matches!(plan.nodes[plan.outputs[output].node].relation, Relation::Emit { .. })
}

#[test]
fn after_every_transaction_the_result_matches_the_model() {
    each_seed_with_coverage(400, |rng| {
        let (Script { text, is_ordered }, actions) = (scripts::script(rng), scripts::actions(rng));
        let plan = plan(&text);
        let (mut run, mut model) = (Run::new(&plan).sweeping(rng.bool()), Model::new(&plan));
        let mut had_rows = false;
        let check = |run: &Run, model: &Model, has_ended: bool| {
            for (&output, &is_ordered) in run.outputs.iter().zip(&is_ordered) {
                let show = if is_ordered { lines } else { sorted_lines };
                let (actual, expected) = (show(&run.read(output)), show(&model.read(output)));
                if is_final(&plan, output) && !has_ended {
                    // A row that was emitted as final must be in the result after every later
                    // transaction.
                    assert!(
                        actual.iter().all(|row| expected.contains(row)),
                        "{text}{actual:#?}{expected:#?}"
                    );
                } else {
                    assert_eq!(actual, expected, "{} of\n{text}", plan.outputs[output].name);
                }
            }
        };
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            if run.outputs.iter().any(|&output| run.engine.read(output).len() > MAX_ROWS) {
                return Coverage::Abandoned;
            }
            transaction.iter().for_each(|action| model.apply(action));
            check(&run, &model, false);
            had_rows |= !run.result().is_empty();
        }
        run.engine.end().unwrap();
        check(&run, &model, true);
        assert_eq!(run.rejected(), model.rejected, "{text}");
        Coverage::completed(had_rows || !run.result().is_empty())
    });
}

/// Applies one transaction's changes to `copy`, whose rows end with their key, and checks that they
/// are consolidated.
fn apply(copy: &mut Vec<Values>, changes: Vec<(Op, Values)>, width: usize, is_keyed: bool) {
    assert!(changes.is_sorted_by_key(|(op, _)| *op != Op::Delete), "deletes come first");
    let mut removed: Vec<&Values> = Vec::new();
    for (position, (op, row)) in changes.iter().enumerate() {
        match op {
            Op::Delete | Op::Before => {
                copy.swap_remove(
                    copy.iter().position(|held| held == row).expect("a row that was reported"),
                );
                removed.push(row);
            }
            Op::After => {
                let (before_op, before) = &changes[position - 1];
                assert!(
                    is_keyed
                        && *before_op == Op::Before
                        && before != row
                        && before[width..] == row[width..]
                );
            }
            Op::Insert => {
                let skip = if is_keyed { width } else { 0 };
                assert!(
                    removed.iter().all(|retracted| retracted[skip..] != row[skip..]),
                    "a delete and an insert were not consolidated"
                );
            }
        }
        if op.adds() {
            assert!(
                !is_keyed || copy.iter().all(|held| held[width..] != row[width..]),
                "a duplicate key"
            );
            copy.push(row.clone());
        }
    }
}

#[test]
fn the_reported_changes_rebuild_the_result() {
    each_seed_with_coverage(400, |rng| {
        let (Script { text, .. }, actions) = (scripts::script(rng), scripts::actions(rng));
        let plan = plan(&text);
        let retain = rng.bool().then(|| rng.i64(0..300_000_000));
        let mut run = Run::with(
            &plan,
            Config { store: true, report_changes: true, retain, ..Config::default() },
        )
        .sweeping(rng.bool());
        let mut had_rows = false;
        let mut copies = vec![(Vec::new(), 0); plan.outputs.len()];
        for transaction in
            split_into_transactions(rng, &actions).into_iter().map(Some).chain([None])
        {
            match transaction {
                Some(transaction) => run.transact(transaction),
                None => run.engine.end().unwrap(),
            }
            for &output in &run.outputs {
                let (shape, changes) = (run.engine.shape(output).unwrap(), run.changes(output));
                let ((copy, version), width) = (&mut copies[output], shape.columns.len());
                if copy.len() > 10 * MAX_ROWS {
                    return Coverage::Abandoned;
                }
                let is_same_version =
                    std::mem::replace(version, run.engine.version(output)) == *version;
                assert!(changes.is_empty() || !is_same_version, "{text}");
                if is_final(&plan, output) && retain.is_none() {
                    assert!(changes.iter().all(|(op, _)| *op == Op::Insert), "{text}");
                }
                apply(copy, changes, width, shape.key.is_some());
                let rebuilt: Vec<Values> = copy.iter().map(|row| row[..width].to_vec()).collect();
                assert_eq!(sorted_lines(&rebuilt), sorted_lines(&run.read(output)), "{text}");
            }
            had_rows |= !run.result().is_empty();
        }
        Coverage::completed(had_rows)
    });
}

#[test]
fn batching_never_changes_a_result_nor_does_a_trace() {
    each_seed_with_coverage(400, |rng| {
        let (Script { mut text, .. }, actions) = (scripts::script(rng), scripts::actions(rng));
        // This law needs no model, so these queries may read a relation whose order the model does
        // not know.
        let (policy, last) = (
            scripts::pick(rng, &["EVERY 3 ROWS", "2 ROWS PER (k)", "2 SECONDS"]),
            text.matches("VIEW").count() - 1,
        );
        text += &format!(
            "SELECT * FROM v{last} KEEP {policy};
             SELECT k, LAST_VALUE(v), STRING_AGG(CAST(v AS VARCHAR), '') FROM v{last} GROUP BY k;
             SELECT * FROM v{last} LIMIT 3;
             CREATE OUTPUT WINDOW newest PRIMARY KEY (k) AS SELECT k, v FROM v{last};
             CREATE OUTPUT STREAM log AS SELECT k, v FROM v0;"
        );
        text.insert_str(0, scripts::pick(rng, &["", "", "SET semantics = 'flink';\n"]));
        let plan = plan(&text);
        let config = Config { store: true, trace: rng.u8(..4) == 0, ..Config::default() };
        let (mut row_by_row, mut batched, mut once) = (
            Run::new(&plan),
            Run::with(&plan, config).sweeping(rng.bool()),
            Run::new(&plan).sweeping(rng.bool()),
        );
        let (last_view, mut had_rows) = (row_by_row.outputs[last], false);
        let all =
            |run: &Run| run.outputs.iter().map(|&output| run.read(output)).collect::<Vec<_>>();
        for transaction in split_into_transactions(rng, &actions) {
            transaction.chunks(1).for_each(|action| row_by_row.transact(action));
            if row_by_row.engine.stats().stored_rows > 20 * MAX_ROWS {
                return Coverage::Abandoned;
            }
            batched.transact(transaction);
            assert_eq!(all(&batched), all(&row_by_row), "{text}");
            had_rows |= !row_by_row.read(last_view).is_empty();
        }
        once.feed(&actions);
        [&mut row_by_row, &mut batched, &mut once]
            .into_iter()
            .for_each(|run| run.engine.end().unwrap());
        assert_eq!(all(&batched), all(&row_by_row), "{text}");
        assert_eq!(all(&once), all(&row_by_row), "{text}");
        assert_eq!(once.rejected(), row_by_row.rejected(), "{text}");
        Coverage::completed(had_rows || !row_by_row.read(last_view).is_empty())
    });
}

/// Only the last view is computed, its rows are not stored, and many keys are rare. So a string is
/// often held by one operator alone, and is lost if that operator does not mark it.
#[test]
fn sweeping_the_pool_never_changes_what_is_reported() {
    each_seed_with_coverage(400, |rng| {
        let (Script { text, .. }, mut actions) = (scripts::script(rng), scripts::actions(rng));
        for action in &mut actions {
            if let Action::Record { values, .. } = action
                && rng.bool()
            {
                values[2] = Value::Varchar(format!("rare {}", rng.u8(..20)));
            }
        }
        let plan = plan(&text);
        let output = plan.outputs.iter().rposition(|output| output.reported).unwrap();
        let [mut unswept, mut swept] = [false, true].map(|always_sweeps| {
            let (outputs, report_changes) = (vec![output], true);
            let config = Config { outputs, report_changes, store: false, ..Config::default() };
            Run::with(&plan, config).sweeping(always_sweeps)
        });
        let mut had_rows = false;
        for transaction in
            split_into_transactions(rng, &actions).into_iter().map(Some).chain([None])
        {
            for run in [&mut unswept, &mut swept] {
                match transaction {
                    Some(transaction) => run.transact(transaction),
                    None => run.engine.end().unwrap(),
                }
            }
            assert_eq!(swept.changes(output), unswept.changes(output), "{text}");
            had_rows |= !swept.changes(output).is_empty();
            if swept.engine.stats().working_rows > 20 * MAX_ROWS {
                return Coverage::Abandoned;
            }
        }
        assert!(swept.engine.pool().sweeps() > 0);
        Coverage::completed(had_rows)
    });
}

#[test]
fn without_lateness_arrival_order_never_changes_a_table_functions_result() {
    each_seed(200, |rng| {
        let (function, keys) = scripts::table_function(rng, "t");
        let text = format!(
            "CREATE TABLE t (id BIGINT, ts TIMESTAMP, k VARCHAR, v BIGINT);
             SELECT * FROM {function};
             SELECT window_start, SUM(POWER(10, v * 5) / 3), STDDEV_POP(v / 7e0), MIN(k) FROM {function} GROUP BY window_start, window_end{keys};"
        );
        let plan = plan(&text);
        let mut rows: Vec<Action> =
            (0..rng.i64(30..400)).map(|at| insert(scripts::row(rng, at * 2 - 30))).collect();
        let mut results = [(); 2].map(|()| {
            rng.shuffle(&mut rows);
            let mut run = Run::new(&plan);
            split_into_transactions(rng, &rows)
                .into_iter()
                .for_each(|transaction| run.transact(transaction));
            (sorted_lines(&run.read(run.outputs[0])), run.result())
        });
        assert_eq!(std::mem::take(&mut results[0]), results[1], "{text}");
    });
}

#[test]
fn one_long_transaction_keeps_the_rows_that_the_policy_says() {
    const ROWS: i64 = 50_000;
    // Each of the two groups gets 25,000 rows: 3,571 times 7, and 3 more.
    for (policy, kept) in [("5 ROWS", 5), ("EVERY 7 ROWS", 3), ("10 ROWS SLACK 7", 10)] {
        let script =
            format!("CREATE TABLE t (n BIGINT, k BIGINT); SELECT n FROM t KEEP {policy} PER (k)");
        let mut run = Run::new(&plan(&script));
        let row = |n| insert(vec![Value::BigInt(n), Value::BigInt(n % 2)]);
        let rows: Vec<Action> = (0..ROWS).map(row).collect();
        for transaction in [&rows[..9], &rows[9..]] {
            run.transact(transaction);
        }
        let expected: Vec<_> = (ROWS - 2 * kept..ROWS).map(|n| vec![Value::BigInt(n)]).collect();
        assert_eq!(run.result(), expected, "{policy}");
    }
}

#[test]
fn under_a_windows_own_key_retracting_a_replaced_row_does_nothing() {
    let mut run = Run::new(&plan(
        "CREATE INPUT WINDOW t SCHEMA (id long, k long) PRIMARY KEY (id);
         CREATE OUTPUT WINDOW newest PRIMARY KEY (k) AS SELECT id, k FROM t;",
    ));
    for (operation, id, expected) in [
        (Operation::Insert, 1, &["1 | 0"][..]),
        (Operation::Insert, 2, &["2 | 0"]),
        (Operation::Delete, 1, &["2 | 0"]),
        (Operation::Delete, 2, &[]),
    ] {
        let values = vec![Value::BigInt(id), Value::BigInt(0)];
        run.transact(&[Action::Record { input: 0, operation, values }]);
        assert_eq!(lines(&run.result()), expected, "{operation:?} {id}");
    }
}
