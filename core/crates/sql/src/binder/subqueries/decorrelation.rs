//! Rewrites the correlated nodes of a subquery, from its sources up, as nodes that read no parameter.
//!
//! A condition on a parameter is pulled up, until it becomes the condition of the join with the
//! enclosing query. An equality passes a `GROUP BY`, an `OVER` or a `LIMIT` by becoming one of its
//! keys. Where that is not enough, as for a bound on time under an aggregate, the rows are first
//! joined with the *domain*, the distinct values of the parameters, which leaves only equalities.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{
    Aggregate, AggregateCall, CurrentTime, Existence, JoinKind, NodeId, OverCall, Relation,
    SortKey, Windowing,
};

use super::parameters::{Planner, Rows, remap_columns};
use crate::binder::constants::cost_and_height;
use crate::binder::literals::literal;

impl Planner<'_, '_> {
    /// What stands for `root`. `None` after an error.
    pub fn decorrelate(&mut self, root: NodeId) -> Option<Rows> {
        let first = self.correlation.first_node;
        if self.correlation.parameters.is_empty() || root < first {
            return Some(self.uncorrelated(root));
        }
        self.binder.charge(root - first, self.span).then_some(())?;
        let mut is_needed = vec![false; root - first + 1];
        is_needed[root - first] = true;
        for id in (first..=root).rev() {
            for source in self.binder.bound.plan.nodes[id].relation.sources() {
                if source >= first && is_needed[id - first] {
                    is_needed[source - first] = true;
                }
            }
        }
        // `None` for a node that is not correlated.
        let mut rewritten: Vec<Option<Rows>> = Vec::new();
        for (id, is_needed) in (first..=root).zip(is_needed) {
            let rows = if is_needed { self.node(id, &rewritten)? } else { None };
            rewritten.push(rows);
        }
        Some(rewritten.pop()?.unwrap_or_else(|| self.uncorrelated(root)))
    }

    fn node(&mut self, id: NodeId, rewritten: &[Option<Rows>]) -> Option<Option<Rows>> {
        let mut relation = self.binder.bound.plan.nodes[id].relation.clone();
        let exprs = relation.expressions_mut();
        let cost = exprs.iter().map(|expr| cost_and_height(expr).0).sum();
        self.binder.charge(cost, self.span).then_some(())?;
        let reads_parameter = exprs.iter().any(|expr| self.reads_parameter(expr));
        let rows_of = |&node: &NodeId| {
            let rows =
                node.checked_sub(self.correlation.first_node).and_then(|at| rewritten[at].clone());
            rows.unwrap_or_else(|| self.uncorrelated(node))
        };
        let mut sources: Vec<Rows> = relation.sources().iter().map(rows_of).collect();
        if !reads_parameter && sources.iter().all(|rows| rows.conditions.is_empty()) {
            return Some(None);
        }
        let rows = match relation {
            Relation::Filter { from, .. } if reads_parameter && self.is_clock(from) => {
                let feature =
                    "A comparison of the current time with a column of the enclosing query";
                self.binder.unsupported(
                    feature,
                    "Make it in the enclosing query's own WHERE.",
                    self.span,
                );
                return None;
            }
            Relation::Filter { condition, .. } => self.filter(sources.pop()?, &condition),
            Relation::Union(_) => self.union(id, sources),
            Relation::Join { kind, condition, .. } => {
                self.join_sources(id, sources.try_into().ok()?, kind, condition, reads_parameter)?
            }
            relation => self.unary(id, relation, sources.pop()?)?,
        };
        Some(Some(rows))
    }

    /// Only the filter right above such a node can follow the clock.
    fn is_clock(&self, node: NodeId) -> bool {
        matches!(
            self.binder.bound.plan.nodes[node].relation,
            Relation::CurrentTime { time: CurrentTime::Clock, .. }
        )
    }

    fn filter(&mut self, mut rows: Rows, condition: &Expr) -> Rows {
        let terms = condition.conjuncts().into_iter().map(|term| rows.remap(term));
        let (mut pulled, local): (Vec<Expr>, Vec<Expr>) =
            terms.partition(|term| self.reads_parameter(term));
        let local = self.binder.conjunction(local, condition.span);
        rows.node = self.binder.filter(rows.node, local);
        rows.conditions.append(&mut pulled);
        rows
    }

    /// Makes the expressions of `relation`, whose one source is `rows`, read the node of those.
    pub fn move_onto(&mut self, relation: &mut Relation, rows: &mut Rows) {
        let exprs = relation.expressions_mut();
        let needs_values = exprs.iter().any(|expr| self.reads_parameter(expr));
        let values = if needs_values { self.bind_parameters(rows) } else { Vec::new() };
        for expr in exprs {
            *expr = self.substitute(&rows.remap(expr), &values, 0);
        }
    }

