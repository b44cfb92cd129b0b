//! Queries on processing time, each with its rows worked out from the whole history.

use std::collections::BTreeMap;

use fastrand::Rng;
use tumblehop_data::Value::{self, BigInt, Null, Timestamp};
use tumblehop_windows::time::{DAY, SECOND};

use super::world::{Row, World};
use crate::harness::Values;

type Model = dyn Fn(&World) -> Vec<Values>;

pub struct Query {
    pub text: String,
    pub rows: Box<Model>,
    /// Whether only the rows of `u` are left in the engine once the clock is far ahead.
    pub frees_all: bool,
}

fn query(text: String, rows: impl Fn(&World) -> Vec<Values> + 'static) -> Query {
    Query { text, rows: Box::new(rows), frees_all: true }
}

impl Query {
    fn with_state(self) -> Self {
        Self { frees_all: false, ..self }
    }
}

fn interval(length: i64) -> String {
    format!("INTERVAL '{}' SECOND", length / SECOND)
}

fn count(count: usize) -> Value {
    BigInt(count as i64)
}

fn floor(time: i64, length: i64) -> i64 {
    time - time.rem_euclid(length)
}

/// The number of rows in each window that has closed, by its end.
fn closed_windows(world: &World, slide: i64, size: i64) -> BTreeMap<i64, usize> {
    let mut counts = BTreeMap::new();
    for row in &world.t {
        let ends = (0..size / slide).map(|back| floor(row.p, slide) - back * slide + size);
        ends.filter(|&end| end <= world.clock).for_each(|end| *counts.entry(end).or_default() += 1);
    }
    counts
}

fn as_rows(counts: BTreeMap<i64, usize>) -> Vec<Values> {
    counts.into_iter().map(|(end, n)| vec![Timestamp(end), count(n)]).collect()
}

pub fn windows(rng: &mut Rng) -> Query {
    let (size, other) = (rng.i64(1..5) * SECOND, rng.i64(1..5) * SECOND);
    let (length, second) = (interval(size), interval(other));
    let counts = |from: &str| {
        format!("SELECT window_end AS e, COUNT(*) AS n FROM {from} GROUP BY window_end EMIT FINAL")
    };
    let t = ["t", "(SELECT PROCTIME() AS p FROM t)"][rng.usize(..2)];
    let tumble = counts(&format!("TUMBLE({t}, p, {length})"));
    let closed = move |world: &World| closed_windows(world, size, size);
    match rng.u8(..8) {
        0 => query(tumble, move |world| as_rows(closed(world))),
        1 => query(counts(&format!("HOP({t}, p, {length}, {})", interval(3 * size))), move |world| {
            as_rows(closed_windows(world, size, 3 * size))
        }),
        2 => query(
            format!("SELECT DATE_BIN({length}, p) + {length}, COUNT(*) FROM {t} GROUP BY 1 EMIT FINAL"),
            move |world| as_rows(closed(world)),
        ),
        3 => query(counts(&format!("SESSION({t}, p, {length})")), move |world| {
            let sessions = world.t.chunk_by(|a, b| b.p - a.p < size);
            let ends = sessions.map(|rows| (rows[rows.len() - 1].p + size, rows.len()));
            as_rows(ends.filter(|&(end, _)| end <= world.clock).collect())
        }),
        // Each closing is a step of its own, which what follows can tell.
        4 => query(format!("CREATE VIEW w AS {tumble}; SELECT NOW(), n FROM w"), move |world| {
            as_rows(closed(world))
        }),
        5 => query(
            format!("CREATE VIEW w AS {tumble}; SELECT * FROM w KEEP {} SECONDS", other / SECOND),
            move |world| as_rows(closed(world).split_off(&(world.clock - other + 1))),
        ),
        6 => query(
            format!(
                "CREATE VIEW w AS {tumble}; SELECT COUNT(*) FROM w HAVING COUNT(*) > 0 EMIT EVERY {second}"
            ),
            move |world| {
                let before_tick = closed(world).range(..floor(world.clock, other)).count();
                (before_tick > 0).then(|| vec![count(before_tick)]).into_iter().collect()
            },
        )
        .with_state(),
        _ => query(tumble.replace("EMIT", "FILL EMIT"), move |world| {
            let mut counts = closed(world);
            let first = counts.keys().next().copied().unwrap_or(i64::MAX);
            (first..=world.clock).step_by(size as usize).for_each(|end| _ = counts.entry(end).or_default());
            as_rows(counts)
        })
        .with_state(),
    }
}

