//! The three laws of time, over random chains of views.
//!
//! - **Sound:** a row shown under `EMIT FINAL` never changes, and no `EMIT` changes any view's last
//!   rows. The engine itself asserts that no operator emits a row behind its watermark.
//! - **Prompt:** behind the watermark that the rules give a view, its rows are complete.
//! - **Bounded:** state that the watermarks rule out using again is freed.

use std::ops::RangeFrom;

use fastrand::Rng;
use tumblehop_data::{Op, Value};
use tumblehop_plan::Plan;
use tumblehop_runtime::Config;
use tumblehop_windows::time::DAY;

use crate::chains::{Chain, Relations};
use crate::harness::{
    Action, Coverage, Run, Values, each_seed, each_seed_with_coverage, plan, sorted_lines,
    split_into_transactions,
};
use crate::model::Model;
use crate::scripts::{self, minutes, pick};

/// A seed is abandoned once a result has more rows, which the model's nested loops are too slow for.
const MAX_ROWS: usize = 200;

fn key(is_keyed: bool) -> &'static str {
    if is_keyed { "PRIMARY KEY (id), " } else { "" }
}

fn watermark(rng: &mut Rng) -> String {
    format!(
        "WATERMARK FOR ts AS ts - {} {} {} {}",
        minutes(rng.i64(1..5)),
        pick(rng, &["", "", "PER (k)"]),
        pick(rng, &["", "IDLE INTERVAL '1' SECOND"]),
        pick(rng, &["", "", "ALLOWED LATENESS INTERVAL '2' MINUTE"]),
    )
}

fn patient_watermark(key: &str) -> String {
    format!("{key}WATERMARK FOR ts AS ts - INTERVAL '9' DAY")
}

/// The records of `transaction` that `run` has not rejected. `arrivals` numbers them.
fn accepted(transaction: &[Action], run: &mut Run, arrivals: &mut RangeFrom<usize>) -> Vec<Action> {
    let rejected = run.rejected();
    let records = transaction.iter().filter(|action| matches!(action, Action::Record { .. }));
    let is_accepted =
        |(_, arrival): &(_, usize)| rejected.iter().all(|(index, _)| index != arrival);
    records.zip(arrivals).filter(is_accepted).map(|(record, _)| record.clone()).collect()
}

fn output(plan: &Plan, view: usize) -> usize {
    plan.outputs.iter().position(|output| output.name == format!("v{view}")).unwrap()
}

/// What each input has promised.
fn promises(run: &Run, plan: &Plan) -> Vec<Option<i64>> {
    let allowed =
        plan.inputs.iter().map(|input| input.watermark.as_ref().unwrap().allowed_lateness);
    let stats = run.engine.stats().inputs;
    stats.iter().zip(allowed).map(|(input, allowed)| Some(input.watermark? - allowed)).collect()
}

fn behind(rows: &[Values], watermark: Option<i64>) -> Vec<String> {
    let is_behind =
        |row: &&Values| matches!(row[0], Value::Timestamp(time) if Some(time) < watermark);
    sorted_lines(&rows.iter().filter(is_behind).cloned().collect::<Vec<_>>())
}

#[test]
fn every_chain_is_sound_and_prompt() {
    each_seed_with_coverage(300, |rng| {
        let (chain, actions) = (Chain::random(rng), scripts::actions(rng));
        let (keys, is_local) = ([key(rng.bool()), key(rng.bool())], rng.bool());
        let text = chain.script(&keys.map(|key| format!("{key}{}", watermark(rng))), is_local);
        // The inputs' own watermarks have their own law, so the model is told of them.
        let patient = keys.map(patient_watermark);
        let model_text =
            chain.script(&patient, false) + "SELECT ts, k, v FROM a; SELECT ts, k, v FROM b";
        let (plan, model_plan) = (plan(&text), plan(&model_text));
        let config = Config { report_changes: true, ..Config::default() };
        let mut run = Run::with(&plan, config).sweeping(rng.bool());
        let mut model = Model::new(&model_plan);
        let (mut shown, mut arrivals) = (vec![Vec::new(); chain.views.len()], 0..);

        for transaction in
            split_into_transactions(rng, &actions).into_iter().map(Some).chain([None])
        {
            match transaction {
                Some(transaction) => run.transact(transaction),
                None => run.engine.end().unwrap(),
            }
            if shown.iter().any(|rows| rows.len() > MAX_ROWS)
                || run.engine.stats().working_rows > 9 * MAX_ROWS
            {
                return Coverage::Abandoned;
            }
            for record in accepted(transaction.unwrap_or_default(), &mut run, &mut arrivals) {
                model.apply(&record);
            }
            let mut watermarks = promises(&run, &plan);
            for (input, time) in watermarks.iter().enumerate() {
                time.inspect(|&time| model.apply(&Action::Watermark { input, time }));
            }
            let rows = |relation: usize| match relation.checked_sub(2) {
                Some(view) => model.read(output(&model_plan, view)),
                None => model.read(model_plan.outputs.len() - 2 + relation),
            };
            for (position, (view, shown)) in chain.views.iter().zip(&mut shown).enumerate() {
                let relations = Relations { watermarks: &watermarks, rows: &rows };
                let watermark = (view.watermark)(&relations);
                watermarks.push(watermark);
                if !run.outputs.contains(&output(&plan, position)) {
                    continue;
                }
                for (op, mut row) in run.changes(output(&plan, position)) {
                    assert!(
                        op == Op::Insert || view.emit != "EMIT FINAL",
                        "v{position} of\n{text}"
                    );
                    row.truncate(3);
                    match op.adds() {
                        true => shown.push(row),
                        false => {
                            drop(shown.swap_remove(shown.iter().position(|it| *it == row).unwrap()))
                        }
                    }
                }
                let expected = rows(position + 2);
                let [actual, expected] = [&*shown, &expected].map(|rows| match transaction {
                    Some(_) => behind(rows, watermark),
                    None => sorted_lines(rows),
                });
                assert_eq!(actual, expected, "v{position} behind {watermark:?} in\n{text}");
            }
        }
        Coverage::completed(shown.last().is_some_and(|rows| !rows.is_empty()))
    });
}

