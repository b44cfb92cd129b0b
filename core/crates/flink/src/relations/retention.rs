//! Translates `KEEP` by a count of rows, as a top-N by arrival. Flink can't express `KEEP` by time.

use tumblehop_diagnostics::Result;
use tumblehop_plan::{Keep, NodeId};
use tumblehop_windows::retention::Policy;

use super::ranking::over;
use super::uniqueness::is_unique;
use crate::differences::{ARRIVAL, unsupported};
use crate::select::{Clause, Select};
use crate::sql::{Precedence, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn retain(
        &mut self,
        from: NodeId,
        keep: &Keep,
        key: Option<&[usize]>,
    ) -> Result<Select> {
        let mut select = self.source(from);
        if let Some(key) = key
            && !is_unique(self.plan, from, key.to_vec())
        {
            let last = Keep {
                policy: Policy::Rows { count: 1, slack: 1 },
                per: key.to_vec(),
                span: keep.span,
            };
            select = self.keep(select, from, &last)?;
        }
        self.keep(select, from, keep)
    }

    pub(super) fn stream(&mut self, from: NodeId) -> Result<Select> {
        let select = self.source(from);
        if select.updates || select.has_early_results {
            let reason = "Flink SQL can't turn updates into inserts, as a stream does.";
            return unsupported(
                self.span(),
                reason,
                "Make it a window, or read windows with EMIT FINAL.",
            );
        }

        Ok(select)
    }

    /// Applies `keep` to `select`, which computes `node`.
    pub fn keep(&mut self, select: Select, node: NodeId, keep: &Keep) -> Result<Select> {
        // A group holds `most` rows, and then all but `least` of them go at once.
        let (least, most) = match keep.policy {
            Policy::All => return Ok(select),
            Policy::EveryRows { count } => (1, count),
            Policy::Rows { count, slack } => (count, count.saturating_add(slack - 1)),
            _ => {
                let reason = "Flink does not delete rows from a result as time passes, so it has no KEEP by time.";
                return unsupported(
                    keep.span,
                    reason,
                    "Use TUMBLE for KEEP EVERY, or HOP for a sliding KEEP.",
                );
            }
        };
        if select.updates || select.has_early_results || select.windows.is_some() {
            let reason = "Flink can keep the last rows only of an input's inserts, not of windows or of rows that change.";
            return unsupported(keep.span, reason, "Put the KEEP straight over an input.");
        }
        self.note_once(&ARRIVAL, keep.span);
        let mut select = if select.last_clause > Clause::Rows || select.is_computed {
            self.nest(select, node)
        } else {
            select
        };
        select.drop_time_properties();
        let width = select.columns.len();
        let groups = |select: &Select| {
            keep.per.iter().map(|&at| select.columns[at].sql.clone()).collect::<Vec<_>>()
        };

        let mut newest_first = "PROCTIME() DESC".to_string();
        if most > 1 {
            // Processing time counts milliseconds, so it would tie. Numbers do not.
            let arrivals = over(&groups(&select), "PROCTIME() ROWS UNBOUNDED PRECEDING");
            select.add("arrival", Sql::atom(format!("COUNT(*){arrivals}")));
            select = self.nest(select, node);
            newest_first = format!("{} DESC", select.columns[width].sql);
        }
        let numbered = select.clone();
        let age = select.add(
            "age",
            Sql::atom(format!("ROW_NUMBER(){}", over(&groups(&select), &newest_first))),
        );
        select.last_clause = Clause::Over;
        let mut kept = self.nest(select, node);
        let test = if most == 1 { "= 1".to_string() } else { format!("<= {most}") };
        kept.filters
            .push(Sql::new(Precedence::Comparison, format!("{} {test}", kept.columns[age].sql)));
        kept.columns.truncate(age);

        if least < most {
            let total = Sql::atom(format!("MAX({})", numbered.columns[width].sql));
            let newest = self.nest(kept, node);
            kept = self.join_group_totals(&newest, numbered, &keep.per, vec![("arrivals", total)]);
            let (arrival, total, batch) =
                (&kept.columns[width].sql, &kept.columns[width + 1].sql, most - least + 1);
            let test =
                format!("{total} < {least} OR {arrival} > ({total} - {least}) / {batch} * {batch}");
            kept.filters.push(Sql::new(Precedence::Or, test));
        }
        kept.columns.truncate(width);
        Ok(Select { updates: true, ..kept })
    }
}
