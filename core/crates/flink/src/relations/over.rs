//! Functions with `OVER`. On a stream Flink has top-N, and running values in one ascending order.

use tumblehop_data::Value;
use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, OverCall, SortKey};

use super::ranking::over;
use crate::differences::{DROPS_LATE, unsupported};
use crate::select::{Clause, Select, WindowRole};
use crate::sql::Sql;
use crate::writer::Writer;

const TOP_N: &str =
    "For a top-N, use ROW_NUMBER() alone, and keep the rows where it is at most a constant.";

impl Writer<'_> {
    pub(super) fn over(
        &mut self,
        from: NodeId,
        partition: &[Expr],
        order: &[SortKey],
        calls: &[OverCall],
    ) -> Result<Select> {
        let select = self.source_at(from, Clause::Rows);
        let limit = self.usage[self.node].rank_limit;
        match order {
            [] => self.whole_partitions(select, from, partition, calls),
            _ if limit.is_some() && calls == [OverCall::RowNumber] => {
                self.top_n(select, from, partition, order, limit == Some(1))
            }
            [key] if !key.descending && !select.updates => {
                self.running(select, from, partition, key, calls)
            }
            _ => {
                let reason = "On a stream, Flink's OVER takes only inserted rows, in ascending order of one column.";
                unsupported(self.span(), reason, TOP_N)
            }
        }
    }

    fn top_n(
        &mut self,
        mut select: Select,
        from: NodeId,
        partition: &[Expr],
        order: &[SortKey],
        is_one: bool,
    ) -> Result<Select> {
        self.note_ties(from, order.iter().map(|key| &key.expr).chain(partition));
        let is_raw = select.windows.as_ref().is_none_or(|windows| !windows.is_aggregated);
        let is_ordered_by_time = order
            .iter()
            .filter_map(|key| key.expr.as_column())
            .any(|at| select.columns[at].attribute_offset.is_some());
        if select.has_lateness && is_raw && (select.windows.is_some() || is_ordered_by_time) {
            self.note(&DROPS_LATE, self.span());
        }
        let has = |role| {
            partition
                .iter()
                .filter_map(Expr::as_column)
                .any(|at| select.columns[at].role == Some(role))
        };
        let is_of_window = has(WindowRole::Start)
            && has(WindowRole::End)
            && select.windows.as_ref().is_some_and(|it| it.is_native && !it.blocks_fusion);
        if is_one && !is_of_window {
            select = self.top_two(select, partition, order)?;
        }
        select.add("row_number", self.ranks(&select, partition, order)?);
        select.drop_time_properties();
        Ok(Select { last_clause: Clause::Over, updates: true, ..select })
    }

    fn running(
        &mut self,
        mut select: Select,
        from: NodeId,
        partition: &[Expr],
        key: &SortKey,
        calls: &[OverCall],
    ) -> Result<Select> {
        let time = key.expr.as_column().map(|at| &select.columns[at]);
        let time = time.filter(|time| time.attribute_offset.is_some() && !time.is_nullable_time);
        let Some(time_attribute) = time.and(select.time_attribute.as_ref()) else {
            let reason = "On a stream, Flink's OVER needs an order by a time that has a watermark and is never NULL.";
            return unsupported(
                key.expr.span,
                reason,
                "Order by an input's time column, or by a window aggregate's bound.",
            );
        };
        if select.has_lateness
            && select.windows.as_ref().is_none_or(|windows| !windows.is_aggregated)
        {
            self.note(&DROPS_LATE, self.span());
        }
        let over = over(&self.partition_of(&select, partition)?, &time_attribute.text);
        if calls.iter().any(|call| !matches!(call, OverCall::Aggregate(_))) {
            self.note_ties(from, partition.iter().chain([&key.expr]));
        }
        for call in calls {
            let sql = match call {
                OverCall::Aggregate(call) => self.aggregate_call(call, &select, &over)?,
                // Beside other functions, whose frame is a range, Flink takes no ROW_NUMBER.
                OverCall::RowNumber if calls.len() > 1 => {
                    return unsupported(
                        self.span(),
                        "Flink can't compute ROW_NUMBER beside other functions of one OVER.",
                        "Use COUNT(*) if no times are equal.",
                    );
                }
                OverCall::RowNumber => Sql::atom(format!("ROW_NUMBER(){over}")),
                OverCall::LagOrLead { value, offset: offset @ ..0, default } => {
                    let distance = offset.unsigned_abs();
                    let lag =
                        format!("LAG({}, {distance}){over}", self.value(value, &select.columns)?);
                    Sql::atom(if default.as_literal() == Some(&Value::Null) {
                        lag
                    } else {
                        let default = self.value(default, &select.columns)?;
                        format!(
                            "CASE WHEN COUNT(*){over} > {distance} THEN {lag} ELSE {default} END"
                        )
                    })
                }
                OverCall::LagOrLead { value, .. } => {
                    return unsupported(
                        value.span,
                        "On a stream, Flink has no LEAD.",
                        "Use LAG from the later row.",
                    );
                }
                OverCall::Rank | OverCall::DenseRank => {
                    return unsupported(
                        self.span(),
                        "On a stream, Flink has no RANK or DENSE_RANK that gets ties right.",
                        TOP_N,
                    );
                }
            };
            select.add("running", sql);
        }
        Ok(Select { last_clause: Clause::Over, windows: None, has_early_results: true, ..select })
    }

    /// Without an order, an aggregate is over the whole partition, which in Flink takes a join.
    fn whole_partitions(
        &mut self,
        mut select: Select,
        from: NodeId,
        partition: &[Expr],
        calls: &[OverCall],
    ) -> Result<Select> {
        let width = select.columns.len();
        let keys = self.partition_of(&select, partition)?;
        let keys: Vec<usize> =
            keys.into_iter().map(|key| select.include("partition", key)).collect();
        let rows = self.as_table(select, from);
        let mut totals = Vec::new();
        for call in calls {
            let OverCall::Aggregate(call) = call else {
                return unsupported(
                    self.span(),
                    "Flink needs an ORDER BY in this OVER.",
                    "Add one.",
                );
            };
            totals.push(("total", self.aggregate_call(call, &rows, "")?));
        }
        let mut select = self.join_group_totals(&rows, rows.clone(), &keys, totals);
        select.columns.drain(width..rows.columns.len());
        Ok(select)
    }
}
