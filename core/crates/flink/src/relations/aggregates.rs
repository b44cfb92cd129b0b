//! `GROUP BY` and the aggregate functions.

use tumblehop_data::Type;
use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{Aggregate, AggregateCall, BivariateStatistic, NodeId, Windowing};

use crate::differences::{self, unsupported};
use crate::select::{Clause, Column, Select, WindowRole};
use crate::sql::{self, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn aggregate(
        &mut self,
        from: NodeId,
        keys: &[Expr],
        calls: &[AggregateCall],
    ) -> Result<Select> {
        let mut select = self.source_at(from, Clause::Rows);
        let mut columns = self.columns(keys, &select.columns)?;
        let varying = columns.iter().zip(keys).filter(|(_, key)| key.reads(&|_| true));
        select.groups = varying.map(|(column, _)| column.sql.clone()).collect();
        if keys.is_empty() {
            self.note(&differences::EMPTY_TOTAL, self.span());
        } else if select.groups.is_empty() {
            select.groups.push(Sql::atom("TRUE"));
        }
        for call in calls {
            columns.push(Column::new("", self.aggregate_call(call, &select, "")?));
        }
        select.columns = columns;
        select.last_clause = Clause::Groups;
        if !self.group_by_window(&mut select, keys.len()) {
            let is_of_sessions = select.windows.as_ref().is_some_and(|windows| {
                matches!(windows.windowing, Windowing::Session(_)) && !windows.is_aggregated
            });
            let has_bound = select
                .columns
                .iter()
                .any(|it| matches!(it.role, Some(WindowRole::Start | WindowRole::End)));
            if select.has_lateness && is_of_sessions {
                self.note(&differences::DROPS_LATE, self.span());
            } else if select.has_lateness && has_bound {
                self.note(&differences::UNFUSED, self.span());
            }
            select.updates = true;
            select.drop_time_properties();
        }
        Ok(select)
    }

    /// Flink plans a window aggregate, which frees its state and drops late rows, only if both
    /// bounds are group keys. If each group is one window, this adds the missing bounds and returns
    /// true.
    fn group_by_window(&self, select: &mut Select, keys: usize) -> bool {
        let Some(windows) = &mut select.windows else { return false };
        let [Some(start), Some(end)] = windows.bounds.clone() else { return false };
        let roles: Vec<Option<WindowRole>> =
            select.columns[..keys].iter().map(|key| key.role).collect();
        let has = |role| roles.contains(&Some(role));
        let has_end = has(WindowRole::End) || has(WindowRole::Time);
        let is_one_window = match windows.windowing {
            Windowing::Fixed(fixed) => {
                has_end || (has(WindowRole::Start) && !fixed.is_cumulative())
            }
            Windowing::Session(_) => {
                (has_end || has(WindowRole::Start))
                    && (0..windows.session_keys).all(|key| has(WindowRole::SessionKey(key)))
                    && roles.iter().all(|role| !matches!(role, None | Some(WindowRole::Timecol)))
            }
        };
        if !is_one_window || windows.blocks_fusion || windows.is_aggregated || select.updates {
            return false;
        }
        (windows.is_aggregated, select.has_early_results) = (true, true);
        let is_bound =
            |role| matches!(role, Some(WindowRole::Start | WindowRole::End | WindowRole::Time));
        let bounds = select.columns[..keys].iter().filter(|key| is_bound(key.role));
        let bounds: Vec<&Sql> = bounds.map(|key| &key.sql).collect();
        select.groups.retain(|group| !bounds.contains(&group));
        select.time_attribute = select
            .time_attribute
            .take()
            .filter(|_| has(WindowRole::Time) || self.usage[self.node].needs_time_attribute);
        select.groups.splice(..0, [start, end].into_iter().chain(select.time_attribute.clone()));
        true
    }

    /// `over` is empty, or the `OVER (…)` that follows each function.
    pub(super) fn aggregate_call(
        &mut self,
        call: &AggregateCall,
        select: &Select,
        over: &str,
    ) -> Result<Sql> {
        let (span, ty) =
            call.argument.as_ref().map_or((self.span(), Type::BigInt), |it| (it.span, it.ty));
        let mut value = match &call.argument {
            Some(argument) => self.value(argument, &select.columns)?,
            None => Sql::atom("*"),
        };
        let mut suffix = over.to_string();
        if let Some(filter) = &call.filter {
            let filter = self.scalar(filter, &select.columns)?;
            if over.is_empty() {
                suffix = format!(" FILTER (WHERE {filter})");
            } else {
                let counted = if call.argument.is_some() { &value.text } else { "1" };
                value = Sql::atom(format!("CASE WHEN {filter} THEN {counted} END"));
            }
        }
        let distinct = if call.distinct { "DISTINCT " } else { "" };
        let apply = |function: &str, value: &Sql| {
            Sql::atom(format!("{function}({distinct}{value}){suffix}"))
        };
        let adds =
            matches!(call.function, Aggregate::Sum | Aggregate::Avg | Aggregate::Variance { .. });
        if adds && ty == Type::Double {
            self.note_once(&differences::ROUNDING, span);
        }
        let double = if ty == Type::Double { value.clone() } else { value.cast("DOUBLE") };
        let in_type = |result: Sql| if ty == Type::Interval { result.rounded() } else { result };
        Ok(match call.function {
            Aggregate::Count => apply("COUNT", &value),
            Aggregate::Sum => {
                if ty == Type::BigInt {
                    self.note_once(&differences::OVERFLOW, span);
                }
                apply("SUM", &value)
            }
            // Flink's average of integers is an integer.
            Aggregate::Avg => in_type(apply("AVG", &double)),
            Aggregate::Min => apply("MIN", &value),
            Aggregate::Max => apply("MAX", &value),
            Aggregate::Variance { sample, root } => {
                let function =
                    [if root { "STDDEV" } else { "VAR" }, if sample { "SAMP" } else { "POP" }];
                self.note_once(&differences::VARIANCE, span);
                apply(&function.join("_"), &value)
            }
            Aggregate::Percentile { fraction, is_continuous: true, descending }
                if ty != Type::Timestamp && !call.distinct && over.is_empty() =>
            {
                let fraction = if descending { 1.0 - fraction } else { fraction };
                in_type(apply("PERCENTILE", &Sql::atom(format!("{double}, {fraction}"))))
            }
            Aggregate::Percentile { is_continuous: false, .. } => {
                let reason = "Flink has no PERCENTILE_DISC, which picks one of the values.";
                return unsupported(span, reason, "PERCENTILE_CONT can be exported.");
            }
            Aggregate::Mode { .. } => {
                let hint = "Count each value with GROUP BY, and keep row 1 by ROW_NUMBER().";
                return unsupported(span, "Flink has no MODE.", hint);
            }
            Aggregate::Bivariate(statistic) => {
                let name = match statistic {
                    BivariateStatistic::Covariance { sample: true } => "COVAR_SAMP",
                    BivariateStatistic::Covariance { sample: false } => "COVAR_POP",
                    BivariateStatistic::Correlation => "CORR",
                    BivariateStatistic::Slope => "REGR_SLOPE",
                    BivariateStatistic::Intercept => "REGR_INTERCEPT",
                };
                let hint = "Compute it from the SUMs of the two values and of their products.";
                return unsupported(span, format!("Flink has no {name}."), hint);
            }
            Aggregate::StringAgg { ref separator } if call.order.is_empty() && over.is_empty() => {
                self.note(&differences::LIST_ORDER, span);
                apply("LISTAGG", &Sql::atom(format!("{value}, {}", sql::text(separator))))
            }
            Aggregate::First | Aggregate::Last if over.is_empty() => {
                self.first_or_last(call, select, &value, &apply)?
            }
            _ => {
                let reason =
                    "Flink has no equivalent of this aggregate, with this type, order or OVER.";
                return unsupported(span, reason, "Compute it from the rows where they are read.");
            }
        })
    }

    /// The value of the first or last row: the one at the place of the least or greatest key.
    fn first_or_last(
        &mut self,
        call: &AggregateCall,
        select: &Select,
        value: &Sql,
        apply: &dyn Fn(&str, &Sql) -> Sql,
    ) -> Result<Sql> {
        let span = call.argument.as_ref().map_or(self.span(), |argument| argument.span);
        let is_last = call.function == Aggregate::Last;
        let all = |value: &Sql| match apply("ARRAY_AGG", value) {
            array if is_last => format!("ARRAY_REVERSE({array})"),
            array => array.text,
        };
        let is_timecol = |key: &Expr| {
            key.as_column().is_some_and(|at| select.columns[at].role == Some(WindowRole::Timecol))
        };
        let place = match &call.order[..] {
            _ if select.updates => None,
            [] => Some("1".to_string()),
            [key] if key.nulls_first == is_last || is_timecol(&key.expr) => {
                let sorted = self.value(&key.expr, &select.columns)?;
                let best = apply(if key.descending == is_last { "MIN" } else { "MAX" }, &sorted);
                let place = format!("ARRAY_POSITION({}, {best})", all(&sorted));
                Some(if is_timecol(&key.expr) { place } else { format!("COALESCE({place}, 1)") })
            }
            _ => None,
        };
        let Some(place) = place else {
            let reason = "Flink can pick a group's first or last row only among inserts, and by one key whose NULLs lose.";
            return unsupported(span, reason, "Use ROW_NUMBER() OVER (…) and keep row 1.");
        };
        self.note_once(&differences::HOLDS_ROWS, span);
        self.note_once(&differences::ARRIVAL, span);
        Ok(Sql::atom(format!("({})[{place}]", all(value))))
    }
}
