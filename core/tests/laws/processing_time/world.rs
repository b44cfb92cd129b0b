//! Two inputs and a clock, with all that each row found when it came.

use std::collections::BTreeMap;

use fastrand::Rng;
use tumblehop_data::{Operation, Value};
use tumblehop_windows::time::SECOND;

use crate::harness::Action;

/// `t` only takes inserts, and has an event time with a watermark too. `u` takes upserts and deletes.
pub const INPUTS: &str = "
    CREATE TABLE t (id BIGINT, k BIGINT, ts TIMESTAMP LATENESS INTERVAL '1' DAY, p AS PROCTIME());
    CREATE TABLE u (id BIGINT PRIMARY KEY, k BIGINT, ts TIMESTAMP, p AS PROCTIME());";

#[derive(Clone)]
pub struct Row {
    pub id: i64,
    pub k: i64,
    pub ts: Option<i64>,
    pub p: i64,
    /// The `k` of each `id` in `u`, just after the row came.
    pub found: BTreeMap<i64, i64>,
}

#[derive(Clone, Default)]
pub struct World {
    pub clock: i64,
    pub t: Vec<Row>,
    pub u: BTreeMap<i64, Row>,
}

impl World {
    /// Times are whole seconds, or a microsecond to either side, where the edges are.
    pub fn random_actions(rng: &mut Rng) -> Vec<Action> {
        let (mut second, mut clock) = (0, 0);
        let action = |id| {
            if rng.u8(..3) == 0 {
                second += [0, 1, 1, 2, 9][rng.usize(..5)];
                clock = clock.max(second * SECOND + [0, 0, 1, -1][rng.usize(..4)]);
                return Action::Clock(clock);
            }
            let ts = Value::Timestamp((second + rng.i64(-6..6)) * SECOND);
            let (input, id, operation) = match rng.u8(..8) {
                0..4 => (0, id, Operation::Insert),
                4..7 => (1, rng.i64(0..4), Operation::Upsert),
                _ => (1, rng.i64(0..4), Operation::SafeDelete),
            };
            let ts = if rng.u8(..10) == 0 { Value::Null } else { ts };
            let values = vec![Value::BigInt(id), Value::BigInt(rng.i64(0..3)), ts];
            Action::Record { input, operation, values }
        };
        (0..50).map(action).collect()
    }

    pub fn apply(&mut self, action: &Action) {
        let Action::Record { input, operation, values } = action else {
            if let Action::Clock(time) = action {
                self.clock = *time;
            }
            return;
        };
        let [Value::BigInt(id), Value::BigInt(k), ts] = &values[..] else { unreachable!() };
        let ts = if let Value::Timestamp(ts) = ts { Some(*ts) } else { None };
        let found = self.u.values().map(|row| (row.id, row.k)).collect();
        let mut row = Row { id: *id, k: *k, ts, p: self.clock, found };
        match (input, operation) {
            (0, _) => self.t.push(row),
            (_, Operation::Upsert) => {
                row.found.insert(*id, *k);
                self.u.insert(*id, row);
            }
            _ => drop(self.u.remove(id)),
        }
    }

    pub fn rows(&self, table: &str) -> Vec<&Row> {
        if table == "t" { self.t.iter().collect() } else { self.u.values().collect() }
    }
}
