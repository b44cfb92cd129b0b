//! What the examples in the crate's documentation leave out.

use tumblehop::{Code, Data, Options, Reason, Value};

#[test]
fn every_kind_of_value_comes_back_as_it_went_in() {
    let decimal = |units| Value::Decimal { units, scale: 3 };
    let columns = [
        [Value::Boolean(true), Value::Boolean(false)],
        [Value::BigInt(i64::MAX), Value::BigInt(-7)],
        [Value::Double(3.0), Value::Double(f64::INFINITY)],
        [decimal(10_i128.pow(37) + 1), decimal(-1000)],
        [Value::Varchar("2026-03-04".into()), Value::Varchar("2026-03-05".into())],
        [Value::Varchar(" NULL ".into()), Value::Varchar(String::new())],
        [Value::Date(-719_162), Value::Date(20_000)],
        [Value::Timestamp(253_402_300_799_999_999), Value::Timestamp(-1)],
        [Value::Interval(-90_000_001), Value::Interval(86_400_000_000 * 400)],
        [Value::Months(14), Value::Months(-1)],
    ];
    for [first, second] in columns {
        let rows = [[first], [Value::Null], [second]];
        let table = Options::new().query("TABLE t", [("t", Data::rows(&["x"], &rows))]).unwrap();
        assert_eq!(table.rows().collect::<Vec<_>>(), rows);
    }
}

#[test]
fn texts_stay_apart_across_batches_and_calls() {
    let rows = |from: usize| -> Vec<[Value; 1]> {
        (from..from + 10_000).map(|number| [Value::Varchar(format!("key {number}"))]).collect()
    };
    let script = "CREATE TABLE t (k VARCHAR); SELECT COUNT(DISTINCT k) AS n FROM t";
    let mut live = Options::new().open(script, []).unwrap();
    for from in [0, 5000] {
        live.insert("t", Data::rows(&["k"], &rows(from))).unwrap();
    }
    assert_eq!(live.read("result").unwrap().to_csv(), "n\n15000\n");
}

#[test]
fn a_row_of_another_length_is_an_error_that_changes_nothing() {
    let script = "CREATE TABLE t (a INT, b INT); TABLE t";
    let rows = [vec![Value::BigInt(1), Value::BigInt(2)], vec![Value::BigInt(3)]];
    let mut live = Options::new().open(script, [("t", Data::text("a,b\n0,0"))]).unwrap();
    let error = live.insert("t", Data::rows(&["a", "b"], &rows)).unwrap_err();
    assert_eq!(error.code(), Code::Data);
    assert!(error.message().contains("has 1 values for 2 names"), "{error}");
    assert_eq!(live.last_step().changes().count(), 0);
    assert_eq!(live.read("result").unwrap().rows().len(), 1);

    let mut lenient = Options::new().reject_bad_rows().open(script, []).unwrap();
    let step = lenient.insert("t", Data::rows(&["a", "b"], &rows)).unwrap();
    assert_eq!((step.changes().count(), step.rejected()[0].reason), (1, Reason::Data));
}

#[test]
fn a_table_that_was_read_outlasts_later_changes() {
    let mut live =
        Options::new().open("SELECT k FROM t KEEP LAST", [("t", Data::text("k\nold"))]).unwrap();
    let table = live.read("result").unwrap();
    live.insert("t", Data::text("k\nnew")).unwrap();
    drop(live);
    assert_eq!(table.to_csv(), "k\nold\n");
}

#[test]
fn idleness_counts_from_the_start_of_the_clock() {
    let script =
        "CREATE TABLE t (at TIMESTAMP, WATERMARK FOR at AS at IDLE INTERVAL '1' SECOND); TABLE t";
    let mut live = Options::new().start_clock(9_000_000).open(script, []).unwrap();
    for (time, is_idle) in [(9_999_999, false), (10_000_000, true), (0, true)] {
        live.advance_clock(time).unwrap();
        assert_eq!(live.stats().inputs[0].is_idle, Some(is_idle));
    }
}
