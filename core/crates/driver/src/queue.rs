//! Loads one input's initial records a batch at a time: the script's `INSERT`s, then each source.

use tumblehop_data::{Operation, Pool, PoolMarks};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{
    LoadError, LoadOptions, LoadedBatch, Loader, NextBatch, RawBatch, SchemaInference,
};
use tumblehop_sql::Insert;

use crate::loaders::set_time_patterns;
use crate::prepared::PreparedScript;
use crate::source::{Progress, Source};

/// What an [`InputQueue`] loads records for: a pipeline, or a reader that runs nothing.
pub trait LoadTarget {
    /// An input's loader, and the pool that its cells refer to.
    fn loader_and_pool(&mut self, input: usize) -> (&mut Loader, &mut Pool);

    /// The options that hold for all data, before an adapter adds its own.
    fn load_options(&self) -> LoadOptions;

    /// Whether data that can't rewind may go on for ever. Such data resolves types and reports
    /// warnings after every batch, and not only at its end.
    fn accepts_unbounded_data(&self) -> bool {
        false
    }

    /// Adopts the types of a source whose inference finished after loading began.
    fn resolve_schema(&mut self, _input: usize, _inference: &SchemaInference) -> Result<()> {
        Ok(())
    }

    /// Adopts the types that one batch of unbounded data shows, before it is loaded.
    fn resolve_schema_from_batch(&mut self, _input: usize, _batch: &RawBatch) -> Result<()> {
        Ok(())
    }
}

/// One input's current batch, and its position in the input's sources.
#[derive(Default)]
pub struct InputQueue {
    pub input: usize,
    /// The current batch, and how many of its records have been fed.
    pub loaded: LoadedBatch,
    pub fed: usize,
    /// The index in the script's sources from which to search for this input's next one.
    source: usize,
    /// How many records this input's earlier sources had.
    first_index: usize,
    has_inserted: bool,
    pub is_done: bool,
}

impl InputQueue {
    pub fn new(input: usize) -> Self {
        Self { input, ..Self::default() }
    }

    pub fn has_records(&self) -> bool {
        self.fed < self.loaded.records.len()
    }

    /// Keeps the pool entries of the records that have not been fed.
    pub fn mark(&self, marks: &mut PoolMarks) {
        for cells in &self.loaded.records.columns {
            marks.keep(&cells[self.fed.min(cells.len())..]);
        }
    }

    /// Loads the next batch, which may be empty. On [`LoadError::NeedsInference`] the source is
    /// flagged for inference, and the caller must rewind and start again.
    pub fn refill(
        &mut self,
        prepared: &mut PreparedScript,
        target: &mut dyn LoadTarget,
    ) -> Result<Progress, LoadError> {
        let is_declared = prepared.is_declared(self.input);
        let PreparedScript { sources, bound, program, .. } = prepared;
        let (loader, pool) = target.loader_and_pool(self.input);
        self.fed = 0;
        self.loaded.clear(loader.columns().len());
        if !core::mem::replace(&mut self.has_inserted, true) {
            let input = self.input;
            for insert in bound.inserts.iter().filter(|insert| insert.input == input) {
                self.insert(insert, pool);
            }
            if self.has_records() {
                return Ok(Progress::Working);
            }
        }
        self.source +=
            sources[self.source..].iter().take_while(|source| source.input != self.input).count();
        let Some(source) = sources.get_mut(self.source) else {
            self.is_done = true;
            return Ok(Progress::Done);
        };
        // A live pipeline started while this source was idle, so its inference is still to do.
        if source.needs_inference() {
            let progress = source.infer_next_batch(is_declared, &program.options)?;
            if let Some(inference) = source.finished_inference() {
                target.resolve_schema(self.input, inference)?;
            }
            return Ok(progress);
        }
        source.data.select(target.loader_and_pool(self.input).0.selection());
        let next = source.reader.next(&mut source.data, &source.origin)?;
        source.reader.take_warnings(&source.data, &source.origin, &mut self.loaded.warnings);
        let load_options = self.load_options(source, target);
        let Some(batch) = source.reader.batch(&source.data, &source.origin) else {
            return Ok(Progress::Working);
        };
        // Unbounded data has no end at which to report warnings, so they are reported after each
        // batch.
        let is_unbounded = target.accepts_unbounded_data() && !source.data.can_rewind();
        match next {
            NextBatch::Waiting | NextBatch::Paused => {
                return Ok(Progress::Waiting(source.supplied));
            }
            NextBatch::Ready => {
                if batch.first_index == 0 {
                    let (loader, _) = target.loader_and_pool(self.input);
                    set_time_patterns(loader, source.adapter.as_ref());
                    if self.first_index > 0 && source.adapter.is_none() {
                        loader.expect_same_fields();
                    }
                }
                if is_unbounded {
                    target.resolve_schema_from_batch(self.input, &batch)?;
                }
                let (loader, pool) = target.loader_and_pool(self.input);
                // Resolving the schema may have added columns.
                self.loaded.records.columns.resize(loader.columns().len(), Vec::new());
                let loaded = loader.load(
                    &batch,
                    load_options,
                    source.inference.as_ref(),
                    pool,
                    &mut self.loaded,
                );
                if matches!(loaded, Err(LoadError::NeedsInference)) {
                    source.inference = Some(loader.new_inference());
                }
                loaded?;
            }
            NextBatch::End => {
                set_time_patterns(target.loader_and_pool(self.input).0, None);
                self.first_index += source.reader.count();
                self.source += 1;
            }
        }
        if next == NextBatch::End || is_unbounded {
            let (loader, _) = target.loader_and_pool(self.input);
            loader.commit(&batch, load_options, &mut self.loaded.warnings);
        }
        // This frees the reader's buffers, which would add up over many files.
        if next == NextBatch::End && source.data.can_rewind() {
            source.reader.rewind(&mut source.data);
        }
        Ok(Progress::Working)
    }

    fn load_options(&self, source: &Source, target: &dyn LoadTarget) -> LoadOptions {
        let adapter = source.adapter.as_ref();
        LoadOptions {
            is_from_adapter: adapter.is_some(),
            safe_operations: adapter.is_some_and(|adapter| adapter.safe_ops),
            skips_deletes: adapter.is_some_and(|adapter| adapter.skip_deletes),
            first_index: self.first_index,
            ..target.load_options()
        }
    }

    fn insert(&mut self, insert: &Insert, pool: &mut Pool) {
        let records = &mut self.loaded.records;
        for (cells, values) in records.columns.iter_mut().zip(&insert.columns) {
            cells.extend(values.iter().map(|value| pool.cell(value)));
        }
        let rows = records.columns.first().map_or(0, Vec::len);
        records.indexes.extend(records.len() as u32..rows as u32);
        records.operations.resize(rows, Operation::Insert);
    }
}
