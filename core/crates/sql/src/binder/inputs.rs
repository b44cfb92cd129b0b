//! Inputs, declared or not: their columns, keys and watermarks.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::quoted;
use tumblehop_names::{self as names};
use tumblehop_plan::{Input, Key, Lateness, NodeId, Output, Relation};

use super::context::ExprContext;
use super::scope::{BoundRelation, ExtraColumns, Scope};
use super::state::{Binder, CatalogEntry};
use crate::syntax::tree::{self, Column, Definition, Element, ExprKind, Name};
use crate::{TunableKind, Undeclared};

impl<'a> Binder<'a> {
    pub(super) fn declared_input(&mut self, definition: &'a Definition) {
        let (name, errors_before) = (&definition.name, self.error_count);
        if self.budget == 0 {
            return;
        }
        self.warn_of_ignored(definition);
        self.check_new_name(name, 0);
        let declared = definition.schema.as_ref().and_then(|schema| self.schema_columns(schema));
        let extra_columns =
            if declared.is_some() { ExtraColumns::None } else { ExtraColumns::Unknown };
        let (declared, index) = (declared.unwrap_or_default(), self.bound.plan.inputs.len());
        let fields = self.fields(declared);
        let computed = self.computed_columns(&fields, declared);
        let stored = self.add_input(&name.text, fields, computed, extra_columns, name.span);
        let scope = self.scope(stored, &name.text, name.span);
        let keep = self.element_keep(definition, &scope);
        let key = self.input_key(definition, &scope);
        let lateness = self.lateness(definition, declared, &scope);
        let is_date = |(_, column): &(usize, &Column)| column.is_ccl_date;
        self.date_columns[index] =
            declared.iter().enumerate().filter(is_date).map(|(at, _)| at).collect();

        // After an error the input counts as keyed, so that its readers report no `key` error too.
        let is_keyed = !key.is_empty() || self.error_count > errors_before;
        if is_keyed {
            // The node was added before its key could be resolved against its columns.
            self.bound.plan.nodes[stored.node].key = Some(Key::declared(stored.node, key.clone()));
        }
        let node = self.in_declared_order(&scope, declared, name.span);
        if is_keyed {
            self.add_output(Output { name: name.text.clone(), node, reported: false }, name.span);
        }
        let is_stream = definition.element == Element::Stream;
        (self.tables[index].relation.node, self.tables[index].is_stream) = (node, is_stream);
        let input = &mut self.bound.plan.inputs[index];
        (input.key, input.keep, input.lateness, input.is_stream) = (key, keep, lateness, is_stream);
    }

    /// `named` are the columns that earlier rounds found the script to name, by input.
    pub(super) fn undeclared_input(&mut self, undeclared: &Undeclared, named: &[(usize, String)]) {
        let index = self.bound.plan.inputs.len();
        let mut columns = undeclared.columns.clone();
        let own = named.iter().filter(|(input, _)| *input == index);
        columns.extend(own.map(|(_, name)| Field::new(name, Type::Null)));
        let extra_columns =
            if undeclared.open { ExtraColumns::OfEmptyInput(index) } else { ExtraColumns::None };
        self.add_input(&undeclared.name, columns, Vec::new(), extra_columns, Span::default());
    }

    /// Inputs come first among the tables, so an input has the same position in both.
    fn add_input(
        &mut self,
        name: &str,
        columns: Vec<Field>,
        computed: Vec<(String, Expr)>,
        extra_columns: ExtraColumns,
        span: Span,
    ) -> BoundRelation {
        let mut all = columns.clone();
        all.extend(computed.iter().map(|(name, expr)| Field::new(name, expr.ty)));
        let index = self.bound.plan.inputs.len();
        self.bound.plan.inputs.push(Input {
            name: name.to_string(),
            columns,
            computed,
            key: Vec::new(),
            is_stream: false,
            keep: None,
            lateness: None,
            span,
        });
        let relation =
            BoundRelation { node: self.add_node(Relation::Input(index), all, span), extra_columns };
        self.tables.push(CatalogEntry {
            name: name.to_string(),
            relation,
            input: Some(index),
            is_stream: false,
        });
        self.date_columns.push(Vec::new());
        relation
    }

    /// Each may read the stored columns, and the computed ones before it.
    fn computed_columns(&mut self, stored: &[Field], declared: &[Column]) -> Vec<(String, Expr)> {
        let scope = Scope::new(0, stored, "", ExtraColumns::None);
        let mut context = ExprContext::new(&scope, "a computed column");
        for Column { name, ty, computed, .. } in declared {
            if let Some(computed) = computed.as_ref().filter(|_| self.budget > 0) {
                let expr = self.scalar(computed, &mut context);
                let expr = if *ty == Type::Null { expr } else { self.cast(expr, *ty) };
                context.aliases.push((&name.text, expr));
            }
        }
        context.aliases.take().into_iter().map(|(name, expr)| (name.to_string(), expr)).collect()
    }

    /// An input's node has its computed columns last, and a query sees each in its place.
    fn in_declared_order(&mut self, input: &Scope, declared: &[Column], span: Span) -> NodeId {
        if declared.iter().all(|column| column.computed.is_none()) || self.budget == 0 {
            return input.node;
        }
        let columns = declared.iter().filter_map(|column| input.find(None, &column.name.text).ok());
        let items = columns.map(|column| (column.name.clone(), column.expr(span))).collect();
        self.project(input.node, items, span)
    }

    fn input_key(&mut self, definition: &Definition, input: &Scope) -> Vec<usize> {
        let Some(key) = self.written_key(definition) else { return Vec::new() };
        if key.columns.is_empty() {
            let message = "An input has no query to deduce its key from.";
            self.error(
                Code::Key,
                key.span,
                message,
                "Name the key's columns with PRIMARY KEY (…).",
            );
        }
        self.key_columns(key, input)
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
                        quoted(&column.text)
                    );
                    self.unsupported(
                        "A watermark other than its column minus an interval",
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
        if let Some(Value::BigInt(_)) = delay.and_then(tree::Expr::as_literal)
            && table.find(None, &name.text).is_ok_and(|column| column.ty == Type::BigInt)
        {
            self.unsupported(
                "A watermark on a number",
                "Declare the column as TIMESTAMP, and give an interval.",
                name.span,
            );
            return None;
        }
        let interval =
            delay.map_or(Some(0), |delay| self.delay(delay, table, definition.name.span));
        let column = self.resolve_column(table, None, name)?;
        if !matches!(column.ty, Type::Timestamp | Type::Null) {
            let message =
                format!("A watermark needs a TIMESTAMP, but `{}` is {}.", column.name, column.ty);
            self.error(Code::Type, name.span, &message, "Declare the column as TIMESTAMP.");
            return None;
        }
        Some(Lateness { column: column.position, interval: interval? })
    }

    fn delay(&mut self, delay: &tree::Expr, table: &Scope, owner: Span) -> Option<i64> {
        let length = self.constant_interval(delay, table, "lateness")?;
        self.record_tunable(TunableKind::Lateness, delay, owner);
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
