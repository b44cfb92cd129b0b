//! One input's first records, waiting to be fed: the script's `INSERT`s, then each part in turn.

use tumblehop_data::{Marks, Operation};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Handling, LoadError, Loaded, Next, SchemaInference};
use tumblehop_sql::Insert;

use super::setup::Part;
use super::{Pipeline, Progress};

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
        self.loaded
            .records
            .columns
            .iter()
            .for_each(|cells| marks.keep(&cells[self.fed.min(cells.len())..]));
    }

    /// Loads the next piece, which may be empty. A part that needs a survey is given one to fill.
    pub fn refill(
        &mut self,
        parts: &mut [Part],
        inserts: &[Insert],
        pipeline: &mut Pipeline,
    ) -> Result<Progress, LoadError> {
        self.fed = 0;
        self.loaded.clear(pipeline.plan().inputs[self.input].columns.len());
        if !core::mem::replace(&mut self.has_inserted, true) {
            let input = self.input;
            for insert in inserts.iter().filter(|insert| insert.input == input) {
                self.insert(insert, pipeline);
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
            let progress =
                part.survey_piece(pipeline.is_declared(self.input), pipeline.options())?;
            if let Some(survey) = part.survey.as_ref().filter(|_| part.is_surveyed) {
                pipeline.settle_by(self.input, survey)?;
            }
            return Ok(progress);
        }
        let next = part.reader.next(&mut part.data, &part.origin)?;
        part.reader.take_warnings(&part.data, &part.origin, &mut self.loaded.warnings);
        let handling = self.handling(part, pipeline);
        let Some(piece) = part.reader.piece(&part.data, &part.origin) else {
            return Ok(Progress::Working);
        };
        // A live feed may never end, so what is odd about it is told as it comes.
        let is_feed = pipeline.is_live() && !part.data.can_rewind();
        match next {
            Next::Waiting | Next::Paused => return Ok(Progress::Waiting(part.supplied)),
            Next::Piece => {
                if piece.first_index == 0 {
                    pipeline.read_times_as(self.input, part.adapter.as_ref());
                }
                if is_feed {
                    pipeline.settle_from(self.input, &piece)?;
                }
                let loaded = pipeline.load(
                    self.input,
                    &piece,
                    handling,
                    part.survey.as_ref(),
                    &mut self.loaded,
                );
                if matches!(loaded, Err(LoadError::NeedsSurvey)) {
                    part.survey = Some(SchemaInference::default());
                }
                loaded?;
            }
            Next::End => {
                pipeline.read_times_as(self.input, None);
                self.first_index += part.reader.count();
                self.part += 1;
            }
        }
        if next == Next::End || is_feed {
            pipeline.accept(self.input, &piece, handling, &mut self.loaded);
        }
        Ok(Progress::Working)
    }

    fn handling(&self, part: &Part, pipeline: &Pipeline) -> Handling {
        let adapter = part.adapter.as_ref();
        Handling {
            is_adapted: adapter.is_some(),
            safe_operations: adapter.is_some_and(|adapter| adapter.safe_ops),
            skips_deletes: adapter.is_some_and(|adapter| adapter.skip_deletes),
            first_index: self.first_index,
            ..pipeline.handling()
        }
    }

    fn insert(&mut self, insert: &Insert, pipeline: &mut Pipeline) {
        let (records, pool) = (&mut self.loaded.records, pipeline.pool_mut());
        for (cells, values) in records.columns.iter_mut().zip(&insert.columns) {
            cells.extend(values.iter().map(|value| pool.cell(value)));
        }
        let rows = records.columns.first().map_or(0, Vec::len);
        records.indexes.extend(records.len() as u32..rows as u32);
        records.operations.resize(rows, Operation::Insert);
    }
}
