//! Code in a hint runs as printed: each test applies the hint, and runs the script again.

use tumblehop_diagnostics::{Code, Diagnostic, Severity};

/// Names that need quotes, each for another reason.
const NAMES: [&str; 8] = [
    "Event Time",
    "unit-price",
    "Price (EUR)",
    "user.name",
    "select",
    "order",
    "2nd place",
    "say \"hi\"",
];

fn quote(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// Rows whose columns are the TIMESTAMP `ts` and the number `name`.
fn rows(name: &str) -> String {
    format!("ts,{}\n10:00,7\n", quote(name))
}

fn first_diagnostic(script: &str, inputs: &[(&str, &str)]) -> Diagnostic {
    let problems = tumblehop::check(script, inputs);
    let diagnostic = problems.into_iter().find(|diagnostic| diagnostic.input().is_none());
    diagnostic.unwrap_or_else(|| panic!("no problem in {script}"))
}

/// The part of the hint from after `open` up to the last `close`.
fn code<'a>(diagnostic: &'a Diagnostic, open: &str, close: &str) -> &'a str {
    let hint = diagnostic.hint().unwrap_or_default();
    let code = hint.split_once(open).and_then(|(_, rest)| rest.rsplit_once(close));
    code.unwrap_or_else(|| panic!("no `{open}` in {diagnostic}")).0
}

/// The script with `code` in place of what the problem marks.
fn replaced(script: &str, diagnostic: &Diagnostic, code: &str) -> String {
    let span = diagnostic.span().unwrap();
    [&script[..span.start], code, &script[span.end..]].concat()
}

/// The first cell of a script that must have no problems.
fn first_cell(script: &str, inputs: &[(&str, &str)]) -> String {
    assert_eq!(tumblehop::check(script, inputs), [], "{script}");
    tumblehop::query(script, inputs).unwrap().rows().next().unwrap()[0].to_string()
}

/// Replaces the marked text with the code in the hint, after which the script must give 7.
fn assert_repaired(script: &str, inputs: &[(&str, &str)], open: &str, close: &str) {
    let diagnostic = first_diagnostic(script, inputs);
    let script = replaced(script, &diagnostic, code(&diagnostic, open, close));
    assert_eq!(first_cell(&script, inputs), "7", "{script}");
}

#[test]
fn a_suggested_name_runs() {
    for name in NAMES {
        let (rows, near) = (rows(name), quote(&format!("{name}x")));
        let (column, table) = ([("t", rows.as_str())], [(name, "n\n7\n")]);
        assert_repaired(&format!("SELECT {near} FROM t"), &column, "mean `", "`?");
        assert_repaired(&format!("SELECT t.{near} FROM t"), &column, "mean `", "`?");
        assert_repaired(&format!("SELECT {near} FROM t, t AS u"), &column, "mean `", "`?");
        assert_repaired("SELECT zzz FROM t", &column, "Choose from ts, ", ".");
        assert_repaired(&format!("SELECT n FROM {near}"), &table, "mean `", "`?");
        assert_repaired("SELECT n FROM zzz", &table, "Choose from ", ".");
        let qualified = format!("SELECT {near}.n FROM {}", quote(name));
        assert_repaired(&qualified, &table, "mean `", "`?");
    }
}

#[test]
fn a_suggested_function_is_not_an_operator() {
    assert_repaired("SELECT ISNULL(NULL, 7)", &[], "mean `", "`?");
    assert_repaired("SELECT LEFTT('78', 1)", &[], "mean `", "`?");
}

#[test]
fn a_name_that_parses_without_its_quotes_gets_them() {
    for name in ["Event Time", "unit-price", "Price (EUR)", "user.name", "ts-offset"] {
        let (script, rows) = (format!("SELECT {name} FROM t"), rows(name));
        assert_eq!(tumblehop::check(&script, &[("t", &rows)]).len(), 1, "{script}");
        assert_repaired(&script, &[("t", &rows)], "mean `", "`?");
    }
    assert_repaired("SELECT ts end_ FROM t", &[("t", &rows("ts end_"))], "write `", "`. To");
    for name in ["order lines", "sales.csv"] {
        assert_repaired(&format!("SELECT n FROM {name}"), &[(name, "n\n7\n")], "mean `", "`?");
    }
}

