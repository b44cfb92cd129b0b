//! A watermark that is derived through functions is the least value that can still come.

use tumblehop_data::{Batch, Cell, Op, Pool, Type, Value, parse};
use tumblehop_diagnostics::Span;
use tumblehop_expr::{self as expr, Context, Evaluator, Expr, watermark_expression};
use tumblehop_windows::time::{DAY, HOUR, MINUTE};

const NOWHERE: Span = Span::new(0, 0);

/// Real changes of the clocks: a name, the instant, and minutes ahead before and after. Those of
/// São Paulo and St John's go back across midnight, and the last two move by about a day.
const CHANGES: [(&str, i64, i32, i32); 9] = [
    ("Berlin, spring", 20_541 * DAY + HOUR, 60, 120),
    ("Berlin, autumn", 20_751 * DAY + HOUR, 120, 60),
    ("Lord Howe, autumn", 20_547 * DAY + 15 * HOUR, 660, 630),
    ("São Paulo, spring", 17_454 * DAY + 3 * HOUR, -180, -120),
    ("São Paulo, autumn", 17_580 * DAY + 2 * HOUR, -120, -180),
    ("Havana, autumn", 20_758 * DAY + 5 * HOUR, -240, -300),
    ("St John's, autumn", 14_920 * DAY + 151 * MINUTE, -150, -210),
    ("Apia", 15_338 * DAY + 10 * HOUR, -600, 840),
    ("Kwajalein", -93 * DAY + 13 * HOUR, 660, -720),
];

fn offsets(name: &str, instant: i64) -> Option<i32> {
    let &(_, change, before, after) = CHANGES.iter().find(|zone| zone.0 == name)?;
    Some(60 * if instant < change { before } else { after })
}

fn call<const N: usize>(name: &str, args: [Expr; N]) -> Expr {
    expr::call(name, args.into(), NOWHERE).unwrap()
}

fn cast(expr: Expr, to: Type) -> Expr {
    expr::cast(expr, to, NOWHERE).unwrap()
}

fn number(value: i64) -> Expr {
    Expr::literal(Value::BigInt(value), Type::BigInt, NOWHERE)
}

fn text(value: &str) -> Expr {
    Expr::literal(Value::Varchar(value.into()), Type::Varchar, NOWHERE)
}

fn interval(length: &str) -> Expr {
    let value = parse::interval(length).unwrap();
    let ty = if matches!(value, Value::Months(_)) { Type::Months } else { Type::Interval };
    Expr::literal(value, ty, NOWHERE)
}

fn ts() -> Expr {
    Expr::column(0, Type::Timestamp, NOWHERE)
}

/// Each takes a time and a zone, and gives a time. The first four may fall.
const STEPS: &[fn(Expr, Expr) -> Expr] = &[
    |time, zone| call("AT TIME ZONE", [time, zone]),
    |time, zone| call("TIMEZONE", [zone, time]),
    |time, zone| call("CONVERT_TZ", [time, zone, text("UTC")]),
    |time, zone| call("CONVERT_TIMEZONE", [zone.clone(), zone, time]),
    |time, _| call("+", [interval("90 minutes"), time]),
    |time, _| call("-", [time, interval("7 hours")]),
    |time, _| call("TIMESTAMPADD", [text("day"), number(-1), time]),
    |time, _| call("DATE_TRUNC", [text("hour"), time]),
    |time, zone| call("DATE_TRUNC", [text("hour"), time, zone]),
    |time, zone| call("DATE_TRUNC", [text("day"), time, zone]),
    |time, zone| call("DATE_TRUNC", [text("month"), time, zone]),
    |time, _| call("DATE_BIN", [interval("25 minutes"), time]),
    |time, _| call("TIME_BUCKET", [interval("2 months"), time, interval("3 hours")]),
    |time, zone| call("TIME_BUCKET", [interval("25 minutes"), time, zone]),
    |time, zone| call("TIME_BUCKET", [interval("6 hours"), time, zone, interval("150 minutes")]),
    |time, zone| call("TIME_BUCKET", [interval("1 day"), time, zone]),
    |time, zone| call("TIME_BUCKET", [interval("1 month"), time, zone]),
    |time, _| call("TIMESTAMP_MILLIS", [call("EPOCH_MS", [time])]),
    |time, _| call("FLOOR", [time, text("week")]),
    |time, _| call("CEIL", [time, text("hour")]),
    |time, _| cast(cast(time, Type::Date), Type::Timestamp),
    |time, _| cast(call("+", [call("DATE", [time]), number(1)]), Type::Timestamp),
    |time, _| cast(call("LAST_DAY", [time]), Type::Timestamp),
    |time, _| {
        let minutes = call("/", [call("UNIX_TIMESTAMP", [time]), number(600)]);
        call("TO_TIMESTAMP", [call("*", [number(600), minutes])])
    },
    |time, _| {
        let hours = call("/", [call("EXTRACT", [text("epoch"), time]), number(3600)]);
        call("TO_TIMESTAMP_LTZ", [call("*", [call("FLOOR", [hours]), number(3_600_000)])])
    },
];

