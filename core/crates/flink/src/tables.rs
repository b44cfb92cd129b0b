//! Each input's `CREATE TABLE`, with its watermark and connector, and the rows that are embedded in
//! the script.

use std::mem;

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::{Code, Diagnostic, Result};
use tumblehop_names as names;
use tumblehop_plan::Input;
use tumblehop_sql::BoundScript;

use crate::differences::{self, unsupported};
use crate::formats::TableSchema;
use crate::sample::{MAX_EMBEDDED_ROWS, Sample};
use crate::select::{Column, Select};
use crate::sql::{self, Sql};
use crate::target::{Connector, Target};
use crate::writer::{Writer, render_comments};

const DEFAULT_PATH: &str = "file:///tmp/tumblehop";
const EARLIEST: &str = "TIMESTAMP '0001-01-01 00:00:00.000'";

/// Checks the target against the script, and returns whether rows are embedded in the script.
pub fn embeds_rows(bound: &BoundScript, target: &Target) -> Result<bool> {
    let Connector::Kafka { topics, .. } = &target.connector else {
        return Ok(target.rows.unwrap_or(!bound.inserts.is_empty()));
    };
    let inputs = || bound.plan.inputs.iter().map(|input| input.name.as_str());
    let fail = |message: String, hint: String| {
        Err(Diagnostic::error(Code::Argument, message).with_hint(hint))
    };
    for (input, _) in topics {
        let message = match input {
            None if inputs().count() > 1 => "One topic can't feed several inputs.".into(),
            Some(name) if names::find(name, inputs()).position().is_none() => {
                format!("A topic is given for {name}, which is no input of the script.")
            }
            _ => continue,
        };
        return fail(message, format!("Give topics by input: {}.", sql::list(inputs(), ", ")));
    }
    if target.rows == Some(true) {
        let message = "Rows can't be carried along for Kafka, since that would write to the topic.";
        return fail(message.into(), "Try the script out with the filesystem connector.".into());
    }
    Ok(false)
}

