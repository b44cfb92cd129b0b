//! Functions with `OVER`.

use tumblehop_data::Value;
use tumblehop_expr::Expr;
use tumblehop_plan::{OverCall, SortKey};

use super::aggregates::aggregate;
use super::row::{Row, anonymous_row};
use super::values::{compare_by, evaluate, evaluate_all, sorted};

fn value_of(call: &OverCall, order: &[SortKey], partition: &[Row], position: usize) -> Value {
    let row = &partition[position];
    let ahead = partition.iter().take_while(|other| compare_by(order, other, row).is_lt()).count();
    let through =
        partition.iter().take_while(|other| compare_by(order, other, row).is_le()).count();
    match call {
        OverCall::RowNumber => Value::BigInt(position as i64 + 1),
        OverCall::Rank => Value::BigInt(ahead as i64 + 1),
        OverCall::DenseRank => Value::BigInt(
            partition[..through].chunk_by(|a, b| compare_by(order, a, b).is_eq()).count() as i64,
        ),
        OverCall::LagOrLead { value, offset, default } => {
            match partition.get((position as i64 + offset) as usize) {
                Some(other) => evaluate(value, &other.values),
                None => evaluate(default, &row.values),
            }
        }
        OverCall::Aggregate(call) => aggregate(call, &partition[..through]),
    }
}

pub fn over(rows: &[Row], partition: &[Expr], order: &[SortKey], calls: &[OverCall]) -> Vec<Row> {
    let numbered: Vec<Row> = (0..)
        .zip(rows)
        .map(|(at, row)| Row { id: vec![Value::BigInt(at)], ..row.clone() })
        .collect();
    let extended = |row: &Row| {
        let same = numbered
            .iter()
            .filter(|other| evaluate_all(partition, other) == evaluate_all(partition, row));
        let partition = sorted(order, same.cloned().collect());
        let position = partition.iter().position(|other| other.id == row.id).unwrap();
        anonymous_row(
            row.values
                .iter()
                .cloned()
                .chain(calls.iter().map(|call| value_of(call, order, &partition, position)))
                .collect(),
        )
    };
    numbered.iter().map(extended).collect()
}
