//! One source of an input's initial data, and the inference pass over it.

use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Data, NextBatch, Origin, Reader, SchemaInference};
use tumblehop_sql::Adapter;

use crate::options::LastingOptions;

/// The outcome of one bounded step of work.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    /// There is more to do at once.
    Working,
    /// The supplied input at this position has no data yet. Others may be waited for too.
    Waiting(usize),
    /// All records are fed, but they are not committed and the input is not ended.
    Done,
}

/// How many rows the types are inferred from when data can be read only once.
pub const INFERENCE_ROWS: usize = 10_000;

/// One source of an input's initial data: what the host supplied, or one file of an adapter.
pub struct Source<'a> {
    /// A position in the plan's inputs.
    pub input: usize,
    /// Its position in the host's inputs, or `usize::MAX` for an adapter's file.
    pub supplied: usize,
    pub origin: Origin,
    pub data: Data<'a>,
    pub adapter: Option<Adapter>,
    pub reader: Reader,
    /// Set if the data gets an inference pass before it is loaded.
    pub inference: Option<SchemaInference>,
    pub has_finished_inference: bool,
}

impl Source<'_> {
    pub fn needs_inference(&self) -> bool {
        self.inference.is_some() && !self.has_finished_inference
    }

    /// The inferred schema, once the inference pass is over.
    pub fn finished_inference(&self) -> Option<&SchemaInference> {
        if self.has_finished_inference { self.inference.as_ref() } else { None }
    }

    /// Adds one batch to the inference, and rewinds the data when the pass is over.
    pub fn infer_next_batch(
        &mut self,
        is_declared: bool,
        options: &LastingOptions,
    ) -> Result<Progress> {
        // An error ends the pass, since the data after it is no reliable evidence of types.
        self.try_infer_next_batch(is_declared, options)
            .inspect_err(|_| self.has_finished_inference = true)
    }

    fn try_infer_next_batch(
        &mut self,
        is_declared: bool,
        options: &LastingOptions,
    ) -> Result<Progress> {
        let next = self.reader.next(&mut self.data, &self.origin)?;
        let is_stream = !self.data.can_rewind();
        let most = if is_stream { INFERENCE_ROWS } else { usize::MAX };
        let inference = self.inference.get_or_insert_default();
        let can_stop_early = is_stream && (is_declared || inference.rows > 0);
        // A stream's text stays buffered until it is loaded, so inference stops early if it grows
        // large.
        let held = self.reader.buffered_bytes() as u64;
        let is_full = can_stop_early && held > options.limits.memory_bytes / 4;
        if (next == NextBatch::Waiting && !is_full)
            || (next == NextBatch::Paused && !can_stop_early)
        {
            return Ok(Progress::Waiting(self.supplied));
        }
        if let Some(mut batch) = self.reader.batch(&self.data, &self.origin) {
            batch.rows = batch.rows.min(most - inference.rows);
            inference.add(&batch, !options.reject_bad_rows)?;
        }
        if next != NextBatch::Ready || inference.rows == most || is_full {
            self.has_finished_inference = true;
            self.reader.rewind(&mut self.data);
        }
        Ok(Progress::Working)
    }
}