#[test]
fn a_name_that_does_not_parse_without_its_quotes_gets_them() {
    let window = "SELECT n FROM TUMBLE(TABLE t, DESCRIPTOR(@), INTERVAL '1' HOUR)";
    let in_descriptor = ["Event Time", "event-time", "Time (UTC)", "Time in", "Date of Birth"];
    let elsewhere = [
        "SELECT MAX(n) FROM t GROUP BY @",
        "SELECT n FROM t ORDER BY @ DESC",
        "SELECT n FROM t WHERE @ IS NOT NULL",
        "SELECT n, MAX(@) FROM t GROUP BY n",
        "CREATE TABLE t (n INT, @ TIMESTAMP NOT NULL); SELECT n FROM t",
    ];
    let names = ["Event Time", "Order Date", "Date of Birth", "Day 1"];
    let all = elsewhere.iter().flat_map(|script| names.map(|name| (*script, name)));
    for (template, name) in all.chain(in_descriptor.map(|name| (window, name))) {
        let (script, rows) = (template.replace('@', name), format!("n,{name}\n7,10:00\n"));
        let diagnostic = first_diagnostic(&script, &[("t", &rows)]);
        let repaired = template.replace('@', code(&diagnostic, "double quotes: `", "`."));
        assert_eq!(first_cell(&repaired, &[("t", &rows)]), "7", "{script}");
    }
}

#[test]
fn a_hint_with_a_column_in_it_runs() {
    for name in NAMES {
        let (rows, it) = (rows(name), quote(name));
        let inputs = [("t", rows.as_str())];
        let joined = "FROM t AS \"my t\", t AS \"left\"";
        assert_repaired(&format!("SELECT {it} {joined}"), &inputs, "Write `", "` or");
        assert_repaired(&format!("SELECT {it} {joined}"), &inputs, "` or `", "`.");
        assert_repaired(&format!("SELECT {it} FROM t GROUP BY ts"), &inputs, "such as ", ".");
        let grouped = format!("SELECT \"left\".{it} {joined} GROUP BY \"left\".ts");
        assert_repaired(&grouped, &inputs, "such as ", ".");

        let session = |key: &str| {
            format!("SELECT {it} FROM SESSION(t, ts, {key} INTERVAL 1 HOUR) GROUP BY {it}")
        };
        let key = format!("{},", code(&first_diagnostic(&session(""), &inputs), "add ", " before"));
        assert_eq!(first_cell(&session(&key), &inputs), "7");

        let table = |clause: &str| format!("CREATE TABLE u ({it} TIMESTAMP, {clause}); SELECT 7");
        let diagnostic = first_diagnostic(&table(&format!("WATERMARK FOR {it} AS 1")), &[]);
        assert_eq!(first_cell(&table(code(&diagnostic, "Write ", ".")), &[]), "7");
    }
}

#[test]
fn each_comma_of_the_front_page_is_missed() {
    let script = include_str!("../../../www/examples/tumble/script.sql");
    let inputs = [("rentals", include_str!("../../../www/examples/tumble/rentals.csv"))];
    let query = script.find("SELECT").unwrap();
    let mut severities = Vec::new();
    for (at, _) in script.match_indices(',').filter(|&(at, _)| at > query) {
        let damaged = [&script[..at], &script[at + 1..]].concat();
        let mut words = script[at + 1..].trim_start().split(|c: char| "(),; \n".contains(c));
        let (diagnostic, next) = (first_diagnostic(&damaged, &inputs), words.next().unwrap());
        let text = format!("{} {}", diagnostic.message(), diagnostic.hint().unwrap());
        let is_alias = text.starts_with(&format!("`{next}`")) && text.contains("Add a comma");
        assert!(is_alias || text.contains(&format!("comma missing before `{next}`")), "{text}");
        assert!(!text.contains("did you mean"), "{text}");
        assert_eq!(diagnostic.code(), Code::Syntax);
        severities.push(diagnostic.severity());
    }
    assert_eq!(severities, [&[Severity::Warning; 2][..], &[Severity::Error; 6]].concat());
}