/// The reference is the same chain with no `EMIT`, and a watermark so far behind that it evicts nothing.
#[test]
fn neither_watermarks_nor_emit_change_the_rows_of_any_operator() {
    each_seed_with_coverage(300, |rng| {
        let (mut chain, actions) = (Chain::with_every_operator(rng), scripts::actions(rng));
        let keys = [key(rng.bool()), key(rng.bool())];
        let text = chain.script(&keys.map(|key| format!("{key}{}", watermark(rng))), true);
        let is_final = chain.views.last().is_some_and(|view| view.emit == "EMIT FINAL");
        chain.views.iter_mut().for_each(|view| view.emit = "");
        let mut reference = Run::new(&plan(&chain.script(&keys.map(patient_watermark), true)));
        let config = Config { store: true, report_changes: true, ..Config::default() };
        let mut run = Run::with(&plan(&text), config).sweeping(rng.bool());
        let mut arrivals = 0..;
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            reference.transact(&accepted(transaction, &mut run, &mut arrivals));
            if reference.engine.stats().working_rows > 30 * MAX_ROWS {
                return Coverage::Abandoned;
            }
            let changes = run.changes(run.outputs[run.outputs.len() - 1]);
            assert!(!is_final || changes.iter().all(|(op, _)| *op == Op::Insert), "{text}");
        }
        [&mut run, &mut reference].into_iter().for_each(|run| run.engine.end().unwrap());
        assert_eq!(run.result(), reference.result(), "{text}");
        Coverage::completed(!run.result().is_empty())
    });
}

#[test]
fn every_chain_frees_its_state_behind_the_watermark() {
    each_seed(200, |rng| {
        let (chain, mut actions) = (Chain::random(rng), scripts::actions(rng));
        // A group of NULL times is final only at the end, and an outer join makes such groups.
        let text = chain.script(&[watermark(rng), watermark(rng)], rng.bool());
        let text = text.replace("RIGHT JOIN", "LEFT JOIN").replace("FULL JOIN", "LEFT JOIN");
        actions
            .retain(|it| !matches!(it, Action::Record { values, .. } if values[1] == Value::Null));
        let mut run = Run::with(&plan(&text), Config { report_changes: true, ..Config::default() });
        assert_eq!(run.engine.unbounded(), [], "{text}");
        split_into_transactions(rng, &actions).into_iter().for_each(|it| run.transact(it));
        run.transact(&[0, 1].map(|input| Action::Watermark { input, time: 9 * DAY }));
        let stats = run.engine.stats();
        let partitions: usize = stats.inputs.iter().map(|input| input.partitions.len()).sum();
        assert_eq!(stats.working_rows, partitions, "{text}");
    });
}

#[test]
fn batching_never_changes_a_chain_under_either_semantics() {
    each_seed_with_coverage(300, |rng| {
        let chain = if rng.bool() { Chain::random(rng) } else { Chain::with_every_operator(rng) };
        let actions = scripts::actions(rng);
        let mut text =
            chain.script(&[(); 2].map(|()| key(rng.bool()).to_string() + &watermark(rng)), false);
        if rng.bool() {
            // Few shapes have a watermark to be on time for.
            text = text.replace(", ON TIME", "").replace("ON TIME", "FINAL");
            text.insert_str(0, "SET semantics = 'flink';\n");
        }
        text += &format!("SELECT * FROM v{} KEEP 3 ROWS", chain.views.len() - 1);
        let plan = plan(&text);
        let live = || Config { store: true, report_changes: true, ..Config::default() };
        let config = Config { trace: rng.u8(..4) == 0, ..live() };
        let (mut row_by_row, mut batched) = (Run::new(&plan), Run::with(&plan, config));
        // A query defers nothing, since only its last rows are read.
        let mut once = Run::with(&plan, Config { report_changes: false, ..live() });
        // Without the `KEEP`, which reads it, the chain takes whole batches.
        let views = row_by_row.outputs[..chain.views.len()].to_vec();
        let mut whole = Run::with(&plan, Config { outputs: views, ..live() });
        let all =
            |run: &Run| run.outputs.iter().map(|&output| run.read(output)).collect::<Vec<_>>();
        for transaction in split_into_transactions(rng, &actions) {
            transaction.chunks(1).for_each(|action| row_by_row.transact(action));
            if row_by_row.engine.stats().stored_rows > 20 * MAX_ROWS {
                return Coverage::Abandoned;
            }
            let (expected, rejected) = (all(&row_by_row), row_by_row.rejected());
            for run in [&mut batched, &mut whole] {
                run.transact(transaction);
                assert_eq!(all(run), expected[..run.outputs.len()], "{text}");
                assert_eq!(run.rejected(), rejected, "{text}");
            }
            once.transact(transaction);
        }
        row_by_row.engine.end().unwrap();
        once.engine.end().unwrap();
        // The `KEEP` has other rows if they came in other steps.
        let views = ..chain.views.len();
        assert_eq!(all(&once)[views], all(&row_by_row)[views], "{text}");
        Coverage::completed(!row_by_row.result().is_empty())
    });
}
