//! Reads an input's data as a sequence of raw batches.

use tumblehop_diagnostics::prelude::*;

use crate::data::{Data, NextBatch};
use crate::origin::Origin;
use crate::raw_batch::{BatchStorage, RawBatch};
use crate::text::{Dialect, TextReader};

/// A position in some data. The caller owns the data, and passes it to every call.
#[derive(Default)]
pub struct Reader {
    dialect: Option<Box<Dialect>>,
    text: Option<Box<TextReader>>,
    is_started: bool,
    first_index: usize,
    rows: usize,
    /// How many of the host's warnings this pass has reported.
    host_warnings: usize,
}

impl Reader {
    pub fn new(mut dialect: Dialect) -> Self {
        // A column that is filled from a path has no place in the text.
        dialect.columns.retain(|name| !tumblehop_data::path::has_steps(name));
        Self { dialect: Some(Box::new(dialect)), ..Self::default() }
    }

    #[inline]
    pub fn next(&mut self, data: &mut Data, origin: &Origin) -> Result<NextBatch> {
        self.first_index += core::mem::take(&mut self.rows);
        let next = if let Data::Rows(rows) = data {
            if !core::mem::replace(&mut self.is_started, true) {
                rows.rewind();
            }
            rows.advance().map(|rows| match rows {
                None => (NextBatch::Waiting, 0),
                Some(0) => (NextBatch::End, 0),
                Some(rows) => (NextBatch::Ready, rows),
            })
        } else {
            self.next_of_text(data, origin)
        };
        let (next, rows) = next.map_err(|error| error.in_input(&origin.input))?;
        self.rows = rows;
        Ok(next)
    }

    fn next_of_text(&mut self, data: &mut Data, origin: &Origin) -> Result<(NextBatch, usize)> {
        let text = self.text.get_or_insert_with(|| Box::new(TextReader::new(data)));
        let next = text.next(data, self.dialect.as_deref(), origin)?;
        Ok((next, text.rows()))
    }

    /// The batch that `next` read. At the end it is empty, but still has the field names.
    #[inline]
    pub fn batch<'p>(&'p self, data: &'p Data, origin: &'p Origin) -> Option<RawBatch<'p>> {
        let (names, storage) = match (data, &self.text) {
            (Data::Rows(rows), _) => (rows.names(), BatchStorage::Host(&**rows)),
            (_, Some(reader)) => (reader.names(), BatchStorage::Text(reader, reader.window(data))),
            _ => return None,
        };
        Some(RawBatch { rows: self.rows, first_index: self.first_index, names, origin, storage })
    }

    /// How many records this pass has read.
    pub fn count(&self) -> usize {
        self.first_index + self.rows
    }

    /// Goes back to the first record. Data that can't rewind allows this once.
    pub fn rewind(&mut self, data: &mut Data) {
        (self.is_started, self.first_index, self.rows, self.host_warnings) = (false, 0, 0, 0);
        if let Some(text) = &mut self.text {
            text.rewind(data);
        }
    }

    /// The bytes of text that it holds.
    pub fn buffered_bytes(&self) -> usize {
        self.text.as_ref().map_or(0, |text| text.buffered_bytes())
    }

    /// Appends to `warnings` those that this pass has found since the last call.
    #[inline]
    pub fn take_warnings(&mut self, data: &Data, origin: &Origin, warnings: &mut Vec<Diagnostic>) {
        for warning in data.warnings().iter().skip(self.host_warnings) {
            warnings.push(warning.clone().in_input(&origin.input));
            self.host_warnings += 1;
        }
        if let Some(text) = &mut self.text {
            warnings.append(&mut text.warnings);
        }
    }
}
