//! Semi, anti and mark joins.
//!
//! Flink has `EXISTS` only as a term of `WHERE`, and only with plain comparisons inside. Anything
//! else becomes a `LEFT JOIN` with a table that has at most one row for each left row.

use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;
use tumblehop_plan::{Existence, as_null_safe_equality};

use super::{operands, pair};
use crate::select::{Clause, Column, Select};
use crate::sql::{self, Precedence, Sql};
use crate::writer::Writer;

impl Writer<'_> {
    pub(super) fn existence_join(
        &mut self,
        [left, right]: [Select; 2],
        kind: Existence,
        condition: Option<&Expr>,
    ) -> Result<Select> {
        let (width, pairs) = (left.columns.len(), pair(&left, "JOIN", &right));
        let terms = condition.map(Expr::conjuncts).unwrap_or_default();
        let operands = operands(&left, &right, &pairs);
        let on = self.on(condition, &operands)?;
        let is_plain = |term: &&Expr| {
            matches!(term.as_call(), Some(("=" | "<>" | "<" | "<=" | ">" | ">=" | "BETWEEN", _)))
                && term.reads(&|column| column >= width)
        };
        let mut select = if kind != Existence::Mark && terms.iter().all(is_plain) {
            let not = if kind == Existence::Anti { "NOT " } else { "" };
            let test = format!("{not}EXISTS (SELECT 1 FROM {} AS `r` WHERE {on})", right.from);
            let filters = vec![Sql::new(Precedence::Not, test)];
            let mut select = Select { from: format!("{} AS `l`", left.from), filters, ..pairs };
            select.columns.truncate(width);
            select.updates |= kind == Existence::Anti;
            select
        } else {
            let mut select = match terms.iter().all(|term| is_lookup(term, width)) {
                true => self.join_right_keys(&left, right, condition)?,
                false => self.join_matched_rows(&left, pairs, &on, condition),
            };
            let marker = select.columns[select.columns.len() - 1].sql.clone();
            select.columns.truncate(width);
            match kind {
                Existence::Semi => select.filters.push(marker.is_not_null()),
                Existence::Anti => {
                    let is_null = Sql::new(Precedence::Comparison, format!("{marker} IS NULL"));
                    select.filters.push(is_null);
                }
                Existence::Mark => _ = select.add("is_matched", marker.is_not_null()),
            }
            Select { updates: true, ..select }
        };
        select.drop_time_properties();
        select.columns.iter_mut().for_each(|column| column.role = None);
        Ok(select)
    }

    fn on(&mut self, condition: Option<&Expr>, columns: &[Column]) -> Result<Sql> {
        condition.map_or(Ok(Sql::atom("TRUE")), |condition| self.scalar(condition, columns))
    }

    /// `left`, with the distinct values of the right columns that the condition equates.
    fn join_right_keys(
        &mut self,
        left: &Select,
        right: Select,
        condition: Option<&Expr>,
    ) -> Result<Select> {
        let width = left.columns.len();
        let keys = columns_read(condition, width..width + right.columns.len());
        let distinct = self.distinct_with_marker(right, &keys);
        let mut select = pair(left, "LEFT JOIN", &distinct);
        let position = |column: usize| match column.checked_sub(width) {
            Some(column) => width + keys.partition_point(|&key| key < column),
            None => column,
        };
        let condition = condition.map(|condition| condition.remap(&position));
        select.from += &format!("\n  ON {}", self.on(condition.as_ref(), &select.columns)?);
        Ok(select)
    }

    /// `left`, with those values of its own columns in the condition that have a match.
    fn join_matched_rows(
        &mut self,
        left: &Select,
        mut pairs: Select,
        on: &Sql,
        condition: Option<&Expr>,
    ) -> Select {
        let width = left.columns.len();
        let keys = columns_read(condition, 0..width);
        pairs.from += &format!("\n  ON {on}");
        let matched = self.distinct_with_marker(pairs, &keys);
        let mut select = pair(left, "LEFT JOIN", &matched);
        let same = keys.iter().zip(&select.columns[width..]).map(|(&key, copy)| {
            let own = &select.columns[key].sql;
            own.infix(Precedence::Comparison, "IS NOT DISTINCT FROM", &copy.sql)
        });
        let on = if keys.is_empty() { "TRUE".into() } else { sql::list(same, "\n  AND ") };
        select.from += &format!("\n  ON {on}");
        select
    }

    /// A table of the distinct values in `keys`, and then a column that is never NULL.
    fn distinct_with_marker(&mut self, rows: Select, keys: &[usize]) -> Select {
        let mut groups =
            Select { last_clause: Clause::Groups, columns: Vec::new(), ..rows.clone() };
        groups.drop_time_properties();
        for Column { name, sql, role, .. } in keys.iter().map(|&key| &rows.columns[key]) {
            // Flink takes a grouping by a window's bounds for a window aggregate.
            let key = if super::is_bound(*role) { sql.cast("TIMESTAMP(6)") } else { sql.clone() };
            groups.add(name, key.clone());
            groups.groups.push(key);
        }
        if keys.is_empty() {
            groups.having.push(Sql::new(Precedence::Comparison, "COUNT(*) > 0"));
        }
        groups.add("has_rows", Sql::atom("TRUE"));
        self.nest(groups, self.node)
    }
}

/// Whether the term reads no right column, or equates one with a value of the left row.
fn is_lookup(term: &Expr, left_width: usize) -> bool {
    let is_left = |expr: &Expr| !expr.reads(&|column| column >= left_width);
    let equated = match term.as_call() {
        Some(("=", operands)) => Some(operands),
        _ => as_null_safe_equality(term),
    };
    match equated {
        Some([a, b]) if is_left(a) != is_left(b) => {
            (if is_left(a) { b } else { a }).as_column().is_some()
        }
        _ => is_left(term),
    }
}

/// Those of `columns` that the condition reads, counted from the first.
fn columns_read(condition: Option<&Expr>, columns: std::ops::Range<usize>) -> Vec<usize> {
    let first = columns.start;
    let is_read = |&column: &usize| condition.is_some_and(|it| it.reads(&|at| at == column));
    columns.filter(is_read).map(|column| column - first).collect()
}
