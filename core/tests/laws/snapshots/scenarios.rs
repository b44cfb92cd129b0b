//! The random scripts of the other laws, each with options and with actions that suit it.

use fastrand::Rng;
use tumblehop_data::Operation;
use tumblehop_runtime::Config;
use tumblehop_windows::time::{MINUTE, SECOND};

use crate::aggregates::random_aggregate;
use crate::chains::Chain;
use crate::frames::random_frame;
use crate::harness::Action;
use crate::processing_time;
use crate::scripts::{self, minutes, pick, table_function};

pub struct Scenario {
    pub script: String,
    pub config: Config,
    pub actions: Vec<Action>,
}

/// What follows the columns of an input.
fn key_and_watermark(rng: &mut Rng) -> String {
    format!(
        "{} WATERMARK FOR ts AS ts - {} {} {} {}",
        pick(rng, &["", "PRIMARY KEY (id),"]),
        minutes(rng.i64(1..5)),
        pick(rng, &["", "", "", "PER (k)", "PER (k) PARTITIONS 3"]),
        pick(rng, &["", "IDLE INTERVAL '1' SECOND"]),
        pick(rng, &["", "", "ALLOWED LATENESS INTERVAL '2' MINUTE"]),
    )
}

/// Sums that need more than one number, that overflow, or that have terms which are not finite.
const EXTREME_CALLS: [&str; 8] = [
    "SUM(POWER(10e0, v * 40 - 150))",
    "SUM(CASE WHEN v > 3 THEN 1.7e308 ELSE -1.1e308 END)",
    "SUM(CAST(CASE v WHEN 0 THEN 'NaN' WHEN 1 THEN 'Infinity' WHEN 2 THEN '-Infinity' ELSE '0.1' END AS DOUBLE))",
    "STDDEV(v / 7e0)",
    "AVG((v - 4) * 2000000000000000000)",
    "SUM(CAST(CASE WHEN v > 3 THEN '' ELSE '-' END || '99999999999999999999999999999999999999' AS DECIMAL(38, 0)))",
    "STRING_AGG(DISTINCT k, '' ORDER BY k DESC)",
    "MIN(k)",
];

/// One operator, so that it is often in the states that a chain seldom brings about.
fn single_query(rng: &mut Rng) -> String {
    let call = |rng: &mut Rng| match rng.bool() {
        true => random_aggregate(rng),
        false => pick(rng, &EXTREME_CALLS).into(),
    };
    let calls = [call(rng), call(rng)].join(", ");
    let (windows, keys) = table_function(rng, "a");
    match rng.u8(..8) {
        0 => format!("SELECT k, {calls} FROM a GROUP BY k"),
        1..=3 => format!(
            "SELECT window_start, {calls} FROM {windows} GROUP BY window_start, window_end{keys}"
        ),
        4 => format!(
            "SELECT id, {} OVER w, {} OVER w FROM a WINDOW w AS (PARTITION BY k ORDER BY ts {})",
            pick(rng, &["MEDIAN(v)", "COUNT(DISTINCT v)", "MAX(v)", "SUM(v / 3e0)", "MODE(v)"]),
            pick(rng, &["NTH_VALUE(v, 2)", "FIRST_VALUE(v) IGNORE NULLS", "COUNT(*)"]),
            pick(
                rng,
                &[
                    "",
                    "ROWS UNBOUNDED PRECEDING",
                    "ROWS BETWEEN UNBOUNDED PRECEDING AND 2 PRECEDING"
                ]
            ),
        ),
        5 => format!(
            "SELECT id, v FROM a WHERE {} EXISTS (SELECT 1 FROM b WHERE b.k = a.k {})",
            pick(rng, &["", "NOT", "v = 1 OR"]),
            pick(
                rng,
                &["", "AND b.v > a.v", "AND b.ts BETWEEN a.ts - INTERVAL '2' MINUTE AND a.ts"]
            ),
        ),
        _ => random_frame(rng, "a"),
    }
}

impl Scenario {
    pub fn random(rng: &mut Rng) -> Self {
        let mut actions = scripts::actions(rng);
        let inputs = [key_and_watermark(rng), key_and_watermark(rng)];
        let script = match rng.u8(..10) {
            0..=2 => {
                pick(rng, &["", "", "SET semantics = 'flink';"]).to_string()
                    + &scripts::script(rng).text
            }
            3 => Chain::random(rng).script(&inputs, rng.bool()),
            4 | 5 => Chain::with_every_operator(rng).script(&inputs, rng.bool()),
            6 => {
                let script;
                (script, actions) = processing_time::random_script_and_actions(rng);
                script
            }
            _ => {
                let tables = Chain { views: Vec::new() }.script(&inputs, false);
                format!("{tables} {} {}", single_query(rng), pick(rng, &["", "", "EMIT FINAL"]))
            }
        };
        if !script.contains("PRIMARY KEY") {
            // Most other operations would only be rejected.
            for action in &mut actions {
                if let Action::Record { operation, .. } = action {
                    *operation = Operation::Insert;
                }
            }
        }
        let config = Config {
            store: rng.u8(..4) > 0,
            report_changes: true,
            retain: (rng.u8(..3) == 0).then(|| rng.i64(0..4) * MINUTE),
            idle: (rng.u8(..8) == 0).then_some(SECOND),
            ..Config::default()
        };
        Self { script, config, actions }
    }
}
