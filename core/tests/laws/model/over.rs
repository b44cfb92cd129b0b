//! Functions with `OVER`.

use std::cmp::Ordering;

use tumblehop_data::Value;
use tumblehop_expr::Expr;
use tumblehop_plan::{Frame, FrameOffset, FrameUnits, OverCall, SortKey};

use super::aggregates::aggregate;
use super::row::{Row, anonymous_row};
use super::values::{compare_by, evaluate, evaluate_all, number, sorted};

/// The rows of a partition in order, each with the number of its group of peers.
struct Partition<'a> {
    order: &'a [SortKey],
    rows: Vec<Row>,
    groups: Vec<i64>,
}

impl<'a> Partition<'a> {
    fn new(order: &'a [SortKey], rows: Vec<Row>) -> Self {
        let rows = sorted(order, rows);
        let peers = rows.chunk_by(|a, b| compare_by(order, a, b).is_eq());
        let groups = peers.zip(0..).flat_map(|(peers, group)| vec![group; peers.len()]).collect();
        Self { order, rows, groups }
    }

    /// How the row at `other` compares with the bound that is `offset` from the row at `position`.
    fn compare(
        &self,
        other: usize,
        position: usize,
        units: FrameUnits,
        offset: FrameOffset,
    ) -> Ordering {
        let offset = match offset {
            FrameOffset::Exact(units) => units as f64,
            FrameOffset::Double(distance) => distance,
        };
        let groups = self.groups[other] - self.groups[position];
        let distance = match units {
            FrameUnits::Rows => other as f64 - position as f64,
            FrameUnits::Range if offset != 0.0 => {
                let key = &self.order[0];
                let values = [other, position].map(|at| evaluate(&key.expr, &self.rows[at].values));
                if values.contains(&Value::Null) {
                    return groups.cmp(&0);
                }
                (number(&values[0]) - number(&values[1])) * if key.descending { -1.0 } else { 1.0 }
            }
            _ => groups as f64,
        };
        distance.partial_cmp(&offset).unwrap()
    }

    fn frame(&self, Frame { units, start, end }: Frame, position: usize) -> Vec<Row> {
        let contains = |&other: &usize| {
            start.is_none_or(|start| self.compare(other, position, units, start).is_ge())
                && end.is_none_or(|end| self.compare(other, position, units, end).is_le())
        };
        (0..self.rows.len()).filter(contains).map(|at| self.rows[at].clone()).collect()
    }

    fn value(&self, call: &OverCall, position: usize) -> Value {
        let (rows, group) = (&self.rows, self.groups[position]);
        let ahead = self.groups.iter().filter(|&&other| other < group).count();
        let through = self.groups.iter().filter(|&&other| other <= group).count();
        let values = |rows: &[Row], value: &Expr, ignores_nulls: bool| -> Vec<Value> {
            let all = rows.iter().map(|row| evaluate(value, &row.values));
            all.filter(|value| !ignores_nulls || *value != Value::Null).collect()
        };
        match *call {
            OverCall::RowNumber => Value::BigInt(position as i64 + 1),
            OverCall::Rank => Value::BigInt(ahead as i64 + 1),
            OverCall::DenseRank => Value::BigInt(group + 1),
            OverCall::PercentRank if rows.len() == 1 => Value::Double(0.0),
            OverCall::PercentRank => Value::Double(ahead as f64 / (rows.len() - 1) as f64),
            OverCall::CumeDist => Value::Double(through as f64 / rows.len() as f64),
            OverCall::Ntile(buckets) => {
                // As many rows are in each bucket as if they were dealt out in turn.
                let mut dealt: Vec<i64> = (1..=buckets as i64).cycle().take(rows.len()).collect();
                dealt.sort_unstable();
                Value::BigInt(dealt[position])
            }
            OverCall::LagOrLead { ref value, offset, ref default, ignores_nulls } => {
                let found = match offset.cmp(&0) {
                    Ordering::Equal => Some(evaluate(value, &rows[position].values)),
                    Ordering::Less => values(&rows[..position], value, ignores_nulls)
                        .into_iter()
                        .nth_back(-offset as usize - 1),
                    Ordering::Greater => values(&rows[position + 1..], value, ignores_nulls)
                        .into_iter()
                        .nth(offset as usize - 1),
                };
                found.unwrap_or_else(|| evaluate(default, &rows[position].values))
            }
            OverCall::NthValue { ref value, n, ignores_nulls, frame } => {
                let all = values(&self.frame(frame, position), value, ignores_nulls);
                all.into_iter().nth(n as usize - 1).unwrap_or(Value::Null)
            }
            OverCall::Aggregate(ref call, frame) => aggregate(call, &self.frame(frame, position)),
        }
    }
}

pub fn over(rows: &[Row], partition: &[Expr], order: &[SortKey], calls: &[OverCall]) -> Vec<Row> {
    let keys: Vec<_> = rows.iter().map(|row| evaluate_all(partition, row)).collect();
    let mut result: Vec<Row> = rows.iter().map(|row| anonymous_row(row.values.clone())).collect();
    for first in (0..rows.len()).filter(|&at| !keys[..at].contains(&keys[at])) {
        let members = (0..rows.len()).filter(|&at| keys[at] == keys[first]);
        let numbered =
            members.map(|at| Row { id: vec![Value::BigInt(at as i64)], ..rows[at].clone() });
        let partition = Partition::new(order, numbered.collect());
        for (position, row) in partition.rows.iter().enumerate() {
            let values = calls.iter().map(|call| partition.value(call, position));
            result[number(&row.id[0]) as usize].values.extend(values);
        }
    }
    result
}
