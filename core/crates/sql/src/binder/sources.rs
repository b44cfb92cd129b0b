//! Binds what a `FROM` names: tables, views, subqueries, joins and their aliases.

use tumblehop_diagnostics::prelude::*;

use super::scope::{BoundRelation, Scope, Visibility};
use super::state::{Binder, CatalogEntry};
use crate::syntax::tree::{Name, Source, SourceKind};

impl Binder<'_> {
    pub(super) fn source(&mut self, source: &Source) -> Scope {
        if let Some(time) = &source.system_time {
            let hint = "Put it after the right side of a JOIN, with a time of the left side.";
            self.unsupported("FOR SYSTEM_TIME AS OF outside a temporal join", hint, time.span);
        }
        self.current_source(source)
    }

    /// Leaves a `FOR SYSTEM_TIME AS OF` to the caller.
    fn current_source(&mut self, source: &Source) -> Scope {
        if let Some(scope) = self.lone_unnest(source) {
            return scope;
        }
        let mut is_stream = false;
        let mut scope = match &source.kind {
            SourceKind::Named(name) => self.named_source(name, &mut is_stream),
            SourceKind::Query(query) => {
                let relation = self.query(query);
                self.scope(relation, "", source.span)
            }
            SourceKind::Function(name, arguments) => {
                self.table_function(name, arguments, source.span)
            }
            SourceKind::Joined(first, joins) => {
                let mut scope = self.source(first);
                for join in joins {
                    if self.budget > 0 && !self.join_unnest(&mut scope, join) {
                        if join.right.is_lateral {
                            self.enter_subquery(&scope, join.span);
                        }
                        let right = self.current_source(&join.right);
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
        let Some(table) = self.resolve_table(name) else {
            return self.error_scope(&name.text, name.span);
        };
        let CatalogEntry { name: declared, relation, .. } = &self.tables[table];
        let (declared, relation) = (declared.clone(), *relation);
        *is_stream = self.tables[table].is_stream;
        self.scope(relation, &declared, name.span)
    }

    pub(super) fn error_scope(&mut self, name: &str, span: Span) -> Scope {
        let relation = self.error_relation(span);
        self.scope(relation, name, span)
    }

    #[inline(never)]
    fn alias_and_keep(&mut self, scope: &mut Scope, source: &Source, is_stream: bool) {
        if let Some(alias) = &source.alias {
            if let (SourceKind::Named(table), true) = (&source.kind, alias.may_be_table) {
                self.check_table_alias(table, &alias.name);
            }
            scope.rename(&alias.name.text);
            if !alias.columns.is_empty() {
                let relation = self.select_star(scope, source.span);
                let relation = self.rename_columns(relation, &alias.columns);
                *scope = self.scope(relation, &alias.name.text, source.span);
            } else {
                Self::name_series_by_alias(scope, source);
            }
        }
        if let Some(keep) = &source.keep {
            scope.node = self.keep_in_from(scope, keep, is_stream);
        }
    }

    /// The rows of `SELECT * FROM` the scope.
    pub(super) fn select_star(&mut self, scope: &Scope, span: Span) -> BoundRelation {
        let columns =
            scope.columns.iter().filter(|column| column.visibility == Visibility::Visible);
        let items = columns.map(|column| (column.name.clone(), column.expr(span))).collect();
        BoundRelation {
            node: self.project(scope.node, items, span),
            extra_columns: scope.extra_columns(None),
        }
    }
}
