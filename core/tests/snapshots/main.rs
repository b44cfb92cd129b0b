//! Snapshots of whole pipelines: what is refused, and what is restored around the engine's state.

mod frozen;
mod sample;

use sample::{read, take_step};
use tumblehop_data::{Op, Value};
use tumblehop_diagnostics::{Code, Result};
use tumblehop_driver::{Clock, Inputs, LiveOptions, Options, Pipeline};
use tumblehop_formats::Data;

const SECOND: i64 = 1_000_000;

fn inputs<'a>(data: &[&'a str]) -> Inputs<'a> {
    data.iter().map(|&text| ("t".into(), Data::Text(text.into()))).collect()
}

fn open(script: &str, data: &[&str], live: LiveOptions) -> Pipeline {
    Pipeline::open(script, inputs(data), Options::default(), live).unwrap()
}

fn restore(saved: &Pipeline, script: &str, data: &[&str], live: LiveOptions) -> Result<Pipeline> {
    Pipeline::restore(script, inputs(data), Options::default(), live, &saved.snapshot()?)
}

fn result(pipeline: &mut Pipeline) -> String {
    read(pipeline, pipeline.output(None).unwrap()).unwrap()
}

fn changes(pipeline: &Pipeline) -> &[Op] {
    &pipeline.changes(pipeline.output(None).unwrap()).ops
}

#[track_caller]
fn assert_refused(restored: Result<Pipeline>, cause: &str) {
    let error = restored.err().expect("a refusal");
    assert!(error.code() == Code::Snapshot && error.message().contains(cause), "{error}");
}

const SUMS: &str = "SELECT k, SUM(v) FROM t WHERE k <> 'x' GROUP BY k";

#[test]
fn each_refusal_says_its_cause() {
    let live = LiveOptions::default();
    let saved = open(SUMS, &["k,v\na,1"], live);
    for other in [SUMS.replace("SUM", "MAX"), SUMS.replace("'x'", "'X'"), format!("{SUMS}, v")] {
        assert_refused(restore(&saved, &other, &[], live), "another script");
    }
    assert_refused(restore(&saved, SUMS, &[], LiveOptions { clock: Clock::Data, ..live }), "clock");
    assert_refused(
        restore(&saved, SUMS, &[], LiveOptions { discard: true, ..live }),
        "made without",
    );

    let bytes = saved.snapshot().unwrap();
    let from = |bytes: &[u8]| Pipeline::restore(SUMS, vec![], Options::default(), live, bytes);
    for at in 0..bytes.len() {
        assert_refused(from(&bytes[..at]), "damaged");
        assert_refused(
            from(&[&bytes[..at], &[bytes[at] ^ 4], &bytes[at + 1..]].concat()),
            "damaged",
        );
    }
    assert_refused(from(b"{}"), "not a snapshot");
    assert_refused(from(b"tumblehop snapshot\n\x02\x5d\x0b\x52\xd9"), "later release");
}

#[test]
fn only_the_params_that_the_script_uses_must_be_the_same() {
    let (script, live) = ("SELECT :a + 1", LiveOptions::default());
    let options = |a, unused| {
        let params = vec![("unused".into(), Value::BigInt(unused)), ("a".into(), a)];
        Options { params, ..Options::default() }
    };
    let saved = Pipeline::open(script, vec![], options(Value::BigInt(1), 1), live).unwrap();
    let with = |options| Pipeline::restore(script, vec![], options, live, &saved.snapshot()?);
    assert_eq!(result(&mut with(options(Value::BigInt(1), 2)).unwrap()), "2");
    assert_refused(with(options(Value::BigInt(2), 1)), "`:a`");
    assert_refused(with(options(Value::Double(1.0), 1)), "`:a`");
}

#[test]
fn spelling_makes_no_difference_unless_case_picks_a_column() {
    let live = LiveOptions::default();
    let saved = open(SUMS, &["k,v\na,1"], live);
    let respelt = "-- totals\n;select k,sum( v )/* all */from t where k<>'x'\ngroup by k;;";
    assert_eq!(result(&mut restore(&saved, respelt, &["k,v\na,2"], live).unwrap()), "a 3");
    let twins = open(SUMS, &["k,v,V\na,1,2"], live);
    assert_refused(restore(&twins, &SUMS.replace("(v)", "(V)"), &[], live), "another script");
}

