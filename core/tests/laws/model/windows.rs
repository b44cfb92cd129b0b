//! Table functions, and `FILL`.

use std::cmp::Ordering;

use tumblehop_data::Value;
use tumblehop_plan::{Fill, FilledColumn, NodeId, Plan, Relation, Windowing};
use tumblehop_windows::grid::Grid;
use tumblehop_windows::window::{Fixed, Session};

use super::row::{Row, anonymous_row};
use super::values::{compare, time};
use crate::harness::Values;

/// Calendars are compared with Temporal, and not with this model.
fn absolute(grid: Grid) -> Fixed {
    let Grid::Absolute(fixed) = grid else { panic!("the scripts do not use {grid:?}") };
    fixed
}

/// Every window that starts near `time`.
fn windows_near(grid: Grid, time: i64) -> Vec<(i64, i64)> {
    let fixed = absolute(grid);
    let (step, size, offset) = (fixed.step(), fixed.size(), fixed.alignment());
    let period = if fixed.is_cumulative() { size } else { step };
    let starts = (-30..30).map(|k| offset + (time / period + k) * period);
    let lengths = if fixed.is_cumulative() {
        (1..=size / step).map(|n| n * step).collect()
    } else {
        vec![size]
    };
    starts.flat_map(|start| lengths.iter().map(move |length| (start, start + length))).collect()
}

pub fn fixed_windows(grid: Grid, time: i64) -> Vec<(i64, i64)> {
    let near = windows_near(grid, time).into_iter();
    near.filter(|&(start, end)| start <= time && time < end).collect()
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

/// The same with a maximum duration: the session without one, cut from its start onwards.
fn capped_session_window(session: Session, times: &[i64], time: i64) -> (i64, i64) {
    let (mut start, end) = session_window(session.gap(), times, time);
    let Some(longest) = session.max_duration() else { return (start, end) };
    while time >= start + longest {
        start = *times.iter().filter(|&&other| other >= start + longest).min().unwrap();
    }
    (start, end.min(start + longest))
}

pub fn window(rows: &[Row], column: usize, windowing: Windowing, keys: &[usize]) -> Vec<Row> {
    let windows = |row: &Row, at: i64| match windowing {
        Windowing::Fixed(grid) => fixed_windows(grid, at),
        Windowing::Session(session) => {
            let same_key = rows
                .iter()
                .filter(|other| keys.iter().all(|&key| other.values[key] == row.values[key]));
            let times: Vec<i64> =
                same_key.filter_map(|other| time(&other.values[column])).collect();
            vec![capped_session_window(session, &times, at)]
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

/// `FILL`. The scripts have no `GENERATE_SERIES`, which is compared with DuckDB.
pub fn generated(
    plan: &Plan,
    relation: &Relation,
    built: &[Vec<Row>],
    watermarks: &[Option<i64>],
) -> Vec<Row> {
    let Relation::Fill { from, fill } = relation else {
        panic!("the scripts do not use {relation:?}")
    };
    filled(fill, &built[*from], window_watermark(plan, *from, watermarks))
}

/// That of the time column of the table function under `node`. The model derives no watermarks, so
/// a time that does not come straight from an input must have none.
fn window_watermark(plan: &Plan, node: NodeId, watermarks: &[Option<i64>]) -> Option<i64> {
    match plan.nodes[node].relation {
        Relation::Window { from, .. } => match plan.nodes[from].relation {
            Relation::Input(input) => watermarks[input],
            _ => None,
        },
        ref other => window_watermark(plan, other.sources()[0], watermarks),
    }
}

/// Walks each key's windows one by one.
fn filled(fill: &Fill, rows: &[Row], watermark: Option<i64>) -> Vec<Row> {
    let bounds = |(start, end): (i64, i64)| [start, end, end - 1000].map(Value::Timestamp);
    let columns = || fill.columns.iter().enumerate();
    let key_of = |row: &Row| -> Values {
        let keys = columns().filter(|(_, column)| **column == FilledColumn::Key);
        keys.map(|(at, _)| row.values[at].clone()).collect()
    };
    let window_of = |row: &Row| {
        let named = columns().filter_map(|(at, column)| match *column {
            FilledColumn::Bound(bound) => Some((bound, &row.values[at])),
            _ => None,
        });
        let near = windows_near(fill.grid, time(named.clone().next().unwrap().1).unwrap());
        let matches =
            |&window: &_| named.clone().all(|(bound, value)| bounds(window)[bound] == *value);
        near.into_iter().find(matches).unwrap()
    };
    let mut own: Vec<_> = rows.iter().map(|row| (window_of(row), key_of(row), row)).collect();
    own.sort_by_key(|((_, end), ..)| *end);
    let Some(last_end) = own.last().map(|((_, end), ..)| *end).max(watermark) else {
        return Vec::new();
    };

    let (mut result, mut latest) = (Vec::new(), Vec::<(Values, &Row)>::new());
    let mut next = own.first().map(|(window, ..)| *window);
    while let Some(window) = next.filter(|&(_, end)| end <= last_end) {
        let here: Vec<_> = own.iter().filter(|(other, ..)| *other == window).collect();
        latest.retain(|(key, _)| here.iter().all(|(_, other, _)| other != key));
        let empty = latest.iter().map(|(key, before)| {
            let value = |(at, column): (usize, &FilledColumn)| match *column {
                FilledColumn::Key | FilledColumn::Previous => before.values[at].clone(),
                FilledColumn::Bound(bound) => bounds(window)[bound].clone(),
                FilledColumn::Zero => Value::BigInt(0),
                FilledColumn::Null => Value::Null,
            };
            (key.clone(), columns().map(value).collect::<Values>())
        });
        let mut all: Vec<_> = empty.collect();
        all.extend(here.iter().map(|(_, key, row)| (key.clone(), row.values.clone())));
        all.sort_by(|(a, _), (b, _)| {
            a.iter()
                .zip(b)
                .map(|(a, b)| compare(a, b))
                .find(|it| it.is_ne())
                .unwrap_or(Ordering::Equal)
        });
        result.extend(all.into_iter().map(|(key, values)| Row {
            id: [&bounds(window)[..], &key].concat(),
            version: values.clone(),
            values,
        }));
        latest.extend(here.into_iter().map(|(_, key, row)| (key.clone(), *row)));
        next = windows_near(fill.grid, window.1).into_iter().find(|&(_, end)| end > window.1);
    }
    result
}
