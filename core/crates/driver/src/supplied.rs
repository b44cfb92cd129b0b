//! Checks a script and reads its data without running it, for a host that translates scripts.

use tumblehop_data::{Operation, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{LoadError, Next, RawBatch};
use tumblehop_sql::{Adapter, Bound};

use super::queue::Queue;
use super::setup::Setup;
use super::{Goal, Inputs, Options, Pipeline, Progress};

/// Takes records as they are written, the text that their spans count in, and their adapter.
type RawVisitor<'v> = dyn FnMut(&RawBatch, &str, Option<&Adapter>) + 'v;

/// A script whose types are settled, with its data still to be read.
pub struct Supplied<'a> {
    setup: Setup<'a>,
    pipeline: Pipeline,
}

impl<'a> Supplied<'a> {
    /// An adapter whose files are missing is no error here: its input is empty.
    pub fn new(script: &str, inputs: Inputs<'a>, options: Options) -> Result<Self> {
        let mut setup = Setup::new(script, inputs, options);
        setup.problems.retain(|problem| problem.code() != Code::Adapter);
        setup.parts.iter_mut().for_each(|part| _ = part.survey.get_or_insert_default());
        setup.check_script()?;
        while setup.survey()? == Progress::Working {}
        setup.bind();
        let pipeline = Pipeline::new(&setup, &Goal::AllOutputs)?;
        Ok(Self { setup, pipeline })
    }

    pub fn bound(&self) -> &Bound {
        &self.setup.bound
    }

    /// The position of an output, by default the last.
    pub fn output(&self, name: Option<&str>) -> Result<usize> {
        self.pipeline.output(name)
    }

    /// Shows `visit` an input's data before it is typed. Call it before [`Supplied::read`].
    /// Each file ends with a piece that has no records. Data that can't rewind is left out.
    pub fn scan(&mut self, input: usize, visit: &mut RawVisitor) -> Result<()> {
        let parts = self.setup.parts.iter_mut();
        for part in parts.filter(|part| part.input == input && part.data.can_rewind()) {
            let mut next = Next::Piece;
            while next == Next::Piece {
                next = part.reader.next(&mut part.data, &part.origin)?;
                if let Some(piece) = part.reader.piece(&part.data, &part.origin) {
                    let text = piece.text().map_or("", |reader| reader.window(&part.data));
                    visit(&piece, text, part.adapter.as_ref());
                }
            }
            part.reader.rewind(&mut part.data);
        }
        Ok(())
    }

    /// Shows `visit` each readable record of an input, in order, the script's `INSERT`s first.
    pub fn read(
        &mut self,
        input: usize,
        visit: &mut dyn FnMut(Operation, Vec<Value>),
    ) -> Result<()> {
        let Self { setup: Setup { parts, bound, .. }, pipeline } = self;
        let (mut queue, columns) = (Queue::new(input), &bound.plan.inputs[input].columns);
        loop {
            match queue.refill(parts, &bound.inserts, pipeline) {
                Ok(Progress::Working) => {}
                Ok(Progress::Done) => return Ok(()),
                Err(LoadError::Error(error)) => return Err(error),
                Ok(Progress::Waiting(_)) | Err(LoadError::NeedsSurvey) => {
                    let message = "This call needs all of an input's data at once.";
                    return Err(Diagnostic::error(Code::Argument, message));
                }
            }
            let records = &queue.loaded.records;
            for (row, &operation) in records.operations.iter().enumerate() {
                let cells = records.columns.iter().zip(columns);
                let values =
                    cells.map(|(cells, field)| pipeline.pool().value(cells[row], field.ty));
                visit(operation, values.collect());
            }
            pipeline.collect_garbage(&mut |_| {});
        }
    }
}
