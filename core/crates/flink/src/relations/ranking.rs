//! The parts that `ORDER BY … LIMIT`, top-N and `KEEP` share: sort keys, `ROW_NUMBER` and ties.

use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, SortKey};

use super::uniqueness::is_unique;
use crate::differences::TIES;
use crate::select::{Clause, Column, Select};
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    /// NULLS FIRST or LAST is always written, since to Flink NULL is the smallest value.
    pub(super) fn order(&mut self, order: &[SortKey], columns: &[Column]) -> Result<String> {
        let mut keys = Vec::new();
        for SortKey { expr, descending, nulls_first } in order {
            let direction = if *descending { " DESC" } else { "" };
            let nulls = if *nulls_first { "FIRST" } else { "LAST" };
            keys.push(format!("{}{direction} NULLS {nulls}", self.value(expr, columns)?));
        }
        Ok(keys.join(", "))
    }

    pub(super) fn note_ties<'e>(
        &mut self,
        from: NodeId,
        sorted_by: impl Iterator<Item = &'e Expr>,
    ) {
        let sorted_by: Vec<usize> = sorted_by.filter_map(Expr::as_column).collect();
        if !is_unique(self.plan, from, sorted_by) {
            self.note(&TIES, self.span());
        }
    }

    pub(super) fn partition_of(&mut self, select: &Select, partition: &[Expr]) -> Result<Vec<Sql>> {
        Ok(self.columns(partition, &select.columns)?.into_iter().map(|column| column.sql).collect())
    }

    pub(super) fn ranks(
        &mut self,
        select: &Select,
        partition: &[Expr],
        order: &[SortKey],
    ) -> Result<Sql> {
        let over =
            over(&self.partition_of(select, partition)?, &self.order(order, &select.columns)?);
        Ok(Sql::atom(format!("ROW_NUMBER(){over}")))
    }

    /// Flink 2.3 has a special operator for a top 1, which does not retract the row that it
    /// replaces. It does not use that operator for rows that come from a top 2.
    pub(super) fn top_two(
        &mut self,
        mut select: Select,
        partition: &[Expr],
        order: &[SortKey],
    ) -> Result<Select> {
        let comment = "The best two come first, because Flink's own top 1 does not take back the row that it replaces.";
        let place = select.add("place", self.ranks(&select, partition, order)?);
        select.comments.push(comment.into());
        select.drop_time_properties();
        let mut best =
            self.nest(Select { last_clause: Clause::Over, updates: true, ..select }, self.node);
        best.filters.push(best.columns[place].sql.infix(
            Precedence::Comparison,
            "<=",
            &Sql::atom("2"),
        ));
        best.columns.truncate(place);
        Ok(best)
    }
}

/// The clause, with a space before it.
pub fn over(partition: &[Sql], order: &str) -> String {
    match sql::list(partition, ", ") {
        keys if keys.is_empty() => format!(" OVER (ORDER BY {order})"),
        keys => format!(" OVER (PARTITION BY {keys} ORDER BY {order})"),
    }
}
