//! Walks the plan, names the `SELECT`s that others read, and lays the script out.

use std::collections::HashSet;
use std::mem;

use tumblehop_data::Type;
use tumblehop_diagnostics::{Diagnostic, Result, Span};
use tumblehop_plan::{NodeId, Plan, Relation};
use tumblehop_sql::Bound;
use tumblehop_windows::time::ZoneOffsets;

use crate::differences::{Difference, INTERVAL_VALUES};
use crate::sample::Sample;
use crate::select::{Select, Stage};
use crate::sql::{self, Sql};
use crate::usage::{self, Usage};
use crate::{Export, Target};

/// A `SELECT` with a name: a view, or a step of the last query's `WITH`.
struct Definition {
    name: String,
    query: String,
    remarks: Vec<String>,
    is_output: bool,
}

pub struct Writer<'a> {
    pub bound: &'a Bound,
    pub plan: &'a Plan,
    pub target: &'a Target,
    pub samples: &'a [Sample],
    pub zones: Option<ZoneOffsets>,
    outputs: &'a [usize],
    pub usage: Vec<Usage>,
    /// The node in hand.
    pub node: NodeId,
    selects: Vec<Select>,
    /// `CREATE TABLE`s, and the statements that fill them.
    pub tables: Vec<String>,
    pub loads: Vec<String>,
    definitions: Vec<Definition>,
    /// The definitions from this position on hold something that Flink can't store in a view.
    most_views: usize,
    names: HashSet<String>,
    notes: Vec<Diagnostic>,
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

    /// `general` are notes on the script as a whole, which go at its top.
    pub fn write(
        mut self,
        output: usize,
        carries_rows: bool,
        general: Vec<Diagnostic>,
    ) -> Result<Export> {
        let remarks: Vec<String> =
            general.iter().map(|note| format!("Note: {}", note.message())).collect();
        self.notes = general;
        let (plan, last) = (self.plan, self.plan.outputs[output].node);
        for (node, written) in plan.nodes.iter().enumerate() {
            if self.usage[node].readers == 0 {
                continue;
            }
            self.node = node;
            let mut select = self.relation(carries_rows)?;
            // The plan names the result of an OVER by its whole text, and only later nodes read it.
            let names: Vec<String> = match written.relation {
                Relation::Over { .. } => select.columns.iter().map(|it| it.name.clone()).collect(),
                _ => written.columns.iter().map(|it| it.name.clone()).collect(),
            };
            select.rename(names.iter().map(String::as_str));
            if node == last && written.columns.iter().any(|column| column.ty == Type::Interval) {
                self.note(&INTERVAL_VALUES, written.span);
            }
            select.remarks.append(&mut self.remarks);
            for &position in self.outputs.iter().filter(|&&at| plan.outputs[at].node == node) {
                let name = &plan.outputs[position].name;
                let is_input = matches!(written.relation, Relation::Input(at) if plan.inputs[at].name == *name);
                let is_bare = name.trim_end_matches(|it: char| it.is_ascii_digit()) == "result";
                if !(is_input || (is_bare && position == output)) {
                    select = self.define(select, name, node, true);
                }
            }
            if self.usage[node].readers > 1 {
                select = self.as_table(select, node);
            }
            self.selects[node] = select;
        }
        let query = mem::take(&mut self.selects[last]);
        Ok(Export { sql: comments("", &remarks) + &self.script(&query), notes: self.notes })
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

        let Select { topic, mut columns, has_lateness, updates, is_provisional, key, .. } = select;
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
            key,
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

    fn script(&self, query: &Select) -> String {
        let mut blocks = vec![
            "SET 'execution.runtime-mode' = 'streaming';\nSET 'table.local-time-zone' = 'UTC';"
                .to_string(),
        ];
        blocks.extend(self.tables.iter().cloned());
        blocks.extend(crate::tables::try_out(&self.loads));

        let outputs = self.definitions.iter().take(self.most_views).rposition(|it| it.is_output);
        let (views, steps) = self.definitions.split_at(outputs.map_or(0, |last| last + 1));
        for Definition { name, query, remarks, .. } in views {
            blocks.push(format!(
                "{}CREATE TEMPORARY VIEW {name} AS\n{query};",
                comments("", remarks)
            ));
        }
        let step = |Definition { name, query, remarks, .. }: &Definition| {
            format!("{name} AS (\n{}  {}\n)", comments("  ", remarks), query.replace('\n', "\n  "))
        };
        let with = match sql::list(steps.iter().map(step), ",\n") {
            steps if steps.is_empty() => steps,
            steps => format!("WITH {steps}\n"),
        };
        blocks.push(format!("{with}{}{};\n", comments("", &query.remarks), query.render()));
        blocks.join("\n\n")
    }
}

pub fn comments(indent: &str, remarks: &[String]) -> String {
    remarks.iter().map(|remark| sql::comment(indent, remark)).collect()
}
