//! One source of an input's initial data, and the inference pass over it.

use tumblehop_diagnostics::prelude::*;
use tumblehop_formats::{Data, Next, Origin, Reader, SchemaInference};
use tumblehop_sql::Adapter;

use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Progress {
    Working,
    /// The chunks at this position of the inputs have nothing yet. Others may be waited for too.
    Waiting(usize),
    /// All is fed, but neither committed nor ended.
    Done,
}

/// The rows that settle the types of data that can be read only once.
pub const SETTLING_ROWS: usize = 10_000;

/// Some of an input's first data: what was supplied, or one file of an adapter.
pub struct Part<'a> {
    /// A position in the plan's inputs.
    pub input: usize,
    /// Its position in what the host supplied.
    pub supplied: usize,
    pub origin: Origin,
    pub data: Data<'a>,
    pub adapter: Option<Adapter>,
    pub reader: Reader,
    /// Set for data that is surveyed before it is loaded.
    pub survey: Option<SchemaInference>,
    pub is_surveyed: bool,
}

impl Part<'_> {
    pub fn needs_survey(&self) -> bool {
        self.survey.is_some() && !self.is_surveyed
    }

    /// The inferred schema, once the inference pass is over.
    pub fn finished_inference(&self) -> Option<&SchemaInference> {
        if self.is_surveyed { self.survey.as_ref() } else { None }
    }

    pub fn survey_piece(&mut self, is_declared: bool, options: &Options) -> Result<Progress> {
        // What comes after an error can't be trusted to say anything of the types.
        self.try_survey_piece(is_declared, options).inspect_err(|_| self.is_surveyed = true)
    }

    fn try_survey_piece(&mut self, is_declared: bool, options: &Options) -> Result<Progress> {
        let next = self.reader.next(&mut self.data, &self.origin)?;
        let is_stream = !self.data.can_rewind();
        let most = if is_stream { SETTLING_ROWS } else { usize::MAX };
        let survey = self.survey.get_or_insert_default();
        let makes_do = is_stream && (is_declared || survey.rows > 0);
        // A stream's text is held until it is read again.
        let held = self.reader.buffered_bytes() as u64;
        let is_full = makes_do && held > options.limits.memory_bytes / 4;
        if (next == Next::Waiting && !is_full) || (next == Next::Paused && !makes_do) {
            return Ok(Progress::Waiting(self.supplied));
        }
        if let Some(mut piece) = self.reader.piece(&self.data, &self.origin) {
            piece.rows = piece.rows.min(most - survey.rows);
            survey.add(&piece, !options.reject_bad_rows)?;
        }
        if next != Next::Piece || survey.rows == most || is_full {
            self.is_surveyed = true;
            self.reader.rewind(&mut self.data);
        }
        Ok(Progress::Working)
    }
}
