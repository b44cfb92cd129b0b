//! Translates each kind of node to Flink SQL. The simple kinds are in this file.

mod aggregates;
mod joins;
mod over;
mod processing_time;
mod ranking;
mod retention;
mod union;
mod uniqueness;
mod unnest;
mod windows;

use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, Relation, SortKey, Windowing};

use crate::differences::{UNORDERED, unsupported};
use crate::select::{Clause, Column, Select};
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    /// The rows of the current node. The caller names their columns.
    pub fn relation(&mut self, embeds_rows: bool) -> Result<Select> {
        match self.plan.nodes[self.node].relation {
            Relation::Input(input) => self.input(input, embeds_rows),
            Relation::Values(ref rows) => self.values(rows),
            Relation::Project { from, ref exprs } => self.project(from, exprs),
            Relation::Filter { from, ref condition } => self.filter(from, condition),
            Relation::CurrentTime { from, time } => self.current_time(from, time),
            Relation::Window { from, time, windowing, ref keys } => {
                self.window(from, time, windowing, keys)
            }
            Relation::Aggregate { from, ref keys, ref calls } => self.aggregate(from, keys, calls),
            Relation::Join { left, right, kind, ref condition } => {
                self.join(left, right, kind, condition.as_ref())
            }
            Relation::Over { from, ref partition, ref order, ref calls } => {
                self.over(from, partition, order, calls)
            }
            Relation::Sort { from, ref order, offset, limit } => {
                self.sort(from, order, offset, limit)
            }
            Relation::Unnest { from, ref array, is_outer } => self.unnest(from, array, is_outer),
            Relation::Union(ref sides) => Ok(self.union(sides)),
            Relation::Retain { from, ref keep, ref key } => self.retain(from, keep, key.as_deref()),
            Relation::Stream { from } => self.stream(from),
            Relation::Series(_) => {
                unsupported(self.span(), "Flink has no GENERATE_SERIES.", "Use VALUES, or a table.")
            }
            Relation::Fill { .. } => {
                let hint = "Remove FILL, and add the empty windows where the results are read.";
                unsupported(self.span(), "Flink has no FILL: an empty window has no row.", hint)
            }
            Relation::Emit { from, policy } => Ok(self.emit(from, policy)),
        }
    }

    fn values(&mut self, rows: &[Vec<Expr>]) -> Result<Select> {
        let mut select = Select { name_stem: "values".into(), ..Select::default() };
        for field in &self.plan.nodes[self.node].columns {
            let column = select.add(&field.name, Sql::atom(""));
            select.columns[column].sql = Sql::column(&select.columns[column].name);
        }
        let mut lines = Vec::new();
        for row in rows {
            let values = row.iter().map(|value| self.value(value, &[]));
            lines.push(format!("({})", sql::list(values.collect::<Result<Vec<_>>>()?, ", ")));
        }
        select.from = match sql::list(select.columns.iter().map(|column| &column.sql), ", ") {
            names if names.is_empty() => "(VALUES (1))".into(),
            names => format!("(VALUES\n  {}\n) AS constants ({names})", lines.join(",\n  ")),
        };
        Ok(select)
    }

    fn project(&mut self, from: NodeId, exprs: &[Expr]) -> Result<Select> {
        let computes = exprs.iter().any(|expr| expr.as_column().is_none());
        let mut select = self.source(from);
        if select.last_clause == Clause::Limit || (computes && select.is_computed) {
            select = self.nest(select, from);
        }
        select.columns = self.columns(exprs, &select.columns)?;
        select.is_computed |= computes;
        Ok(select)
    }

    fn filter(&mut self, from: NodeId, condition: &Expr) -> Result<Select> {
        let mut select = self.source_at(from, Clause::Groups);
        let mut condition = self.scalar(condition, &select.columns)?;
        if let Some(windows) = &mut select.windows
            && let (Windowing::Session(_), [Some(start), Some(end)]) =
                (windows.windowing, &windows.bounds)
            && !windows.is_aggregated
            && self.usage[self.node].is_grouped
        {
            let comment = "The test of the bounds is never true. It keeps Flink from filtering the \
                rows before it forms their sessions.";
            self.comments.push(comment.into());
            condition = condition.infix(
                Precedence::Or,
                "OR",
                &end.infix(Precedence::Comparison, "<", start),
            );
            windows.blocks_fusion = true;
        }
        let clause = if select.last_clause == Clause::Groups {
            &mut select.having
        } else {
            &mut select.filters
        };
        clause.push(condition);
        Ok(select)
    }

    fn sort(
        &mut self,
        from: NodeId,
        order: &[SortKey],
        offset: u64,
        limit: Option<u64>,
    ) -> Result<Select> {
        let mut select = self.source(from);
        let Some(limit) = limit.filter(|limit| limit.saturating_add(offset) <= i32::MAX as u64)
        else {
            if offset > 0 || limit.is_some() {
                let reason =
                    "On a stream, Flink needs a LIMIT that ends within the first 2^31 rows.";
                return unsupported(self.span(), reason, "Add a LIMIT, or a smaller one.");
            }
            self.note(&UNORDERED, order.first().map_or(self.span(), |key| key.expr.span));
            return Ok(select);
        };
        // In ORDER BY a name means the result's column, so only those that keep their names are
        // safe.
        let keeps_names =
            select.columns.iter().all(|column| column.sql == Sql::column(&column.name));
        let is_simple = order.iter().all(|key| key.expr.as_column().is_some());
        if select.last_clause >= Clause::Over || !(keeps_names || is_simple) {
            select = self.nest(select, from);
        }
        if limit + offset == 1 && !order.is_empty() {
            select = self.top_two(select, &[], order)?;
        }
        let named = select.columns.iter().map(|column| Column::new("", Sql::column(&column.name)));
        if !order.is_empty() {
            select.tail = format!("ORDER BY {}\n", self.order(order, &named.collect::<Vec<_>>())?);
        }
        select.tail += &format!("LIMIT {limit}");
        if offset > 0 {
            select.tail += &format!(" OFFSET {offset}");
        }
        self.note_ties(from, order.iter().map(|key| &key.expr));
        (select.last_clause, select.updates) = (Clause::Limit, true);
        select.drop_time_properties();
        Ok(select)
    }
}
