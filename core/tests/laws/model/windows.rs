//! Table functions.

use tumblehop_data::Value;
use tumblehop_plan::{Plan, Relation, Windowing};
use tumblehop_windows::window::Fixed;

use super::row::{Row, anonymous_row};
use super::values::time;

/// Tries every window that starts near `time`.
pub fn fixed_windows(fixed: Fixed, time: i64) -> Vec<(i64, i64)> {
    let (step, size, offset) = (fixed.step(), fixed.size(), fixed.alignment());
    let period = if fixed.is_cumulative() { size } else { step };
    let starts = (-30..30).map(|k| offset + (time / period + k) * period);
    let lengths = if fixed.is_cumulative() {
        (1..=size / step).map(|n| n * step).collect()
    } else {
        vec![size]
    };
    let all = starts.flat_map(|start| lengths.iter().map(move |length| (start, start + length)));
    all.filter(|&(start, end)| start <= time && time < end).collect()
}

/// The session of `time`, found by repeatedly adding any time that is less than a gap from those
/// already in it.
pub fn session_window(gap: i64, times: &[i64], time: i64) -> (i64, i64) {
    let (mut first, mut last) = (time, time);
    while let Some(&next) =
        times.iter().find(|&&t| (t < first && first - t < gap) || (t > last && t - last < gap))
    {
        (first, last) = (first.min(next), last.max(next));
    }
    (first, last + gap)
}

pub fn window(rows: &[Row], column: usize, windowing: Windowing, keys: &[usize]) -> Vec<Row> {
    let windows = |row: &Row, at: i64| match windowing {
        Windowing::Fixed(fixed) => fixed_windows(fixed, at),
        Windowing::Session(session) => {
            let same_key = rows
                .iter()
                .filter(|other| keys.iter().all(|&key| other.values[key] == row.values[key]));
            let times: Vec<i64> =
                same_key.filter_map(|other| time(&other.values[column])).collect();
            vec![session_window(session.gap(), &times, at)]
        }
    };
    let mut result = Vec::new();
    for row in rows {
        for (start, end) in time(&row.values[column]).map(|at| windows(row, at)).unwrap_or_default()
        {
            result.push(anonymous_row(
                [&row.values[..], &[start, end, end - 1000].map(Value::Timestamp)].concat(),
            ));
        }
    }
    result
}

/// `FILL` and `GENERATE_SERIES`.
pub fn generated(_: &Plan, relation: &Relation, _: &[Vec<Row>], _: &[Option<i64>]) -> Vec<Row> {
    panic!("the scripts do not use {relation:?}")
}
