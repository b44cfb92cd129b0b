//! The evaluator's promises: guarded branches, one warning, any batch size, and no panic.

use tumblehop_data::{Batch, Op, Pool, Type, Value, parse};
use tumblehop_diagnostics::{Code, Span};
use tumblehop_expr::{self as expr, Context, Evaluator, Expr};
use tumblehop_windows::time::{DAY, EARLIEST, LATEST, LONGEST, LONGEST_IN_MONTHS};

const NOWHERE: Span = Span::new(0, 0);

fn call<const N: usize>(name: &str, args: [Expr; N]) -> Expr {
    expr::call(name, args.into(), NOWHERE).unwrap()
}

fn number(value: i64) -> Expr {
    Expr::literal(Value::BigInt(value), Type::BigInt, NOWHERE)
}

fn text(value: &str) -> Expr {
    Expr::literal(Value::Varchar(value.into()), Type::Varchar, NOWHERE)
}

fn x() -> Expr {
    Expr::column(0, Type::BigInt, NOWHERE)
}

fn context() -> Context {
    Context::new(Pool::default(), None)
}

fn batch(rows: &[Vec<Value>], pool: &mut Pool) -> Batch {
    let mut batch = Batch::new(rows[0].len());
    for row in rows {
        batch.push(Op::Insert, row.iter().map(|value| pool.cell(value)));
    }
    batch
}

fn evaluate(expr: &Expr, rows: &[Vec<Value>], batch_size: usize, cx: &mut Context) -> Vec<Value> {
    let (mut evaluator, mut out) = (Evaluator::new(expr, &mut cx.pool), Vec::new());
    for rows in rows.chunks(batch_size) {
        evaluator.evaluate(&batch(rows, &mut cx.pool), &mut out, cx);
    }
    out.into_iter().map(|cell| cx.pool.value(cell, expr.ty)).collect()
}

fn numbers(values: impl IntoIterator<Item = i64>) -> Vec<Vec<Value>> {
    values.into_iter().map(|value| vec![Value::BigInt(value)]).collect()
}

#[test]
fn a_branch_that_no_row_reaches_draws_no_warning() {
    let quotient = || call("/", [number(6), x()]);
    let is_zero = || call("=", [x(), number(0)]);
    let is_positive = || call(">", [quotient(), number(0)]);
    for guarded in [
        call("CASE", [is_zero(), number(0), quotient()]),
        call("OR", [is_zero(), is_positive()]),
        call("AND", [call("NOT", [is_zero()]), is_positive()]),
        call("COALESCE", [x(), call("/", [number(1), number(0)])]),
    ] {
        let mut cx = context();
        assert!(!evaluate(&guarded, &numbers([2, 0, 3]), 3, &mut cx).contains(&Value::Null));
        assert_eq!(cx.warnings, []);
    }
}

#[test]
fn an_error_is_null_and_warns_once_at_its_expression() {
    let (mut cx, span) = (context(), Span::new(7, 12));
    let quotient = expr::call("/", vec![number(6), x()], span).unwrap();
    let values = evaluate(&call("+", [quotient, number(1)]), &numbers([0, 2, 0]), 1, &mut cx);
    assert_eq!(values, [Value::Null, Value::BigInt(4), Value::Null]);
    let warnings: Vec<_> =
        cx.warnings.iter().map(|warning| (warning.code(), warning.span())).collect();
    assert_eq!(warnings, [(Code::Value, Some(span))]);
}

#[test]
fn the_size_of_a_batch_changes_nothing() {
    let divides = |by| call("=", [call("%", [x(), number(by)]), number(0)]);
    let name = call(
        "CASE",
        [
            call("AND", [divides(3), divides(5)]),
            text("both"),
            divides(3),
            call("||", [text("#"), x()]),
        ],
    );
    let expr = call("COALESCE", [name, call("UPPER", [text("no")])]);
    let expected: Vec<_> = (1..2500)
        .map(|n| match (n % 3, n % 5) {
            (0, 0) => Value::Varchar("both".into()),
            (0, _) => Value::Varchar(format!("#{n}")),
            _ => Value::Varchar("NO".into()),
        })
        .collect();
    for size in [1, 7, 1024, 1025, 2500] {
        assert_eq!(evaluate(&expr, &numbers(1..2500), size, &mut context()), expected, "{size}");
    }
}

#[test]
fn a_sweep_keeps_constants_and_forgets_patterns() {
    let mut cx = context();
    let like = call("LIKE", [call("LOWER", [text("AB")]), Expr::column(0, Type::Varchar, NOWHERE)]);
    let mut evaluator = Evaluator::new(&like, &mut cx.pool);
    for (pattern, matches) in [("a%", true), ("b%", false), ("_b", true)] {
        let (rows, mut out) =
            (batch(&[vec![Value::Varchar(pattern.into())]], &mut cx.pool), Vec::new());
        evaluator.evaluate(&rows, &mut out, &mut cx);
        assert_eq!(cx.pool.value(out[0], Type::Boolean), Value::Boolean(matches), "{pattern}");
        cx.pool.sweep(|_| {});
    }
}

#[test]
fn one_batch_cannot_build_text_past_the_limit() {
    let mut cx = context();
    cx.pool_limit = 100_000;
    evaluate(&call("REPEAT", [text("a"), x()]), &numbers(10_000..11_000), 1000, &mut cx);
    assert!(cx.is_exhausted && cx.pool.bytes() < 120_000);
}

