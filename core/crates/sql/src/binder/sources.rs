//! What a `FROM` names: tables, views, subqueries and their aliases.

use tumblehop_diagnostics::prelude::*;

use super::scope::{Reach, Rows, Scope};
use super::state::{Binder, Table};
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
}