pub fn frames_and_joins(rng: &mut Rng) -> Query {
    let reach = rng.i64(0..4) * SECOND;
    let length = interval(reach);
    let within = |world: &World, of: &Row, from: i64, to: i64| -> Vec<i64> {
        let rows =
            world.t.iter().filter(|row| row.k == of.k && (from..=to).contains(&(row.p - of.p)));
        rows.map(|row| row.id).collect()
    };
    match rng.u8(..6) {
        5 => query(
            format!(
                "SELECT id FROM t a WHERE NOT EXISTS (SELECT 1 FROM t b
                 WHERE a.k = b.k AND a.id <> b.id AND b.p BETWEEN a.p AND a.p + {length}) EMIT FINAL"
            ),
            move |world| {
                let is_alone = |a: &&Row| a.p + reach < world.clock && within(world, a, 0, reach).len() == 1;
                world.t.iter().filter(is_alone).map(|a| vec![BigInt(a.id)]).collect()
            },
        ),
        4 => query(
            "SELECT k, id FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY p DESC) = 1".into(),
            |world| {
                let last = |k| world.t.iter().rfind(|row| row.k == k);
                (0..3).filter_map(last).map(|row| vec![BigInt(row.k), BigInt(row.id)]).collect()
            },
        )
        .with_state(),
        0 => query(
            format!(
                "SELECT id, COUNT(*) OVER (PARTITION BY k ORDER BY p
                   RANGE BETWEEN {length} PRECEDING AND {length} FOLLOWING) FROM t EMIT FINAL"
            ),
            move |world| {
                let closed = world.t.iter().filter(|row| row.p + reach < world.clock);
                closed.map(|row| vec![BigInt(row.id), count(within(world, row, -reach, reach).len())]).collect()
            },
        ),
        1 => query(
            "SELECT k, id FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY PROCTIME()) = 1".into(),
            |world| {
                let first = |k| world.t.iter().find(|row| row.k == k);
                (0..3).filter_map(first).map(|row| vec![BigInt(row.k), BigInt(row.id)]).collect()
            },
        )
        .with_state(),
        2 => query(
            "SELECT k, id FROM t QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY p) = 1 EMIT FINAL".into(),
            |world| {
                let first = |k| world.t.iter().find(|row| row.k == k && row.p < world.clock);
                (0..3).filter_map(first).map(|row| vec![BigInt(row.k), BigInt(row.id)]).collect()
            },
        )
        .with_state(),
        _ => query(
            format!(
                "SELECT a.id, b.id FROM t a LEFT JOIN t b
                 ON a.k = b.k AND a.id <> b.id AND b.p BETWEEN a.p AND a.p + {length} EMIT FINAL"
            ),
            move |world| {
                let mut rows = Vec::new();
                for a in &world.t {
                    let others = within(world, a, 0, reach).into_iter().filter(|&id| id != a.id);
                    let mut matches: Vec<Value> = others.map(BigInt).collect();
                    if matches.is_empty() && a.p + reach < world.clock {
                        matches.push(Null);
                    }
                    rows.extend(matches.into_iter().map(|b| vec![BigInt(a.id), b]));
                }
                rows
            },
        ),
    }
}

/// Whether a row passes, from its time, its `k`, its arrival and the clock.
type Test = fn(i64, i64, i64, i64) -> bool;
const THREE: i64 = 3 * SECOND;

const CONDITIONS: [(&str, Test); 12] = [
    ("ts > NOW() - #", |ts, _, _, now| ts > now - THREE),
    ("ts + # >= CURRENT_TIMESTAMP", |ts, _, _, now| ts + THREE >= now),
    ("ts <= NOW()", |ts, _, _, now| ts <= now),
    ("ts = NOW()", |ts, _, _, now| ts == now),
    ("ts BETWEEN NOW() - # AND NOW()", |ts, _, _, now| (now - THREE..=now).contains(&ts)),
    ("NOW() NOT BETWEEN ts AND ts + #", |ts, _, _, now| !(ts..=ts + THREE).contains(&now)),
    ("NOW() - ts < #", |ts, _, _, now| now - ts < THREE),
    ("TIMESTAMPDIFF(SECOND, NOW(), ts) = k", |ts, k, _, now| (ts - now) / SECOND == k),
    ("DATE_BIN(#, ts) = DATE_BIN(#, NOW())", |ts, _, _, now| floor(ts, THREE) == floor(now, THREE)),
    ("ts > NOW() - k * #", |ts, k, _, now| ts > now - k * THREE),
    ("ts IS NOT NULL AND (k = 0 OR ts > NOW())", |ts, k, _, now| k == 0 || ts > now),
    ("ts < PROCTIME() AND p > NOW() - #", |ts, _, p, now| ts < p && p > now - THREE),
];

