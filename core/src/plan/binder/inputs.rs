//! Inputs, declared or not: their columns, keys and watermarks.

use super::facts::Key;
use super::scalar::Site;
use super::scope::{Open, Rows, Scope};
use super::{Binder, Table};
use crate::data::{Field, Type, names};
use crate::plan::{Input, Lateness, Output, Relation, TunableKind, Undeclared};
use crate::prelude::*;
use crate::syntax::tree::{self, Column, Definition, Element, ExprKind, Name, Schema};

impl<'a> Binder<'a> {
    pub(super) fn schema(&mut self, name: &'a Name, columns: &'a [Column]) {
        if self.spend(self.schemas.len(), name.span)
            && self.schemas.iter().any(|(other, _)| other.text == name.text)
        {
            let message = format!("The schema `{}` is defined twice.", name.text);
            return self.error(Code::DuplicateName, name.span, &message, "Choose another name.");
        }
        self.schemas.push((name, columns));
    }

    pub(super) fn schema_columns<'t>(&mut self, schema: &'t Schema) -> Option<&'t [Column]>
    where
        'a: 't,
    {
        let name = match schema {
            Schema::Columns(columns) => return Some(columns),
            Schema::Named(name) => name,
        };
        let known: Vec<&str> = self.schemas.iter().map(|(name, _)| name.text.as_str()).collect();
        self.spend(known.len(), name.span);
        let found = names::find(&name.text, known.iter().copied()).position();
        if found.is_none() && !self.is_unreadable(name) {
            self.unknown(
                Code::UnknownTable,
                "schema",
                name,
                &known,
                "Define it with CREATE SCHEMA.",
            );
        }
        found.map(|position| self.schemas[position].1)
    }

    /// The columns that are not computed.
    pub(super) fn fields(&mut self, columns: &[Column]) -> Vec<Field> {
        let mut fields = Vec::new();
        for (position, Column { name, ty, computed, .. }) in columns.iter().enumerate() {
            if !self.fits(position + 1, name.span) || !self.spend(position, name.span) {
                break;
            }
            if columns[..position].iter().any(|other| other.name.text == name.text) {
                let message = format!("There are two columns `{}`.", name.text);
                self.error(Code::DuplicateName, name.span, &message, "Rename one of them.");
                continue;
            }
            if crate::syntax::is_among(&name.text, "_op _arrival") {
                let message =
                    format!("`{}` is a field of every row, and can't be a column.", name.text);
                self.error(Code::Argument, name.span, &message, "Leave it out: it is read anyway.");
            }
            fields.extend(computed.is_none().then(|| Field::new(&name.text, *ty)));
        }
        fields
    }

    pub(super) fn declared_input(&mut self, definition: &'a Definition) {
        let (name, faults) = (&definition.name, self.faults);
        if self.budget == 0 {
            return;
        }
        self.warn_of_ignored(definition);
        self.check_new_name(name, 0);
        let declared = definition.schema.as_ref().and_then(|schema| self.schema_columns(schema));
        let open = if declared.is_some() { Open::No } else { Open::Unknown };
        let (declared, index) = (declared.unwrap_or_default(), self.bound.plan.inputs.len());
        let fields = self.fields(declared);
        let stored = self.add_input(&name.text, fields, open, name.span);
        let rows = self.with_computed(stored, declared, name);
        self.tables[index].rows = rows;

        // Positions count in the stored columns, so that is all that a key or a KEEP can name.
        let (scope, whole) =
            (self.scope(stored, &name.text, name.span), self.scope(rows, &name.text, name.span));
        let keep = self.own_keep(definition, &scope);
        let key = self.input_key(definition, &scope, &whole);
        let lateness = self.lateness(definition, declared, &whole);
        let is_date = |(_, column): &(usize, &Column)| column.is_ccl_date;
        self.date_columns[index] =
            declared.iter().enumerate().filter(is_date).map(|(at, _)| at).collect();

        let is_stream = definition.element == Element::Stream;
        self.tables[index].is_stream = is_stream;
        if !key.is_empty() || self.faults > faults {
            self.facts[stored.node].key = Key::Declared(key.clone());
            self.facts[rows.node] = self.facts_after(stored.node, rows.node);
            self.add_output(
                Output { name: name.text.clone(), node: rows.node, reported: false },
                name.span,
            );
        }
        let input = &mut self.bound.plan.inputs[index];
        (input.key, input.keep, input.lateness, input.is_stream) = (key, keep, lateness, is_stream);
    }

    /// The facts of an input's table, which is its node or a projection of that.
    fn facts_after(&self, stored: usize, table: usize) -> super::Facts {
        if stored == table {
            self.facts[stored].clone()
        } else {
            self.facts_of(&self.bound.plan.nodes[table].relation)
        }
    }

    /// `named` are the columns that earlier rounds found the script to name, by input.
    pub(super) fn undeclared_input(&mut self, undeclared: &Undeclared, named: &[(usize, String)]) {
        let index = self.bound.plan.inputs.len();
        let mut columns = undeclared.columns.clone();
        let own = named.iter().filter(|(input, _)| *input == index);
        columns.extend(own.map(|(_, name)| Field::new(name, Type::Null)));
        let open = if undeclared.open { Open::Input(index) } else { Open::No };
        self.add_input(&undeclared.name, columns, open, Span::default());
    }

    pub(super) fn is_declared(&self, input: usize) -> bool {
        input + self.environment.undeclared.len() < self.bound.plan.inputs.len()
    }

    /// Inputs come first among the tables, so an input has the same position in both.
    fn add_input(&mut self, name: &str, columns: Vec<Field>, open: Open, span: Span) -> Rows {
        let index = self.bound.plan.inputs.len();
        self.bound.plan.inputs.push(Input {
            name: name.to_string(),
            columns: columns.clone(),
            key: Vec::new(),
            is_stream: false,
            keep: None,
            lateness: None,
            span,
        });
        let rows = Rows { node: self.add(Relation::Input(index), columns, span), open };
        self.tables.push(Table {
            name: name.to_string(),
            rows,
            input: Some(index),
            is_stream: false,
        });
        self.date_columns.push(Vec::new());
        rows
    }

    /// The table as queries see it, with each computed column in its place.
    fn with_computed(&mut self, stored: Rows, declared: &[Column], name: &Name) -> Rows {
        if declared.iter().all(|column| column.computed.is_none()) || self.budget == 0 {
            return stored;
        }
        let scope = self.scope(stored, &name.text, name.span);
        let (mut site, mut items) = (Site::new(&scope, "a computed column"), Vec::new());
        for Column { name, ty, computed, .. } in declared {
            let expr = if let Some(computed) = computed {
                let expr = self.scalar(computed, &mut site);
                let expr = if *ty == Type::Null { expr } else { self.cast(expr, *ty) };
                site.aliases.push((&name.text, expr.clone()));
                Some(expr)
            } else {
                scope.find(None, &name.text).ok().map(|column| column.expr(name.span))
            };
            items.extend(expr.map(|expr| (name.text.clone(), expr)));
        }
        Rows { node: self.project(stored.node, items, name.span), ..stored }
    }

    fn input_key(&mut self, definition: &Definition, stored: &Scope, whole: &Scope) -> Vec<usize> {
        let Some(key) = self.written_key(definition) else { return Vec::new() };
        let is_computed = |name: &&Name| {
            stored.find(None, &name.text).is_err() && whole.find(None, &name.text).is_ok()
        };
        if key.columns.is_empty() {
            let message = "An input has no query to deduce its key from.";
            self.error(
                Code::Key,
                key.span,
                message,
                "Name the key's columns with PRIMARY KEY (…).",
            );
        } else if let Some(name) = key.columns.iter().find(is_computed) {
            self.unsupported("A computed column in a key", "", name.span);
            return Vec::new();
        }
        self.key_columns(key, stored)
    }

    fn lateness(
        &mut self,
        definition: &Definition,
        declared: &[Column],
        table: &Scope,
    ) -> Option<Lateness> {
        let mut written: Vec<(&Name, Option<&tree::Expr>)> = Vec::new();
        for column in declared.iter().filter(|column| column.lateness.is_some()) {
            written.push((&column.name, column.lateness.as_ref()));
        }
        for tree::Watermark { column, value } in &definition.watermarks {
            let is_column = |expr: &tree::Expr| {
                expr.as_name()
                    .is_some_and(|name| names::same_ignoring_case(&name.text, &column.text))
            };
            match &*value.kind {
                ExprKind::Operator("-", operands) if is_column(&operands[0]) => {
                    written.push((column, operands.get(1)))
                }
                _ if is_column(value) => written.push((column, None)),
                _ => {
                    let hint = format!(
                        "Write WATERMARK FOR {0} AS {0} - INTERVAL '5' SECOND.",
                        column.text
                    );
                    self.unsupported(
                        "A watermark other than its column less an interval",
                        &hint,
                        value.span,
                    );
                }
            }
        }
        if let Some((second, _)) = written.get(1) {
            self.unsupported(
                "A second watermark on one input",
                "Keep the one that the windows use.",
                second.span,
            );
        }
        let &(name, delay) = written.first()?;
        let interval =
            delay.map_or(Some(0), |delay| self.delay(delay, table, definition.name.span));
        let column = self.column(table, None, name)?;
        if !matches!(column.ty, Type::Timestamp | Type::Null) {
            let message =
                format!("A watermark needs a TIMESTAMP, but `{}` is {}.", column.name, column.ty);
            self.error(Code::Type, name.span, &message, "Declare the column as TIMESTAMP.");
            return None;
        }
        let lineage = self.lineage(table.node, column.position, name.span);
        let is_stored = |&&(node, _): &&(usize, usize)| {
            matches!(self.bound.plan.nodes[node].relation, Relation::Input(_))
        };
        let stored = lineage.iter().find(is_stored).map(|&(_, column)| column);
        if stored.is_none() && column.ty != Type::Null {
            let hint =
                "Declare the field itself as TIMESTAMP: text and epoch numbers are read as one.";
            self.unsupported("A watermark on a computed column", hint, name.span);
        }
        Some(Lateness { column: stored?, interval: interval? })
    }

    fn delay(&mut self, delay: &tree::Expr, table: &Scope, owner: Span) -> Option<i64> {
        let length = self.length(delay, table, "lateness")?;
        self.tunable(TunableKind::Lateness, delay, owner);
        if length < 0 {
            self.error(
                Code::Interval,
                delay.span,
                "The lateness can't be negative.",
                "Use zero or more.",
            );
        }
        Some(length)
    }
}
