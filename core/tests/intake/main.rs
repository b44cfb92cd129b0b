//! Data on its way in: the readers, typing, replays and live calls.

mod chopped;
mod live;
mod pasted;
mod replay;
mod round_trip;

use std::collections::VecDeque;

use tumblehop_data::{Batch, Field, Pool};
use tumblehop_diagnostics::Diagnostic;
use tumblehop_driver::{self as run, Answer, Options};
use tumblehop_formats::{Chunks, Data, ReadStatus};

use chopped::chopped;

/// A stream that can be read once, and that goes quiet at each empty chunk.
struct Stream(VecDeque<String>);

impl Chunks for Stream {
    fn read(&mut self, into: &mut Vec<u8>) -> Result<ReadStatus, Diagnostic> {
        let Some(chunk) = self.0.pop_front() else { return Ok(ReadStatus::End) };
        into.extend(chunk.as_bytes());
        Ok(if chunk.is_empty() { ReadStatus::Paused } else { ReadStatus::More })
    }

    fn can_rewind(&self) -> bool {
        false
    }

    fn rewind(&mut self) {
        unreachable!("a stream can't be read twice");
    }
}

fn stream(chunks: &[&str]) -> Data<'static> {
    Data::Chunks(Box::new(Stream(chunks.iter().map(|chunk| chunk.to_string()).collect())))
}

fn text(text: &str) -> Data<'_> {
    Data::Text(text.into())
}

/// Runs a script whose input is `t`.
fn query(script: &str, data: Data) -> Result<Answer, Diagnostic> {
    run::query(script, vec![("t".into(), data)], Options::default(), None)
}

/// Rows as `a b; c d`.
fn shown(columns: &[Field], rows: &Batch, pool: &Pool) -> String {
    let row = |row| {
        let values = rows
            .row(row)
            .zip(columns)
            .map(|(cell, column)| pool.value(cell, column.ty).to_string());
        values.collect::<Vec<_>>().join(" ")
    };
    (0..rows.len()).map(row).collect::<Vec<_>>().join("; ")
}

fn rows(answer: &Answer) -> String {
    shown(&answer.columns, &answer.rows, &answer.pool)
}
