//! Functions with `OVER`. On a stream Flink has top-N, and frames that end at the current row, in
//! ascending order of time.

use tumblehop_data::Value;
use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{Aggregate, Frame, FrameOffset, FrameUnits, NodeId, OverCall, SortKey};
use tumblehop_windows::time::MILLISECOND;

use super::ranking::over;
use crate::differences::{ARRIVAL, DROPS_LATE, unsupported};
use crate::select::{Clause, Select, WindowRole};
use crate::sql::{self, Sql};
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
        if let Some((reason, hint)) = calls.iter().find_map(missing_in_flink) {
            return unsupported(self.span(), reason, hint);
        }
        match order {
            [] => self.whole_partitions(select, from, partition, calls),
            _ if limit.is_some() && calls == [OverCall::RowNumber] => {
                self.top_n(select, from, partition, order, limit == Some(1))
            }
            [key] if !key.descending && !select.updates => {
                let select = self.go_by_processing_time(select, from, key.expr.as_column());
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
        if let Some(over) = self.by_arrival(&select, from, partition, order)?.filter(|_| is_one) {
            self.note(&ARRIVAL, self.span());
            select.add("row_number", Sql::atom(format!("ROW_NUMBER(){over}")));
            select.drop_time_properties();
            return Ok(Select { last_clause: Clause::Over, updates: true, ..select });
        }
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
        if time.and(select.time_attribute.as_ref()).is_none() {
            let reason = "On a stream, Flink's OVER needs an order by a time that has a watermark and is never NULL.";
            return unsupported(
                key.expr.span,
                reason,
                "Order by an input's time column, or by a window aggregate's bound.",
            );
        }
        if select.has_lateness
            && select.windows.as_ref().is_none_or(|windows| !windows.is_aggregated)
        {
            self.note(&DROPS_LATE, self.span());
        }
        if calls.iter().any(|call| call.frame().is_none_or(|it| it.units == FrameUnits::Rows)) {
            self.note_ties(from, partition.iter().chain([&key.expr]));
        }
        let frame_of = |call: &OverCall| call.frame().unwrap_or(Frame::DEFAULT);
        for (position, call) in calls.iter().enumerate() {
            // One `SELECT` can have only one frame.
            if position > 0 && frame_of(call) != frame_of(&calls[position - 1]) {
                select =
                    self.nest(Select { last_clause: Clause::Over, windows: None, ..select }, from);
            }
            let time = select.time_attribute.as_ref().map_or("", |time| &time.text);
            let order = format!("{time}{}", self.frame(frame_of(call))?);
            let over = over(&self.partition_of(&select, partition)?, &order);
            let sql = match call {
                OverCall::Aggregate(call, _) => self.aggregate_call(call, &select, &over)?,
                // Beside other functions, whose frame is a range, Flink takes no ROW_NUMBER.
                OverCall::RowNumber if calls.len() > 1 => {
                    return unsupported(
                        self.span(),
                        "Flink can't compute ROW_NUMBER beside other functions of one OVER.",
                        "Use COUNT(*) if no times are equal.",
                    );
                }
                OverCall::RowNumber => Sql::atom(format!("ROW_NUMBER(){over}")),
                OverCall::LagOrLead { value, offset: offset @ ..0, default, .. } => {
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
                _ => {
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

    /// The clause, with a space before it, or nothing for the default.
    fn frame(&self, frame: Frame) -> Result<String> {
        let distance = frame.start.map(|start| -start.clamped());
        let start = match (frame.units, distance) {
            (FrameUnits::Rows, None) => "ROWS BETWEEN UNBOUNDED".into(),
            (FrameUnits::Rows, Some(rows)) if rows < i32::MAX.into() => {
                format!("ROWS BETWEEN {rows}")
            }
            (_, None) => return Ok(String::new()),
            (FrameUnits::Range, Some(length)) if length % MILLISECOND == 0 => {
                format!("RANGE BETWEEN {}", sql::interval(length))
            }
            _ => {
                let reason = "Flink's frames count whole milliseconds, or fewer than 2^31 rows.";
                return unsupported(self.span(), reason, "Round the frame's offset.");
            }
        };
        Ok(format!(" {start} PRECEDING AND CURRENT ROW"))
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
            let OverCall::Aggregate(call, Frame { units: FrameUnits::Range, .. }) = call else {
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

/// Why Flink cannot compute `call` under any order, and what to do about it.
fn missing_in_flink(call: &OverCall) -> Option<(&'static str, &'static str)> {
    const ELSEWHERE: &str = "Compute it from the rows where they are read.";
    Some(match call {
        OverCall::Ntile(_) => ("On a stream, Flink has no NTILE.", ELSEWHERE),
        OverCall::PercentRank => ("On a stream, Flink has no PERCENT_RANK.", ELSEWHERE),
        OverCall::CumeDist => ("On a stream, Flink has no CUME_DIST.", ELSEWHERE),
        OverCall::NthValue { .. } => ("Flink has no NTH_VALUE.", "Use LAG."),
        OverCall::LagOrLead { ignores_nulls: true, .. } => {
            ("Flink's LAG and LEAD have no IGNORE NULLS.", "Leave those rows out with WHERE.")
        }
        OverCall::Aggregate(_, Frame::WHOLE) => return None,
        OverCall::Aggregate(call, _)
            if matches!(call.function, Aggregate::First | Aggregate::Last) =>
        {
            (
                "Over a frame, Flink has no FIRST_VALUE, LAST_VALUE, ARG_MIN or ARG_MAX that keeps a NULL.",
                "Use LAG, MIN or MAX.",
            )
        }
        OverCall::Aggregate(_, Frame { units: FrameUnits::Groups, .. }) => {
            ("Flink has no GROUPS frame.", "Use ROWS or RANGE.")
        }
        OverCall::Aggregate(_, frame) if frame.end != Some(FrameOffset::ZERO) => (
            "On a stream, Flink has no frame that ends at a PRECEDING or FOLLOWING row.",
            "End the frame at CURRENT ROW.",
        ),
        _ => return None,
    })
}