impl Writer<'_> {
    pub fn input(&mut self, position: usize, embeds_rows: bool) -> Result<Select> {
        let (input, sample) = (&self.plan.inputs[position], &self.samples[position]);
        self.check_input(position, embeds_rows)?;
        let mut schema = self.table_schema(position);
        for (name, expr) in &input.computed {
            let mut operands = schema.inlined_columns.clone();
            if expr.reads(&|column| column == Input::PROCTIME) {
                operands.push(Column::new("", self.clock(expr.span)));
            }
            let clock = schema.inlined_columns.len();
            let value = self.value(&expr.remap(&|column| column.min(clock)), &operands)?;
            schema.add_column(name, value, false);
        }
        let (time_attribute, watermark) = self.watermark(input, sample, &mut schema)?.unzip();
        let TableSchema { mut lines, names, columns, is_data, options: format, .. } = schema;
        lines.extend(watermark);
        let mut select = Select {
            name_stem: input.name.clone(),
            from: sql::name(&input.name),
            stored: names,
            columns,
            filters: is_data.into_iter().collect(),
            time_attribute,
            has_lateness: input.watermark.is_some(),
            ..Select::default()
        };
        // The input's name goes to a view, so that it has the script's columns in either case.
        let needs_view = !select.is_table();
        if needs_view {
            select.from = sql::name(&self.new_name(&format!("{}_raw", input.name)));
        }

        let (name, options) =
            (&select.from, [self.connector(position, embeds_rows), format].concat());
        let options = options.iter().map(|(key, value)| format!("'{key}' = {}", sql::text(value)));
        self.tables.push(format!(
            "{}CREATE TEMPORARY TABLE {name} (\n  {}\n) WITH (\n  {}\n);",
            render_comments("", &mem::take(&mut self.comments)),
            lines.join(",\n  "),
            sql::list(options, ",\n  "),
        ));
        if embeds_rows {
            self.loads.push(load(input, sample)?);
        }
        if input.is_history {
            let time = input.watermark.as_ref().map(|strategy| strategy.column);
            return self.latest_rows(select, &input.key, time);
        }
        if needs_view {
            select = self.define(select, &input.name, self.node, true);
        }
        match &input.keep {
            Some(keep) => self.keep(select, self.node, keep),
            None => Ok(select),
        }
    }

    fn check_input(&mut self, position: usize, embeds_rows: bool) -> Result<()> {
        let (input, sample) = (&self.plan.inputs[position], &self.samples[position]);
        let (name, span) = (&input.name, input.span);
        let has = |ty| input.columns.iter().any(|column| column.ty == ty);
        let columns = &self.plan.nodes[self.node].columns;
        let mut all_names = columns.iter().map(|column| &column.name).chain([name]);
        if all_names.any(|name| *name != sql::sanitised(name)) {
            let reason = format!(
                "Flink can't spell a name in {name} that is empty or has a line end or tab."
            );
            return unsupported(span, reason, "Rename the column.");
        }
        if sample.has_changes {
            let reason = format!(
                "The rows of {name} update, delete or repeat a key, and only inserts are exported."
            );
            return unsupported(
                span,
                reason,
                "Export it with inserts, then give the table a changelog format.",
            );
        }
        if input.columns.is_empty() || (sample.count == 0 && has(Type::Null)) {
            let message = format!("The types of {name} are not known, because it has no rows.");
            let hint = "Declare it with CREATE TABLE, or supply some of its rows.";
            return Err(Diagnostic::error(Code::Argument, message).with_hint(hint).at(span));
        }
        if embeds_rows && sample.count > MAX_EMBEDDED_ROWS {
            let message = format!(
                "{name} has {} rows, and at most {MAX_EMBEDDED_ROWS} can be carried along.",
                sample.count
            );
            let hint = "Supply fewer, or export without rows and put them in a file.";
            return Err(Diagnostic::error(Code::Limit, message).with_hint(hint).at(span));
        }
        let types = [
            (Type::Timestamp, differences::MICROSECONDS),
            (Type::Interval, differences::INTERVAL_VALUES),
            (Type::Null, differences::UNTYPED),
        ];
        for (_, difference) in types.iter().filter(|(ty, _)| has(*ty)) {
            self.note_once(difference, span);
        }
        if !input.key.is_empty() && !input.is_history {
            self.note(&differences::KEY, span);
        }
        let BoundScript { adapters, inserts, .. } = self.bound;
        if let Some(adapter) = adapters.iter().find(|adapter| adapter.input == position) {
            self.note(&differences::ADAPTER, adapter.span);
        }
        if let Some(insert) = inserts.iter().find(|insert| insert.input == position && !embeds_rows)
        {
            self.note(&differences::INSERTS, insert.span);
        }
        Ok(())
    }

    /// Flink allows windows only on a column with a watermark, even if no row is ever late. Returns
    /// that column, and the `WATERMARK` clause.
    fn watermark(
        &mut self,
        input: &Input,
        sample: &Sample,
        schema: &mut TableSchema,
    ) -> Result<Option<(Sql, String)>> {
        let (usage, columns) = (&self.usage[self.node], &self.plan.nodes[self.node].columns);
        let wanted = usage.time.filter(|&time| columns[time].ty == Type::Timestamp);
        let Some(time) = input.watermark.as_ref().map(|strategy| strategy.column).or(wanted) else {
            return Ok(None);
        };
        let (column, value) = (&mut schema.columns[time], &schema.inlined_columns[time].sql);
        // The sample has no computed columns, so such a time may be anything.
        let may_have = |found: &[bool]| found.get(time).is_none_or(|&found| found);
        (column.attribute_offset, column.is_nullable_time) = (Some(0), may_have(&sample.has_null));
        let mut time_attribute = value.clone();
        if may_have(&sample.has_microseconds) {
            time_attribute = time_attribute.cast("TIMESTAMP(3)");
        }
        if column.is_nullable_time {
            time_attribute = Sql::atom(format!("COALESCE({time_attribute}, {EARLIEST})"));
        } else {
            self.note(&differences::NULL_TIME, input.span);
        }
        if let Some(is_data) = schema.is_data.as_ref().filter(|_| !column.is_nullable_time) {
            time_attribute =
                Sql::atom(format!("CASE WHEN {is_data} THEN {time_attribute} ELSE {EARLIEST} END"));
        }
        let time_attribute = if time_attribute == *value {
            column.sql.clone()
        } else {
            schema.compute("event_time", &time_attribute)
        };
        let watermark = match &input.watermark {
            Some(strategy) => {
                // Flink SQL allows no lateness, so its watermark is ours less what is allowed.
                let delay = strategy.delay + strategy.allowed_lateness;
                sql::whole_millis(delay, input.span)?;
                if !self.plan.flink {
                    self.note(&differences::LATE_RULE, input.span);
                }
                self.note_once(&differences::LATE_TIMING, input.span);
                time_attribute.shifted(-delay).text
            }
            None => {
                self.note(&differences::NO_WATERMARK, input.span);
                EARLIEST.into()
            }
        };
        let clause = format!("WATERMARK FOR {time_attribute} AS {watermark}");
        Ok(Some((time_attribute, clause)))
    }

    fn connector(&self, position: usize, embeds_rows: bool) -> Vec<(&'static str, String)> {
        let inputs = || self.plan.inputs.iter().map(|input| input.name.as_str());
        let name = &self.plan.inputs[position].name;
        match &self.target.connector {
            Connector::Filesystem { path } => {
                let base = path.as_deref().unwrap_or(DEFAULT_PATH).trim_end_matches('/');
                // Embedded rows overwrite their folder, so it must not be where real ones are.
                let within = if embeds_rows { "/try-out" } else { "" };
                let path = format!("{base}{within}/{}", folder(name));
                vec![("connector", "filesystem".into()), ("path", path)]
            }
            Connector::Kafka { servers, topics } => {
                let is_own =
                    |input: &String| names::find(input, inputs()).position() == Some(position);
                let topic = topics.iter().find(|(input, _)| input.as_ref().is_none_or(is_own));
                vec![
                    ("connector", "kafka".into()),
                    ("topic", topic.map_or(name, |(_, topic)| topic).clone()),
                    (
                        "properties.bootstrap.servers",
                        servers.as_deref().unwrap_or("localhost:9092").into(),
                    ),
                    ("scan.startup.mode", "earliest-offset".into()),
                ]
            }
        }
    }
}