#[test]
fn a_keyword_is_offered_only_if_the_statement_then_parses() {
    for script in ["SELECT 1 AS x GROUP BY x lime", "SELECT 1 AS x FORM", "SELECT 1 AS x WHRE ,"] {
        let diagnostic = first_diagnostic(script, &[]);
        assert!(!diagnostic.hint().unwrap().contains("did you mean"), "{diagnostic}");
    }
}

#[test]
fn the_remedy_for_a_second_shift_gives_the_utc_instant() {
    // 22:00 UTC is 03:30 on the 5th at +05:30, where that day began at 18:30 UTC.
    let inputs = [("t", "Event Time\n2026-03-04 22:00\n")];
    for template in [
        "SELECT DATE_TRUNC('day', @ AT TIME ZONE #) AT TIME ZONE # FROM t",
        "SELECT TIMEZONE(#, DATE_TRUNC(day, TIMEZONE(#, @))) FROM t",
        "SELECT DATE_TRUNC('day', @ AT TIME ZONE 'UTC' AT TIME ZONE #) AT TIME ZONE # FROM t",
        "SELECT (@ AT TIME ZONE #)::DATE::TIMESTAMP AT TIME ZONE # FROM t",
        "SELECT TO_CHAR(@ AT TIME ZONE #, 'YYYY-MM-DD')::DATE AT TIME ZONE # FROM t",
        "SELECT (@ AT TIME ZONE # - INTERVAL '210' MINUTE) AT TIME ZONE # FROM t",
        "SELECT DATE_TRUNC('day', CONVERT_TZ(@, 'UTC', #)) AT TIME ZONE # FROM t",
        "SELECT m FROM (SELECT @ AT TIME ZONE # AS w, DATE_TRUNC('day', w) AT TIME ZONE # AS m FROM t)",
        "SELECT m FROM (SELECT DATE(@ AT TIME ZONE #) AS d, d AT TIME ZONE # AS m FROM t)",
        "SELECT \"a day\" AT TIME ZONE # FROM (SELECT DATE(@ AT TIME ZONE #) AS \"a day\" FROM t)",
        "CREATE VIEW v AS SELECT @ AT TIME ZONE # AS w FROM t;
         SELECT DATE_TRUNC('day', w) AT TIME ZONE # FROM t JOIN v ON TRUE",
        "SELECT DATE(@ AT TIME ZONE #) AT TIME ZONE # FROM t GROUP BY DATE(@ AT TIME ZONE #)",
        "SELECT MIN(DATE(@ AT TIME ZONE #)) AT TIME ZONE # FROM t",
        "SELECT MIN(DATE(@ AT TIME ZONE #)) OVER () AT TIME ZONE # FROM t",
        "SELECT d AT TIME ZONE # FROM (SELECT @ AS d FROM t WHERE FALSE
         UNION ALL SELECT DATE(@ AT TIME ZONE #) FROM t)",
        "SELECT window_start AT TIME ZONE #
         FROM TUMBLE((SELECT @ AT TIME ZONE # AS w FROM t), w, INTERVAL 1 DAY) GROUP BY window_start",
        "SELECT TUMBLE_START(@ AT TIME ZONE #, INTERVAL 1 DAY) AT TIME ZONE #
         FROM t GROUP BY TUMBLE(@ AT TIME ZONE #, INTERVAL 1 DAY)",
        "CREATE TABLE t (@ TIMESTAMP, d AS DATE(@ AT TIME ZONE #)); SELECT d AT TIME ZONE # FROM t",
    ] {
        let script = template.replace('@', "\"Event Time\"").replace('#', "'+05:30'");
        let kept = tumblehop::query(&script, &inputs).unwrap();
        assert_eq!(kept.rows().next().unwrap()[0].to_string(), "2026-03-05 05:30:00", "{script}");
        let diagnostic = first_diagnostic(&script, &inputs);
        let script = replaced(&script, &diagnostic, code(&diagnostic, "write `", "`."));
        assert_eq!(first_cell(&script, &inputs), "2026-03-04 18:30:00", "{script}");
    }
}
