//! What loading produces: typed records, or an error.

use tumblehop_data::{Cell, Records, Rejected};
use tumblehop_diagnostics::prelude::*;

/// Records that are ready for the engine.
#[derive(Clone, Default)]
pub struct Loaded {
    pub records: Records,
    /// Each record's `_arrival`, up to the last piece that had the field.
    pub arrivals: Vec<Cell>,
    /// The rows that could not be read, in order.
    pub bad: Vec<Rejected>,
    pub warnings: Vec<Diagnostic>,
}

impl Loaded {
    #[inline]
    pub fn clear(&mut self, width: usize) {
        let records = &mut self.records;
        records.columns.resize(width, Vec::new());
        records.columns.iter_mut().for_each(Vec::clear);
        records.operations.clear();
        records.indexes.clear();
        self.arrivals.clear();
        self.bad.clear();
        self.warnings.clear();
    }
}

pub enum LoadError {
    /// A value can be read only once all the data has been surveyed.
    NeedsSurvey,
    Error(Diagnostic),
}

impl LoadError {
    /// For data that has had its survey, and so can't need one.
    pub fn into_error(self) -> Diagnostic {
        match self {
            Self::Error(error) => error,
            Self::NeedsSurvey => {
                Diagnostic::error(Code::Internal, "The data was surveyed in vain.")
            }
        }
    }
}

impl From<Diagnostic> for LoadError {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}
