//! The [`Writer`]: the state of an export, the naming of `SELECT`s, and the notes on differences.

use std::collections::HashSet;
use std::mem;

use tumblehop_diagnostics::{Diagnostic, Span};
use tumblehop_plan::{NodeId, Plan};
use tumblehop_sql::BoundScript;
use tumblehop_windows::time::ZoneOffsets;

use crate::differences::Difference;
use crate::sample::Sample;
use crate::select::{Clause, Select};
use crate::sql::{self, Sql};
use crate::target::Target;
use crate::usage::{self, Usage};

/// A `SELECT` with a name: a view, or a step of the last query's `WITH`.
pub struct Definition {
    pub name: String,
    pub query: String,
    pub comments: Vec<String>,
    pub is_output: bool,
}

pub struct Writer<'a> {
    pub bound: &'a BoundScript,
    pub plan: &'a Plan,
    pub target: &'a Target,
    pub samples: &'a [Sample],
    pub zones: Option<ZoneOffsets>,
    pub outputs: &'a [usize],
    pub usage: Vec<Usage>,
    /// The current node.
    pub node: NodeId,
    pub selects: Vec<Select>,
    /// `CREATE TABLE`s, and the statements that fill them.
    pub tables: Vec<String>,
    pub loads: Vec<String>,
    pub definitions: Vec<Definition>,
    /// The definitions from this position on hold something that Flink can't store in a view.
    pub max_views: usize,
    names: HashSet<String>,
    pub notes: Vec<Diagnostic>,
    /// Comments that belong to what is being written.
    pub comments: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(
        bound: &'a BoundScript,
        target: &'a Target,
        samples: &'a [Sample],
        outputs: &'a [usize],
        zones: Option<ZoneOffsets>,
    ) -> Self {
        let plan = &bound.plan;
        let inputs = plan.inputs.iter().map(|input| input.name.clone());
        Self {
            bound,
            plan,
            target,
            samples,
            zones,
            outputs,
            usage: usage::derive_usage(plan, outputs),
            node: 0,
            selects: vec![Select::default(); plan.nodes.len()],
            tables: Vec::new(),
            loads: Vec::new(),
            definitions: Vec::new(),
            max_views: usize::MAX,
            names: inputs.chain(plan.outputs.iter().map(|it| it.name.clone())).collect(),
            notes: Vec::new(),
            comments: Vec::new(),
        }
    }

    pub fn span(&self) -> Span {
        self.plan.nodes[self.node].span
    }

    /// The `SELECT` of a node that has already been translated.
    pub fn source(&mut self, node: NodeId) -> Select {
        let select = &mut self.selects[node];
        if self.usage[node].readers == 1 {
            return mem::take(select);
        }
        Select { comments: mem::take(&mut select.comments), ..select.clone() }
    }

    /// As [`source`](Self::source), but nested if it has a clause later than `last_clause` or
    /// computes columns.
    pub fn source_at(&mut self, node: NodeId, last_clause: Clause) -> Select {
        let select = self.source(node);
        if select.last_clause > last_clause || select.is_computed {
            self.nest(select, node)
        } else {
            select
        }
    }

    /// `select` as a plain read of a named table, view or `WITH` step. `node` is the node that it
    /// computes.
    pub fn as_table(&mut self, select: Select, node: NodeId) -> Select {
        if select.is_table() { select } else { self.nest(select, node) }
    }

    /// Names `select` as a view or `WITH` step, and returns a new `SELECT` that reads it.
    pub fn nest(&mut self, select: Select, node: NodeId) -> Select {
        let kind = match select.last_clause {
            Clause::Rows if select.windows.is_some() => "windowed",
            Clause::Rows => "rows",
            Clause::Groups => "grouped",
            Clause::Over => "ranked",
            Clause::Limit => "result",
        };
        let name = self.new_name(&format!("{}_{kind}", select.name_stem));
        self.define(select, &name, node, false)
    }

    /// A name for a table or view that no other has.
    pub fn new_name(&mut self, wanted: &str) -> String {
        let name = sql::unused_name(wanted, |it| self.names.contains(it));
        self.names.insert(name.clone());
        name
    }

    /// Names a `SELECT`, and starts one that reads it. An output becomes a view.
    pub fn define(
        &mut self,
        mut select: Select,
        name: &str,
        node: NodeId,
        is_output: bool,
    ) -> Select {
        let (width, usage) = (select.columns.len(), &self.usage[node]);
        // Flink's time attribute and bounds go along as further columns, if they will be needed.
        let carry = |select: &mut Select, sql: Option<Sql>, name: &str, is_needed: bool| {
            let sql =
                sql.filter(|sql| is_needed || select.columns.iter().any(|it| it.sql == *sql))?;
            let position = select.include(name, sql);
            Some(Sql::column(&select.columns[position].name))
        };
        let (time_attribute, mut windows) = (select.time_attribute.take(), select.windows.take());
        let time_attribute =
            carry(&mut select, time_attribute, "event_time", usage.needs_time_attribute);
        if let Some(windows) = &mut windows {
            for (bound, name) in windows.bounds.iter_mut().zip(["pane_start", "pane_end"]) {
                let is_needed = usage.is_grouped && !windows.is_aggregated;
                *bound = carry(&mut select, bound.take(), name, is_needed);
            }
        }
        let (query, comments) = (select.render(), mem::take(&mut select.comments));
        self.definitions.push(Definition { name: sql::name(name), query, comments, is_output });

        let Select { name_stem, mut columns, has_lateness, updates, has_early_results, .. } =
            select;
        let stored = columns.iter().map(|column| column.name.clone()).collect();
        columns.truncate(width);
        columns.iter_mut().for_each(|column| column.sql = Sql::column(&column.name));
        let (name_stem, from) = (if is_output { name.into() } else { name_stem }, sql::name(name));
        Select {
            name_stem,
            from,
            stored,
            columns,
            time_attribute,
            has_lateness,
            windows,
            updates,
            has_early_results,
            ..Select::default()
        }
    }

    /// Makes every later definition a step of the query's `WITH`, and not a view.
    pub fn end_views(&mut self) {
        self.max_views = self.max_views.min(self.definitions.len());
    }

    /// Notes a difference at each place where it arises.
    pub fn note(&mut self, difference: &Difference, span: Span) {
        let note = difference.at(span);
        if !self.notes.contains(&note) {
            self.notes.push(note);
            self.comments.push(format!("Note: {}", difference.0));
        }
    }

    /// Notes a difference that holds all over a script, at its first place.
    pub fn note_once(&mut self, difference: &Difference, span: Span) {
        if self.notes.iter().all(|note| note.message() != difference.0) {
            self.note(difference, span);
        }
    }
}

pub fn render_comments(indent: &str, comments: &[String]) -> String {
    comments.iter().map(|comment| sql::comment(indent, comment)).collect()
}
