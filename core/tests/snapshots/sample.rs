//! The samples of `tests/stored/1-snapshots`, which the fuzzer reads too.
//!
//! A sample is a script, and then a line for each step. In CSV and results, `;` ends a row.
//!
//! ```text
//! > supply t            opens with the undeclared input `t`
//! > clock data          opens with that clock, in place of the manual one
//! > retain 60           opens with `retain`, in seconds
//! > write t id,v;1,2    applies CSV or JSON
//! > advance 5           moves the clock to so many seconds
//! > end
//! > snapshot            here the frozen snapshot was taken
//! > read v0 1 2; 3 4    the rows that an output must have
//! > rejected t 2        how many rows an input must have rejected
//! ```

use tumblehop_diagnostics::Result;
use tumblehop_driver::{Clock, Inputs, LiveOptions, Options, Pipeline};
use tumblehop_formats::{Data, WriteMode};

const SECOND: i64 = 1_000_000;

pub struct Sample<'a> {
    pub script: &'a str,
    live: LiveOptions,
    supplied: Vec<&'a str>,
    /// The steps before the snapshot, and after it.
    pub steps: [Vec<&'a str>; 2],
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_once(' ').unwrap_or((text, ""))
}

impl<'a> Sample<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut parts = text.split("\n> ").map(str::trim);
        let live = LiveOptions { clock: Clock::Manual, ..LiveOptions::default() };
        let script = parts.next().unwrap();
        let (mut sample, mut half) =
            (Self { script, live, supplied: vec![], steps: [vec![], vec![]] }, 0);
        for step in parts {
            match first_word(step) {
                ("supply", input) => sample.supplied.push(input),
                ("clock", "data") => sample.live.clock = Clock::Data,
                ("retain", time) => {
                    sample.live.retain = Some(time.parse::<i64>().unwrap() * SECOND)
                }
                ("snapshot", _) => half = 1,
                _ => sample.steps[half].push(step),
            }
        }
        sample
    }

    pub fn open(&self) -> Result<Pipeline> {
        let empty = |name: &&str| (name.to_string(), Data::Text("[]".into()));
        let inputs: Inputs = self.supplied.iter().map(empty).collect();
        Pipeline::open(self.script, inputs, Options::default(), self.live)
    }

    pub fn restore(&self, snapshot: &[u8], options: Options) -> Result<Pipeline> {
        Pipeline::restore(self.script, Vec::new(), options, self.live, snapshot)
    }
}

/// An output's rows as `a b; c d`.
pub fn read(pipeline: &mut Pipeline, output: usize) -> Result<String> {
    let (rows, columns) = (pipeline.read(output)?, &pipeline.shape(output).unwrap().columns);
    let row = |row| {
        let values =
            rows.row(row).zip(columns).map(|(cell, it)| pipeline.pool().value(cell, it.ty));
        values.map(|value| value.to_string()).collect::<Vec<_>>().join(" ")
    };
    Ok((0..rows.len()).map(row).collect::<Vec<_>>().join("; "))
}

/// For a step that checks something, returns what it found and what it expects.
pub fn take_step<'a>(pipeline: &mut Pipeline, step: &'a str) -> Result<Option<(String, &'a str)>> {
    let (verb, rest) = first_word(step);
    let (name, text) = first_word(rest);
    match verb {
        "write" => {
            let data = &mut Data::Text(text.replace(';', "\n").into());
            pipeline.write(pipeline.input(name)?, WriteMode::Apply, data, 0)?;
        }
        "advance" => pipeline.advance_clock(name.parse::<i64>().unwrap() * SECOND)?,
        "end" => pipeline.end(0)?,
        "read" => return Ok(Some((read(pipeline, pipeline.output(Some(name))?)?, text))),
        "rejected" => {
            let counts = &pipeline.stats().inputs[pipeline.input(name)?].rejected;
            return Ok(Some((counts.iter().map(|it| it.1).sum::<u64>().to_string(), text)));
        }
        _ => panic!("unknown step: {step}"),
    }
    Ok(None)
}
