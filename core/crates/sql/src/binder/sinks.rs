//! `INSERT INTO sink SELECT …`. A table that a query writes to is no input. It is an output with the
//! table's name and columns, and the rows of all its `INSERT`s.

use tumblehop_data::{Field, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{Indexed, same_ignoring_case};
use tumblehop_plan::{Keep, NodeId, Output, Relation};
use tumblehop_windows::retention::Policy;

use super::scope::{BoundRelation, ExtraColumns, Scope};
use super::state::{Binder, CatalogEntry};
use super::wording::pluralised;
use crate::syntax::Script;
use crate::syntax::tree::{Column, Definition, Element, Name, SetOperator, Statement};

pub struct Sink<'a> {
    name: &'a Name,
    /// `None` if the script does not declare it. It then has the columns of its first query.
    definition: Option<&'a Definition>,
    /// How many of its `INSERT`s are still to be bound.
    inserts_left: usize,
    branches: Vec<(BoundRelation, Span)>,
}

pub struct Sinks<'a> {
    /// A sink's position here is that of its state too.
    names: Indexed<&'a str>,
    all: Vec<Sink<'a>>,
}

impl<'a> Sinks<'a> {
    pub fn of(script: &'a Script) -> Self {
        let mut sinks = Self { names: Indexed::default(), all: Vec::new() };
        for statement in &script.statements {
            if let Statement::InsertQuery(insert) = statement
                && sinks.find(&insert.sink).is_none()
            {
                sinks.names.push(&insert.sink.text);
                let (name, branches) = (&insert.sink, Vec::new());
                sinks.all.push(Sink { name, definition: None, inserts_left: 0, branches });
            }
        }
        for statement in &script.statements {
            let (name, definition) = match statement {
                Statement::Input(table) if table.element == Element::Table => {
                    (&table.name, Some(&**table))
                }
                Statement::InsertQuery(insert) => (&insert.sink, None),
                Statement::Insert { table, .. } => (table, None),
                _ => continue,
            };
            let Some(position) = sinks.find(name) else { continue };
            let sink = &mut sinks.all[position];
            match definition {
                Some(_) if sink.definition.is_none() => {
                    (sink.name, sink.definition) = (name, definition)
                }
                Some(_) => {}
                None => sink.inserts_left += 1,
            }
        }
        sinks
    }

    pub fn find(&self, name: &Name) -> Option<usize> {
        let mut candidates = self.names.like(&name.text.as_str());
        candidates.find(|&position| same_ignoring_case(self.names[position], &name.text))
    }

    pub fn is_declared_by(&self, table: &Definition) -> bool {
        let definition = self.find(&table.name).and_then(|position| self.all[position].definition);
        definition.is_some_and(|definition| core::ptr::eq(definition, table))
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.all.iter().map(|sink| sink.name.text.as_str())
    }
}

impl<'a> Binder<'a> {
    /// Adds `rows` to a sink, and after its last `INSERT` makes it an output that later queries can read.
    pub(super) fn insert_into_sink(
        &mut self,
        sinks: &mut Sinks<'a>,
        name: &Name,
        columns: &[Name],
        rows: BoundRelation,
        span: Span,
    ) {
        let Some(position) = sinks.find(name) else { return };
        let sink = &mut sinks.all[position];
        let schema = sink.definition.and_then(|definition| definition.schema.as_ref());
        let rows = match schema.and_then(|schema| self.schema_columns(schema)) {
            Some(declared) => self.in_sink_columns(rows, declared, columns, span),
            None => self.rename_columns(rows, columns),
        };
        sink.branches.push((rows, span));
        sink.inserts_left -= 1;
        if sink.inserts_left == 0 {
            self.define_sink(sink);
        }
    }

    /// `rows` go to the `named` columns of the sink, or to all of them. Any other has its default.
    fn in_sink_columns(
        &mut self,
        rows: BoundRelation,
        declared: &[Column],
        named: &[Name],
        span: Span,
    ) -> BoundRelation {
        let fields = &self.fields(declared);
        let errors_before = self.error_count;
        let targets = match named {
            [] => (0..fields.len()).collect(),
            _ => {
                self.distinct_columns(&Scope::new(rows.node, fields, "", ExtraColumns::None), named)
            }
        };
        let selected = self.columns(rows.node).len();
        if self.error_count == errors_before
            && selected != targets.len()
            && rows.extra_columns == ExtraColumns::None
        {
            let expected = pluralised(targets.len(), "column");
            let message = format!("The INSERT fills {expected}, but its query has {selected}.");
            self.error(Code::Type, span, &message, "Select one value for each column, in order.");
        }
        if self.error_count > errors_before || rows.extra_columns == ExtraColumns::Unknown {
            return self.error_relation(span);
        }
        let mut items = Vec::new();
        for (field, column) in fields.iter().zip(declared.iter().filter(|it| it.computed.is_none()))
        {
            let default = self.default_value(column).unwrap_or(Value::Null);
            items.push((field.name.clone(), Expr::literal(default, field.ty, span)));
        }
        let filled: Vec<Field> = targets.iter().map(|&target| fields[target].clone()).collect();
        for (target, item) in targets.into_iter().zip(self.cast_columns(rows.node, &filled, span)) {
            items[target] = item;
        }
        BoundRelation {
            node: self.project(rows.node, items, span),
            extra_columns: ExtraColumns::None,
        }
    }

    fn define_sink(&mut self, sink: &Sink) {
        let mut relation = match sink.branches[..] {
            [(only, _)] => only,
            _ => self.combine(SetOperator::UnionAll, &sink.branches),
        };
        if let Some(definition) = sink.definition {
            self.warn_of_ignored(definition);
            relation.node = self.upserted(relation, definition);
        }
        let Name { text: name, span } = sink.name;
        self.check_new_name(sink.name, 0);
        self.tables.push(CatalogEntry {
            name: name.clone(),
            relation,
            input: None,
            is_stream: false,
        });
        self.add_output(Output { name: name.clone(), node: relation.node, reported: true }, *span);
    }

    /// In a sink with a primary key, a row replaces the one that has its key.
    fn upserted(&mut self, rows: BoundRelation, sink: &Definition) -> NodeId {
        let (from, span) = (rows.node, sink.name.span);
        let scope = self.scope(rows, &sink.name.text, span);
        let Some(key) = self.replacement_key(sink, &scope, true) else { return from };
        let keep = Keep { policy: Policy::All, per: Vec::new(), span };
        self.add_with_same_columns(from, Relation::Retain { from, keep, key: Some(key) }, span)
    }
}
