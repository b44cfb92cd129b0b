//! Resolves a script's names and checks its types, and builds the plan as it goes.
//!
//! Binding never stops at an error. A wrong expression becomes a NULL, which fits anywhere, and a
//! wrong table becomes one with any columns at all, so each mistake is reported once.
//!
//! The plan is the plain reading of the script. Pushdown and fusion are the engine's business.

mod adapters;
mod aggregates;
mod aliases;
mod constants;
mod elements;
mod functions;
mod grouping;
mod hints;
mod inputs;
mod insert;
mod joins;
mod keep;
mod minutes;
mod over;
mod query;
mod scalar;
mod scope;
mod select;
mod settings;
mod signature;
mod sources;
mod table_function;
mod wall_times;

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::Severity;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names, Found, Indexed, Named};
use tumblehop_plan::{Node, NodeId, Relation, column_lineage, derive_key, derive_timecol};

use super::{Bound, Environment};
use crate::syntax::tree::{Column, Element, Name, Statement};
use crate::syntax::{MAX_PROBLEMS, Script};
use scope::{Open, Rows};
use settings::Settings;

/// Of one table or query, and the keys of one `GROUP BY`, `ORDER BY` or the like.
const MAX_COLUMNS: usize = 4096;
/// Of one plan. A query has about five.
const MAX_NODES: usize = 10_000;

/// A short script can ask for much: `*` and aliases copy what they stand for. So all work is
/// counted, in comparisons of a name, and a thing that is kept counts as [`KEPT`] of them. A search
/// counts as its whole list, which it does go through if the digests were chosen to collide.
const BUDGET: usize = 100_000_000;
const KEPT: usize = 100;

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

struct Binder<'a> {
    text: &'a str,
    environment: &'a Environment,
    bound: Bound,
    settings: Settings,
    /// Inputs, then views and elements so far, then the common table expressions in scope.
    tables: Indexed<Table>,
    schemas: Vec<(&'a Name, &'a [Column])>,
    /// For each input, the columns that were declared as CCL dates.
    date_columns: Vec<Vec<usize>>,
    /// Every view and element of the script, defined yet or not.
    derived: Vec<&'a str>,
    /// Names that a statement with an error may have defined.
    unreadable: Vec<&'a str>,
    /// Columns that the script names and an empty input lacks so far, by the input's position.
    missing: Vec<(usize, String)>,
    /// The kind of the statement in hand.
    element: Element,
    /// Counts errors, the parser's and unreported ones too. A check compares it with an earlier
    /// count to see whether what it is about to judge is sound.
    faults: usize,
    budget: usize,
}

/// Something that a `FROM` can name.
struct Table {
    name: String,
    rows: Rows,
    /// A position in the plan's inputs.
    input: Option<usize>,
    is_stream: bool,
}

impl Named for Table {
    fn name(&self) -> &str {
        &self.name
    }
}

impl<'a> Binder<'a> {
    fn new(text: &'a str, environment: &'a Environment, budget: usize) -> Self {
        Self {
            text,
            environment,
            bound: Bound::default(),
            settings: Settings::default(),
            tables: Indexed::default(),
            schemas: Vec::new(),
            date_columns: Vec::new(),
            derived: Vec::new(),
            unreadable: Vec::new(),
            missing: Vec::new(),
            element: Element::Table,
            faults: 0,
            budget,
        }
    }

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

