//! Inserts data that may never end into a live pipeline, with a transaction for each batch.
//!
//! The reader lasts from batch to batch, so a CSV's header, a JSON array and a record that is cut
//! between two chunks are read as they are in a file. Other writes may come between the batches.

use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{
    Data, Dialect, LoadError, LoadOptions, LoadedBatch, NextBatch, Origin, RawBatch, Reader,
    SchemaInference, WriteMode,
};

use super::state::Pipeline;
use crate::queue::LoadTarget;
use crate::source::Progress;

pub struct StreamedInsert<'a> {
    input: usize,
    origin: Origin,
    data: Data<'a>,
    reader: Reader,
    has_started: bool,
    /// What the batches with an ambiguous date or number have shown of the data.
    inference: SchemaInference,
    warnings: Vec<Diagnostic>,
    loaded: LoadedBatch,
}

impl StreamedInsert<'_> {
    /// Reads the next batch. After `Working`, pass this to [`Pipeline::insert_batch`].
    pub fn advance(&mut self) -> Result<Progress> {
        let Self { reader, data, origin, .. } = self;
        if !core::mem::replace(&mut self.has_started, true) && !data.can_rewind() {
            // Until its one rewind, a reader keeps all the text of a stream.
            reader.next(data, origin)?;
            reader.rewind(data);
        }
        let next = reader.next(data, origin)?;
        reader.take_warnings(data, origin, &mut self.warnings);
        Ok(match next {
            NextBatch::Waiting | NextBatch::Paused => Progress::Waiting(0),
            NextBatch::End if self.warnings.is_empty() => Progress::Done,
            NextBatch::Ready | NextBatch::End => Progress::Working,
        })
    }
}

impl Pipeline {
    pub fn start_insert<'a>(&self, input: usize, data: Data<'a>) -> StreamedInsert<'a> {
        let columns = self.plan.inputs[input].columns.iter();
        let known = columns.filter(|_| !self.has_unknown_columns(input));
        let columns = known.map(|column| column.name.clone()).collect();
        StreamedInsert {
            input,
            origin: self.inputs[input].origin.clone(),
            data,
            reader: Reader::new(Dialect { columns, ..Dialect::default() }),
            has_started: false,
            inference: self.inputs[input].loader.new_inference(),
            warnings: Vec::new(),
            loaded: LoadedBatch::default(),
        }
    }

    /// Inserts the batch that `insert` has just read, and commits. `now` is as for `write`.
    pub fn insert_batch(&mut self, insert: &mut StreamedInsert, now: i64) -> Result<()> {
        let StreamedInsert { input, origin, data, reader, inference, loaded, .. } = insert;
        let input = *input;
        self.ensure_open().map_err(|error| error.in_input(&origin.input))?;
        self.collect_garbage(&mut |_| {});
        match reader.batch(data, origin).filter(|batch| batch.rows > 0) {
            Some(batch) => self.load_batch(input, &batch, inference, loaded)?,
            None => loaded.clear(0),
        }
        loaded.warnings.append(&mut insert.warnings);
        self.set_wall_time(now)?;
        self.receive(input, loaded, false)?;
        let rows = 0..loaded.records.len();
        self.feed(input, loaded, rows)?;
        self.commit()
    }

    fn load_batch(
        &mut self,
        input: usize,
        batch: &RawBatch,
        inference: &mut SchemaInference,
        out: &mut LoadedBatch,
    ) -> Result<()> {
        self.resolve_schema_from_batch(input, batch)?;
        let options = LoadOptions { mode: WriteMode::Insert, ..self.load_options() };
        let (loader, pool) = self.loader_and_pool(input);
        let mut load = |inference: Option<&SchemaInference>| {
            out.clear(loader.columns().len());
            loader.load(batch, options, inference, pool, out).inspect_err(|_| loader.roll_back())
        };
        let mut loaded = load(None);
        if matches!(loaded, Err(LoadError::NeedsInference)) {
            inference.add(batch, false)?;
            loaded = load(Some(inference));
        }
        loaded.map_err(LoadError::into_error)?;
        loader.commit(batch, options, &mut out.warnings);
        Ok(())
    }
}
