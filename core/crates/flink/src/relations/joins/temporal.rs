//! Temporal joins. Flink reads versions from a view of the latest row of each key, so a keyed table
//! that is a history is exported as such a view too.

use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{AsOf, Candidates, NodeId};

use super::pair;
use crate::differences::{DROPS_LATE, Difference, unsupported};
use crate::relations::ranking::over;
use crate::select::{Clause, Select};
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

const VERSIONS: Difference = Difference(
    "Flink reads each row as a version of its key, and skips one that comes after a newer one.",
    "Send each key's versions in order of time. For deletes, use a changelog format such as debezium-json.",
);

impl Writer<'_> {
    pub(super) fn temporal_join(
        &mut self,
        [left, right]: [NodeId; 2],
        as_of: AsOf,
        condition: Option<&Expr>,
    ) -> Result<Select> {
        if as_of.candidates == Candidates::Rows {
            let hint =
                "Join a view of the latest row of each key FOR SYSTEM_TIME AS OF the left time.";
            return unsupported(self.span(), "Flink has no ASOF JOIN.", hint);
        }
        if as_of.keys == 0 {
            let reason = "Flink's temporal join needs a key.";
            return unsupported(
                self.span(),
                reason,
                "Add PARTITION BY to the view of the latest row.",
            );
        }
        let terms = condition.map(Expr::conjuncts).unwrap_or_default();
        let operands: Vec<&[Expr]> =
            terms[..=as_of.keys].iter().filter_map(|term| Some(term.as_call()?.1)).collect();
        let left_width = self.plan.nodes[left].columns.len();
        let column_of =
            |side: usize, pair: &[Expr]| Some(pair[side].as_column()? - side * left_width);
        let Some(keys) =
            operands[1..].iter().map(|it| column_of(1, it)).collect::<Option<Vec<_>>>()
        else {
            let reason = "Flink's temporal join needs the key as it is, without a cast.";
            return unsupported(
                self.span(),
                reason,
                "Cast the left side's value to the key's type.",
            );
        };

        let mut rows = self.source(left);
        let time = self.include_time_attribute(&mut rows, column_of(0, operands[0]))?;
        let mut rows = self.as_table(rows, left);
        let time = rows.columns[time].sql.clone();
        rows.columns.truncate(left_width);
        let mut versions = self.source(right);
        if as_of.candidates == Candidates::ViewVersions {
            versions = self.latest_rows(versions, &keys, column_of(1, operands[0]))?;
        }
        versions.from += &format!(" FOR SYSTEM_TIME AS OF `l`.{time}");

        let mut select = pair(&rows, if as_of.is_outer { "LEFT JOIN" } else { "JOIN" }, &versions);
        let mut on = Vec::new();
        for term in &terms[1..] {
            on.push(self.scalar(term, &select.columns)?.inside(Precedence::Or));
        }
        select.from += &format!("\n  ON {}", sql::list(on, " AND "));
        if rows.has_lateness {
            self.note(&DROPS_LATE, self.span());
        }
        // Flink waits for the watermarks, and then emits each row once.
        (select.updates, select.has_early_results) = (false, true);
        select.drop_time_properties();
        select.columns.iter_mut().for_each(|column| column.role = None);
        Ok(select)
    }

    /// A view of the latest of `rows` for each key, by the column `time`.
    pub fn latest_rows(
        &mut self,
        mut rows: Select,
        keys: &[usize],
        time: Option<usize>,
    ) -> Result<Select> {
        let (width, node) = (rows.columns.len(), self.node);
        let attribute = self.include_time_attribute(&mut rows, time)?;
        if rows.last_clause > Clause::Rows || rows.is_computed {
            rows = self.nest(rows, node);
        }
        // A version without a time is never in force, and Flink would match a NULL key with another.
        for column in keys.iter().chain(&time.filter(|&time| rows.columns[time].is_nullable_time)) {
            rows.filters.push(Sql::atom(format!("({} IS NOT NULL)", rows.columns[*column].sql)));
        }
        let keys: Vec<Sql> = keys.iter().map(|&key| rows.columns[key].sql.clone()).collect();
        let newest_first = over(&keys, &format!("{} DESC", rows.columns[attribute].sql));
        let place = rows.add("place", Sql::atom(format!("ROW_NUMBER(){newest_first}")));
        // Flink finds the version's time only if no other column is a time attribute too.
        for (position, column) in rows.columns.iter_mut().enumerate() {
            if position != attribute && column.attribute_offset == Some(0) {
                column.sql = column.sql.cast("TIMESTAMP(6)");
            }
        }
        rows.drop_time_properties();
        let mut latest =
            self.nest(Select { last_clause: Clause::Over, updates: true, ..rows }, node);
        let is_first =
            latest.columns[place].sql.infix(Precedence::Comparison, "=", &Sql::atom("1"));
        latest.filters.push(is_first);
        latest.columns.truncate(place);
        self.note(&VERSIONS, self.span());
        let name = self.new_name(&format!("{}_versions", latest.name_stem));
        let mut view = self.define(latest, &name, node, true);
        view.columns.truncate(width);
        Ok(view)
    }

    /// The position of the time attribute, which must stand for the column `time`.
    fn include_time_attribute(
        &mut self,
        select: &mut Select,
        time: Option<usize>,
    ) -> Result<usize> {
        let is_attribute =
            time.is_some_and(|time| select.columns[time].attribute_offset == Some(0));
        match select.time_attribute.clone().filter(|_| is_attribute && !select.updates) {
            Some(attribute) => Ok(select.include("event_time", attribute)),
            None => unsupported(
                self.span(),
                "On both sides of a temporal join, Flink needs an input's own time with a watermark, in rows that are only inserted.",
                "Give both time columns a LATENESS, and join before any step that computes a time or changes rows.",
            ),
        }
    }
}