pub fn filters(rng: &mut Rng) -> Query {
    let (condition, test) = CONDITIONS[rng.usize(..CONDITIONS.len())];
    let (table, is_flink) = (["t", "u"][rng.usize(..2)], rng.u8(..4) == 0);
    let condition = condition.replace('#', &interval(THREE));
    if rng.u8(..6) == 0 {
        let text = format!("SELECT k FROM {table} GROUP BY k HAVING MAX(ts) > NOW()");
        return query(text, move |world| {
            let is_ahead = |&k: &i64| {
                world.rows(table).iter().any(|row| row.k == k && row.ts > Some(world.clock))
            };
            (0..3).filter(is_ahead).map(|k| vec![BigInt(k)]).collect()
        })
        .with_state();
    }
    let semantics = if is_flink { "flink" } else { "standard" };
    let text =
        format!("SET semantics = '{semantics}'; SELECT id, p FROM {table} WHERE {condition}");
    let query = query(text, move |world| {
        let passes = |row: &&Row| {
            let now = if is_flink { row.p } else { world.clock };
            row.ts.is_some_and(|ts| test(ts, row.k, row.p, now))
        };
        let rows = world.rows(table).into_iter().filter(passes);
        rows.map(|row| vec![BigInt(row.id), Timestamp(row.p)]).collect()
    });
    Query { frees_all: table == "t", ..query }
}

pub fn decisions_on_arrival(rng: &mut Rng) -> Query {
    let (table, is_outer) = (["t", "u"][rng.usize(..2)], rng.bool());
    let time = ["a.p", "PROCTIME()"][rng.usize(..2)];
    let look_up = |right: &str, condition: &str| {
        let kind = if is_outer { "LEFT" } else { "INNER" };
        format!(
            "SELECT a.id, b.id FROM {table} a {kind} JOIN {right} FOR SYSTEM_TIME AS OF {time} b ON {condition}"
        )
    };
    let joined = move |matches: fn(&World, &Row) -> Vec<i64>| {
        move |world: &World| {
            let of_row = |a: &Row| {
                let mut found: Vec<Value> = matches(world, a).into_iter().map(BigInt).collect();
                found.extend((found.is_empty() && is_outer).then_some(Null));
                found.into_iter().map(|b| vec![BigInt(a.id), b]).collect::<Vec<_>>()
            };
            world.rows(table).into_iter().flat_map(of_row).collect()
        }
    };
    let query = match rng.u8(..6) {
        0 => query(
            look_up("u", "b.id = a.k"),
            joined(|_, a| a.found.keys().copied().filter(|&id| id == a.k).collect()),
        ),
        1 => query(
            look_up("u", "b.k = a.k AND b.id <> a.k"),
            joined(|_, a| {
                a.found.keys().copied().filter(|id| a.found[id] == a.k && *id != a.k).collect()
            }),
        ),
        2 => query(
            format!(
                "CREATE VIEW v AS SELECT k, MAX(id) AS id FROM u GROUP BY k; {}",
                look_up("v", "b.k = a.k")
            ),
            joined(|_, a| {
                a.found.keys().copied().rfind(|id| a.found[id] == a.k).into_iter().collect()
            }),
        ),
        3 => query(format!("SELECT id, NOW(), COUNT(*) OVER () FROM {table}"), move |world| {
            let rows = world.rows(table);
            rows.iter()
                .map(|row| vec![BigInt(row.id), Timestamp(row.p), count(rows.len())])
                .collect()
        }),
        4 => query("SELECT k, COUNT(*), NOW() FROM t GROUP BY k".into(), |world| {
            let group = |k| {
                let rows: Vec<&Row> = world.t.iter().filter(|row| row.k == k).collect();
                Some(vec![BigInt(k), count(rows.len()), Timestamp(rows.last()?.p)])
            };
            (0..3).filter_map(group).collect()
        }),
        _ => query("SELECT id, CURRENT_WATERMARK(ts) FROM t".into(), |world| {
            let found = |at: usize| world.t[..at].iter().filter_map(|row| row.ts).max();
            let watermark = |at| found(at).map_or(Null, |latest| Timestamp(latest - DAY));
            world
                .t
                .iter()
                .enumerate()
                .map(|(at, row)| vec![BigInt(row.id), watermark(at)])
                .collect()
        }),
    };
    query.with_state()
}
