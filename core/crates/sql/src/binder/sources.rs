//! What a `FROM` names: tables, views, subqueries and their aliases.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{self as names, Found};

use super::scope::{Reach, Rows, Scope};
use super::{Binder, Table};
use crate::syntax::tree::{Name, Source, SourceKind};

impl Binder<'_> {
    pub(super) fn source(&mut self, source: &Source) -> Scope {
        let mut is_stream = false;
        let mut scope = match &source.kind {
            SourceKind::Named(name) => self.named_source(name, &mut is_stream),
            SourceKind::Query(query) => {
                let rows = self.query(query);
                self.scope(rows, "", source.span)
            }
            SourceKind::Function(name, arguments) => {
                self.table_function(name, arguments, source.span)
            }
            SourceKind::Joined(first, joins) => {
                let mut scope = self.source(first);
                for join in joins {
                    if self.budget > 0 {
                        let right = self.source(&join.right);
                        self.join(&mut scope, right, join);
                    }
                }
                scope
            }
        };
        self.alias_and_keep(&mut scope, source, is_stream);
        scope
    }

    #[inline(never)]
    pub(super) fn named_source(&mut self, name: &Name, is_stream: &mut bool) -> Scope {
        let Some(table) = self.table(name) else {
            return self.unknown_scope(&name.text, name.span);
        };
        let Table { name: declared, rows, .. } = &self.tables[table];
        let (declared, rows) = (declared.clone(), *rows);
        *is_stream = self.tables[table].is_stream;
        self.scope(rows, &declared, name.span)
    }

    pub(super) fn unknown_scope(&mut self, name: &str, span: Span) -> Scope {
        let rows = self.unknown_rows(span);
        self.scope(rows, name, span)
    }

    #[inline(never)]
    fn alias_and_keep(&mut self, scope: &mut Scope, source: &Source, is_stream: bool) {
        if let Some(alias) = &source.alias {
            if let (SourceKind::Named(table), true) = (&source.kind, alias.may_be_table) {
                self.check_table_alias(table, &alias.name);
            }
            scope.rename(&alias.name.text);
            if !alias.columns.is_empty() {
                let rows = self.starred(scope, source.span);
                let rows = self.renamed(rows, &alias.columns);
                *scope = self.scope(rows, &alias.name.text, source.span);
            }
        }
        if let Some(keep) = &source.keep {
            scope.node = self.unnamed_window(scope, keep, is_stream);
        }
    }

    /// The rows of `SELECT * FROM` the scope.
    pub(super) fn starred(&mut self, scope: &Scope, span: Span) -> Rows {
        let columns = scope.columns.iter().filter(|column| column.reach == Reach::Everywhere);
        let items = columns.map(|column| (column.name.clone(), column.expr(span))).collect();
        Rows { node: self.project(scope.node, items, span), open: scope.open(None) }
    }

    /// A position in `tables`, whose later entries hide the earlier ones.
    pub(super) fn find_table(&mut self, name: &Name) -> Found {
        if !self.spend(self.tables.len(), name.span) {
            return Found::None;
        }
        let alike = self.tables.like(&name.text.as_str());
        let exactly = |name: &str| alike.clone().filter(|&at| self.tables[at].name == name).last();
        let tables = alike.clone().map(|at| &self.tables[at]);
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
    pub(super) fn table(&mut self, name: &Name) -> Option<usize> {
        let found = self.find_table(name);
        let is_among =
            |all: &mut dyn Iterator<Item = &str>| names::find(&name.text, all) != Found::None;
        let hint = match found {
            Found::One(position) => return Some(position),
            Found::Several => {
                "Several tables have this name in different letter cases. Match the case of one."
            }
            Found::None if self.is_unreadable(name) => return None,
            Found::None if is_among(&mut self.derived.iter().copied()) => {
                "A view or window can be read only by the statements after it."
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
                if !self.lacks_quotes(Code::UnknownTable, name.span, &known) {
                    self.unknown(Code::UnknownTable, "table", name, &known, hint);
                }
                return None;
            }
        };
        self.unknown(Code::UnknownTable, "table", name, &[], hint);
        None
    }

    fn record_unknown_table(&mut self, name: &Name) {
        let is_same = |other: &String| names::same_ignoring_case(other, &name.text);
        if self.spend(self.bound.unknown_tables.len(), name.span)
            && !self.bound.unknown_tables.iter().any(is_same)
        {
            self.bound.unknown_tables.push(name.text.clone());
        }
    }

    /// Reports a name that one of the tables from position `first` on has already.
    pub(super) fn check_new_name(&mut self, name: &Name, first: usize) {
        self.spend(self.tables.len() - first, name.span);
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
