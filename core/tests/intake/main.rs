//! Data on its way in: the readers, typing, replays and live calls.

mod live;
mod pasted;
mod replay;
mod round_trip;

use std::collections::VecDeque;

use tumblehop::data::{Batch, Pool};
use tumblehop::run::{self, Answer, Chunks, Data, Flow, Options};
use tumblehop::{Diagnostic, Field};

/// Bytes in chunks of the given lengths, taken in turn.
struct Chopped {
    bytes: Vec<u8>,
    lengths: Vec<usize>,
    at: usize,
}

impl Chunks for Chopped {
    fn read(&mut self, into: &mut Vec<u8>) -> Result<Flow, Diagnostic> {
        let end = self.bytes.len().min(self.at + self.lengths[self.at % self.lengths.len()]);
        into.extend(&self.bytes[self.at..end]);
        self.at = end;
        Ok(if end == self.bytes.len() { Flow::End } else { Flow::More })
    }

    fn can_rewind(&self) -> bool {
        true
    }

    fn rewind(&mut self) {
        self.at = 0;
    }
}

fn chopped(bytes: &[u8], lengths: &[usize]) -> Data<'static> {
    Data::Chunks(Box::new(Chopped { bytes: bytes.to_vec(), lengths: lengths.to_vec(), at: 0 }))
}

/// A stream that can be read once, and that goes quiet at each empty chunk.
struct Stream(VecDeque<String>);

impl Chunks for Stream {
    fn read(&mut self, into: &mut Vec<u8>) -> Result<Flow, Diagnostic> {
        let Some(chunk) = self.0.pop_front() else { return Ok(Flow::End) };
        into.extend(chunk.as_bytes());
        Ok(if chunk.is_empty() { Flow::Paused } else { Flow::More })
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
