//! Binds the outputs: bare queries, views, and CCL's elements (its windows and streams) with their
//! keys.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::{EmitPolicy, Keep, Key, Output, Relation};
use tumblehop_windows::retention::Policy;

use super::grouping::is_carried_column;
use super::scope::{BoundRelation, ExtraColumns, Scope};
use super::state::{Binder, CatalogEntry};
use super::wording::pluralised;
use crate::syntax::tree::{self, Definition, Element, Query};

impl Binder<'_> {
    /// `count` is the number in the name of the last such query: `result`, `result2`, …
    pub(super) fn bare_query(&mut self, query: &Query, count: &mut usize) {
        let node = self.query(query).node;
        let name = loop {
            *count += 1;
            let name = if *count == 1 { "result".to_string() } else { format!("result{count}") };
            let outputs = self.bound.plan.outputs.iter().map(|output| output.name.as_str());
            if !outputs.chain(self.derived_names.iter().copied()).any(|taken| taken == name) {
                break name;
            }
        };
        self.add_output(Output { name, node, reported: true }, query.span);
    }

    pub(super) fn derived_element(&mut self, definition: &Definition, query: &Query) {
        let (name, errors_before) = (&definition.name, self.error_count);
        self.element = definition.element;
        self.warn_of_ignored(definition);
        let relation = self.query(query);
        let is_error_free =
            self.error_count == errors_before && relation.extra_columns != ExtraColumns::Unknown;
        let mut relation = self.rename_columns(relation, &definition.renames);
        if let Some(schema) = &definition.schema {
            relation = self.apply_schema(relation, schema, name.span);
        }
        if definition.element != Element::Table {
            let scope = self.scope(relation, &name.text, name.span);
            let keep = self.element_keep(definition, &scope);
            let key = self.replacement_key(
                definition,
                &scope,
                is_error_free && self.error_count == errors_before,
            );
            let from = relation.node;
            if definition.element == Element::Stream {
                relation.node =
                    self.add_with_same_columns(from, Relation::Stream { from }, name.span);
            } else if keep.is_some() || key.is_some() {
                let keep =
                    keep.unwrap_or(Keep { policy: Policy::All, per: Vec::new(), span: name.span });
                let span = keep.span;
                relation.node =
                    self.add_with_same_columns(from, Relation::Retain { from, keep, key }, span);
            }
        }
        if self.error_count > errors_before {
            // A placeholder key keeps the statements that read this one from reporting key errors
            // too.
            self.bound.plan.nodes[relation.node].key =
                Some(Key::declared(relation.node, Vec::new()));
        }
        self.check_new_name(name, 0);
        let is_stream = definition.element == Element::Stream;
        self.tables.push(CatalogEntry {
            name: name.text.clone(),
            relation,
            input: None,
            is_stream,
        });
        let mut shown = self.identity_projection(relation.node, name.span);
        shown.retain(|(name, _)| !is_carried_column(name));
        let mut node = self.project(relation.node, shown, name.span);
        if definition.is_final {
            let emit = Relation::Emit { from: node, policy: EmitPolicy::FINAL };
            node = self.add_with_same_columns(node, emit, name.span);
        }
        let output = Output { name: name.text.clone(), node, reported: definition.is_output };
        self.add_output(output, name.span);
    }

    /// The query's columns take the schema's names and types, by position.
    fn apply_schema(
        &mut self,
        relation: BoundRelation,
        schema: &tree::Schema,
        span: Span,
    ) -> BoundRelation {
        let Some(declared) = self.schema_columns(schema) else { return self.error_relation(span) };
        let (columns, selected) = (self.fields(declared), self.columns(relation.node).len());
        if let Some(lateness) = declared.iter().find_map(|column| column.lateness.as_ref())
            && matches!(schema, tree::Schema::Columns(_))
        {
            self.unsupported(
                "LATENESS outside an input",
                "Declare it on the input's column.",
                lateness.span,
            );
        }
        if columns.len() != selected && relation.extra_columns == ExtraColumns::None {
            let message = format!(
                "The schema has {}, but the query has {selected}.",
                pluralised(columns.len(), "column")
            );
            self.error(Code::Type, span, &message, "Select one value for each column, in order.");
            return self.error_relation(span);
        }
        let items = self.cast_columns(relation.node, &columns, span);
        BoundRelation {
            node: self.project(relation.node, items, span),
            extra_columns: ExtraColumns::None,
        }
    }

    /// The key by which the element must replace rows, or `None` if its rows have that key already.
    pub(super) fn replacement_key(
        &mut self,
        definition: &Definition,
        scope: &Scope,
        is_error_free: bool,
    ) -> Option<Vec<usize>> {
        let written = self.written_key(definition)?;
        let found = self.bound.plan.nodes[scope.node].key.clone();
        if !written.columns.is_empty() {
            let key = self.key_columns(written, scope);
            let is_same = |found: &[usize]| {
                found.len() == key.len() && key.iter().all(|at| found.contains(at))
            };
            let declared = found.as_ref().and_then(Key::declared_columns);
            return if declared.is_some_and(is_same) { None } else { Some(key) };
        }
        let (message, hint) = match found {
            Some(Key { columns, dropped: None, is_implied, .. }) => {
                return if is_implied && !columns.is_empty() { Some(columns) } else { None };
            }
            _ if !is_error_free => return None,
            Some(Key { dropped: Some(name), .. }) => (
                format!("The key can't be deduced, because `{name}` is not selected."),
                "Select it unchanged, or name another key with PRIMARY KEY (…).",
            ),
            None => (
                "The key can't be deduced, because the source has no key and there is no GROUP BY."
                    .into(),
                "Name the key's columns with PRIMARY KEY (…).",
            ),
        };
        self.error(Code::Key, written.span, &message, hint);
        None
    }
}
