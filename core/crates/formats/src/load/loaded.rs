//! What loading produces: typed records, or an error.

use tumblehop_data::{Cell, Records, Rejected};
use tumblehop_diagnostics::prelude::*;

/// Records that are ready for the engine.
#[derive(Clone, Default)]
pub struct LoadedBatch {
    pub records: Records,
    /// Each record's `_arrival`, up to the last batch that had the field.
    pub arrivals: Vec<Cell>,
    /// The rows that could not be read, in order.
    pub rejected: Vec<Rejected>,
    pub warnings: Vec<Diagnostic>,
}

impl LoadedBatch {
    #[inline]
    pub fn clear(&mut self, width: usize) {
        let records = &mut self.records;
        records.columns.resize(width, Vec::new());
        records.columns.iter_mut().for_each(Vec::clear);
        records.operations.clear();
        records.indexes.clear();
        self.arrivals.clear();
        self.rejected.clear();
        self.warnings.clear();
    }
}

pub enum LoadError {
    /// A value is ambiguous until an inference pass has seen all the data.
    NeedsInference,
    Error(Diagnostic),
}

impl LoadError {
    /// The diagnostic, for a caller that has run inference and so expects no `NeedsInference`.
    pub fn into_error(self) -> Diagnostic {
        match self {
            Self::Error(error) => error,
            Self::NeedsInference => {
                Diagnostic::error(Code::Internal, "Schema inference left a value ambiguous.")
            }
        }
    }
}

impl From<Diagnostic> for LoadError {
    fn from(error: Diagnostic) -> Self {
        Self::Error(error)
    }
}
