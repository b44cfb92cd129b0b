//! Maps the fields in the data to the input's columns, and warns of those that do not match.

use alloc::borrow::ToOwned;

use tumblehop_data::Field;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;

use crate::raw_batch::RawBatch;

/// The most fields that are remembered as ignored. Past it there are no more warnings of them.
const MAX_IGNORED: usize = 1000;

/// The purpose of a field with a reserved name.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReservedField {
    Operation,
    Arrival,
}

impl ReservedField {
    /// The role of a field that is no column.
    pub fn from_name(name: &str) -> Option<Self> {
        let is = |reserved: &str| name.eq_ignore_ascii_case(reserved);
        if is("_op") || is("ESP_OPS") {
            Some(Self::Operation)
        } else {
            is("_arrival").then_some(Self::Arrival)
        }
    }
}

/// The mapping for the latest batch's field names. It is cached, since the next batch most likely
/// has the same.
#[derive(Clone, Default)]
pub struct FieldMapping {
    names: Option<Vec<String>>,
    /// For each column, the fields that match it, an exact match first. Sparse rows may spell a
    /// name in several ways.
    pub sources: Vec<Vec<usize>>,
    pub operations: Vec<usize>,
    pub arrivals: Vec<usize>,
    unused: Vec<usize>,
    /// Whether the mapping has changed since it was last checked for warnings.
    is_new: bool,
    /// For each column, whether any data has had it, or a warning has said that none has.
    accounted: Vec<bool>,
    ignored: Vec<String>,
    has_had_data: bool,
}

impl FieldMapping {
    #[inline]
    pub fn update(&mut self, names: &[String], columns: &[Field]) {
        if self.names.as_deref() != Some(names) {
            self.rematch(names, columns);
        }
    }

    /// Call when the columns have changed.
    pub fn invalidate(&mut self) {
        self.names = None;
    }

    /// Has no data warned of for lacking this one of `width` columns.
    pub fn allow_missing(&mut self, column: usize, width: usize) {
        self.accounted.resize(width, false);
        self.accounted[column] = true;
    }

    /// Adds the facts that keep a warning from being given twice.
    pub fn learnt(&self, columns: &[Field], facts: &mut Vec<(&'static str, String)>) {
        let accounted = columns.iter().zip(&self.accounted).filter(|(_, is)| **is);
        facts.extend(accounted.map(|(column, _)| ("accounted for", column.name.clone())));
        facts.extend(self.ignored.iter().map(|name| ("ignored", name.clone())));
        facts.extend(self.has_had_data.then(|| ("has had data", String::new())));
    }

    pub fn recall(&mut self, columns: &[Field], fact: &str, name: &str) {
        match (fact, columns.iter().position(|column| column.name == name)) {
            ("accounted for", Some(column)) => self.allow_missing(column, columns.len()),
            ("ignored", _) if self.ignored.len() < MAX_IGNORED => self.ignored.push(name.into()),
            _ => self.has_had_data |= fact == "has had data",
        }
    }

    /// Has the next data warned of if it lacks a column that the last had.
    pub fn expect_same_fields(&mut self) {
        for (sources, accounted) in self.sources.iter().zip(&mut self.accounted) {
            *accounted &= sources.is_empty();
        }
        self.is_new = true;
    }

    fn rematch(&mut self, names: &[String], columns: &[Field]) {
        names.clone_into(self.names.get_or_insert_default());
        self.sources.resize(columns.len(), Vec::new());
        self.accounted.resize(columns.len(), false);
        let lists = [&mut self.operations, &mut self.arrivals, &mut self.unused];
        self.sources.iter_mut().chain(lists).for_each(Vec::clear);
        let known = names::of(columns);
        for (field, name) in names.iter().enumerate() {
            match (ReservedField::from_name(name), known.find(name).position()) {
                (Some(ReservedField::Operation), _) => self.operations.push(field),
                (Some(ReservedField::Arrival), _) => self.arrivals.push(field),
                (None, Some(column)) if columns[column].name == *name => {
                    self.sources[column].insert(0, field)
                }
                (None, Some(column)) => self.sources[column].push(field),
                (None, None) => self.unused.push(field),
            }
        }
        self.is_new = true;
    }

    /// Warns once of each column that the data lacks and each field that matches no column. Call it
    /// only when the data is committed, since a failed write must leave no trace.
    #[inline]
    pub fn warn_of_mismatches(
        &mut self,
        batch: &RawBatch,
        columns: &[Field],
        checks: MappingChecks,
        warnings: &mut Vec<Diagnostic>,
    ) {
        if self.is_new {
            self.check_mapping(batch, columns, checks, warnings);
        }
    }

    fn check_mapping(
        &mut self,
        batch: &RawBatch,
        columns: &[Field],
        checks: MappingChecks,
        warnings: &mut Vec<Diagnostic>,
    ) {
        let (names, origin) = (self.names.as_deref().unwrap_or_default(), batch.origin);
        let mut warn = |message: String, near: Option<&str>| {
            let warning = Diagnostic::warning(Code::Data, message).in_input(&origin.input);
            warnings.push(match near {
                Some(near) => warning.with_hint(format!("Did you mean {near}?")),
                None => warning,
            });
        };
        let unused = || self.unused.iter().map(|&field| names[field].as_str());
        for ((column, sources), accounted) in
            columns.iter().zip(&self.sources).zip(&mut self.accounted)
        {
            if sources.is_empty() && checks.needs_all && !*accounted {
                let message = format!(
                    "The data of {origin} has no field {}, so that column is NULL.",
                    column.name
                );
                warn(message, names::suggest(&column.name, unused()));
            }
            *accounted |= !sources.is_empty() || checks.needs_all;
        }
        // A declaration may well pick a few columns of a wide file.
        let should_warn = self.has_had_data || checks.is_strict;
        for name in unused() {
            if self.ignored.len() < MAX_IGNORED && !self.ignored.iter().any(|known| known == name) {
                self.ignored.push(name.to_string());
                if should_warn {
                    let message =
                        format!("The field {name} is not a column of {origin}, and is ignored.");
                    warn(
                        message,
                        names::suggest(name, columns.iter().map(|column| column.name.as_str())),
                    );
                }
            }
        }
        self.has_had_data = true;
        self.is_new = !checks.needs_all && self.accounted.contains(&false);
    }
}

/// Which mismatches between fields and columns deserve a warning.
#[derive(Clone, Copy)]
pub struct MappingChecks {
    /// Whether every column should have a field. False for deletes, which need only their key.
    pub needs_all: bool,
    /// Whether an extra field is reported even in the input's first data.
    pub is_strict: bool,
}
