//! Reports the detected format, columns and record positions of each input's text, for an editor.

use tumblehop_data::{Field, path};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Data, NextBatch, RawBatch, Reader, SchemaInference};
use tumblehop_names as names;

use crate::replay::Replay;

/// What was supplied under one name, or one file of an adapter.
#[derive(Clone, Debug, Default)]
pub struct Description {
    pub input: String,
    pub file: Option<String>,
    /// Such as `CSV` or `JSON Lines`.
    pub format: &'static str,
    pub columns: Vec<Field>,
    /// Where each record is in the text.
    pub records: Vec<Span>,
    /// The index by which the trace and the rejected rows know the first of those.
    pub first_index: usize,
    /// How many of the input's records come from the script's `INSERT`s, before all others.
    pub inserted: usize,
    /// How many records make one step of the trace.
    pub block_size: usize,
    pub error: Option<Diagnostic>,
}

impl Replay<'_> {
    /// Describes each source that is text, even if the script has errors.
    pub fn describe(&mut self) -> Vec<Description> {
        // This infers the types and binds, if it can. The caller gets any error when it feeds.
        let is_bound = self.feed(0).is_ok();
        let mut all: Vec<Description> = Vec::new();
        for position in 0..self.prepared.sources.len() {
            let (mut description, mut inference) =
                (Description::default(), SchemaInference::default());
            let scanned = self.scan(position, &mut |batch| {
                description.format = batch.text().map_or("", |text| text.format());
                description.records.extend((0..batch.rows).filter_map(|row| batch.span(row, None)));
                inference.add(batch, false)
            });
            let (source, bound) = (&self.prepared.sources[position], &self.prepared.bound);
            let is_typed = is_bound || self.prepared.is_declared(source.input);
            let inserts = bound.inserts.iter().filter(|insert| insert.input == source.input);
            let earlier = all.iter().filter(|earlier| earlier.input == source.origin.input);
            all.push(Description {
                input: source.origin.input.clone(),
                file: source.origin.file.clone(),
                columns: if is_typed {
                    let columns = bound.plan.inputs[source.input].columns.iter();
                    columns.filter(|column| !path::has_steps(&column.name)).cloned().collect()
                } else {
                    inference.columns()
                },
                first_index: earlier.map(|earlier| earlier.records.len()).sum(),
                inserted: inserts.map(|insert| insert.columns.first().map_or(0, Vec::len)).sum(),
                block_size: source.adapter.as_ref().map_or(1, |adapter| adapter.block_size),
                error: scanned.err(),
                ..description
            });
        }
        all
    }

    /// The span of a field's value, without its quotes, in the record with this index.
    pub fn cell_span(&mut self, input: &str, mut index: usize, field: &str) -> Option<Span> {
        let mut found = None;
        for position in 0..self.prepared.sources.len() {
            if self.prepared.sources[position].origin.input != input {
                continue;
            }
            let scanned = self.scan(position, &mut |batch| {
                if index < batch.rows {
                    let field =
                        names::find(field, batch.names.iter().map(String::as_str)).position();
                    found = field.and_then(|field| batch.text()?.cell_span(index, field));
                }
                // After the match, this wraps around to an index that no batch has.
                index = index.wrapping_sub(batch.rows);
                Ok(())
            });
            scanned.ok()?;
        }
        found
    }

    /// Calls `visit` with every batch of a source. It has a reader of its own, so the replay's
    /// position does not move.
    fn scan(
        &mut self,
        position: usize,
        visit: &mut dyn FnMut(&RawBatch) -> Result<()>,
    ) -> Result<()> {
        let source = &self.prepared.sources[position];
        let mut reader = Reader::new(self.prepared.dialect(source.input, source.adapter.as_ref()));
        let source = &mut self.prepared.sources[position];
        let mut is_reading = matches!(source.data, Data::Text(_));
        while is_reading {
            is_reading = reader.next(&mut source.data, &source.origin)? == NextBatch::Ready;
            if let Some(batch) = reader.batch(&source.data, &source.origin) {
                visit(&batch)?;
            }
        }
        Ok(())
    }
}
