//! Random joins on time, each with what its condition means, worked out apart from the planner.

use fastrand::Rng;
use tumblehop_windows::time::MINUTE;

use crate::scripts::{minutes, pick};

/// A join of the relations `l` and `r`, which have the columns `ts`, `k` and `v`.
pub struct Join {
    /// With `{l}` and `{r}` for the relations.
    text: String,
    /// An interval join's.
    pub condition: String,
    pub has_key: bool,
    /// The least and the most that `r.ts - l.ts` can be in a match.
    pub lower: Option<i64>,
    pub upper: Option<i64>,
    /// What an as-of join adds to `l.ts`.
    pub shift: i64,
}

impl Join {
    pub fn from(&self, left: &str, right: &str) -> String {
        self.text.replace("{l}", left).replace("{r}", right)
    }

    /// Those of `l.ts` and `r.ts` in the result, given the inputs'.
    pub fn watermarks(&self, [left, right]: [Option<i64>; 2]) -> [Option<i64>; 2] {
        [
            self.upper.zip(right).map(|(upper, right)| right - upper).min(left),
            self.lower.zip(left).map(|(lower, left)| left + lower).min(right),
        ]
    }
}

/// `r.ts OPERATOR l.ts + length`, spelt in one of the ways that mean it.
fn comparison(rng: &mut Rng, operator: &str, length: i64) -> String {
    let part = rng.i64(-2..3);
    let (ours, theirs) = match rng.u8(..5) {
        0 => (format!("r.ts - {}", minutes(length)), "l.ts".into()),
        1 => (format!("{} + r.ts", minutes(part)), format!("l.ts + {}", minutes(length + part))),
        2 => ("r.ts - l.ts".into(), minutes(length)),
        _ => ("r.ts".into(), format!("l.ts + {}", minutes(length))),
    };
    either_way(rng, &ours, operator, &theirs)
}

fn either_way(rng: &mut Rng, a: &str, operator: &str, b: &str) -> String {
    let swapped = if operator.contains('<') {
        operator.replace('<', ">")
    } else {
        operator.replace('>', "<")
    };
    if rng.bool() { format!("{a} {operator} {b}") } else { format!("{b} {swapped} {a}") }
}

pub fn interval_join(rng: &mut Rng) -> Join {
    let (from, has_key) = (rng.i64(-4..3), rng.u8(..3) > 0);
    let to = from + rng.i64(1..5);
    let (mut terms, mut lower, mut upper) = (Vec::new(), None, None);
    let shape = rng.u8(..8);
    if shape == 0 {
        terms.push(format!("r.ts BETWEEN l.ts + {} AND l.ts - {}", minutes(from), minutes(-to)));
        (lower, upper) = (Some(from * MINUTE), Some(to * MINUTE));
    }
    if matches!(shape, 1..=6) {
        let operator = pick(rng, &[">", ">="]);
        terms.push(comparison(rng, operator, from));
        lower = Some(from * MINUTE + i64::from(operator == ">"));
    }
    if matches!(shape, 2..=7) {
        let operator = pick(rng, &["<", "<="]);
        terms.push(comparison(rng, operator, to));
        upper = Some(to * MINUTE - i64::from(operator == "<"));
    }
    terms.extend(has_key.then(|| "l.k = r.k".to_string()));
    terms.extend((rng.u8(..3) == 0).then(|| "l.v <> r.v".to_string()));
    rng.shuffle(&mut terms);
    let terms = terms.join(" AND ");
    let text = match pick(rng, &[",", "INNER", "LEFT", "LEFT", "RIGHT", "FULL"]) {
        "," => format!("{{l}} l, {{r}} r WHERE {terms}"),
        kind => format!("{{l}} l {kind} JOIN {{r}} r ON {terms}"),
    };
    Join { text, condition: terms, has_key, lower, upper, shift: 0 }
}

pub fn as_of_join(rng: &mut Rng) -> Join {
    let (operator, has_key) = (pick(rng, &[">=", ">=", ">", "<=", "<"]), rng.u8(..3) > 0);
    let shift = pick(rng, &[0, 0, 0, -2, 1]);
    let left = if shift == 0 { "l.ts".into() } else { format!("l.ts + {}", minutes(shift)) };
    let time = either_way(rng, &left, operator, "r.ts");
    let (kind, key) = (pick(rng, &["", "LEFT"]), if has_key { "r.k = l.k" } else { "TRUE" });
    let text = match rng.bool() {
        true => format!("{{l}} l ASOF {kind} JOIN {{r}} r ON {key} AND {time}"),
        false => format!("{{l}} l {kind} ASOF JOIN {{r}} r MATCH_CONDITION ({time}) ON {key}"),
    };
    let (shift, gap) = (shift * MINUTE, i64::from(operator.len() == 1));
    let is_forward = operator.starts_with('<');
    let (lower, upper) = (is_forward.then_some(shift + gap), (!is_forward).then_some(shift - gap));
    Join { text, condition: String::new(), has_key, lower, upper, shift }
}

/// A query with the columns `ts`, `k` and `v`, over two relations with those. Its rows do not depend
/// on the order of theirs.
pub fn random_join(rng: &mut Rng, left: &str, right: &str) -> String {
    if rng.u8(..4) == 0 {
        let condition = interval_join(rng).condition;
        return super::subqueries::random_subquery(rng, left, right, &condition);
    }
    let from = match rng.u8(..5) {
        0..=1 => interval_join(rng).from(left, right),
        2..=3 => {
            let join = as_of_join(rng);
            let key = if join.has_key { "k" } else { "'a'" };
            join.from(left, &format!("(SELECT ts, {key} AS k, MAX(v) AS v FROM {right} GROUP BY 1, 2)"))
        }
        _ => format!(
            "{left} l {} JOIN (SELECT ts, k, v FROM {right} QUALIFY ROW_NUMBER() OVER (PARTITION BY k ORDER BY ts DESC, v) = 1)
             FOR SYSTEM_TIME AS OF l.ts AS r ON l.k = r.k AND r.v <> 3",
            pick(rng, &["", "LEFT"])
        ),
    };
    let time = pick(rng, &["l.ts", "l.ts", "r.ts"]);
    format!("SELECT {time} AS ts, COALESCE(l.k, r.k) AS k, r.v FROM {from}")
}
