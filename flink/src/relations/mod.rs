//! Each kind of node as Flink SQL. The plain ones are here.

mod aggregates;
mod joins;
mod over;
mod retention;
mod windows;

use tumblehop::diagnostic::Result;
use tumblehop::expr::Expr;
use tumblehop::plan::{NodeId, Relation, SortKey, Windowing};

use crate::differences::{NOT_FINAL, TIES, UNORDERED, refuse};
use crate::select::{Column, Select, Stage};
use crate::sql::{self, Level, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    /// The rows of the node in hand. The caller names their columns.
    pub fn relation(&mut self, carries_rows: bool) -> Result<Select> {
        match self.plan.nodes[self.node].relation {
            Relation::Input(input) => self.input(input, carries_rows),
            Relation::Values(ref rows) => self.values(rows),
            Relation::Project { from, ref exprs } => self.project(from, exprs),
            Relation::Filter { from, ref condition } => self.filter(from, condition),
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
            Relation::Union(ref sides) => Ok(self.union(sides)),
            Relation::Retain { from, ref keep, ref key } => self.retain(from, keep, key.as_deref()),
            Relation::Stream { from } => self.stream(from),
            Relation::Final { from } => {
                let select = self.source(from);
                if select.updates {
                    self.note(&NOT_FINAL, self.span());
                }
                Ok(select)
            }
        }
    }

    fn values(&mut self, rows: &[Vec<Expr>]) -> Result<Select> {
        let mut select = Select { topic: "values".into(), ..Select::default() };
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
        if select.stage == Stage::Limit || (computes && select.is_computed) {
            select = self.step(select, from);
        }
        let place =
            |column: &usize| exprs.iter().position(|expr| expr.as_column() == Some(*column));
        select.key = select.key.and_then(|key| key.iter().map(place).collect());
        select.columns = self.columns(exprs, &select.columns)?;
        select.is_computed |= computes;
        Ok(select)
    }

    /// A column that is selected unchanged keeps what is known about it.
    fn columns(&mut self, exprs: &[Expr], from: &[Column]) -> Result<Vec<Column>> {
        let column = |expr: &Expr| match expr.as_column() {
            Some(position) => Ok(from[position].clone()),
            None => Ok(Column::new("", self.value(expr, from)?)),
        };
        exprs.iter().map(column).collect()
    }

    fn filter(&mut self, from: NodeId, condition: &Expr) -> Result<Select> {
        let mut select = self.source_at(from, Stage::Groups);
        let mut condition = self.scalar(condition, &select.columns)?;
        if let Some(windows) = &mut select.windows
            && let (Windowing::Session(_), [Some(start), Some(end)]) =
                (windows.windowing, &windows.bounds)
            && !windows.is_aggregated
            && self.usage[self.node].is_grouped
        {
            let remark = "The test of the bounds is never true. It keeps Flink from filtering the \
                rows before it forms their sessions.";
            self.remarks.push(remark.into());
            condition = condition.infix(Level::Or, "OR", &end.infix(Level::Comparison, "<", start));
            windows.is_fenced = true;
        }
        let clause =
            if select.stage == Stage::Groups { &mut select.having } else { &mut select.filters };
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
                return refuse(self.span(), reason, "Add a LIMIT, or a smaller one.");
            }
            self.note(&UNORDERED, order.first().map_or(self.span(), |key| key.expr.span));
            return Ok(select);
        };
        // In ORDER BY a name means the result's column, so only those that keep their names are safe.
        let keeps_names =
            select.columns.iter().all(|column| column.sql == Sql::column(&column.name));
        let is_simple = order.iter().all(|key| key.expr.as_column().is_some());
        if select.stage >= Stage::Over || !(keeps_names || is_simple) {
            select = self.step(select, from);
        }
        let named = select.columns.iter().map(|column| Column::new("", Sql::column(&column.name)));
        if !order.is_empty() {
            select.tail = format!("ORDER BY {}\n", self.order(order, &named.collect::<Vec<_>>())?);
        }
        select.tail += &format!("LIMIT {limit}");
        if offset > 0 {
            select.tail += &format!(" OFFSET {offset}");
        }
        self.note_ties(&select, order.iter().map(|key| &key.expr));
        (select.stage, select.updates) = (Stage::Limit, true);
        select.forget_times();
        Ok(select)
    }

    /// Where NULLs go is always said, since to Flink they are the smallest value.
    fn order(&mut self, order: &[SortKey], columns: &[Column]) -> Result<String> {
        let mut keys = Vec::new();
        for SortKey { expr, descending, nulls_first } in order {
            let direction = if *descending { " DESC" } else { "" };
            let nulls = if *nulls_first { "FIRST" } else { "LAST" };
            keys.push(format!("{}{direction} NULLS {nulls}", self.value(expr, columns)?));
        }
        Ok(keys.join(", "))
    }

    fn note_ties<'e>(&mut self, select: &Select, sorted_by: impl Iterator<Item = &'e Expr>) {
        let sorted_by: Vec<usize> = sorted_by.filter_map(Expr::as_column).collect();
        if !select.key.as_ref().is_some_and(|key| key.iter().all(|it| sorted_by.contains(it))) {
            self.note(&TIES, self.span());
        }
    }

    fn union(&mut self, nodes: &[NodeId]) -> Select {
        let mut sides: Vec<Select> =
            nodes.iter().map(|&node| self.source_at(node, Stage::Over)).collect();
        let has_clock =
            self.usage[self.node].needs_clock && sides.iter().all(|side| side.clock.is_some());
        let mut union =
            Select { stage: Stage::Limit, windows: None, key: None, ..sides[0].clone() };
        union.rename(self.plan.nodes[self.node].columns.iter().map(|column| column.name.as_str()));
        // The time attribute must be in the same place on every side.
        let is_clock =
            |side: &Select, at: usize| side.clock.as_ref() == Some(&side.columns[at].sql);
        let width = union.columns.len();
        let shared = (0..width).find(|&at| sides.iter().all(|side| is_clock(side, at)));
        for side in &mut sides[1..] {
            for (column, other) in union.columns.iter_mut().zip(&side.columns) {
                column.after_clock =
                    column.after_clock.filter(|_| column.after_clock == other.after_clock);
                column.may_lack_time |= other.may_lack_time;
                column.role = None;
            }
            if let Some(clock) = side.clock.clone().filter(|_| has_clock && shared.is_none()) {
                side.add("event_time", clock);
            }
            union.tail += &format!("\nUNION ALL\n{}", side.render());
            union.remarks.append(&mut side.remarks);
            union.updates |= side.updates;
            union.has_lateness &= side.has_lateness;
        }
        union.tail = union.tail.trim_start().into();
        let clock = union.clock.take().filter(|_| has_clock);
        let clock = clock.map(|clock| shared.unwrap_or_else(|| union.add("event_time", clock)));
        if clock.is_some() {
            union = self.step(union, self.node);
            union.clock = clock.map(|at| union.columns[at].sql.clone());
            union.columns.truncate(width);
        }
        union
    }
}