#[test]
fn the_first_changes_are_the_stored_rows_and_the_scripts_inserts_do_not_run_again() {
    let script = format!(
        "CREATE TABLE t (k VARCHAR, v INT); INSERT INTO t VALUES ('a', 1), ('b', 1); {SUMS}"
    );
    let live = LiveOptions::default();
    let mut restored =
        restore(&open(&script, &[], live), &script, &["k,v\nb,2\nc,5"], live).unwrap();
    assert_eq!(changes(&restored), [Op::Insert; 3]);
    assert_eq!(result(&mut restored), "a 1; b 3; c 5");

    let live = LiveOptions { discard: true, ..live };
    let saved = open(&script, &[], live);
    assert_eq!(changes(&restore(&saved, &script, &[], live).unwrap()), []);
    assert_eq!(
        changes(&restore(&saved, &script, &["k,v\nb,2"], live).unwrap()),
        [Op::Before, Op::After]
    );
}

#[test]
fn the_wall_clock_catches_up() {
    let script = "CREATE TABLE t (v INT); SELECT COUNT(*) FROM t KEEP 10 SECONDS";
    let at = |seconds| LiveOptions { now: seconds * SECOND, ..LiveOptions::default() };
    let saved = open(script, &["v\n1"], at(100));
    for (now, count) in [(50, "1"), (109, "1"), (110, "0")] {
        assert_eq!(result(&mut restore(&saved, script, &[], at(now)).unwrap()), count);
    }
}

#[test]
fn retain_may_be_set_or_dropped() {
    let script = "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '0' SECOND);
        SELECT COUNT(*) FROM TUMBLE(t, ts, INTERVAL '1' MINUTE) GROUP BY window_end";
    for (discard, before, after) in [
        (false, None, Some(0)),
        (false, Some(0), None),
        (true, Some(0), None),
        (true, None, Some(0)),
    ] {
        let live = |retain| LiveOptions { discard, retain, ..LiveOptions::default() };
        let saved = open(script, &["ts\n10:00"], live(before));
        let mut restored = restore(&saved, script, &[], live(after)).unwrap();
        take_step(&mut restored, "write t ts;10:05").unwrap();
        // Only a row that was kept can be deleted.
        assert_eq!(changes(&restored).contains(&Op::Delete), after.is_some() && !discard);
    }
}

#[test]
fn no_warning_is_given_twice() {
    let (script, live) =
        ("SELECT k, SUM(1 / v), SUM(2 / w) FROM t GROUP BY k", LiveOptions::default());
    let codes = |pipeline: &mut Pipeline| -> Vec<Code> {
        pipeline.take_report().warnings.iter().map(|warning| warning.code()).collect()
    };
    let mut saved = open(script, &["k,v,w\na,0,1"], live);
    assert_eq!(codes(&mut saved), [Code::Value, Code::Unbounded, Code::Unbounded]);
    let mut restored =
        restore(&saved, &script.replace(' ', "  "), &["k,v,w\nb,0,1"], live).unwrap();
    assert_eq!(codes(&mut restored), []);
    take_step(&mut restored, "write t k,v,w;c,0,0").unwrap();
    assert_eq!(codes(&mut restored), [Code::Value]);
}

#[test]
fn an_ended_pipeline_is_read_but_takes_no_rows() {
    let live = LiveOptions::default();
    let mut saved = open(SUMS, &["k,v\na,1"], live);
    saved.end(0).unwrap();
    let mut restored = restore(&saved, SUMS, &["[]"], live).unwrap();
    assert_eq!((result(&mut restored).as_str(), changes(&restored)), ("a 1", &[Op::Insert][..]));
    assert_eq!(restored.end(0).unwrap_err().code(), Code::Closed);
    assert_eq!(restore(&saved, SUMS, &["k,v\na,1"], live).err().unwrap().code(), Code::Closed);
}

#[test]
fn the_inputs_of_a_restore_may_bring_the_types() {
    let live = LiveOptions::default();
    let mut restored =
        restore(&open(SUMS, &[r#"{"k": "a", "v": null}"#], live), SUMS, &["k,v\nb,2"], live)
            .unwrap();
    assert_eq!(
        (result(&mut restored).as_str(), changes(&restored)),
        ("a NULL; b 2", &[Op::Insert; 2][..])
    );
}

#[test]
fn a_snapshot_that_passes_the_memory_limit_is_refused() {
    let rows: String = (0..20_000).map(|row| format!("\nkey {row},1")).collect();
    let snapshot = open(SUMS, &[&format!("k,v{rows}")], LiveOptions::default()).snapshot().unwrap();
    let mut options = Options::default();
    options.limits.memory_bytes = 1 << 20;
    let restored = Pipeline::restore(SUMS, vec![], options, LiveOptions::default(), &snapshot);
    assert_eq!(restored.err().unwrap().code(), Code::Limit);
}
