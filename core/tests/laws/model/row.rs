//! A row of the model, with the identity and version by which `KEEP` recognises updates.

use crate::harness::Values;

#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    pub values: Values,
    /// The same for a row and its updates.
    pub id: Values,
    /// Differs after an update, even one that changes no selected column.
    pub version: Values,
}

/// A row that no `KEEP` will read, so its identity does not matter.
pub fn anonymous_row(values: Values) -> Row {
    Row { values, id: Vec::new(), version: Vec::new() }
}
