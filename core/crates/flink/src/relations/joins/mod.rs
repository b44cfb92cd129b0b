//! Joins: the script's own, and those that pair each row with the totals of its group.

mod existence;
mod temporal;

use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{JoinKind, NodeId, Windowing};

use crate::differences::DROPS_LATE;
use crate::select::{Clause, Column, Select, WindowRole, Windows};
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn join(
        &mut self,
        left: NodeId,
        right: NodeId,
        kind: JoinKind,
        condition: Option<&Expr>,
    ) -> Result<Select> {
        let keyword = match kind {
            JoinKind::Inner if condition.is_none() => "CROSS JOIN",
            JoinKind::Inner => "JOIN",
            JoinKind::Left => "LEFT JOIN",
            JoinKind::Right => "RIGHT JOIN",
            JoinKind::Full => "FULL JOIN",
            JoinKind::Lookup { .. } => return self.lookup_join(),
            JoinKind::AsOf(as_of) => return self.temporal_join([left, right], as_of, condition),
            JoinKind::Existence(kind) => {
                let sides = self.tables_of([left, right]);
                return self.existence_join(sides, kind, condition);
            }
        };
        let [left, right] = self.tables_of([left, right]);
        let mut select = pair(&left, keyword, &right);
        select.updates |= kind != JoinKind::Inner;

        let operands = operands(&left, &right, &select);
        if let Some(condition) = condition {
            select.from += &format!("\n  ON {}", self.scalar(condition, &operands)?);
        } else if kind != JoinKind::Inner {
            select.from += " ON TRUE";
        }
        // Joins on a range of time are special to Flink too, and both kinds drop rows by the
        // watermark.
        let is_timed = |side: &Select| side.time_attribute.is_some() || side.windows.is_some();
        let may_be_late = |side: &Select| {
            side.has_lateness && side.windows.as_ref().is_none_or(|it| !it.is_aggregated)
        };
        if is_timed(&left) && is_timed(&right) && (may_be_late(&left) || may_be_late(&right)) {
            self.note(&DROPS_LATE, self.span());
        }
        select.drop_time_properties();
        select.columns.iter_mut().for_each(|column| column.role = None);
        Ok(select)
    }

    fn tables_of(&mut self, sides: [NodeId; 2]) -> [Select; 2] {
        sides.map(|node| {
            let side = self.source(node);
            self.as_table(side, node)
        })
    }

    /// `rows`, each followed by `totals` over the rows of `all` that share its `keys`. Both are
    /// tables, with the keys in the same places.
    pub(super) fn join_group_totals(
        &mut self,
        rows: &Select,
        all: Select,
        keys: &[usize],
        totals: Vec<(&str, Sql)>,
    ) -> Select {
        let mut groups = Select { last_clause: Clause::Groups, columns: Vec::new(), ..all.clone() };
        groups.drop_time_properties();
        groups.groups = keys.iter().map(|&key| all.columns[key].sql.clone()).collect();
        let keyed =
            keys.iter().map(|&key| (all.columns[key].name.as_str(), all.columns[key].sql.clone()));
        keyed.chain(totals).for_each(|(name, sql)| _ = groups.add(name, sql));
        let groups = self.nest(groups, self.node);

        let mut select = pair(rows, if keys.is_empty() { "CROSS JOIN" } else { "JOIN" }, &groups);
        let width = rows.columns.len();
        let copies: Vec<Column> = select.columns.drain(width..width + keys.len()).collect();
        for (at, (&key, copy)) in keys.iter().zip(copies).enumerate() {
            let same = select.columns[key].sql.infix(
                Precedence::Comparison,
                "IS NOT DISTINCT FROM",
                &copy.sql,
            );
            select.from += &format!("\n  {} {same}", if at == 0 { "ON" } else { "AND" });
        }
        select.drop_time_properties();
        Select { updates: true, ..select }
    }
}

/// The columns of two tables, side by side.
fn pair(left: &Select, keyword: &str, right: &Select) -> Select {
    let qualified = |side: &Select, alias: &str| {
        let alias = sql::name(alias);
        let column =
            |it: &Column| Column { sql: Sql::atom(format!("{alias}.{}", it.sql)), ..it.clone() };
        side.columns.iter().map(column).collect::<Vec<_>>()
    };
    Select {
        name_stem: left.name_stem.clone(),
        from: format!("{} AS `l`\n{keyword} {} AS `r`", left.from, right.from),
        columns: [qualified(left, "l"), qualified(right, "r")].concat(),
        comments: [&left.comments[..], &right.comments].concat(),
        updates: left.updates || right.updates,
        has_early_results: left.has_early_results || right.has_early_results,
        ..Select::default()
    }
}

/// The columns of `pair` as its condition must read them. Flink plans any join on both bounds as a
/// window join, and rejects one of different windows. A cast hides the bounds from it.
fn operands(left: &Select, right: &Select, pair: &Select) -> Vec<Column> {
    let is_window_join =
        matches!((&left.windows, &right.windows), (Some(a), Some(b)) if are_same_windows(a, b));
    let mut operands = pair.columns.clone();
    for column in &mut operands[left.columns.len()..] {
        if left.windows.is_some() && !is_window_join && is_bound(column.role) {
            column.sql = column.sql.cast("TIMESTAMP(6)");
        }
    }
    operands
}

fn is_bound(role: Option<WindowRole>) -> bool {
    matches!(role, Some(WindowRole::Start | WindowRole::End))
}

fn are_same_windows(a: &Windows, b: &Windows) -> bool {
    a.is_native
        && b.is_native
        && a.windowing == b.windowing
        && matches!(a.windowing, Windowing::Fixed(_))
}