/// One folder for each name, which no name can lead out of.
fn folder(name: &str) -> String {
    let part = |letter: char| match letter {
        _ if letter.is_ascii_alphanumeric() || letter == '_' => letter.to_string(),
        _ => format!("-{:x}-", u32::from(letter)),
    };
    name.chars().map(part).collect()
}

/// The rows are numbered, because a `VALUES` has no order of its own.
fn load(input: &Input, sample: &Sample) -> Result<String> {
    let columns: Vec<String> = input.columns.iter().map(|column| sql::name(&column.name)).collect();
    let number = sql::name(&sql::unused_name("n", |name| columns.contains(&sql::name(name))));
    let nothing = [vec![Value::Null; columns.len()]];
    let mut rows = Vec::new();
    for (at, row) in
        if sample.rows.is_empty() { &nothing[..] } else { &sample.rows }.iter().enumerate()
    {
        let values = row
            .iter()
            .zip(&input.columns)
            .map(|(value, field)| sql::literal(value, field.ty, input.span));
        rows.push(format!(
            "({}, {})",
            at + 1,
            sql::list(values.collect::<Result<Vec<_>>>()?, ", ")
        ));
    }
    let (name, columns, rows) = (sql::name(&input.name), columns.join(", "), rows.join(",\n  "));
    let filter = if sample.rows.is_empty() { " WHERE FALSE" } else { "" };
    Ok(format!(
        "INSERT OVERWRITE {name}\nSELECT {columns} FROM (VALUES\n  {rows}\n) AS carried ({number}, {columns}){filter} ORDER BY {number};"
    ))
}
