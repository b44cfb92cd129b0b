//! Whole queries: `WITH`, `VALUES`, set operations, `ORDER BY`, `LIMIT` and `EMIT FINAL`.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::{self as expr, Expr};
use tumblehop_names as names;
use tumblehop_plan::{Aggregate, AggregateCall, NodeId, Relation, SortKey};

use super::constants::literal;
use super::scalar::Site;
use super::scope::{Open, Rows, Scope};
use super::{Binder, Table, counted, null};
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

    pub(super) fn distinct(&mut self, from: NodeId, span: Span) -> NodeId {
        let keys = self.every_column(from, span).into_iter().map(|(_, key)| key).collect();
        self.add_over(from, Relation::Aggregate { from, keys, calls: Vec::new() }, span)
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

    #[inline(never)]
    fn combine(&mut self, operator: SetOperator, sides: &[(Rows, Span)]) -> Rows {
        let span = sides[0].1;
        let Some((columns, open)) = self.common_columns(sides) else {
            return self.unknown_rows(span);
        };
        let is_tagged = matches!(operator, SetOperator::Intersect | SetOperator::Except);
        let mut nodes = Vec::new();
        for &(rows, span) in sides {
            let mut items = self.conformed(rows.node, &columns, span);
            if is_tagged {
                items.push(("side".into(), literal(Value::BigInt(nodes.len() as i64), span)));
            }
            nodes.push(self.project(rows.node, items, span));
            if self.budget == 0 {
                return self.unknown_rows(span);
            }
        }
        let all = self.add_over(nodes[0], Relation::Union(nodes), span);
        let node = match operator {
            SetOperator::UnionAll => all,
            SetOperator::Union => self.distinct(all, span),
            SetOperator::Intersect => self.rows_of_sides(all, 1, span),
            SetOperator::Except => self.rows_of_sides(all, 0, span),
        };
        Rows { node, open }
    }

    /// The distinct rows whose last column, their side, runs from 0 to exactly `last_side`.
    fn rows_of_sides(&mut self, from: NodeId, last_side: i64, span: Span) -> NodeId {
        let mut items = self.every_column(from, span);
        let argument = items.pop().map(|(_, side)| side);
        let call = |function| AggregateCall {
            function,
            argument: argument.clone(),
            distinct: false,
            filter: None,
            order: Vec::new(),
        };
        let calls = vec![call(Aggregate::Min), call(Aggregate::Max)];
        let keys = items.iter().map(|(_, key)| key.clone()).collect();
        let mut columns = self.columns(from).to_vec();
        columns.push(Field::new("last side", Type::BigInt));
        let mut node = self.add(Relation::Aggregate { from, keys, calls }, columns, span);
        for (at, side) in [(items.len(), 0), (items.len() + 1, last_side)] {
            let operands =
                vec![Expr::column(at, Type::BigInt, span), literal(Value::BigInt(side), span)];
            let condition = self.apply("=", operands, span);
            node = self.filter(node, Some(condition));
        }
        self.project(node, items, span)
    }

    /// The first side's names, with types that hold every side's values.
    fn common_columns(&mut self, sides: &[(Rows, Span)]) -> Option<(Vec<Field>, Open)> {
        if sides.iter().any(|(rows, _)| rows.open == Open::Unknown) {
            return None;
        }
        let (model, _) = sides.iter().find(|(rows, _)| rows.open == Open::No).unwrap_or(&sides[0]);
        let (mut columns, faults) = (self.columns(model.node).to_vec(), self.faults);
        for &(rows, span) in sides {
            let own = self.columns(rows.node).to_vec();
            if own.len() != columns.len() {
                if rows.open == Open::No {
                    let message = format!(
                        "One side has {}, and the other {}.",
                        counted(columns.len(), "column"),
                        own.len()
                    );
                    self.error(
                        Code::Type,
                        span,
                        &message,
                        "Select the same columns on both sides.",
                    );
                }
                continue;
            }
            for (column, own) in columns.iter_mut().zip(own) {
                if let Some(ty) = expr::common_type(column.ty, own.ty) {
                    column.ty = ty;
                } else {
                    let message = format!(
                        "`{}` is {} on one side, and {} on the other.",
                        column.name, column.ty, own.ty
                    );
                    self.error(Code::Type, span, &message, "CAST one to the other's type.");
                }
            }
        }
        (self.faults == faults).then_some((columns, model.open))
    }

    /// The node's columns with the given names and types, by position. An input that was supplied
    /// empty has no known number of columns, so where the numbers differ they go by name.
    pub(super) fn conformed(
        &mut self,
        node: NodeId,
        columns: &[Field],
        span: Span,
    ) -> Vec<(String, Expr)> {
        let own = self.every_column(node, span);
        let mut items = Vec::new();
        for (position, column) in columns.iter().enumerate() {
            let by_name =
                || names::find(&column.name, own.iter().map(|(name, _)| name.as_str())).position();
            let position = if own.len() == columns.len() { Some(position) } else { by_name() };
            let expr = position.map_or_else(|| null(span), |position| own[position].1.clone());
            items.push((column.name.clone(), self.cast(expr, column.ty)));
        }
        items
    }
}