    /// Keeps the diagnostics in script order.
    fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity() == Severity::Error;
        self.faults += usize::from(is_error);
        let all = &mut self.bound.diagnostics;
        // However many warnings there are, the first error must get through.
        let has_room = all.len() < MAX_PROBLEMS * (1 + usize::from(is_error));
        // One of a kind is enough for one place, such as a `*` with many ungrouped columns.
        let kind = |it: &Diagnostic| (it.span(), it.code(), it.severity());
        if self.budget > 0 && has_room && all.iter().all(|other| kind(other) != kind(&diagnostic)) {
            let start = |diagnostic: &Diagnostic| diagnostic.span().map_or(0, |span| span.start);
            all.insert(all.partition_point(|other| start(other) <= start(&diagnostic)), diagnostic);
        }
    }

    #[inline(never)]
    fn error(&mut self, code: Code, span: Span, message: &str, hint: &str) {
        self.report(Diagnostic::error(code, message).at(span).with_hint(hint));
    }

    fn unsupported(&mut self, feature: &str, hint: &str, span: Span) {
        self.report(crate::syntax::unsupported(feature, hint, span));
    }

    /// Whether a statement with an error may have defined `name`. That counts as a fault.
    fn is_unreadable(&mut self, name: &Name) -> bool {
        let is = !self.spend(self.unreadable.len(), name.span)
            || names::find(&name.text, self.unreadable.iter().copied()) != Found::None;
        self.faults += usize::from(is);
        is
    }

    /// Whether the work may be done. The first refusal is an error, and the last thing reported.
    fn spend(&mut self, work: usize, span: Span) -> bool {
        if work >= self.budget {
            let hint = "Split it, or select fewer columns in its views.";
            self.error(
                Code::Limit,
                span,
                "With its aliases and each * expanded, the script exceeds the limit of about a million columns and terms.",
                hint,
            );
        }
        self.budget = self.budget.saturating_sub(work);
        self.budget > 0
    }

    /// Whether a table may have this many columns. If not, nothing more is bound.
    fn fits(&mut self, columns: usize, span: Span) -> bool {
        if columns > MAX_COLUMNS {
            let message = "This has more columns or keys than the limit of 4,096.";
            let hint =
                "Select only those that you need. For an input, declare them with CREATE TABLE.";
            self.error(Code::Limit, span, message, hint);
            self.budget = 0;
        }
        self.budget > 0
    }

    #[inline(never)]
    fn add(&mut self, relation: Relation, columns: Vec<Field>, span: Span) -> NodeId {
        let id = self.bound.plan.nodes.len();
        if id == MAX_NODES {
            let message = "The script has more steps than the limit of 10,000.";
            self.error(Code::Limit, span, message, "Split it into several scripts.");
            self.budget = 0;
        }
        self.fits(columns.len(), span);
        self.spend(columns.iter().map(|column| KEPT + column.name.len()).sum(), span);
        let plan = &mut self.bound.plan;
        let (key, timecol) = (derive_key(plan, id, &relation), derive_timecol(plan, &relation));
        plan.nodes.push(Node { relation, columns, key, timecol, span });
        id
    }

    /// Adds a node that has the columns of the one that it reads.
    fn add_over(&mut self, from: NodeId, relation: Relation, span: Span) -> NodeId {
        self.add(relation, self.columns(from).to_vec(), span)
    }

    fn filter(&mut self, from: NodeId, condition: Option<Expr>) -> NodeId {
        condition.map_or(from, |condition| {
            let span = condition.span;
            self.add_over(from, Relation::Filter { from, condition }, span)
        })
    }

    /// Adds nothing if it would change nothing.
    fn project(&mut self, from: NodeId, items: Vec<(String, Expr)>, span: Span) -> NodeId {
        let (mut columns, mut exprs) = (Vec::new(), Vec::new());
        for (name, expr) in items {
            columns.push(Field::new(name, expr.ty));
            exprs.push(expr);
        }
        let in_place = exprs.iter().zip(0..).all(|(expr, at)| expr.as_column() == Some(at));
        if in_place && columns == self.columns(from) {
            return from;
        }
        self.add(Relation::Project { from, exprs }, columns, span)
    }

    /// The items of a projection that changes nothing.
    fn every_column(&self, node: NodeId, span: Span) -> Vec<(String, Expr)> {
        let columns = self.columns(node).iter().enumerate();
        columns
            .map(|(at, column)| (column.name.clone(), Expr::column(at, column.ty, span)))
            .collect()
    }

    fn columns(&self, node: NodeId) -> &[Field] {
        &self.bound.plan.nodes[node].columns
    }

    /// [`column_lineage`], charged to the budget.
    fn lineage(&mut self, node: NodeId, column: usize, span: Span) -> Vec<(NodeId, usize)> {
        if !self.spend(node, span) {
            return vec![(node, column)];
        }
        column_lineage(&self.bound.plan, node, column)
    }

    /// Stands in for a table that has drawn an error.
    fn unknown_rows(&mut self, span: Span) -> Rows {
        self.faults += 1;
        Rows { node: self.add(Relation::Values(Vec::new()), Vec::new(), span), open: Open::Unknown }
    }

    fn source_text(&self, span: Span) -> &'a str {
        self.text.get(span.start..span.end).unwrap_or("")
    }
}

/// Stands in for an expression that has drawn an error.
fn null(span: Span) -> Expr {
    Expr::literal(Value::Null, Type::Null, span)
}

/// `1 column`, `2 columns`.
fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
