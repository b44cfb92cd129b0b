//! Checks a script and reads its data without running it, for a host that translates scripts.

use tumblehop_data::{Operation, Pool, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{LoadError, LoadOptions, Loader, NextBatch, RawBatch};
use tumblehop_plan::physical;
use tumblehop_sql::{Adapter, BoundScript};

use crate::config::engine_config;
use crate::loaders::new_loader;
use crate::options::{Inputs, Options, RunMode};
use crate::prepared::PreparedScript;
use crate::program::find_output;
use crate::queue::{InputQueue, LoadTarget};
use crate::source::Progress;

/// The size at which the pool is emptied, so that a large input is read in constant memory.
const SWEEP_BYTES: usize = 1 << 20;

/// Receives a batch of raw values, the text that its spans refer to, and its adapter.
type RawVisitor<'v> = dyn FnMut(&RawBatch, &str, Option<&Adapter>) + 'v;

/// A script that is bound without errors, with its data still to be read. It has no engine.
pub struct CheckedScript<'a> {
    prepared: PreparedScript<'a>,
}

impl<'a> CheckedScript<'a> {
    /// An adapter whose files are missing is no error here: its input is empty.
    pub fn new(script: &str, inputs: Inputs<'a>, options: Options) -> Result<Self> {
        let mut prepared = PreparedScript::to_translate(script, inputs, options);
        prepared.missing_files.clear();
        prepared.infer_all_sources();
        prepared.check_script()?;
        while prepared.infer_next_batch()? == Progress::Working {}
        prepared.bind();
        prepared.program.first_error(&prepared.diagnostics())?;
        // What is too large to run is too large to translate.
        let config = engine_config(&prepared, &RunMode::AllOutputs)?;
        physical::plan(&prepared.bound.plan, &config.plan_options())
            .map_err(|error| prepared.program.locate(error))?;
        Ok(Self { prepared })
    }

    pub fn bound(&self) -> &BoundScript {
        &self.prepared.bound
    }

    /// The position of an output, by default the last.
    pub fn output(&self, name: Option<&str>) -> Result<usize> {
        find_output(&self.bound().plan, name).map_err(|error| self.prepared.program.locate(error))
    }

    /// Calls `visit` with each raw batch of an input. Call it before [`CheckedScript::read`]. Each
    /// file ends with an empty batch. Data that can't rewind is left out.
    pub fn scan(&mut self, input: usize, visit: &mut RawVisitor) -> Result<()> {
        let sources = self.prepared.sources.iter_mut();
        for source in sources.filter(|source| source.input == input && source.data.can_rewind()) {
            let mut next = NextBatch::Ready;
            while next == NextBatch::Ready {
                next = source.reader.next(&mut source.data, &source.origin)?;
                if let Some(batch) = source.reader.batch(&source.data, &source.origin) {
                    let text = batch.text().map_or("", |reader| reader.window(&source.data));
                    visit(&batch, text, source.adapter.as_ref());
                }
            }
            source.reader.rewind(&mut source.data);
        }
        Ok(())
    }

    /// Calls `visit` with each readable record of an input, in order, the script's `INSERT`s first.
    pub fn read(
        &mut self,
        input: usize,
        visit: &mut dyn FnMut(Operation, Vec<Value>),
    ) -> Result<()> {
        let prepared = &mut self.prepared;
        let mut target = StandaloneLoader {
            loader: new_loader(&prepared.bound, input, prepared.is_declared(input)),
            pool: Pool::new(prepared.program.options.seed),
            rejects_bad_rows: prepared.program.options.reject_bad_rows,
        };
        let mut queue = InputQueue::new(input);
        loop {
            match queue.refill(prepared, &mut target) {
                Ok(Progress::Working) => {}
                Ok(Progress::Done) => return Ok(()),
                Err(LoadError::Error(error)) => return Err(error),
                Ok(Progress::Waiting(_)) | Err(LoadError::NeedsInference) => {
                    let message = "This call needs all of an input's data at once.";
                    return Err(Diagnostic::error(Code::Argument, message));
                }
            }
            let records = &queue.loaded.records;
            for (row, &operation) in records.operations.iter().enumerate() {
                let cells = records.columns.iter().zip(target.loader.columns());
                let values = cells.map(|(cells, field)| target.pool.value(cells[row], field.ty));
                visit(operation, values.collect());
            }
            if target.pool.bytes() > SWEEP_BYTES {
                target.pool.sweep(|_| {});
            }
        }
    }
}

/// Loads one input without an engine behind it.
struct StandaloneLoader {
    loader: Loader,
    pool: Pool,
    rejects_bad_rows: bool,
}

impl LoadTarget for StandaloneLoader {
    fn loader_and_pool(&mut self, _input: usize) -> (&mut Loader, &mut Pool) {
        (&mut self.loader, &mut self.pool)
    }

    fn load_options(&self) -> LoadOptions {
        // `_arrival` is read so that a bad one is the error that it would be in a query.
        LoadOptions {
            reads_arrivals: true,
            rejects_bad_rows: self.rejects_bad_rows,
            ..LoadOptions::default()
        }
    }
}
