//! Seeded sample rows: the same recipe always gives the same text.

use std::fmt::Write;

use fastrand::Rng;
use serde::{Deserialize, Serialize};
use tumblehop_data::{Field, Type};
use tumblehop_windows::time::{DAY, HOUR, MILLISECOND, MINUTE, SECOND};

use crate::wording;

pub const MAX_ROWS: u32 = 1_000_000;
const KEYS: [&str; 8] = ["amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "heath"];
/// 2026-03-02 09:00.
const START: i64 = 20_514 * DAY + 9 * HOUR;
/// The mean number of rows in a burst.
const BURST: f64 = 6.0;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Recipe {
    pub rows: u32,
    pub per_minute: f64,
    pub keys: u32,
    /// The percentage of rows that arrive after later ones.
    pub disorder: u32,
    /// The percentage of the time that is quiet, with the rows crowded into the rest.
    pub bursts: u32,
    pub seed: u32,
}

/// CSV with these columns, so that the script goes on working. `key` are those that must not repeat.
pub fn generate(recipe: &Recipe, columns: &[Field], key: &[usize]) -> String {
    let usual = [("at", Type::Timestamp), ("key", Type::Varchar), ("amount", Type::BigInt)];
    let usual = usual.map(|(name, ty)| Field::new(name, ty));
    let columns = if columns.is_empty() { &usual } else { columns };
    let mut random = Rng::with_seed(recipe.seed.into());

    let names: Vec<_> = columns.iter().map(|column| quoted(&column.name)).collect();
    let mut text = names.join(",");
    for (row, time) in times(recipe, &mut random).into_iter().enumerate() {
        for (position, column) in columns.iter().enumerate() {
            text.push(if position == 0 { '\n' } else { ',' });
            let _ = match column.ty {
                Type::Timestamp => text.write_str(&wording::timestamp(time)),
                Type::Date => text.write_str(&wording::date(time)),
                _ if key.contains(&position) => write!(text, "{}", row + 1),
                Type::Boolean => write!(text, "{}", random.bool()),
                Type::BigInt => write!(text, "{}", random.u32(1..100)),
                Type::Double | Type::Decimal { .. } => {
                    write!(text, "{}.{}", random.u32(1..100), random.u32(..10))
                }
                _ => match random.u32(..recipe.keys.max(1)) as usize {
                    key @ ..8 => text.write_str(KEYS[key]),
                    key => write!(text, "{}{}", KEYS[key % 8], key / 8),
                },
            };
        }
    }
    text + "\n"
}

/// The rows' times, in order of arrival.
fn times(recipe: &Recipe, random: &mut Rng) -> Vec<i64> {
    let mean = MINUTE as f64 / recipe.per_minute.clamp(0.001, 1e6);
    let quiet = f64::from(recipe.bursts.min(99)) / 100.0;
    let precision = if mean >= 5.0 * SECOND as f64 { SECOND } else { MILLISECOND };
    let mut now = 0.0;
    let mut rows: Vec<(i64, i64)> = Vec::new();
    for _ in 0..recipe.rows.min(MAX_ROWS) {
        let pause = if random.f64() < 1.0 / BURST { quiet * BURST } else { 0.0 };
        now += mean * (1.0 - quiet + pause) * -(1.0 - random.f64()).ln();
        let delay = mean * (1.0 + 5.0 * random.f64());
        let arrival = if random.u32(..100) < recipe.disorder { now + delay } else { now };
        rows.push((arrival as i64, START + now as i64 / precision * precision));
    }
    rows.sort_unstable();
    rows.into_iter().map(|(_, time)| time).collect()
}

fn quoted(name: &str) -> String {
    if name.contains([',', '"', '\n', ';', '|', '\t']) {
        format!("\"{}\"", name.replace('"', "\"\""))
    } else {
        name.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const STEADY: Recipe =
        Recipe { rows: 2000, per_minute: 10.0, keys: 3, disorder: 0, bursts: 0, seed: 1 };

    fn gaps(recipe: &Recipe) -> Vec<i64> {
        times(recipe, &mut Rng::with_seed(1)).windows(2).map(|pair| pair[1] - pair[0]).collect()
    }

    #[test]
    fn the_seed_decides_the_rows() {
        let text = |seed| generate(&Recipe { seed, ..STEADY }, &[], &[]);
        assert_eq!(text(1), text(1));
        assert_ne!(text(1), text(2));
        assert_eq!(text(1).lines().count(), 2001);
    }

    #[test]
    fn bursts_crowd_rows_and_keep_the_rate() {
        let (steady, bursty) = (gaps(&STEADY), gaps(&Recipe { bursts: 90, ..STEADY }));
        for gaps in [&steady, &bursty] {
            let mean = gaps.iter().sum::<i64>() / gaps.len() as i64;
            assert!((5 * SECOND..7 * SECOND).contains(&mean), "{mean}");
        }
        let close = |gaps: &[i64]| gaps.iter().filter(|&&gap| gap <= SECOND).count();
        assert!(close(&bursty) > 2 * close(&steady));
    }

    #[test]
    fn only_disorder_sends_time_backwards() {
        assert!(gaps(&STEADY).iter().all(|&gap| gap >= 0));
        assert!(gaps(&Recipe { disorder: 20, ..STEADY }).iter().any(|&gap| gap < 0));
    }
}
