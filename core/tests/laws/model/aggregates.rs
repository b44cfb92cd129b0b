//! Aggregate functions.

use tumblehop_data::{Type, Value};
use tumblehop_plan::{Aggregate, AggregateCall, BivariateStatistic};

use super::row::Row;
use super::values::{compare, evaluate, is_true, number, sorted};
use crate::harness::Values;

pub fn aggregate(call: &AggregateCall, rows: &[Row]) -> Value {
    let rows: Vec<Row> =
        rows.iter().filter(|row| is_true(call.filter.as_ref(), &row.values)).cloned().collect();
    let argument = |row: &Row| {
        call.argument.as_ref().map_or(Value::BigInt(1), |expr| evaluate(expr, &row.values))
    };
    let all: Values = sorted(&call.order, rows.clone()).iter().map(argument).collect();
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
        Aggregate::Percentile { fraction, is_continuous, descending } => {
            if *descending {
                values.reverse();
            }
            percentile(&values, *fraction, *is_continuous)
        }
        Aggregate::Mode { descending } => {
            // Of equal maxima, `max_by_key` gives the last.
            if !descending {
                values.reverse();
            }
            values.chunk_by(Value::eq).max_by_key(|run| run.len()).unwrap()[0].clone()
        }
        Aggregate::Bivariate(statistic) => {
            let second = |row: &Row| evaluate(call.second_argument.as_ref().unwrap(), &row.values);
            let pairs = rows.iter().map(|row| [argument(row), second(row)]);
            let pairs = pairs.filter(|pair| !pair.contains(&Value::Null));
            let pairs: Vec<_> = pairs.map(|pair| pair.each_ref().map(number)).collect();
            bivariate(&pairs, *statistic).map_or(Value::Null, Value::Double)
        }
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

fn percentile(sorted: &[Value], fraction: f64, is_continuous: bool) -> Value {
    if !is_continuous {
        let reaches = |rank: &usize| (rank + 1) as f64 / sorted.len() as f64 >= fraction;
        return sorted[(0..).find(reaches).unwrap()].clone();
    }
    let rank = fraction * (sorted.len() - 1) as f64;
    let [low, high] = [rank.floor(), rank.ceil()].map(|rank| number(&sorted[rank as usize]));
    Value::Double(low + (high - low) * rank.fract())
}

/// Each pair is y and x.
fn bivariate(pairs: &[[f64; 2]], statistic: BivariateStatistic) -> Option<f64> {
    const Y: usize = 0;
    const X: usize = 1;
    let count = pairs.len() as f64;
    let mean = [Y, X].map(|at| pairs.iter().map(|pair| pair[at]).sum::<f64>() / count);
    let products = |a: usize, b: usize| -> f64 {
        pairs.iter().map(|pair| (pair[a] - mean[a]) * (pair[b] - mean[b])).sum()
    };
    let divide = |dividend: f64, divisor: f64| (divisor > 0.0).then(|| dividend / divisor);
    let slope = divide(products(X, Y), products(X, X));
    match statistic {
        BivariateStatistic::Covariance { sample } => {
            divide(products(X, Y), count - f64::from(u8::from(sample)))
        }
        BivariateStatistic::Correlation => {
            divide(products(X, Y), (products(X, X) * products(Y, Y)).sqrt())
        }
        BivariateStatistic::Slope => slope,
        BivariateStatistic::Intercept => Some(mean[Y] - slope? * mean[X]),
    }
}
