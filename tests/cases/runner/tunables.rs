//! The literals that an editor's sliders rewrite must be marked exactly.

use tumblehop_sql::{Environment, TunableKind, syntax};

const SECOND: i64 = 1_000_000;

/// Each literal's kind, text and value, whether it is bare, and the text of its owner.
fn tunables(script: &str) -> Vec<(TunableKind, &str, i64, bool, &str)> {
    let bound = tumblehop_sql::bind(&syntax::parse(script).0, script, &Environment::default());
    let text = |span: tumblehop_diagnostics::Span| &script[span.start..span.end];
    bound
        .tunables
        .iter()
        .map(|it| (it.kind, text(it.span), it.value, it.bare, text(it.owner)))
        .collect()
}

#[test]
fn a_window_offers_its_intervals_even_while_they_are_wrong() {
    let call =
        "CUMULATE(DATA => t, TIMECOL => ts, SIZE => interval '5' second, STEP => INTERVAL 2 S)";
    let script =
        format!("CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL '1 s'); TABLE TABLE({call})");
    let expected = [
        (TunableKind::Lateness, "INTERVAL '1 s'", SECOND, false, "t"),
        (TunableKind::Size, "interval '5' second", 5 * SECOND, false, call),
        (TunableKind::Step, "INTERVAL 2 S", 2 * SECOND, false, call),
    ];
    assert_eq!(tunables(&script), expected);
}

#[test]
fn a_keep_offers_its_counts_and_bare_intervals() {
    let (rows, time) = ("KEEP 3 ROWS SLACK 2", "KEEP EVERY 1 MIN 30 SEC OFFSET BY 5 SEC");
    let script = format!("CREATE TABLE t (n INT); SELECT 1 FROM t {rows}, t {time}");
    let expected = [
        (TunableKind::Count, "3", 3, true, rows),
        (TunableKind::Slack, "2", 2, true, rows),
        (TunableKind::Size, "1 MIN 30 SEC", 90 * SECOND, true, time),
        (TunableKind::Offset, "5 SEC", 5 * SECOND, true, time),
    ];
    assert_eq!(tunables(&script), expected);
}

#[test]
fn an_interval_that_must_equal_another_is_not_offered() {
    let script = "CREATE TABLE t (ts TIMESTAMP);
        SELECT TUMBLE_END(ts, INTERVAL 1 HOUR) FROM t GROUP BY TUMBLE(ts, INTERVAL 1 HOUR)";
    assert_eq!(tunables(script), []);
    assert_eq!(tunables(&script.replace("TUMBLE_END(ts, INTERVAL 1 HOUR)", "1")).len(), 1);
}
