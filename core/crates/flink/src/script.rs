//! Translates the nodes of the plan in order, and lays out the statements of the Flink script.

use std::mem;

use tumblehop_data::Type;
use tumblehop_diagnostics::{Diagnostic, Result};
use tumblehop_plan::Relation;

use crate::differences::INTERVAL_VALUES;
use crate::select::Select;
use crate::sql;
use crate::target::Export;
use crate::writer::{Definition, Writer, render_comments};

impl Writer<'_> {
    /// `general` are notes on the script as a whole, which go at its top.
    pub fn write(
        mut self,
        output: usize,
        embeds_rows: bool,
        general: Vec<Diagnostic>,
    ) -> Result<Export> {
        let comments: Vec<String> =
            general.iter().map(|note| format!("Note: {}", note.message())).collect();
        self.notes = general;
        let (plan, last) = (self.plan, self.plan.outputs[output].node);
        for (node, written) in plan.nodes.iter().enumerate() {
            if self.usage[node].readers == 0 {
                continue;
            }
            self.node = node;
            self.note_watermark_clauses();
            let mut select = self.relation(embeds_rows)?;
            // The plan names the result of an OVER by its whole text, and only later nodes read it.
            let names: Vec<String> = match written.relation {
                Relation::Over { .. } => select.columns.iter().map(|it| it.name.clone()).collect(),
                _ => written.columns.iter().map(|it| it.name.clone()).collect(),
            };
            select.rename(names.iter().map(String::as_str));
            if node == last && written.columns.iter().any(|column| column.ty == Type::Interval) {
                self.note(&INTERVAL_VALUES, written.span);
            }
            select.comments.append(&mut self.comments);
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
        Ok(Export { sql: render_comments("", &comments) + &self.script(&query), notes: self.notes })
    }

    fn script(&self, query: &Select) -> String {
        let mut blocks = vec![
            "SET 'execution.runtime-mode' = 'streaming';\nSET 'table.local-time-zone' = 'UTC';"
                .to_string(),
        ];
        if let Some(setting) = self.idle_setting() {
            blocks[0] += &format!("\n{setting}");
        }
        blocks.extend(self.tables.iter().cloned());
        blocks.extend(load_section(&self.loads));

        let outputs = self.definitions.iter().take(self.max_views).rposition(|it| it.is_output);
        let (views, steps) = self.definitions.split_at(outputs.map_or(0, |last| last + 1));
        for Definition { name, query, comments, .. } in views {
            blocks.push(format!(
                "{}CREATE TEMPORARY VIEW {name} AS\n{query};",
                render_comments("", comments)
            ));
        }
        let step = |Definition { name, query, comments, .. }: &Definition| {
            format!(
                "{name} AS (\n{}  {}\n)",
                render_comments("  ", comments),
                query.replace('\n', "\n  ")
            )
        };
        let with = match sql::list(steps.iter().map(step), ",\n") {
            steps if steps.is_empty() => steps,
            steps => format!("WITH {steps}\n"),
        };
        blocks.push(format!("{with}{}{};\n", render_comments("", &query.comments), query.render()));
        blocks.join("\n\n")
    }
}

/// The statements that write the embedded rows, with the settings that make a run repeatable.
fn load_section(loads: &[String]) -> Option<String> {
    let before = "-- For the try-out: write the rows to files, then read them in order and move the watermark with\n\
        -- each. On a cluster, leave this part out.\n\
        SET 'parallelism.default' = '1';\n\
        SET 'pipeline.auto-watermark-interval' = '1 ms';\n\
        SET 'table.dml-sync' = 'true';\n\
        SET 'execution.runtime-mode' = 'batch';";
    let after = "SET 'execution.runtime-mode' = 'streaming';";
    (!loads.is_empty()).then(|| format!("{before}\n{}\n{after}", loads.join("\n")))
}
