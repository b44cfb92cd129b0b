//! Aggregate functions.

use tumblehop_data::{Type, Value};
use tumblehop_plan::{Aggregate, AggregateCall};

use super::row::Row;
use super::values::{compare, evaluate, is_true, number, sorted};
use crate::harness::Values;

pub fn aggregate(call: &AggregateCall, rows: &[Row]) -> Value {
    let rows =
        rows.iter().filter(|row| is_true(call.filter.as_ref(), &row.values)).cloned().collect();
    let argument = |row: &Row| {
        call.argument.as_ref().map_or(Value::BigInt(1), |expr| evaluate(expr, &row.values))
    };
    let all: Values = sorted(&call.order, rows).iter().map(argument).collect();
    let mut values: Values = all.iter().filter(|value| **value != Value::Null).cloned().collect();
    let texts: Vec<String> = values.iter().map(Value::to_string).collect();
    values.sort_by(compare);
    if call.distinct {
        values.dedup();
    }
    let numbers: Vec<f64> = values.iter().map(number).collect();
    let (count, sum) = (numbers.len(), numbers.iter().sum::<f64>());
    let mean = sum / count as f64;
    match &call.function {
        Aggregate::Count => Value::BigInt(count as i64),
        Aggregate::First => all.first().cloned().unwrap_or(Value::Null),
        Aggregate::Last => all.last().cloned().unwrap_or(Value::Null),
        _ if count == 0 => Value::Null,
        Aggregate::Sum if call.argument.as_ref().unwrap().ty == Type::Double => Value::Double(sum),
        Aggregate::Sum => Value::BigInt(sum as i64),
        Aggregate::Avg => Value::Double(mean),
        Aggregate::Min => values[0].clone(),
        Aggregate::Max => values[count - 1].clone(),
        Aggregate::Median => Value::Double((numbers[(count - 1) / 2] + numbers[count / 2]) / 2.0),
        Aggregate::Variance { sample: true, .. } if count == 1 => Value::Null,
        Aggregate::Variance { sample, root } => {
            let squares: f64 = numbers.iter().map(|number| (number - mean).powi(2)).sum();
            Value::Double((squares / (count - usize::from(*sample)) as f64).powf(if *root {
                0.5
            } else {
                1.0
            }))
        }
        Aggregate::StringAgg { separator } => Value::Varchar(texts.join(separator)),
    }
}
