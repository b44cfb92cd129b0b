//! Whole queries: `WITH`, `VALUES`, set operations, `ORDER BY`, `LIMIT` and `EMIT FINAL`.

use tumblehop_data::{Field, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, Relation, SortKey};

use super::context::Site;
use super::literals::null;
use super::scope::{Open, Rows, Scope};
use super::state::{Binder, Table};
use super::wording::counted;
use crate::syntax::tree::{Body, Combination, Name, Query, Row, SetOperator};

impl Binder<'_> {
    /// A common table expression is bound once, and all that name it share its nodes.
    pub(super) fn query(&mut self, query: &Query) -> Rows {
        let outer = self.tables.len();
        for (alias, definition) in &query.with {
            let rows = self.query(definition);
            let rows = self.renamed(rows, &alias.columns);
            self.check_new_name(&alias.name, outer);
            self.tables.push(Table {
                name: alias.name.text.clone(),
                rows,
                input: None,
                is_stream: false,
            });
        }
        let mut rows = match &query.body {
            _ if self.budget == 0 => self.unknown_rows(query.span),
            Body::Select(select) => self.select(select, Some(query)),
            body => {
                let rows = self.body(body);
                self.sorted(rows, query)
            }
        };
        self.tables.truncate(outer);
        if query.emit_final {
            rows.node = self.add_over(rows.node, Relation::Final { from: rows.node }, query.span);
        }
        rows
    }

    fn body(&mut self, body: &Body) -> Rows {
        match body {
            Body::Select(select) => self.select(select, None),
            Body::Values(rows) => self.values(rows),
            Body::Nested(query) => self.query(query),
            Body::Combined(first, rest) => self.combined(first, rest),
        }
    }

    #[inline(never)]
    fn sorted(&mut self, rows: Rows, query: &Query) -> Rows {
        let (scope, items) =
            (self.scope(rows, "", query.span), self.every_column(rows.node, query.span));
        let order = self.result_order(&query.order, &items, &mut Site::new(&scope, ""));
        Rows { node: self.sort(rows.node, order, Some(query)), ..rows }
    }

    /// Adds a node for `order` with the query's `OFFSET` and `LIMIT`, if there is any of them.
    pub(super) fn sort(
        &mut self,
        from: NodeId,
        order: Vec<SortKey>,
        query: Option<&Query>,
    ) -> NodeId {
        let Some(query) = query.filter(|query| self.fits(order.len(), query.span)) else {
            return from;
        };
        let [offset, limit] =
            [(&query.offset, "OFFSET"), (&query.limit, "LIMIT")].map(|(count, what)| {
                let count =
                    count.as_ref().filter(|count| count.as_literal() != Some(&Value::Null))?;
                self.count(count, 0, Code::Argument, what)
            });
        if order.is_empty() && offset.is_none() && limit.is_none() {
            return from;
        }
        self.add_over(
            from,
            Relation::Sort { from, order, offset: offset.unwrap_or(0), limit },
            query.span,
        )
    }

    /// Gives the first columns other names, as in `AS t (a, b)`.
    #[inline(never)]
    pub(super) fn renamed(&mut self, rows: Rows, names: &[Name]) -> Rows {
        let Some(Name { span, .. }) = names.last() else { return rows };
        let mut items = self.every_column(rows.node, *span);
        if names.len() > items.len() && rows.open == Open::No {
            let message = format!(
                "There are more names than columns: the table has {}.",
                counted(items.len(), "column")
            );
            self.error(Code::Argument, *span, &message, "Give one name for each column.");
        }
        if !self.fits(names.len(), *span) {
            return rows;
        }
        items.resize(items.len().max(names.len()), (String::new(), null(*span)));
        items.iter_mut().zip(names).for_each(|(item, name)| item.0.clone_from(&name.text));
        self.name_apart(&mut items, *span);
        Rows { node: self.project(rows.node, items, *span), ..rows }
    }

    #[inline(never)]
    fn values(&mut self, rows: &[Row]) -> Rows {
        let (width, span) = (rows[0].values.len(), rows[0].span.to(rows[rows.len() - 1].span));
        let scope = Scope::default();
        let mut all = Vec::new();
        for row in rows {
            let values = self.scalars(&row.values, &mut Site::new(&scope, "VALUES"));
            if self.has_width(row, width) {
                all.push(values);
            }
        }
        let mut columns = Vec::new();
        for at in 0..width {
            let mut cells: Vec<&mut Expr> = all.iter_mut().map(|row| &mut row[at]).collect();
            let ty = self.unify(&mut cells, "The values of a column");
            columns.push(Field::new(format!("column{}", at + 1), ty));
        }
        Rows { node: self.add(Relation::Values(all), columns, span), open: Open::No }
    }

    pub(super) fn has_width(&mut self, row: &Row, width: usize) -> bool {
        if row.values.len() != width {
            let message = format!(
                "This row has {}, but must have {width}.",
                counted(row.values.len(), "value")
            );
            self.error(Code::Argument, row.span, &message, "Write NULL where there is no value.");
        }
        row.values.len() == width
    }

    #[inline(never)]
    fn combined(&mut self, first: &Body, rest: &[Combination]) -> Rows {
        let mut left = self.body(first);
        // However long, a run of unions of one kind is one node.
        let together = |a: &Combination, b: &Combination| {
            a.operator == b.operator
                && matches!(a.operator, SetOperator::UnionAll | SetOperator::Union)
        };
        for run in rest.chunk_by(together) {
            let mut sides = vec![(left, run[0].span)];
            for Combination { right, span, .. } in run {
                if self.budget > 0 {
                    sides.push((self.body(right), *span));
                }
            }
            left = self.combine(run[0].operator, &sides);
        }
        left
    }
}
