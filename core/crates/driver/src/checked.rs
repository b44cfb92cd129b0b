//! Checks a script and reads its data without running it, for a host that translates scripts.

use tumblehop_data::{Operation, Pool, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Handling, LoadError, Loader, Next, RawBatch};
use tumblehop_sql::{Adapter, Bound};

use crate::loaders::new_loader;
use crate::options::{Inputs, Options};
use crate::prepared::Setup;
use crate::program::find_output;
use crate::queue::{LoadTarget, Queue};
use crate::source::Progress;

/// The size at which the pool is emptied, so that a large input is read in constant memory.
const SWEEP_BYTES: usize = 1 << 20;

/// Takes records as they are written, the text that their spans count in, and their adapter.
type RawVisitor<'v> = dyn FnMut(&RawBatch, &str, Option<&Adapter>) + 'v;

/// A script whose types are settled, with its data still to be read.
pub struct Supplied<'a> {
    setup: Setup<'a>,
}

impl<'a> Supplied<'a> {
    /// An adapter whose files are missing is no error here: its input is empty.
    pub fn new(script: &str, inputs: Inputs<'a>, options: Options) -> Result<Self> {
        let mut setup = Setup::new(script, inputs, options);
        setup.missing_files.clear();
        setup.infer_all_sources();
        setup.check_script()?;
        while setup.survey()? == Progress::Working {}
        setup.bind();
        setup.program.first_error(&setup.diagnostics())?;
        Ok(Self { setup })
    }

    pub fn bound(&self) -> &Bound {
        &self.setup.bound
    }

    /// The position of an output, by default the last.
    pub fn output(&self, name: Option<&str>) -> Result<usize> {
        find_output(&self.bound().plan, name).map_err(|error| self.setup.program.locate(error))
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
        let setup = &mut self.setup;
        let mut target = StandaloneLoader {
            loader: new_loader(&setup.bound, input, setup.is_declared(input)),
            pool: Pool::new(setup.program.options.seed),
            rejects_bad_rows: setup.program.options.reject_bad_rows,
        };
        let mut queue = Queue::new(input);
        loop {
            match queue.refill(setup, &mut target) {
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

    fn handling(&self) -> Handling {
        // `_arrival` is read so that a bad one is the error that it would be in a query.
        Handling {
            reads_arrivals: true,
            rejects_bad_rows: self.rejects_bad_rows,
            ..Handling::default()
        }
    }
}
