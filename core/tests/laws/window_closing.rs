//! Which rows count in the windows of Spark and ksqlDB, against each engine's rule written out.

use fastrand::Rng;
use tumblehop_data::Value;

use crate::harness::{Run, each_seed, insert, minute, plan, sorted_lines, split_into_transactions};
use crate::scripts::pick;

/// Lengths are in minutes.
struct Rule {
    is_spark: bool,
    size: i64,
    /// `None` for a session, whose gap is the size.
    slide: Option<i64>,
    /// Spark's delay of the watermark, or ksqlDB's grace period.
    delay: i64,
}

struct Group {
    key: i64,
    start: i64,
    end: i64,
    count: i64,
}

impl Rule {
    fn script(&self) -> String {
        let Self { size, delay, .. } = self;
        if self.is_spark {
            let (name, slide) = match self.slide {
                Some(slide) => ("window", format!(", '{slide} minutes'")),
                None => ("session_window", String::new()),
            };
            return format!(
                "CREATE TABLE t (ts TIMESTAMP LATENESS INTERVAL {delay} MINUTES, k BIGINT);
                SELECT k, UNIX_MILLIS({name}.start), COUNT(*) FROM t
                GROUP BY k, {name}(ts, '{size} minutes'{slide})"
            );
        }
        let window = match self.slide {
            Some(slide) => format!("HOPPING (SIZE {size} MINUTES, ADVANCE BY {slide} MINUTES"),
            None => format!("SESSION ({size} MINUTES"),
        };
        format!(
            "CREATE STREAM t (ts TIMESTAMP, k BIGINT) WITH (TIMESTAMP = 'ts');
            SELECT k, WINDOWSTART, COUNT(*) FROM t WINDOW {window}, GRACE PERIOD {delay} MINUTES) GROUP BY k"
        )
    }

    /// The end of a ksqlDB session is inclusive.
    fn is_open(&self, end: i64, newest: i64) -> bool {
        end + i64::from(!self.is_spark && self.slide.is_none()) > newest - self.delay
    }

    /// Returns whether the row counts anywhere.
    fn add(&self, groups: &mut Vec<Group>, key: i64, time: i64, newest: i64) -> bool {
        let Some(slide) = self.slide else { return self.add_to_session(groups, key, time, newest) };
        let starts = (time - self.size + 1..=time).filter(|start| start % slide == 0);
        let open: Vec<i64> =
            starts.filter(|start| self.is_open(start + self.size, newest)).collect();
        for &start in &open {
            match groups.iter_mut().find(|group| (group.key, group.start) == (key, start)) {
                Some(group) => group.count += 1,
                None => groups.push(Group { key, start, end: start + self.size, count: 1 }),
            }
        }
        !open.is_empty()
    }

    fn add_to_session(&self, groups: &mut Vec<Group>, key: i64, time: i64, newest: i64) -> bool {
        let mut merged = Group { key, start: time, end: time + self.size, count: 1 };
        let touches = |other: &Group| {
            let overlaps = other.start <= time + self.size && time <= other.end;
            other.key == key && overlaps && self.is_open(other.end, newest)
        };
        for other in groups.iter().filter(|other| touches(other)) {
            (merged.start, merged.end) = (merged.start.min(other.start), merged.end.max(other.end));
            merged.count += other.count;
        }
        let counts =
            self.is_open(if self.is_spark { time + self.size } else { merged.end }, newest);
        if counts {
            groups.retain(|other| !touches(other));
            groups.push(merged);
        }
        counts
    }
}

fn random_rule(rng: &mut Rng) -> Rule {
    let size = rng.i64(1..5);
    let slide = if rng.bool() { Some(rng.i64(1..=size)) } else { None };
    Rule { is_spark: rng.bool(), size, slide, delay: rng.i64(0..4) }
}

#[test]
fn a_row_counts_where_its_own_engine_would_count_it() {
    each_seed(200, |rng| {
        let rule = random_rule(rng);
        let emit = pick(rng, &["CHANGES", "FINAL", "EVERY INTERVAL '1' SECOND"]);
        let text = format!("{} EMIT {emit}", rule.script());
        let (mut groups, mut actions, mut late, mut newest) =
            (Vec::new(), Vec::new(), Vec::new(), 0);
        for index in 0..30 {
            let (key, time) = (rng.i64(0..2), newest.max(20) + rng.i64(-8..4));
            if !rule.add(&mut groups, key, time, newest) {
                late.push(index);
            }
            newest = newest.max(time);
            actions.push(insert(vec![minute(time), Value::BigInt(key)]));
        }
        let mut run = Run::new(&plan(&text));
        split_into_transactions(rng, &actions).into_iter().for_each(|rows| run.transact(rows));
        run.engine.end().unwrap();
        let row = |it: &Group| [it.key, it.start * 60_000, it.count].map(Value::BigInt).to_vec();
        let expected: Vec<_> = groups.iter().map(row).collect();
        let mut result = run.result();
        result.iter_mut().for_each(|row| row.truncate(3));
        assert_eq!(sorted_lines(&result), sorted_lines(&expected), "{text}");
        let rejected: Vec<_> = run.rejected().into_iter().map(|(index, _)| index).collect();
        assert_eq!(rejected, late, "{text}");
    });
}
