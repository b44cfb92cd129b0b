//! Tests of input data: the readers, type inference, replays and live writes.

mod chunked;
mod live;
mod named_formats;
mod pasted;
mod replay;
mod round_trip;
mod several_files;

use std::collections::VecDeque;

use tumblehop_data::{Batch, Field, Pool};
use tumblehop_diagnostics::Diagnostic;
use tumblehop_driver::{self as driver, Options, QueryResult};
use tumblehop_formats::{Chunks, Data, ReadStatus};

use chunked::chunked;

/// A stream that can be read once, and that reports being idle at each empty chunk.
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
fn query(script: &str, data: Data) -> Result<QueryResult, Diagnostic> {
    driver::query(script, vec![("t".into(), data)], Options::default(), None)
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

fn rows(answer: &QueryResult) -> String {
    shown(&answer.columns, &answer.rows, &answer.pool)
}
