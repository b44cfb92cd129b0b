//! A keyed table that `FOR SYSTEM_TIME AS OF` reads, against a plain list of all its versions.

use tumblehop_data::{Op, Operation, Reason, Value};
use tumblehop_windows::time::{DAY, MINUTE};

use super::{output, time};
use crate::harness::{
    Action, Coverage, Run, Values, each_seed_with_coverage, plan, sorted_lines,
    split_into_transactions,
};
use crate::scripts::{self, pick};

const LATENESS: i64 = 3 * MINUTE;

struct Version {
    key: Value,
    time: i64,
    /// `None` for a deletion.
    value: Option<Value>,
}

#[derive(Default)]
struct Model {
    orders: Vec<Values>,
    /// In order of arrival.
    versions: Vec<Version>,
    watermarks: [Option<i64>; 2],
}

impl Model {
    /// The value of `key` that is in force at `time`.
    fn value(&self, key: &Value, time: i64) -> Option<Value> {
        let reached = self.versions.iter().filter(|it| it.key == *key && it.time <= time);
        reached.max_by_key(|it| it.time)?.value.clone()
    }

    fn record(
        &mut self,
        input: usize,
        operation: Operation,
        values: &Values,
    ) -> Result<(), Reason> {
        use Operation::{Delete, Insert, SafeDelete, Update};
        let (own_time, key) = (time(&values[1]), values[2].clone());
        let is_present = input == 1 && self.value(&key, i64::MAX).is_some();
        match operation {
            _ if input == 1 && key == Value::Null => return Err(Reason::NullKey),
            Update | Delete | SafeDelete if input == 0 => return Err(Reason::AppendOnly),
            Insert if is_present => return Err(Reason::DuplicateKey),
            Update | Delete if !is_present => return Err(Reason::MissingKey),
            SafeDelete if !is_present => return Ok(()),
            _ if own_time.is_some() && own_time < self.watermarks[input] => {
                return Err(Reason::Late);
            }
            _ => {}
        }
        self.watermarks[input] = self.watermarks[input].max(own_time.map(|it| it - LATENESS));
        if input == 0 {
            self.orders.push(values.clone());
        } else {
            let newest = self.versions.iter().filter(|it| it.key == key).map(|it| it.time).max();
            let time = own_time.or(newest.max(self.watermarks[1])).unwrap();
            let value = (!matches!(operation, Delete | SafeDelete)).then(|| values[3].clone());
            self.versions.push(Version { key, time, value });
        }
        Ok(())
    }

    fn joined(&self, is_outer: bool) -> Vec<Values> {
        let row = |order: &Values| {
            let value = time(&order[1]).and_then(|time| self.value(&order[2], time));
            let matched = value.filter(|value| !matches!(value, Value::Null | Value::BigInt(3)));
            Some(vec![
                order[1].clone(),
                order[2].clone(),
                matched.or(is_outer.then_some(Value::Null))?,
            ])
        };
        self.orders.iter().filter_map(row).collect()
    }

    fn newest(&self) -> Vec<Values> {
        let keys = ["a", "b", "c"].map(|key| Value::Varchar(key.into()));
        keys.iter().filter_map(|key| Some(vec![key.clone(), self.value(key, i64::MAX)?])).collect()
    }
}

#[test]
fn each_row_gets_the_version_in_force_and_other_readers_the_newest() {
    each_seed_with_coverage(200, |rng| {
        let kind = pick(rng, &["", "LEFT"]);
        let query = format!(
            "SELECT a.ts, a.k, r.v FROM a {kind} JOIN b FOR SYSTEM_TIME AS OF a.ts AS r ON r.k = a.k AND r.v <> 3"
        );
        let text = format!(
            "CREATE TABLE a (id BIGINT, ts TIMESTAMP LATENESS INTERVAL '3' MINUTE, k VARCHAR, v BIGINT);
             CREATE TABLE b (id BIGINT, ts TIMESTAMP LATENESS INTERVAL '3' MINUTE, k VARCHAR PRIMARY KEY, v BIGINT);
             CREATE VIEW newest AS SELECT k, v FROM b;
             CREATE VIEW live AS {query};
             CREATE VIEW settled AS {query} EMIT FINAL"
        );
        let (plan, mut actions) = (plan(&text), scripts::actions(rng));
        actions.retain(|action| match action {
            Action::Record { input: 1, operation, values } => {
                values[1] != Value::Null
                    || matches!(operation, Operation::Delete | Operation::SafeDelete)
            }
            _ => true,
        });
        for action in &mut actions {
            if let Action::Record { operation: Operation::Delete, values, .. } = action {
                values[1] = Value::Null;
            }
        }
        actions.extend([0, 1].map(|input| Action::Watermark { input, time: DAY }));
        let [newest, live, settled] = ["newest", "live", "settled"].map(|name| output(&plan, name));
        let (mut run, mut model) = (Run::new(&plan).sweeping(rng.bool()), Model::default());
        let (mut rejected, mut arrivals) = (Vec::new(), 0..);
        for transaction in split_into_transactions(rng, &actions) {
            run.transact(transaction);
            for action in transaction {
                match *action {
                    Action::Record { input, operation, ref values } => {
                        rejected.extend(
                            arrivals.next().zip(model.record(input, operation, values).err()),
                        );
                    }
                    Action::Watermark { input, time } => {
                        model.watermarks[input] = model.watermarks[input].max(Some(time));
                    }
                    Action::Clock(_) => {}
                }
            }
            let mut expected = model.joined(kind == "LEFT");
            assert_eq!(sorted_lines(&run.read(newest)), sorted_lines(&model.newest()));
            assert_eq!(run.read(live), expected, "{text}");
            // A row with a NULL in its time or key can never match.
            expected.retain(|row| {
                row[..2].contains(&Value::Null) || time(&row[0]) < model.watermarks[1]
            });
            assert_eq!(run.read(settled), expected, "{text}");
            assert!(run.changes(settled).iter().all(|(op, _)| *op == Op::Insert));
        }
        assert_eq!(run.rejected(), rejected);
        // The input has at most a version of each key, and each join one of those that are left.
        assert!(run.engine.stats().working_rows <= 3 + 2 * 2 * model.newest().len());
        Coverage::completed(!run.read(live).is_empty())
    });
}
