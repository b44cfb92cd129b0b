//! Which rows of a result are listed, and in what order: the user's filter and sort.

use std::cmp::Ordering;

use tumblehop_data::{Field, Type, Value, parse};
use tumblehop_windows::time::DAY;

use crate::run::{Line, Snapshot};
use crate::view::Sort;
use crate::wording;

/// Whether a value that stands so to the operand passes.
type Operator = fn(Ordering) -> bool;

/// The longer of two spellings comes first.
const OPERATORS: [(&str, Operator); 7] = [
    ("<=", Ordering::is_le),
    (">=", Ordering::is_ge),
    ("<>", Ordering::is_ne),
    ("!=", Ordering::is_ne),
    ("<", Ordering::is_lt),
    (">", Ordering::is_gt),
    ("=", Ordering::is_eq),
];

enum Filter {
    /// Words in lower case, each of which some cell must contain.
    Words(Vec<String>),
    Comparison {
        column: usize,
        accepts: Operator,
        operand: Value,
    },
}

/// The rows that the last step deleted are listed too, unless it ended the run.
pub fn lines(snapshot: &Snapshot, is_at_end: bool, filter: &str, sort: Option<Sort>) -> Vec<Line> {
    let filter = Filter::new(filter, &snapshot.columns);
    let is_listed =
        |line: &Line| (line.row.is_some() || !is_at_end) && filter.accepts(snapshot.values(*line));
    let mut lines: Vec<_> = snapshot.lines.iter().copied().filter(is_listed).collect();
    if let Some(Sort { column, is_descending }) = sort {
        lines.sort_by(|&a, &b| match (&snapshot.values(a)[column], &snapshot.values(b)[column]) {
            // NULL is last in either direction.
            (a, b) if [a, b].contains(&&Value::Null) => {
                (*a == Value::Null).cmp(&(*b == Value::Null))
            }
            (a, b) if is_descending => order(b, a),
            (a, b) => order(a, b),
        });
    }
    lines
}

impl Filter {
    fn new(text: &str, columns: &[Field]) -> Self {
        let words = || Self::Words(text.split_whitespace().map(str::to_lowercase).collect());
        Self::comparison(text, columns).unwrap_or_else(words)
    }

    /// Reads `n > 5`.
    fn comparison(text: &str, columns: &[Field]) -> Option<Self> {
        let (name, rest) = text.split_at(text.find(['<', '>', '=', '!'])?);
        let column = columns.iter().position(|it| it.name.eq_ignore_ascii_case(name.trim()))?;
        let (operator, accepts) = OPERATORS.into_iter().find(|it| rest.starts_with(it.0))?;
        let text = rest[operator.len()..].trim().trim_matches('\'');
        let operand = match columns[column].ty {
            Type::Timestamp | Type::Date => Value::Timestamp(parse::timestamp(text, None).ok()?),
            Type::Interval => parse::interval(text).ok()?,
            ty if ty.is_number() => match text.parse() {
                Ok(whole) => Value::BigInt(whole),
                Err(_) => Value::Double(parse::double(text)?),
            },
            _ => Value::Varchar(text.into()),
        };
        Some(Self::Comparison { column, accepts, operand })
    }

    fn accepts(&self, row: &[Value]) -> bool {
        match self {
            Self::Words(words) if words.is_empty() => true,
            Self::Words(words) => {
                let cells: Vec<_> =
                    row.iter().map(|it| wording::value(it).to_lowercase()).collect();
                words.iter().all(|word| cells.iter().any(|cell| cell.contains(word)))
            }
            Self::Comparison { column, accepts, operand } => match (&row[*column], operand) {
                (Value::Null, _) => false,
                // A time without a date is that time on any day.
                (&Value::Timestamp(time), Value::Timestamp(clock @ 0..DAY)) => {
                    accepts(time.rem_euclid(DAY).cmp(clock))
                }
                (value, _) => accepts(order(value, operand)),
            },
        }
    }
}

/// For two values of one column, or one and a filter's operand. Neither is NULL.
fn order(a: &Value, b: &Value) -> Ordering {
    use Value::{BigInt, Date, Decimal, Interval, Months, Timestamp, Varchar};
    match (a, b) {
        (BigInt(a), BigInt(b))
        | (Date(a), Date(b))
        | (Timestamp(a), Timestamp(b))
        | (Interval(a), Interval(b))
        | (Months(a), Months(b)) => a.cmp(b),
        (Date(days), Timestamp(time)) => days.saturating_mul(DAY).cmp(time),
        (Decimal { units: a, .. }, Decimal { units: b, .. }) => a.cmp(b),
        (Varchar(a), Varchar(b)) => a.cmp(b),
        _ => match (as_double(a), as_double(b)) {
            (Some(a), Some(b)) => a.total_cmp(&b),
            _ => a.to_string().cmp(&b.to_string()),
        },
    }
}

fn as_double(value: &Value) -> Option<f64> {
    match *value {
        Value::BigInt(number) => Some(number as f64),
        Value::Double(number) => Some(number),
        Value::Decimal { .. } => parse::double(&value.to_string()),
        _ => None,
    }
}