    fn unary(&mut self, id: NodeId, mut relation: Relation, mut rows: Rows) -> Option<Rows> {
        self.move_onto(&mut relation, &mut rows);
        let (fields, width) = (self.binder.columns(id).to_vec(), rows.columns.len());
        let relation = match relation {
            Relation::Project { exprs, .. } => {
                return Some(
                    self.project(&rows, fields.into_iter().map(|it| it.name).zip(exprs).collect()),
                );
            }
            Relation::Aggregate { keys, calls, .. } if keys.is_empty() => {
                let (domain, count) = (self.domain(), self.correlation.parameters.len());
                let values: Vec<usize> = (0..count).collect();
                let (node, results) = self.join_totals(domain, &values, rows, calls, &fields);
                let rows = Rows { node, columns: Vec::new(), conditions: self.same_as(&values) };
                return Some(
                    self.project(
                        &rows,
                        fields.into_iter().map(|it| it.name).zip(results).collect(),
                    ),
                );
            }
            Relation::Aggregate { keys, calls, .. } => {
                return Some(self.aggregate(rows, keys, calls, &fields));
            }
            Relation::Sort { order, offset, limit, .. } if offset > 0 || limit.is_some() => {
                return Some(self.top_n(rows, order, offset, limit));
            }
            Relation::Sort { order, offset, limit, .. } => {
                Relation::Sort { from: rows.node, order, offset, limit }
            }
            Relation::Emit { policy, .. } => Relation::Emit { from: rows.node, policy },
            Relation::Unnest { array, is_outer, .. } => {
                Relation::Unnest { from: rows.node, array, is_outer }
            }
            Relation::Over { mut partition, order, calls, .. } => {
                partition.extend(
                    self.grouping_keys(&mut rows).iter().map(|&key| self.column(rows.node, key)),
                );
                Relation::Over { from: rows.node, partition, order, calls }
            }
            Relation::Window { time, windowing, keys, .. } => {
                let mut keys: Vec<usize> = keys.iter().map(|&key| rows.columns[key]).collect();
                if matches!(windowing, Windowing::Session(_)) {
                    keys.append(&mut self.grouping_keys(&mut rows));
                }
                Relation::Window { from: rows.node, time: rows.columns[time], windowing, keys }
            }
            Relation::CurrentTime { time, .. } => {
                let time = match time {
                    CurrentTime::Watermark(column) => CurrentTime::Watermark(rows.columns[column]),
                    time => time,
                };
                Relation::CurrentTime { from: rows.node, time }
            }
            Relation::Fill { .. } => return self.refuse(id, "FILL"),
            Relation::Retain { .. } => return self.refuse(id, "KEEP"),
            _ => return self.refuse(id, "This step"),
        };
        let rows =
            self.append(rows, relation, &fields[width..], self.binder.bound.plan.nodes[id].span);
        let closings = &mut self.binder.bound.plan.window_closings;
        closings.extend(closings.iter().find(|it| it.0 == id).map(|it| (rows.node, it.1)));
        Some(rows)
    }

    /// Adds a node that has the columns of `rows`, and then the `added` ones.
    fn append(&mut self, mut rows: Rows, relation: Relation, added: &[Field], span: Span) -> Rows {
        let columns = [self.binder.columns(rows.node), added].concat();
        rows.columns.extend(self.width(rows.node)..columns.len());
        Rows { node: self.binder.add_node(relation, columns, span), ..rows }
    }

    #[cold]
    fn refuse(&mut self, id: NodeId, what: &str) -> Option<Rows> {
        let feature = format!("{what} over rows that depend on the enclosing query");
        let hint = "Do this step in a subquery of its own, and compare with the enclosing query's columns after it.";
        self.binder.unsupported(&feature, hint, self.binder.bound.plan.nodes[id].span);
        None
    }

    /// `fields` are those of `keys` and `calls`, which read the node of `rows`.
    pub fn aggregate(
        &mut self,
        mut rows: Rows,
        mut keys: Vec<Expr>,
        calls: Vec<AggregateCall>,
        fields: &[Field],
    ) -> Rows {
        let (added, own) = (self.grouping_keys(&mut rows), keys.len());
        keys.extend(added.iter().map(|&key| self.column(rows.node, key)));
        let mut columns = fields[..own].to_vec();
        columns.extend(added.iter().map(|&key| self.binder.columns(rows.node)[key].clone()));
        columns.extend_from_slice(&fields[own..]);
        Rows {
            columns: (0..own).chain(keys.len()..columns.len()).collect(),
            conditions: rows.carried_conditions(&added, own),
            node: self.binder.add_node(
                Relation::Aggregate { from: rows.node, keys, calls },
                columns,
                self.span,
            ),
        }
    }