/// Each type, with the values at its edges.
fn extremes() -> Vec<(Type, Vec<Value>)> {
    let most = 10_i128.pow(38) - 1;
    let decimals = |scale| {
        let values = [-most, 0, 5, most].map(|units| Value::Decimal { units, scale });
        (Type::Decimal { precision: 38, scale }, values.into())
    };
    let doubles = [f64::NAN, f64::NEG_INFINITY, -9.3e18, 0.0, 5e-324, 2.0, f64::MAX];
    vec![
        (Type::Null, vec![Value::Null]),
        (Type::Boolean, vec![Value::Boolean(true), Value::Null]),
        (Type::BigInt, [i64::MIN, -38, -1, 0, 2, 1 << 32, i64::MAX].map(Value::BigInt).into()),
        (Type::Double, doubles.map(Value::Double).into()),
        decimals(0),
        decimals(38),
        (
            Type::Varchar,
            ["", "é😀", "%_\\", "-18:00", "%s", "1e9999"]
                .map(|text| Value::Varchar(text.into()))
                .into(),
        ),
        (Type::Date, [EARLIEST / DAY, LATEST / DAY].map(Value::Date).into()),
        // A window's bound may lie outside the range of time.
        (
            Type::Timestamp,
            [EARLIEST - LONGEST, EARLIEST, LATEST, LATEST + LONGEST].map(Value::Timestamp).into(),
        ),
        (Type::Interval, [-LONGEST, 0, LONGEST].map(Value::Interval).into()),
        (Type::Months, [-LONGEST_IN_MONTHS, 0, LONGEST_IN_MONTHS].map(Value::Months).into()),
    ]
}

/// Every list that takes one item from each of `choices`.
fn combinations<T: Clone>(choices: &[&[T]]) -> Vec<Vec<T>> {
    choices.iter().fold(vec![Vec::new()], |lists, items| {
        let longer = |list: Vec<T>| {
            items.iter().map(move |item| [&list[..], std::slice::from_ref(item)].concat())
        };
        lists.into_iter().flat_map(longer).collect()
    })
}

#[test]
fn every_function_survives_the_edges_of_every_type() {
    let mut choices: Vec<_> =
        extremes().into_iter().map(|(ty, values)| (Some(ty), values)).collect();
    for unit in ["microsecond", "week", "millennium"] {
        choices.push((None, vec![Value::Varchar(unit.into())]));
    }
    let mut checked = 0;
    for chosen in (1..=3).flat_map(|count| combinations(&vec![&choices[..]; count])) {
        let rows = combinations(&chosen.iter().map(|(_, values)| &values[..]).collect::<Vec<_>>());
        let argument = |(at, (ty, values)): (usize, &(Option<Type>, Vec<Value>))| match ty {
            Some(ty) => Expr::column(at, *ty, NOWHERE),
            None => Expr::literal(values[0].clone(), Type::Varchar, NOWHERE),
        };
        let args: Vec<_> = chosen.iter().enumerate().map(argument).collect();
        let calls =
            expr::functions().map(|function| expr::call(function.name, args.clone(), NOWHERE));
        let casts = choices.iter().filter_map(|(ty, _)| ty.filter(|_| args.len() == 1));
        for expr in calls.chain(casts.map(|ty| expr::cast(args[0].clone(), ty, NOWHERE))).flatten()
        {
            for value in evaluate(&expr, &rows, rows.len(), &mut context()) {
                if let (Value::Decimal { units, scale }, text) = (&value, value.to_string()) {
                    assert_eq!(parse::decimal(&text, *scale), Some(*units), "{expr:?}");
                }
                checked += 1;
            }
        }
    }
    assert!(checked > 100_000, "{checked}");
}

#[test]
fn functions_of_many_arguments_survive_the_edges_too() {
    use Type::{BigInt, Double, Interval, Months, Timestamp, Varchar};
    let extremes = extremes();
    let decimal = extremes.iter().map(|(ty, _)| *ty).find(|ty| matches!(ty, Type::Decimal { .. }));
    let decimal = decimal.unwrap();
    for (name, types) in [
        ("WIDTH_BUCKET", [Double, Double, Double, BigInt]),
        ("WIDTH_BUCKET", [decimal, BigInt, decimal, BigInt]),
        ("REGEXP_EXTRACT", [Varchar, Varchar, BigInt, Varchar]),
        ("REGEXP_REPLACE", [Varchar; 4]),
        ("TIME_BUCKET", [Interval, Timestamp, Timestamp, Interval]),
        ("TIME_BUCKET", [Months, Timestamp, Timestamp, Interval]),
    ] {
        let values = types.map(|ty| &extremes.iter().find(|it| it.0 == ty).unwrap().1[..]);
        let rows = combinations(&values);
        let columns = types.iter().enumerate().map(|(at, ty)| Expr::column(at, *ty, NOWHERE));
        let mut forms = vec![columns.collect::<Vec<_>>()];
        if name == "TIME_BUCKET" {
            forms.push(forms[0].clone());
            forms[1].insert(2, text("+14:00"));
        }
        for args in forms {
            let expr = expr::call(name, args, NOWHERE).unwrap();
            let results = evaluate(&expr, &rows, rows.len(), &mut context());
            assert!(results.iter().any(|value| *value != Value::Null), "{name}");
        }
    }
}
