//! Resolves the names of tables, views and common table expressions.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{self as names, Found};

use super::state::Binder;
use crate::syntax::tree::Name;

impl Binder<'_> {
    /// A position in `tables`, whose later entries hide the earlier ones.
    pub(super) fn find_table(&mut self, name: &Name) -> Found {
        if !self.charge(self.tables.len(), name.span) {
            return Found::None;
        }
        let candidates = self.tables.like(&name.text.as_str());
        let exactly =
            |name: &str| candidates.clone().filter(|&at| self.tables[at].name == name).last();
        let tables = candidates.clone().map(|at| &self.tables[at]);
        let mut loose = tables.filter(|table| names::same_ignoring_case(&table.name, &name.text));
        match (exactly(&name.text), loose.next()) {
            (Some(position), _) => Found::One(position),
            (None, Some(first)) if loose.all(|other| other.name == first.name) => {
                exactly(&first.name).map_or(Found::None, Found::One)
            }
            (None, Some(_)) => Found::Several,
            (None, None) => Found::None,
        }
    }

    /// As [`Self::find_table`], but a name that means no one table is an error.
    pub(super) fn resolve_table(&mut self, name: &Name) -> Option<usize> {
        let found = self.find_table(name);
        let is_among =
            |all: &mut dyn Iterator<Item = &str>| names::find(&name.text, all) != Found::None;
        let hint = match found {
            Found::One(position) => return Some(position),
            Found::Several => {
                "Several tables have this name in different letter cases. Match the case of one."
            }
            Found::None if self.is_unparsed_name(name) => return None,
            Found::None if is_among(&mut self.derived_names.iter().copied()) => {
                "A view or window can be read only by the statements after it, and a sink after its last INSERT."
            }
            Found::None
                if is_among(&mut self.schemas.iter().map(|(name, _)| name.text.as_str())) =>
            {
                "That is a schema. Declare an input window or stream with it."
            }
            Found::None => {
                self.record_unknown_table(name);
                let known: Vec<String> =
                    self.tables.iter().map(|table| table.name.clone()).collect();
                let known: Vec<&str> = known.iter().map(String::as_str).collect();
                let hint = "Supply rows under this name, or declare it with CREATE TABLE.";
                if !self.report_missing_quotes(Code::UnknownTable, name.span, &known) {
                    self.report_unknown_name(Code::UnknownTable, "table", name, &known, hint);
                }
                return None;
            }
        };
        self.report_unknown_name(Code::UnknownTable, "table", name, &[], hint);
        None
    }

    fn record_unknown_table(&mut self, name: &Name) {
        let is_same = |other: &String| names::same_ignoring_case(other, &name.text);
        if self.charge(self.bound.unknown_tables.len(), name.span)
            && !self.bound.unknown_tables.iter().any(is_same)
        {
            self.bound.unknown_tables.push(name.text.clone());
        }
    }

    /// Reports a name that one of the tables from position `first` on has already.
    #[inline(never)]
    pub(super) fn check_new_name(&mut self, name: &Name, first: usize) {
        self.charge(self.tables.len() - first, name.span);
        let is_it = |&at: &usize| at >= first && self.tables[at].name == name.text;
        let Some(position) = self.tables.like(&name.text.as_str()).find(is_it) else { return };
        let hint = if self.tables[position].input.is_some() {
            "An input has that name. Choose another."
        } else {
            "Choose another name."
        };
        self.error(
            Code::DuplicateName,
            name.span,
            &format!("`{}` is defined twice.", name.text),
            hint,
        );
    }
}
