//! What was found in each input's text, and where: for an editor to show and to edit.

use tumblehop_data::Field;
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Data, Next, RawBatch, Reader, SchemaInference};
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
    /// The records in a step of the trace.
    pub block_size: usize,
    pub error: Option<Diagnostic>,
}

impl Replay<'_> {
    /// Describes the data that is text, whether the script is sound or not.
    pub fn describe(&mut self) -> Vec<Description> {
        // An error is the caller's to see when it feeds. Here the types are settled if they can be.
        let is_bound = self.feed(0).is_ok();
        let mut all: Vec<Description> = Vec::new();
        for position in 0..self.setup.parts.len() {
            let (mut description, mut survey) =
                (Description::default(), SchemaInference::default());
            let scanned = self.scan(position, &mut |piece| {
                description.format = piece.text().map_or("", |text| text.format());
                description.records.extend((0..piece.rows).filter_map(|row| piece.span(row, None)));
                survey.add(piece, false)
            });
            let (part, bound) = (&self.setup.parts[position], &self.setup.bound);
            let is_typed = is_bound || self.setup.is_declared(part.input);
            let inserts = bound.inserts.iter().filter(|insert| insert.input == part.input);
            let earlier = all.iter().filter(|earlier| earlier.input == part.origin.input);
            all.push(Description {
                input: part.origin.input.clone(),
                file: part.origin.file.clone(),
                columns: if is_typed {
                    bound.plan.inputs[part.input].columns.clone()
                } else {
                    survey.columns()
                },
                first_index: earlier.map(|earlier| earlier.records.len()).sum(),
                inserted: inserts.map(|insert| insert.columns.first().map_or(0, Vec::len)).sum(),
                block_size: part.adapter.as_ref().map_or(1, |adapter| adapter.block_size),
                error: scanned.err(),
                ..description
            });
        }
        all
    }

    /// Where the record with this index has a field's value, inside any quotes.
    pub fn cell_span(&mut self, input: &str, mut index: usize, field: &str) -> Option<Span> {
        let mut found = None;
        for position in 0..self.setup.parts.len() {
            if self.setup.parts[position].origin.input != input {
                continue;
            }
            let scanned = self.scan(position, &mut |piece| {
                if index < piece.rows {
                    let field =
                        names::find(field, piece.names.iter().map(String::as_str)).position();
                    found = field.and_then(|field| piece.text()?.cell_span(index, field));
                }
                // Once it is found, this wraps round to an index that no piece has.
                index = index.wrapping_sub(piece.rows);
                Ok(())
            });
            scanned.ok()?;
        }
        found
    }

    /// Shows `visit` every piece of a part, in a pass that leaves the replay where it is.
    fn scan(
        &mut self,
        position: usize,
        visit: &mut dyn FnMut(&RawBatch) -> Result<()>,
    ) -> Result<()> {
        let part = &self.setup.parts[position];
        let mut reader = Reader::new(self.setup.dialect(part.input, part.adapter.as_ref()));
        let part = &mut self.setup.parts[position];
        let mut is_reading = matches!(part.data, Data::Text(_));
        while is_reading {
            is_reading = reader.next(&mut part.data, &part.origin)? == Next::Piece;
            if let Some(piece) = reader.piece(&part.data, &part.origin) {
                visit(&piece)?;
            }
        }
        Ok(())
    }
}