    /// Joins each row of `left`, which has the parameters in `values`, with `calls` over its `rows`.
    /// Returns the join and their results. Without `GROUP BY` there is a result even for no rows.
    pub fn join_totals(
        &mut self,
        left: NodeId,
        values: &[usize],
        rows: Rows,
        calls: Vec<AggregateCall>,
        fields: &[Field],
    ) -> (NodeId, Vec<Expr>) {
        let are_counts: Vec<bool> =
            calls.iter().map(|call| call.function == Aggregate::Count).collect();
        let totals = self.aggregate(rows, Vec::new(), calls, fields);
        let node = self.join(left, values, &totals, JoinKind::Left, Vec::new());
        let mut results = Vec::new();
        for (column, is_count) in totals.columns.into_iter().zip(are_counts) {
            let (result, zero) = (
                self.column(node, self.width(left) + column),
                literal(Value::BigInt(0), self.span),
            );
            results.push(if is_count { self.call("COALESCE", vec![result, zero]) } else { result });
        }
        (node, results)
    }

    /// `LIMIT` and `OFFSET` count the rows of each value of the parameters.
    fn top_n(
        &mut self,
        mut rows: Rows,
        order: Vec<SortKey>,
        offset: u64,
        limit: Option<u64>,
    ) -> Rows {
        let partition =
            self.grouping_keys(&mut rows).iter().map(|&key| self.column(rows.node, key)).collect();
        let (from, calls, span) = (rows.node, vec![OverCall::RowNumber], self.span);
        let relation = Relation::Over { from, partition, order: order.clone(), calls };
        let mut rows = self.append(rows, relation, &[Field::new("place", Type::BigInt)], span);
        let (place, mut terms) = (self.column(rows.node, self.width(from)), Vec::new());
        let bounds = [
            ("<=", limit.map(|limit| limit.saturating_add(offset))),
            (">", (offset > 0).then_some(offset)),
        ];
        for (name, bound) in bounds {
            let Some(bound) = bound else { continue };
            let bound = literal(Value::BigInt(bound.try_into().unwrap_or(i64::MAX)), span);
            terms.push(self.call(name, vec![place.clone(), bound]));
        }
        let condition = self.binder.conjunction(terms, span);
        rows.node = self.binder.filter(rows.node, condition);
        rows.columns.pop();
        let relation = Relation::Sort { from: rows.node, order, offset: 0, limit: None };
        self.append(rows, relation, &[], span)
    }

    fn union(&mut self, id: NodeId, branches: Vec<Rows>) -> Rows {
        let (mut nodes, width) = (Vec::new(), self.width(id));
        for mut rows in branches {
            let values = self.bind_parameters(&mut rows);
            let all = self.binder.identity_projection(rows.node, self.span);
            let items = rows.columns.iter().chain(&values).map(|&at| all[at].clone()).collect();
            nodes.push(self.binder.project(rows.node, items, self.span));
        }
        let node = self.binder.add_with_same_columns(nodes[0], Relation::Union(nodes), self.span);
        let values: Vec<usize> = (width..self.width(node)).collect();
        Rows { node, columns: (0..width).collect(), conditions: self.same_as(&values) }
    }

    fn join_sources(
        &mut self,
        id: NodeId,
        [mut left, mut right]: [Rows; 2],
        kind: JoinKind,
        condition: Option<Expr>,
        reads_parameter: bool,
    ) -> Option<Rows> {
        let is_right_correlated = !right.conditions.is_empty();
        let needs_values = match kind {
            JoinKind::Inner => is_right_correlated && !left.conditions.is_empty(),
            JoinKind::Left | JoinKind::Existence(_) => is_right_correlated || reads_parameter,
            JoinKind::Right | JoinKind::Full => return self.refuse(id, "A RIGHT or FULL JOIN"),
            _ if is_right_correlated || reads_parameter => {
                return self.refuse(id, "A join on time");
            }
            _ => false,
        };
        let values = needs_values.then(|| self.bind_parameters(&mut left));
        let width = self.width(left.node);
        let mut columns = left.columns.clone();
        columns.extend(right.columns.iter().map(|column| width + column));
        let mut terms: Vec<Expr> = Vec::new();
        for condition in right.conditions.drain(..) {
            terms.push(remap_columns(&condition, &|column| width + column));
        }
        let own = condition.iter().flat_map(Expr::conjuncts);
        terms.extend(own.map(|term| remap_columns(term, &|column| columns[column])));
        match values {
            Some(values) => {
                terms.iter_mut().for_each(|term| *term = self.substitute(term, &values, 0))
            }
            None => left.conditions.extend(terms.extract_if(.., |term| self.reads_parameter(term))),
        }
        if let JoinKind::Existence(existence) = kind {
            columns.truncate(left.columns.len());
            columns.extend((existence == Existence::Mark).then_some(width));
        }
        let span = self.binder.bound.plan.nodes[id].span;
        let condition = self.binder.conjunction(terms, span);
        let node = self.binder.add_join([left.node, right.node], kind, condition, span);
        Some(Rows { node, columns, conditions: left.conditions })
    }
}
