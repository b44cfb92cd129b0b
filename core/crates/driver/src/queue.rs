//! One input's first records, waiting to be fed: the script's `INSERT`s, then each part in turn.

use tumblehop_data::{Marks, Operation, Pool};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Handling, LoadError, Loaded, Loader, Next, RawBatch, SchemaInference};
use tumblehop_sql::Insert;

use crate::loaders::set_time_patterns;
use crate::prepared::Setup;
use crate::source::{Part, Progress};

/// What a [`Queue`] loads records for: a pipeline, or a reader that runs nothing.
pub trait LoadTarget {
    /// An input's loader, and the pool that its cells refer to.
    fn loader_and_pool(&mut self, input: usize) -> (&mut Loader, &mut Pool);

    /// The options that hold for all data, before an adapter adds its own.
    fn handling(&self) -> Handling;

    /// Whether data that can't rewind may go on for ever. Such data resolves types and reports
    /// warnings after every batch, and not only at its end.
    fn accepts_unbounded_data(&self) -> bool {
        false
    }

    /// Adopts the types of a source whose inference finished after loading began.
    fn resolve_schema(&mut self, _input: usize, _survey: &SchemaInference) -> Result<()> {
        Ok(())
    }

    /// Adopts the types that one batch of unbounded data shows, before it is loaded.
    fn resolve_schema_from_batch(&mut self, _input: usize, _piece: &RawBatch) -> Result<()> {
        Ok(())
    }
}

#[derive(Default)]
pub struct Queue {
    pub input: usize,
    /// The piece in hand, and how many of its records have been fed.
    pub loaded: Loaded,
    pub fed: usize,
    /// The position among all parts from which to look for this input's next.
    part: usize,
    /// The records of the parts before that one.
    first_index: usize,
    has_inserted: bool,
    pub is_done: bool,
}

impl Queue {
    pub fn new(input: usize) -> Self {
        Self { input, ..Self::default() }
    }

    pub fn has_records(&self) -> bool {
        self.fed < self.loaded.records.len()
    }

    pub fn mark(&self, marks: &mut Marks) {
        for cells in &self.loaded.records.columns {
            marks.keep(&cells[self.fed.min(cells.len())..]);
        }
    }

    /// Loads the next piece, which may be empty. A part that needs a survey is given one to fill.
    pub fn refill(
        &mut self,
        setup: &mut Setup,
        target: &mut dyn LoadTarget,
    ) -> Result<Progress, LoadError> {
        let is_declared = setup.is_declared(self.input);
        let Setup { parts, bound, program, .. } = setup;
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
        self.part += parts[self.part..].iter().take_while(|part| part.input != self.input).count();
        let Some(part) = parts.get_mut(self.part) else {
            self.is_done = true;
            return Ok(Progress::Done);
        };
        // A live feed has started without this part, which was silent.
        if part.needs_survey() {
            let progress = part.survey_piece(is_declared, &program.options)?;
            if let Some(survey) = part.finished_inference() {
                target.resolve_schema(self.input, survey)?;
            }
            return Ok(progress);
        }
        let next = part.reader.next(&mut part.data, &part.origin)?;
        part.reader.take_warnings(&part.data, &part.origin, &mut self.loaded.warnings);
        let handling = self.handling(part, target);
        let Some(piece) = part.reader.piece(&part.data, &part.origin) else {
            return Ok(Progress::Working);
        };
        // A live feed may never end, so what is odd about it is told as it comes.
        let is_feed = target.accepts_unbounded_data() && !part.data.can_rewind();
        match next {
            Next::Waiting | Next::Paused => return Ok(Progress::Waiting(part.supplied)),
            Next::Piece => {
                if piece.first_index == 0 {
                    set_time_patterns(target.loader_and_pool(self.input).0, part.adapter.as_ref());
                }
                if is_feed {
                    target.resolve_schema_from_batch(self.input, &piece)?;
                }
                let (loader, pool) = target.loader_and_pool(self.input);
                // Resolving the schema may have added columns.
                self.loaded.records.columns.resize(loader.columns().len(), Vec::new());
                let loaded =
                    loader.load(&piece, handling, part.survey.as_ref(), pool, &mut self.loaded);
                if matches!(loaded, Err(LoadError::NeedsSurvey)) {
                    part.survey = Some(SchemaInference::default());
                }
                loaded?;
            }
            Next::End => {
                set_time_patterns(target.loader_and_pool(self.input).0, None);
                self.first_index += part.reader.count();
                self.part += 1;
            }
        }
        if next == Next::End || is_feed {
            let (loader, _) = target.loader_and_pool(self.input);
            loader.accept(&piece, handling, &mut self.loaded.warnings);
        }
        Ok(Progress::Working)
    }

    fn handling(&self, part: &Part, target: &dyn LoadTarget) -> Handling {
        let adapter = part.adapter.as_ref();
        Handling {
            is_adapted: adapter.is_some(),
            safe_operations: adapter.is_some_and(|adapter| adapter.safe_ops),
            skips_deletes: adapter.is_some_and(|adapter| adapter.skip_deletes),
            first_index: self.first_index,
            ..target.handling()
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