fn evaluate(expr: &Expr, times: &[i64]) -> Vec<i64> {
    let mut cx = Context::new(Pool::default(), Some(offsets));
    let (mut batch, mut out) = (Batch::new(1), Vec::new());
    times.iter().for_each(|&time| batch.push(Op::Insert, [Cell(time)]));
    Evaluator::new(expr, &mut cx.pool).evaluate(&batch, &mut out, &mut cx);
    assert!(out.iter().all(|cell| cell.is_inline()), "{expr:?}");
    out.into_iter().map(|cell| cell.0).collect()
}

/// For each of the rising `times`, the watermark and the least value at that time or a later one.
fn watermarks_and_least_values(expr: &Expr, times: &[i64]) -> (Vec<i64>, Vec<i64>) {
    let (column, bound) = watermark_expression(expr).unwrap_or_else(|| panic!("{expr:?}"));
    assert_eq!(column, 0);
    let mut least = evaluate(expr, times);
    for at in (1..least.len()).rev() {
        least[at - 1] = least[at - 1].min(least[at]);
    }
    (evaluate(&bound, times), least)
}

#[test]
fn through_one_function_it_is_exactly_the_least_value_to_come() {
    for (zone, change, ..) in CHANGES {
        let times: Vec<_> = (-288..288).map(|step| change + step * 10 * MINUTE).collect();
        for (number, step) in STEPS.iter().enumerate() {
            let (watermarks, least) = watermarks_and_least_values(&step(ts(), text(zone)), &times);
            assert!(watermarks == least, "{zone}, step {number}");
        }
    }
}

#[test]
fn through_any_nesting_it_never_falls_and_is_never_above_a_later_value() {
    let mut state = 1u64;
    let mut below = |count: usize| {
        state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (state >> 33) as usize % count
    };
    for case in 0..400 {
        let (zone, change, ..) = CHANGES[below(CHANGES.len())];
        let mut expr = ts();
        for _ in 0..2 + below(3) {
            let choices = if below(2) == 0 { 4 } else { STEPS.len() };
            expr = STEPS[below(choices)](expr, text(zone));
        }
        let expr = match below(5) {
            0 => cast(expr, Type::Date),
            1 => call("EXTRACT", [text("epoch"), expr]),
            2 => call("YEAR", [expr]),
            _ => expr,
        };
        let mut time = change - 2 * DAY;
        let mut next = || {
            time += [1, 7 * MINUTE, 29 * MINUTE, HOUR - 1][below(4)];
            time
        };
        let times: Vec<_> = (0..250).map(|_| next()).collect();
        let (watermarks, least) = watermarks_and_least_values(&expr, &times);
        assert!(watermarks.is_sorted(), "case {case}");
        assert!(watermarks.iter().zip(&least).all(|(low, value)| low <= value), "case {case}");
    }
}

#[test]
fn an_expression_that_can_fall_has_none() {
    let seconds = || call("UNIX_TIMESTAMP", [ts()]);
    let start = || cast(text("2026-01-01"), Type::Timestamp);
    for expr in [
        call("+", [ts(), interval("1 month")]),
        call("TIMESTAMPADD", [text("year"), number(1), ts()]),
        call("+", [ts(), Expr::column(1, Type::Interval, NOWHERE)]),
        call("-", [start(), ts()]),
        call("DATE_TRUNC", [text("day"), ts(), Expr::column(1, Type::Varchar, NOWHERE)]),
        call("DATE_BIN", [interval("1 hour"), start(), ts()]),
        call("TIMESTAMPDIFF", [text("day"), ts(), start()]),
        call("HOUR", [ts()]),
        call("EXTRACT", [text("month"), ts()]),
        call("*", [seconds(), number(-1)]),
        call("/", [number(1), seconds()]),
        call("%", [seconds(), number(60)]),
        call("COALESCE", [ts(), start()]),
        cast(cast(ts(), Type::Varchar), Type::Timestamp),
        cast(seconds(), Type::Decimal { precision: 38, scale: 20 }),
    ] {
        assert_eq!(watermark_expression(&expr), None, "{expr:?}");
    }
}
