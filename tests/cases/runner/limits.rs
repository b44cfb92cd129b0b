//! Scripts that are too deep, long or wide to write out. Up to a limit they run; past it they are
//! refused. Either way they fit the 1 MB of stack that the wasm has.

use tumblehop_data::Value;
use tumblehop_diagnostics::Code;

/// The first cell of the result, or the error's code.
fn outcome(script: String) -> Result<Value, Code> {
    let run = move || {
        let table = tumblehop::query(&script, &[("t", "ts,n\n10:00,1\n")]);
        table.map(|table| table.rows().next().unwrap().remove(0)).map_err(|error| error.code())
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap()
}

const ONE: Result<Value, Code> = Ok(Value::BigInt(1));
const LIMIT: Result<Value, Code> = Err(Code::Limit);

/// `count` pieces, each made from its number, with `between` between them.
fn repeated(count: usize, between: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(between)
}

#[test]
fn everything_nests_two_hundred_deep_and_no_deeper() {
    // What comes before, each level's opening, the core, each level's closing, and what comes after.
    for (before, open, core, close, after) in [
        ("SELECT ", "(", "n", ")", " FROM t"),
        ("SELECT ", "ABS(", "n", ")", " FROM t"),
        ("SELECT ", "- ", "n", "", " FROM t"),
        ("SELECT ", "CAST(", "n", " AS BIGINT)", " FROM t"),
        ("SELECT ", "CASE WHEN n = 1 THEN ", "n", " END", " FROM t"),
        ("SELECT ", "0 + 1 * (", "n", ")", " FROM t"),
        ("SELECT n FROM t WHERE ", "NOT ", "n = 1", "", ""),
        ("SELECT n FROM t WHERE ", "TRUE IN (", "n = 1", ")", ""),
        ("SELECT n FROM t WHERE ", "FALSE OR TRUE AND TRUE = (", "n = 1", ")", ""),
        ("", "SELECT n FROM (", "SELECT n FROM t", ")", ""),
        ("", "(", "SELECT n FROM t", ")", ""),
        ("", "WITH c AS (", "SELECT n FROM t", ") SELECT n FROM c", ""),
        ("", "SELECT 1 UNION (", "SELECT n FROM t", ")", ""),
        ("SELECT n FROM ", "(", "t", ")", ""),
        ("SELECT COUNT(*) FROM t JOIN t", " JOIN t", "", " ON TRUE", " ON TRUE"),
        ("", "SELECT t.n FROM t JOIN (", "SELECT n FROM t", ") AS u ON t.n = u.n", ""),
    ] {
        let nested =
            |depth| [before, &open.repeat(depth), core, &close.repeat(depth), after].concat();
        assert_eq!(outcome(nested(200)), ONE, "{open}");
        assert_eq!(outcome(nested(201)), LIMIT, "{open}");
        assert_eq!(outcome(nested(20_000)), LIMIT, "{open}");
    }
}

#[test]
fn a_table_function_over_a_subquery_is_two_levels() {
    let nested = |depth| {
        let (open, close) = ("SELECT n, ts FROM TUMBLE((", "), ts, INTERVAL 1 HOUR)");
        [&open.repeat(depth), "SELECT n, ts FROM t", &close.repeat(depth)].concat()
    };
    assert_eq!(outcome(nested(100)), ONE);
    assert_eq!(outcome(nested(101)), LIMIT);
}

#[test]
fn a_sum_has_a_thousand_terms_even_at_the_deepest() {
    let sum = |terms: usize| format!("SELECT n{} AS n FROM t", " + n".repeat(terms - 1));
    let deep = ["SELECT n FROM (".repeat(200), sum(1000), ")".repeat(200)].concat();
    assert_eq!(outcome(deep), Ok(Value::BigInt(1000)));
    assert_eq!(outcome(sum(1000) + " GROUP BY n"), Ok(Value::BigInt(1000)));
    assert_eq!(outcome(sum(1001)), LIMIT);
    assert_eq!(outcome(sum(200_000)), LIMIT);
    assert_eq!(outcome(format!("SELECT n{} FROM t", "::BIGINT".repeat(50_000))), LIMIT);
}

#[test]
fn lists_are_flat() {
    let filtered = |condition| outcome(format!("SELECT n FROM t WHERE {condition}"));
    assert_eq!(filtered(repeated(20_000, " OR ", |at| format!("n = {at}"))), ONE);
    assert_eq!(filtered(repeated(20_000, " AND ", |at| format!("n > -{at}"))), ONE);
    assert_eq!(filtered(format!("n IN ({})", repeated(100_000, ",", |at| at.to_string()))), ONE);
    let rows = repeated(50_000, ",", |at| format!("('10:00', {at})"));
    let inserted = outcome(format!("INSERT INTO t VALUES {rows}; SELECT COUNT(*) FROM t"));
    assert_eq!(inserted, Ok(Value::BigInt(50_001)));
    assert_eq!(outcome(repeated(3000, " UNION ", |_| "SELECT n FROM t".into())), ONE);
}

#[test]
fn a_long_chain_of_views_runs_until_the_plan_is_too_large() {
    let views = |count| {
        let view = |at| format!("CREATE VIEW v{} AS SELECT n FROM v{at} WHERE n > 0;", at + 1);
        format!("CREATE VIEW v0 AS SELECT n FROM t; {}", repeated(count, "", view))
    };
    assert_eq!(outcome(views(2000)), ONE);
    assert_eq!(outcome(views(20_000)), LIMIT);
}

#[test]
fn what_doubles_at_each_step_is_shared_or_refused() {
    let doubling = |step: &dyn Fn(usize) -> String| {
        let steps = repeated(60, ", ", |at| format!("c{} AS ({})", at + 1, step(at)));
        outcome(format!("WITH c0 AS (SELECT n FROM t), {steps} SELECT * FROM c60"))
    };
    assert_eq!(doubling(&|at| format!("SELECT n FROM c{at} UNION SELECT n FROM c{at}")), ONE);
    assert_eq!(doubling(&|at| format!("SELECT n * n AS n FROM c{at}")), ONE);
    assert_eq!(doubling(&|at| format!("SELECT *, * FROM c{at}")), LIMIT);

    let aliases = repeated(60, ", ", |at| format!("a{at} * a{at} AS a{}", at + 1));
    assert_eq!(outcome(format!("SELECT n AS a0, {aliases} FROM t")), LIMIT);
    let (open, close) = ("CASE ".repeat(60), " WHEN 0 THEN 0 WHEN 1 THEN 1 END".repeat(60));
    assert_eq!(outcome(format!("SELECT {open} n {close} FROM t")), LIMIT);
}

#[test]
fn columns_and_bytes_are_capped() {
    let wide = |count| format!("SELECT {} FROM t", repeated(count, ",", |_| "n".into()));
    assert_eq!(outcome(wide(4096)), ONE);
    assert_eq!(outcome(wide(4097)), LIMIT);
    let sorted = |count| {
        format!("SELECT n FROM t ORDER BY {}", repeated(count, ",", |at| format!("n + {at}")))
    };
    assert_eq!(outcome(sorted(4096)), ONE);
    assert_eq!(outcome(sorted(4097)), LIMIT);
    let padded = |length: usize| format!("SELECT 1{}", " ".repeat(length - 8));
    assert_eq!(outcome(padded(4 << 20)), ONE);
    assert_eq!(outcome(padded((4 << 20) + 1)), LIMIT);
}

#[test]
fn a_flood_of_errors_is_cut_short() {
    for statement in ["SELECT FROM;", "SELECT nope FROM t;"] {
        let problems = tumblehop::check(&statement.repeat(5000), &[("t", "n\n1\n")]);
        assert!((100..=300).contains(&problems.len()), "{statement}");
    }
}

#[test]
fn a_subquery_in_an_expression_is_four_levels() {
    for (open, core, close) in [
        ("SELECT (", "SELECT n FROM t", ") FROM t"),
        ("SELECT n FROM t WHERE n IN (", "SELECT n FROM t", ")"),
        ("SELECT n FROM t WHERE n >= ALL (", "SELECT n FROM t", ")"),
        ("SELECT MAX(n) FROM t HAVING 1 = (", "SELECT n FROM t", ")"),
        ("SELECT t.n FROM t JOIN t u ON u.n IN (", "SELECT n FROM t", ")"),
        // The innermost reads the outermost, so each level is rewritten again for all around it.
        ("SELECT n FROM t WHERE n IN (", "SELECT n FROM t WHERE n = top", ")"),
        ("SELECT (", "SELECT top", ") FROM t"),
    ] {
        let nested = |depth: usize| {
            let inner = [&open.repeat(depth - 1), core, &close.repeat(depth - 1)].concat();
            format!("SELECT ({inner}) FROM t AS outermost (at, top)")
        };
        assert_eq!(outcome(nested(50)), ONE, "{open}{core}");
        assert_eq!(outcome(nested(51)), LIMIT, "{open}");
        assert_eq!(outcome(nested(20_000)), LIMIT, "{open}");
    }
}

#[test]
fn the_height_of_an_expression_includes_its_subqueries() {
    let sums = |depth: usize, terms: usize| {
        let close = format!("{})", " * n".repeat(terms));
        format!("SELECT {}n{} FROM t", "(SELECT ".repeat(depth), close.repeat(depth))
    };
    assert_eq!(outcome(sums(49, 9)), ONE);
    assert_eq!(outcome(sums(1, 980)), ONE);
    assert_eq!(outcome(sums(49, 900)), LIMIT);
    let chain = |count| format!("SELECT n FROM t WHERE TRUE{}", " IN (SELECT TRUE)".repeat(count));
    assert_eq!(outcome(chain(80)), ONE);
    assert_eq!(outcome(chain(2000)), LIMIT);
    let many =
        |count| repeated(count, " AND ", |at| format!("n IN (SELECT n FROM t WHERE n > -{at})"));
    assert_eq!(outcome(format!("SELECT n FROM t WHERE {}", many(500))), ONE);
    assert_eq!(outcome(format!("SELECT n FROM t WHERE {}", many(20_000))), LIMIT);
    let lateral = |depth| {
        ["SELECT x.n FROM t, LATERAL (".repeat(depth), "SELECT t.n".into(), ") x".repeat(depth)]
            .concat()
    };
    assert_eq!(outcome(lateral(200)), ONE);
}
