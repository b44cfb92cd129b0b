//! Random queries with `OVER`, on a relation with the columns `ts`, `k` and `v`.

use fastrand::Rng;

use crate::scripts::pick;

/// A bound, where `None` is `UNBOUNDED`.
fn bound(offset: Option<i64>, is_end: bool, size: &dyn Fn(i64) -> String) -> String {
    match offset {
        None => format!("UNBOUNDED {}", if is_end { "FOLLOWING" } else { "PRECEDING" }),
        Some(0) => "CURRENT ROW".into(),
        Some(offset @ ..0) => format!("{} PRECEDING", size(-offset)),
        Some(offset) => format!("{} FOLLOWING", size(offset)),
    }
}

pub fn between(
    units: &str,
    [start, end]: [Option<i64>; 2],
    size: &dyn Fn(i64) -> String,
) -> String {
    format!("{units} BETWEEN {} AND {}", bound(start, false, size), bound(end, true, size))
}

/// A start, and an end that is not before it.
pub fn offsets(rng: &mut Rng) -> [i64; 2] {
    let start = rng.i64(-4..2);
    [start, if start <= 0 && rng.u8(..3) == 0 { 0 } else { start + rng.i64(0..5) }]
}

pub fn minutes(count: i64) -> String {
    format!("INTERVAL '{count}' MINUTE")
}

/// A frame that suits the `order`.
fn frame(rng: &mut Rng, order: &str) -> String {
    let bounds = offsets(rng).map(|offset| (rng.u8(..6) > 0).then_some(offset));
    match rng.u8(..7) {
        0 => String::new(),
        1 | 2 if !order.is_empty() && !order.contains(',') => match order.starts_with("ts") {
            true => between("RANGE", bounds, &minutes),
            false => between("RANGE", bounds, &|size| format!("{}", size as f64 * 0.75)),
        },
        3 if !order.is_empty() => between("GROUPS", bounds, &|size| size.to_string()),
        _ => between("ROWS", bounds, &|size| size.to_string()),
    }
}

/// Each gives a BIGINT over any frame, and `#` stands for its `OVER`.
pub const FRAMED_CALLS: &[&str] = &[
    "COUNT(*) #",
    "SUM(v) #",
    "MIN(v) #",
    "ASCII(MAX(k) #)",
    "COUNT(DISTINCT k) #",
    "SUM(v) FILTER (WHERE k = 'a') #",
    "CAST(2 * MEDIAN(v) # AS BIGINT)",
    "CAST(VAR_POP(v) # * 100 + 0.013e0 AS BIGINT)",
    "POSITION('b' IN STRING_AGG(k, '') #)",
    "ARG_MAX(v, k) #",
    "FIRST_VALUE(v) #",
    "LAST_VALUE(v IGNORE NULLS) #",
    "NTH_VALUE(v, 2) #",
    "NTH_VALUE(NULLIF(v % 3, 0), 2) IGNORE NULLS #",
];

const OTHER_CALLS: &[&str] = &[
    "ROW_NUMBER() #",
    "RANK() #",
    "DENSE_RANK() #",
    "NTILE(3) #",
    "CAST(PERCENT_RANK() # * 100 + 0.013e0 AS BIGINT)",
    "CAST(CUME_DIST() # * 100 + 0.013e0 AS BIGINT)",
    "LAG(v, 2, -1) #",
    "LEAD(v) #",
    "LAG(NULLIF(v % 3, 0), 2) IGNORE NULLS #",
    "LEAD(NULLIF(v % 3, 0) IGNORE NULLS) #",
];

/// From one to `most` calls, which share their partition and their order but not their frame.
pub fn random_calls(rng: &mut Rng, most: usize) -> Vec<String> {
    let partition =
        pick(rng, &["", "PARTITION BY k", "PARTITION BY k", "PARTITION BY DATE_TRUNC('hour', ts)"]);
    let order = match rng.u8(..3) {
        0 => pick(rng, &["", "v", "v DESC NULLS LAST", "v * 0.5e0 DESC", "k, v DESC"]),
        1 => pick(rng, &["ts DESC", "ts NULLS FIRST", "ts DESC NULLS LAST", "ts, v", "ts DESC, k"]),
        _ => "ts",
    };
    let order_by = if order.is_empty() { "" } else { "ORDER BY" };
    let count = rng.usize(1..=most);
    let call = |_| {
        let calls = pick(rng, &[FRAMED_CALLS, FRAMED_CALLS, OTHER_CALLS]);
        let over = format!("OVER ({partition} {order_by} {order} {})", frame(rng, order));
        pick(rng, calls).replace('#', &over)
    };
    (0..count).map(call).collect()
}

/// A query with the columns `ts`, `k` and `v`. Its ties go by the order of the rows of `from`.
pub fn random_frame(rng: &mut Rng, from: &str) -> String {
    let calls = random_calls(rng, 2);
    let rest: String = calls[1..].iter().map(|call| format!(" + COALESCE({call}, 0)")).collect();
    format!("SELECT ts, k, {}{rest} AS v FROM {from}", calls[0])
}
