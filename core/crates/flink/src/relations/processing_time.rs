//! Processing time, and the watermark as a value.
//!
//! Flink's processing time is not a stored value, but read wherever it is used. So a column holds it
//! as a plain TIMESTAMP, and a step that goes by it gets a time attribute of its own.

use tumblehop_diagnostics::{Result, Span};
use tumblehop_expr::Expr;
use tumblehop_plan::passes::is_arrival_time;
use tumblehop_plan::{CurrentTime, NodeId, Relation, SortKey, column_lineage};

use super::ranking::over;
use crate::differences::{Difference, unsupported};
use crate::select::{Clause, Select};
use crate::sql::Sql;
use crate::writer::Writer;

const OWN_CLOCK: Difference = Difference(
    "Flink reads processing time from the cluster's clock, anew at each step, so the answer depends \
     on when the job runs.",
    "For an answer that can be repeated, use a time in the rows.",
);
const CLOCK_WINDOWS: Difference = Difference(
    "Only the clock closes Flink's windows and frames of processing time, so a job over files may \
     end without their rows.",
    "Read from a topic.",
);
const RETRACTED_TIME: Difference = Difference(
    "Flink reads the time again when it retracts a row, so the retraction may not match.",
    "Read the time before any step that changes rows.",
);
const WATERMARK_VALUE: Difference = Difference(
    "Flink's watermark moves on a timer, so a row may find an earlier one than here, or none.",
    "Do not rely on its exact value.",
);

impl Writer<'_> {
    pub(super) fn current_time(&mut self, from: NodeId, time: CurrentTime) -> Result<Select> {
        let mut select = self.source_at(from, Clause::Rows);
        let value = match time {
            CurrentTime::Arrival if select.updates => {
                self.note(&RETRACTED_TIME, self.span());
                self.clock(self.span())
            }
            CurrentTime::Arrival => self.clock(self.span()),
            CurrentTime::Watermark(column) => self.current_watermark(&select, from, column)?,
            CurrentTime::Clock => {
                let reason = "Flink has no filter whose rows come and go as NOW() moves.";
                let hint = "To decide once, on arrival, compare with PROCTIME() or SET semantics = 'flink'.";
                return unsupported(self.span(), reason, hint);
            }
        };
        select.add("current_time", value);
        Ok(select)
    }

    /// The processing time as a value.
    pub fn clock(&mut self, span: Span) -> Sql {
        self.note_once(&OWN_CLOCK, span);
        Sql::atom("PROCTIME()").cast("TIMESTAMP(3)")
    }

    fn current_watermark(&mut self, select: &Select, from: NodeId, column: usize) -> Result<Sql> {
        let strategy =
            column_lineage(self.plan, from, column).into_iter().find_map(|(node, at)| {
                let Relation::Input(input) = self.plan.nodes[node].relation else { return None };
                self.plan.inputs[input].watermark.as_ref().filter(|strategy| strategy.column == at)
            });
        let is_attribute = select.columns[column].attribute_offset == Some(0) && !select.updates;
        let Some((attribute, strategy)) =
            select.time_attribute.as_ref().filter(|_| is_attribute).zip(strategy)
        else {
            let reason = "Flink's CURRENT_WATERMARK needs an input's own time with a watermark, in rows that are only inserted.";
            return unsupported(self.span(), reason, "Call it in a query of that input.");
        };
        self.note(&WATERMARK_VALUE, self.span());
        // The exported watermark is behind ours by the allowed lateness.
        Ok(Sql::atom(format!("CURRENT_WATERMARK({attribute})")).shifted(strategy.allowed_lateness))
    }

    /// If `column` of `from` is a processing time, gives `select` a time attribute that stands for it.
    pub(super) fn go_by_processing_time(
        &mut self,
        mut select: Select,
        from: NodeId,
        column: Option<usize>,
    ) -> Select {
        let Some(column) =
            column.filter(|&at| !select.updates && is_arrival_time(self.plan, from, at))
        else {
            return select;
        };
        self.note(&CLOCK_WINDOWS, self.span());
        if select.last_clause > Clause::Rows {
            select = self.nest(select, from);
        }
        select.drop_time_properties();
        let width = select.columns.len();
        select.add("processing_time", Sql::atom("PROCTIME()"));
        select = self.nest(select, from);
        select.time_attribute = Some(select.columns[width].sql.clone());
        select.columns.truncate(width);
        let time = &mut select.columns[column];
        (time.attribute_offset, time.is_nullable_time, select.has_lateness) =
            (Some(0), false, false);
        select
    }

    /// The `OVER` of a deduplication, if `order` is just a processing time. Flink then goes by
    /// arrival, whereas the times as values would tie.
    pub(super) fn by_arrival(
        &mut self,
        select: &Select,
        from: NodeId,
        partition: &[Expr],
        order: &[SortKey],
    ) -> Result<Option<String>> {
        let [SortKey { expr, descending, .. }] = order else { return Ok(None) };
        if select.updates
            || !expr.as_column().is_some_and(|at| is_arrival_time(self.plan, from, at))
        {
            return Ok(None);
        }
        let order = if *descending { "PROCTIME() DESC" } else { "PROCTIME()" };
        Ok(Some(over(&self.partition_of(select, partition)?, order)))
    }

    pub(super) fn lookup_join(&self) -> Result<Select> {
        let reason =
            "Flink's look-up join needs a connector such as JDBC, and can't read files or a topic.";
        let hint = "Join FOR SYSTEM_TIME AS OF an event time, or use a plain join.";
        unsupported(self.span(), reason, hint)
    }
}
