//! Resolves a script's names and checks its types, and builds the plan as it goes.
//!
//! Binding never stops at an error. A wrong expression becomes a NULL, which fits anywhere, and a
//! wrong table becomes one with any columns at all, so each mistake is reported once.
//!
//! The plan is the plain reading of the script. Pushdown and fusion are the engine's business.

mod adapters;
mod aggregates;
mod aliases;
mod catalog;
mod coercion;
mod columns;
mod constants;
mod context;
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
mod sources;
mod state;
mod table_function;
mod unknown_names;
mod wall_times;
mod windows;
mod wording;

use tumblehop_diagnostics::prelude::*;

use crate::syntax::Script;
use crate::syntax::tree::{Element, Statement};
use crate::{Bound, Environment};
use settings::Settings;
use state::{BUDGET, Binder};

/// Checks a script, whose text is `text`, and plans it. The tree may be one with syntax errors.
pub fn bind(script: &Script, text: &str, environment: &Environment) -> Bound {
    // An input that was supplied empty has the columns that the script names, and those are known
    // only afterwards. One more round usually settles them.
    let (mut named, mut budget) = (Vec::new(), BUDGET);
    loop {
        let mut binder = Binder::new(text, environment, budget);
        binder.script(script, &named);
        if binder.missing.is_empty() || binder.budget == 0 {
            return binder.finish();
        }
        named.append(&mut binder.missing);
        budget = binder.budget.saturating_sub(text.len()).max(1);
    }
}

/// The names of the inputs that the script declares, in order.
pub fn declared_inputs(script: &Script) -> Vec<String> {
    let names = script.statements.iter().filter_map(|statement| match statement {
        Statement::Input(definition) => Some(&definition.name),
        Statement::Unreadable { names, is_input: true } => names.first(),
        _ => None,
    });
    names.map(|name| name.text.clone()).collect()
}

impl<'a> Binder<'a> {
    /// Settings, schemas and inputs hold for the whole script. The rest goes in order.
    fn script(&mut self, script: &'a Script, named: &[(usize, String)]) {
        self.settings = Settings::read(script, &mut |error| self.report(error));
        for statement in &script.statements {
            match statement {
                Statement::Schema { name, columns } => self.schema(name, columns),
                Statement::Derived(definition, _) => self.derived.push(&definition.name.text),
                Statement::Unreadable { names, .. } => {
                    self.unreadable.extend(names.iter().map(|name| name.text.as_str()));
                }
                _ => {}
            }
        }
        for statement in &script.statements {
            if let Statement::Input(definition) = statement {
                self.declared_input(definition);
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
                Statement::Insert { table, columns, rows, span } => {
                    self.insert(table, columns, rows, *span);
                }
                Statement::Adapter(adapter) => self.adapter(adapter),
                _ => {}
            }
        }
    }

    fn finish(mut self) -> Bound {
        self.check_wall_times();
        self.bound.plan.flink = self.settings.flink;
        self.bound.time_options = self.settings.time_options;
        self.bound
    }
}
