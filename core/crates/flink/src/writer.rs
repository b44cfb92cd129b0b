//! Walks the plan, names the `SELECT`s that others read, and lays the script out.

use std::collections::HashSet;
use std::mem;

use tumblehop_diagnostics::{Diagnostic, Span};
use tumblehop_plan::{NodeId, Plan};
use tumblehop_sql::Bound;
use tumblehop_windows::time::ZoneOffsets;

use crate::differences::Difference;
use crate::sample::Sample;
use crate::select::{Select, Stage};
use crate::sql::{self, Sql};
use crate::target::Target;
use crate::usage::{self, Usage};

/// A `SELECT` with a name: a view, or a step of the last query's `WITH`.
pub struct Definition {
    pub name: String,
    pub query: String,
    pub remarks: Vec<String>,
    pub is_output: bool,
}

pub struct Writer<'a> {
    pub bound: &'a Bound,
    pub plan: &'a Plan,
    pub target: &'a Target,
    pub samples: &'a [Sample],
    pub zones: Option<ZoneOffsets>,
    pub outputs: &'a [usize],
    pub usage: Vec<Usage>,
    /// The node in hand.
    pub node: NodeId,
    pub selects: Vec<Select>,
    /// `CREATE TABLE`s, and the statements that fill them.
    pub tables: Vec<String>,
    pub loads: Vec<String>,
    pub definitions: Vec<Definition>,
    /// The definitions from this position on hold something that Flink can't store in a view.
    pub most_views: usize,
    names: HashSet<String>,
    pub notes: Vec<Diagnostic>,
    /// Comments that belong to what is being written.
    pub remarks: Vec<String>,
}

impl<'a> Writer<'a> {
    pub fn new(
        bound: &'a Bound,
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
            usage: usage::survey(plan, outputs),
            node: 0,
            selects: vec![Select::default(); plan.nodes.len()],
            tables: Vec::new(),
            loads: Vec::new(),
            definitions: Vec::new(),
            most_views: usize::MAX,
            names: inputs.chain(plan.outputs.iter().map(|it| it.name.clone())).collect(),
            notes: Vec::new(),
            remarks: Vec::new(),
        }
    }

    pub fn span(&self) -> Span {
        self.plan.nodes[self.node].span
    }

    /// The rows of a node that has been written.
    pub fn source(&mut self, node: NodeId) -> Select {
        let select = &mut self.selects[node];
        if self.usage[node].readers == 1 {
            return mem::take(select);
        }
        Select { remarks: mem::take(&mut select.remarks), ..select.clone() }
    }

    /// The same, in a `SELECT` that has not gone past `stage` and has only names for columns.
    pub fn source_at(&mut self, node: NodeId, stage: Stage) -> Select {
        let select = self.source(node);
        if select.stage > stage || select.is_computed { self.step(select, node) } else { select }
    }

    /// A `SELECT` of everything from a name. `node` is the one whose rows these are.
    pub fn as_table(&mut self, select: Select, node: NodeId) -> Select {
        if select.is_table() { select } else { self.step(select, node) }
    }

    /// Gives a `SELECT` a name of its own, and starts one that reads it.
    pub fn step(&mut self, select: Select, node: NodeId) -> Select {
        let kind = match select.stage {
            Stage::Rows if select.windows.is_some() => "windowed",
            Stage::Rows => "rows",
            Stage::Groups => "grouped",
            Stage::Over => "ranked",
            Stage::Limit => "result",
        };
        let name = self.new_name(&format!("{}_{kind}", select.topic));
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
        let (clock, mut windows) = (select.clock.take(), select.windows.take());
        let clock = carry(&mut select, clock, "event_time", usage.needs_clock);
        if let Some(windows) = &mut windows {
            for (bound, name) in windows.bounds.iter_mut().zip(["pane_start", "pane_end"]) {
                let is_needed = usage.is_grouped && !windows.is_aggregated;
                *bound = carry(&mut select, bound.take(), name, is_needed);
            }
        }
        let (query, remarks) = (select.render(), mem::take(&mut select.remarks));
        self.definitions.push(Definition { name: sql::name(name), query, remarks, is_output });

        let Select { topic, mut columns, has_lateness, updates, is_provisional, .. } = select;
        let stored = columns.iter().map(|column| column.name.clone()).collect();
        columns.truncate(width);
        columns.iter_mut().for_each(|column| column.sql = Sql::column(&column.name));
        let (topic, from) = (if is_output { name.into() } else { topic }, sql::name(name));
        Select {
            topic,
            from,
            stored,
            columns,
            clock,
            has_lateness,
            windows,
            updates,
            is_provisional,
            ..Select::default()
        }
    }

    /// Whatever is named from now on is a step of the query's `WITH`.
    pub fn end_views(&mut self) {
        self.most_views = self.most_views.min(self.definitions.len());
    }

    /// Notes a difference at each place where it arises.
    pub fn note(&mut self, difference: &Difference, span: Span) {
        let note = difference.at(span);
        if !self.notes.contains(&note) {
            self.notes.push(note);
            self.remarks.push(format!("Note: {}", difference.0));
        }
    }

    /// Notes a difference that holds all over a script, at its first place.
    pub fn note_once(&mut self, difference: &Difference, span: Span) {
        if self.notes.iter().all(|note| note.message() != difference.0) {
            self.note(difference, span);
        }
    }
}

pub fn comments(indent: &str, remarks: &[String]) -> String {
    remarks.iter().map(|remark| sql::comment(indent, remark)).collect()
}
