//! Mutates the cases' scripts as someone does who is typing them. None may panic, and each error
//! must have a span.

use std::panic::{AssertUnwindSafe, catch_unwind};

use tumblehop_diagnostics::Code;
use tumblehop_driver as run;

use crate::case::{self, Case};
use crate::outcome::{inputs, options};

/// Words, and single characters of the rest.
fn tokens(script: &str) -> Vec<&str> {
    let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_' || !byte.is_ascii();
    let runs = script.as_bytes().chunk_by(|a, b| is_word(a) && is_word(b));
    runs.map(|run| str::from_utf8(run).unwrap()).collect()
}

fn damaged(script: &str, donor: &str, random: &mut fastrand::Rng) -> String {
    let (mut own, donor) = (tokens(script), tokens(donor));
    for _ in 0..random.usize(1..3) {
        let (at, from) = (random.usize(..=own.len()), random.usize(..donor.len()));
        let removed = at..own.len().min(at + random.usize(..4));
        match random.u8(..8) {
            0 => own.truncate(at),
            1 | 2 => drop(own.drain(removed)),
            3 | 4 => {
                drop(own.splice(removed, donor[from..].iter().copied().take(random.usize(1..9))))
            }
            // Another word of the same script often leaves it valid, which reaches further.
            _ => {
                let words: Vec<usize> = (0..own.len())
                    .filter(|&at| own[at].starts_with(char::is_alphanumeric))
                    .collect();
                if let (Some(&to), Some(&from)) = (random.choice(&words), random.choice(&words)) {
                    own[to] = own[from];
                }
            }
        }
    }
    own.concat()
}

fn survives(case: &Case) -> bool {
    let Err(error) = run::query(&case.script, inputs(case), options(case), None) else {
        return true;
    };
    let is_placed = error.location().is_some() || error.input().is_some();
    error.code() != Code::Internal && (is_placed || error.code() == Code::Limit)
}

#[test]
fn a_damaged_script_runs_or_gets_an_error_with_a_place() {
    let rounds = std::env::var("ROUNDS").map_or(30, |rounds| rounds.parse().unwrap());
    let (cases, mut random) = (case::all(), fastrand::Rng::with_seed(7));
    let mut failures = Vec::new();
    for case in cases.iter().cycle().take(rounds * cases.len()) {
        let script = damaged(&case.script, &cases[random.usize(..cases.len())].script, &mut random);
        let case = Case { script, ..case.clone() };
        if !catch_unwind(AssertUnwindSafe(|| survives(&case))).unwrap_or(false) {
            failures.push(format!("{}\n{}", case.name, case.script));
        }
    }
    assert!(failures.is_empty(), "{}", failures[..failures.len().min(10)].join("\n\n"));
}
