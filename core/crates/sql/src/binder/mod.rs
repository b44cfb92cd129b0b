//! Resolves a script's names, checks its types and builds its logical plan.
//!
//! Binding never stops at an error. An invalid expression becomes a NULL, which fits any type, and
//! an invalid table becomes one that has every column, so each mistake is reported once.
//!
//! The plan follows the script literally. Pushdown and fusion are left to later passes.
//!
//! Most files add methods to the `Binder` of `state`. They call each other in a circle only where
//! the grammar recurses: among those for queries and among those for expressions.

mod adapters;
mod aggregates;
mod aliases;
mod catalog;
mod coercion;
mod columns;
mod constants;
mod context;
mod current_time;
mod definitions;
mod elements;
mod functions;
mod grouping;
mod inputs;
mod insert;
mod joins;
mod keep;
mod lengths;
mod literals;
mod minutes;
mod over;
mod query;
mod scalar;
mod scope;
mod select;
mod set_operations;
mod settings;
mod signature;
mod sinks;
mod sources;
mod state;
mod subqueries;
mod table_function;
mod unknown_names;
mod wall_times;
mod watermarks;
mod windows;
mod wording;

use tumblehop_diagnostics::prelude::*;

use crate::syntax::Script;
use crate::syntax::tree::{Element, InsertQuery, Statement};
use crate::{BoundScript, Environment};
use settings::Settings;
use sinks::Sinks;
use state::{Binder, WORK_BUDGET};

/// Checks a script, whose text is `text`, and plans it. The tree may be one with syntax errors.
pub fn bind(script: &Script, text: &str, environment: &Environment) -> BoundScript {
    // An input that was supplied without rows has whichever columns the script names. Those are
    // known only after binding, so the script is bound again until it names no new one.
    let (mut named, mut budget) = (Vec::new(), WORK_BUDGET);
    loop {
        let mut binder = Binder::new(text, environment, budget);
        binder.bind_statements(script, &named);
        if binder.missing_columns.is_empty() || binder.budget == 0 {
            return binder.finish();
        }
        named.append(&mut binder.missing_columns);
        budget = binder.budget.saturating_sub(text.len()).max(1);
    }
}

/// The names of the inputs that the script declares, in order.
pub fn declared_inputs(script: &Script) -> Vec<String> {
    let sinks = Sinks::of(script);
    let names = script.statements.iter().filter_map(|statement| match statement {
        Statement::Input(definition) if !sinks.is_declared_by(definition) => Some(&definition.name),
        Statement::Unparsed { names, is_input: true } => names.first(),
        _ => None,
    });
    names.map(|name| name.text.clone()).collect()
}

impl<'a> Binder<'a> {
    /// Settings, schemas and inputs apply to the whole script, so they are bound first. The other
    /// statements follow in order. `named` holds the missing columns that earlier rounds found.
    fn bind_statements(&mut self, script: &'a Script, named: &[(usize, String)]) {
        self.settings = Settings::read(script, &mut |error| self.report(error));
        for statement in &script.statements {
            match statement {
                Statement::Schema { name, columns } => self.schema(name, columns),
                Statement::Derived(definition, _) => self.derived_names.push(&definition.name.text),
                Statement::Unparsed { names, .. } => {
                    self.unparsed_names.extend(names.iter().map(|name| name.text.as_str()));
                }
                _ => {}
            }
        }
        let mut sinks = Sinks::of(script);
        self.derived_names.extend(sinks.names());
        for statement in &script.statements {
            if let Statement::Input(definition) = statement
                && !sinks.is_declared_by(definition)
            {
                self.declared_input(definition);
                self.column_defaults(definition);
            }
        }
        for undeclared in &self.environment.undeclared {
            self.undeclared_input(undeclared, named);
        }
        let mut results = 0;
        for statement in &script.statements {
            self.element = Element::Table;
            match statement {
                _ if self.budget == 0 => return,
                Statement::Derived(definition, query) => self.derived_element(definition, query),
                Statement::Query(query) => self.bare_query(query, &mut results),
                Statement::InsertQuery(InsertQuery { sink, columns, query }) => {
                    let rows = self.query(query);
                    self.insert_into_sink(&mut sinks, sink, columns, rows, query.span);
                }
                Statement::Insert { table, columns, rows, span } if sinks.find(table).is_some() => {
                    let rows = self.values(rows);
                    self.insert_into_sink(&mut sinks, table, columns, rows, *span);
                }
                Statement::Insert { table, columns, rows, span } => {
                    self.insert(table, columns, rows, *span);
                }
                Statement::Adapter(adapter) => self.adapter(adapter),
                _ => {}
            }
        }
    }

    fn finish(mut self) -> BoundScript {
        self.discard_correlated_nodes();
        self.check_wall_times();
        self.check_nested_orders();
        self.bound.plan.flink = self.settings.flink;
        self.bound.time_options = self.settings.time_options;
        self.bound
    }
}
