//! Binds whole queries: `WITH`, `VALUES`, `ORDER BY`, `LIMIT` and `EMIT`.

use tumblehop_data::{Field, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{NodeId, Relation, SortKey};

use super::context::{ExprContext, OUTER_PLACEHOLDERS};
use super::literals::null;
use super::scope::{BoundRelation, ExtraColumns, Scope};
use super::state::{Binder, CatalogEntry};
use super::wording::pluralised;
use crate::syntax::tree::{Body, Combination, Name, Query, Row, SetOperator};

impl Binder<'_> {
    /// A common table expression is bound once, and all that name it share its nodes.
    pub(super) fn query(&mut self, query: &Query) -> BoundRelation {
        let outer = self.tables.len();
        for (alias, definition) in &query.with {
            let relation = self.query(definition);
            let relation = self.rename_columns(relation, &alias.columns);
            self.check_new_name(&alias.name, outer);
            self.tables.push(CatalogEntry {
                name: alias.name.text.clone(),
                relation,
                input: None,
                is_stream: false,
            });
        }
        let mut relation = match &query.body {
            _ if self.budget == 0 => self.error_relation(query.span),
            Body::Select(select) => self.select(select, Some(query)),
            body => {
                let relation = self.body(body);
                self.bind_sort(relation, query)
            }
        };
        self.tables.truncate(outer);
        if let Some(emit) = &query.emit {
            relation.node = self.emit(relation.node, emit, query.span);
        }
        relation
    }

    fn body(&mut self, body: &Body) -> BoundRelation {
        match body {
            Body::Select(select) => self.select(select, None),
            Body::Values(rows) => self.values(rows),
            Body::Nested(query) => self.query(query),
            Body::Combined(first, rest) => self.set_operations(first, rest),
        }
    }

    #[inline(never)]
    fn bind_sort(&mut self, relation: BoundRelation, query: &Query) -> BoundRelation {
        let (scope, items) = (
            self.scope(relation, "", query.span),
            self.identity_projection(relation.node, query.span),
        );
        let order = self.bind_order_by(&query.order, &items, &mut ExprContext::new(&scope, ""));
        BoundRelation { node: self.sort(relation.node, order, Some(query)), ..relation }
    }

    /// Adds a node for `order` with the query's `OFFSET` and `LIMIT`, if there is any of them.
    pub(super) fn sort(
        &mut self,
        from: NodeId,
        order: Vec<SortKey>,
        query: Option<&Query>,
    ) -> NodeId {
        let Some(query) = query.filter(|query| self.check_column_limit(order.len(), query.span))
        else {
            return from;
        };
        let [offset, limit] =
            [(&query.offset, "OFFSET"), (&query.limit, "LIMIT")].map(|(count, what)| {
                let count =
                    count.as_ref().filter(|count| count.as_literal() != Some(&Value::Null))?;
                self.constant_count(count, 0, Code::Argument, what)
            });
        if order.is_empty() && offset.is_none() && limit.is_none() {
            return from;
        }
        self.add_with_same_columns(
            from,
            Relation::Sort { from, order, offset: offset.unwrap_or(0), limit },
            query.span,
        )
    }

    /// Gives the first columns other names, as in `AS t (a, b)`.
    #[inline(never)]
    pub(super) fn rename_columns(
        &mut self,
        relation: BoundRelation,
        names: &[Name],
    ) -> BoundRelation {
        let Some(Name { span, .. }) = names.last() else { return relation };
        let mut items = self.identity_projection(relation.node, *span);
        if names.len() > items.len() && relation.extra_columns == ExtraColumns::None {
            let message = format!(
                "There are more names than columns: the table has {}.",
                pluralised(items.len(), "column")
            );
            self.error(Code::Argument, *span, &message, "Give one name for each column.");
        }
        if !self.check_column_limit(names.len(), *span) {
            return relation;
        }
        items.resize(items.len().max(names.len()), (String::new(), null(*span)));
        items.iter_mut().zip(names).for_each(|(item, name)| item.0.clone_from(&name.text));
        self.make_names_distinct(&mut items, *span);
        BoundRelation { node: self.project(relation.node, items, *span), ..relation }
    }

    pub(super) fn check_row_width(&mut self, row: &Row, width: usize) -> bool {
        if row.values.len() != width {
            let message = format!(
                "This row has {}, but must have {width}.",
                pluralised(row.values.len(), "value")
            );
            self.error(Code::Argument, row.span, &message, "Write NULL where there is no value.");
        }
        row.values.len() == width
    }

    #[inline(never)]
    fn set_operations(&mut self, first: &Body, rest: &[Combination]) -> BoundRelation {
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
    pub(super) fn values(&mut self, rows: &[Row]) -> BoundRelation {
        let (width, span) = (rows[0].values.len(), rows[0].span.to(rows[rows.len() - 1].span));
        let scope = Scope::default();
        let mut all = Vec::new();
        for row in rows {
            let context = &mut ExprContext::new(&scope, "VALUES");
            context.allows_outer_references = true;
            let values = self.scalars(&row.values, context);
            if self.check_row_width(row, width) {
                all.push(values);
            }
        }
        let mut columns = Vec::new();
        for at in 0..width {
            let mut cells: Vec<&mut Expr> = all.iter_mut().map(|row| &mut row[at]).collect();
            let ty = self.unify(&mut cells, "The values of a column");
            columns.push(Field::new(format!("column{}", at + 1), ty));
        }
        let node = match all.iter().flatten().any(|it| it.reads(&|at| at >= OUTER_PLACEHOLDERS)) {
            true => self.correlated_values(all, columns, span),
            false => self.add_node(Relation::Values(all), columns, span),
        };
        BoundRelation { node, extra_columns: ExtraColumns::None }
    }

    /// Rows that read an enclosing query are no constants, so each is a `SELECT` without `FROM`.
    fn correlated_values(
        &mut self,
        rows: Vec<Vec<Expr>>,
        columns: Vec<Field>,
        span: Span,
    ) -> NodeId {
        let (from, mut nodes) =
            (self.add_node(Relation::Values(vec![Vec::new()]), Vec::new(), span), Vec::new());
        for exprs in rows {
            if self.budget > 0 {
                nodes.push(self.add_node(Relation::Project { from, exprs }, columns.clone(), span));
            }
        }
        self.add_node(Relation::Union(nodes), columns, span)
    }
}
