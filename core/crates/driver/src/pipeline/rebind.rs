//! Settles the types of a live pipeline's undeclared inputs as their values come.
//!
//! An input that was supplied empty, or a column that has held only NULL, has no type yet. When rows
//! bring one, the script is bound again and a new engine is fed the log of the old one. The log
//! can't grow for ever: once it is full, what has no type is given one.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{BATCH_RECORDS, Loader, SchemaInference};
use tumblehop_names as names;
use tumblehop_plan::Input;
use tumblehop_runtime::Engine;
use tumblehop_sql::{Bound, Undeclared};

use super::state::Pipeline;
use crate::inference_hints;
use crate::loaders::set_inferred_columns;
use crate::source::SETTLING_ROWS;

/// The script, bound to new types, but not yet running.
pub struct Settled {
    undeclared: Vec<Undeclared>,
    bound: Bound,
}

impl Pipeline {
    /// An input's position among the undeclared ones.
    fn among_undeclared(&self, input: usize) -> Option<usize> {
        (input + self.undeclared.len()).checked_sub(self.intakes.len())
    }

    /// Whether an input's first rows have yet to say which columns it has.
    #[inline]
    pub(super) fn is_open(&self, input: usize) -> bool {
        self.log.is_some()
            && self.among_undeclared(input).is_some_and(|position| self.undeclared[position].open)
    }

    /// `None` if the survey settles nothing new.
    pub(super) fn settled_by(
        &self,
        input: usize,
        survey: &SchemaInference,
    ) -> Result<Option<Settled>> {
        let Some(position) = self.among_undeclared(input).filter(|_| self.log.is_some()) else {
            return Ok(None);
        };
        let (mut undeclared, found) = (self.undeclared.clone(), survey.columns());
        let (before, after) = (&self.undeclared[position], &mut undeclared[position]);
        let field = |column: &str| {
            names::find(column, found.iter().map(|field| field.name.as_str())).position()
        };
        if before.open && !found.is_empty() {
            (after.columns, after.open) = (found.clone(), false);
        }
        for column in after.columns.iter_mut().filter(|column| column.ty == Type::Null) {
            column.ty = field(&column.name).map_or(Type::Null, |field| found[field].ty);
        }
        if after.columns == before.columns {
            return Ok(None);
        }
        let could_be_time = |asked: usize, column: &str, has_unit: bool| {
            asked == position
                && field(column)
                    .is_some_and(|field| survey.could_be_time(&found[field].name, has_unit))
        };
        let mut bound = self.program.bind_with_times(&mut undeclared, &could_be_time);
        if before.open && self.program.first_error(&bound.diagnostics).is_err() {
            // The first rows may lack a column that the script names.
            undeclared[position].open = true;
            bound = self.program.bind_with_times(&mut undeclared, &could_be_time);
            if let Some(input) = bound.plan.inputs.get(input) {
                undeclared[position] = fixed(input);
            }
        }
        inference_hints::add(&self.program.text, &mut bound, input, survey);
        self.program.first_error(&bound.diagnostics)?;
        Ok(Some(Settled { undeclared, bound }))
    }

    pub(super) fn loader_for(&self, input: usize, settled: &Settled) -> Loader {
        let mut loader = self.intakes[input].loader.clone();
        set_inferred_columns(&mut loader, &settled.bound, input);
        loader
    }

    /// Whether another input's next piece can be taken without guessing the types of `input`, which
    /// is silent. If not, a warning says that the pipeline waits for it.
    pub(crate) fn can_overtake(&mut self, input: usize) -> bool {
        if !self.is_open(input) || self.has_room_in_log(BATCH_RECORDS) {
            return true;
        }
        let name = &self.plan.inputs[input].name;
        let message = format!(
            "The other inputs have sent thousands of rows, and now wait for the first rows of {name}, which settle its types."
        );
        let warning = Diagnostic::warning(Code::Data, message).in_input(name);
        self.tell(vec![
            warning.with_hint("Declare the input with CREATE TABLE, and nothing waits for it."),
        ]);
        false
    }

    fn has_room_in_log(&self, rows: usize) -> bool {
        self.log.as_ref().is_none_or(|log| log.length + rows <= SETTLING_ROWS)
    }

    /// Puts a new engine in the old one's place, unless that fails.
    pub(super) fn rebuild(&mut self, settled: Settled) -> Result<()> {
        let Settled { undeclared, bound } = settled;
        // With a copy of the pool, every cell that is held anywhere keeps its meaning.
        let locate = |error| self.program.locate(error);
        let mut engine =
            Engine::new(&bound.plan, self.pool().clone(), self.config.clone()).map_err(locate)?;
        if let Some(log) = &self.log {
            log.replay(&mut engine).map_err(locate)?;
        }
        self.engine = engine;
        for input in self.intakes.len() - undeclared.len()..self.intakes.len() {
            set_inferred_columns(&mut self.intakes[input].loader, &bound, input);
        }
        (self.plan, self.undeclared) = (bound.plan, undeclared);
        self.generation += 1;
        self.tell(bound.diagnostics);
        if !self.has_unsettled_types() {
            self.log = None;
        }
        Ok(())
    }

    /// Before `rows` more of an input are logged, gives the log up if they would overfill it.
    pub(super) fn make_room_in_log(&mut self, input: usize, rows: usize) -> Result<()> {
        // Rows without any field have been given the columns that the script names.
        if let Some(position) = self.among_undeclared(input)
            && self.undeclared[position].open
        {
            self.undeclared[position] = fixed(&self.plan.inputs[input]);
        }
        if self.has_room_in_log(rows) {
            return Ok(());
        }
        let first = self.intakes.len() - self.undeclared.len();
        let mut undeclared: Vec<_> = self.plan.inputs[first..].iter().map(fixed).collect();
        let mut warnings = Vec::new();
        for input in 0..undeclared.len() {
            for column in 0..undeclared[input].columns.len() {
                if undeclared[input].columns[column].ty == Type::Null {
                    warnings.push(self.assume_type(&mut undeclared, input, column));
                }
            }
        }
        let bound = self.program.bind(&undeclared);
        let rebuilt = self
            .program
            .first_error(&bound.diagnostics)
            .and_then(|()| self.rebuild(Settled { undeclared, bound }));
        self.log = None;
        self.report.warnings.append(&mut warnings);
        self.guard(rebuilt)
    }

    /// Gives a column the first type, from VARCHAR on, that the script can use it as.
    fn assume_type(
        &self,
        undeclared: &mut [Undeclared],
        input: usize,
        column: usize,
    ) -> Diagnostic {
        for ty in [Type::Varchar, Type::Double, Type::Timestamp, Type::Boolean, Type::Null] {
            undeclared[input].columns[column].ty = ty;
            if self.program.first_error(&self.program.bind(undeclared).diagnostics).is_ok() {
                break;
            }
        }
        let (name, Field { name: column, ty, .. }) =
            (&undeclared[input].name, &undeclared[input].columns[column]);
        let message = format!(
            "The column {column} of input {name} has had no value in the pipeline's first 10,000 rows, and is taken to be {ty}."
        );
        Diagnostic::warning(Code::Data, message)
            .with_hint("Declare the input with CREATE TABLE to choose its types.")
            .in_input(name)
    }
}

/// An undeclared input with just the columns that it was bound to.
fn fixed(input: &Input) -> Undeclared {
    Undeclared { name: input.name.clone(), columns: input.columns.clone(), open: false }
}
