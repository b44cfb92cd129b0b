//! Finds the versions behind what `FOR SYSTEM_TIME AS OF` reads: those of a keyed table, or the rows
//! from which a view takes the latest of each key.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{Candidates, NodeId, OverCall, Relation, SortKey};

use crate::binder::scope::Scope;
use crate::binder::state::Binder;

/// Its expressions and positions are in the node that has the versions.
pub struct Versions {
    pub candidates: Candidates,
    pub key: Vec<KeyPart>,
    /// When a version comes into force.
    pub time: Expr,
    /// Whether a version passes the view's further filters, if it has any.
    pub is_shown: Option<Expr>,
}

pub struct KeyPart {
    pub name: String,
    /// The columns that have its value.
    pub copies: Vec<usize>,
}

impl Binder<'_> {
    /// Makes `scope` read the versions of its rows. `None` after an error.
    pub(super) fn versions(&mut self, scope: &mut Scope, span: Span) -> Option<Versions> {
        // The projections and filters over `base`, from the last to the first.
        let (mut base, mut steps) = (scope.node, Vec::new());
        while let Relation::Project { from, .. } | Relation::Filter { from, .. } =
            self.bound.plan.nodes[base].relation
        {
            steps.push(core::mem::replace(&mut base, from));
        }
        let errors_before = self.error_count;
        let versions = match self.bound.plan.nodes[base].relation.clone() {
            Relation::Input(input) => self.versions_of_input(scope, input, base, &steps, span),
            Relation::Over { from, partition, order, calls } if calls == [OverCall::RowNumber] => {
                self.versions_of_view(scope, from, &partition, &order, &steps)
            }
            _ => None,
        };
        if versions.is_none() && self.error_count == errors_before {
            let message = "FOR SYSTEM_TIME AS OF needs a table with a PRIMARY KEY, or a view of the latest row of each key.";
            let hint = "Such a view keeps ROW_NUMBER() OVER (PARTITION BY key ORDER BY time DESC) = 1. For any other rows, use ASOF JOIN.";
            self.error(Code::Key, span, message, hint);
        }
        versions
    }

    /// The `steps` over the input's `node` may only choose and rename columns.
    fn versions_of_input(
        &mut self,
        scope: &mut Scope,
        position: usize,
        node: NodeId,
        steps: &[NodeId],
        span: Span,
    ) -> Option<Versions> {
        let input = &self.bound.plan.inputs[position];
        if input.key.is_empty() || input.is_stream || input.keep.is_some() {
            return None;
        }
        let Some(time) = input.watermark.as_ref().map(|strategy| strategy.column) else {
            let message = format!("{} has no watermark, so its versions have no time.", input.name);
            let hint = "Declare the column that says when a version starts with LATENESS or WATERMARK FOR.";
            self.error(Code::Argument, span, &message, hint);
            return None;
        };
        let mut positions: Vec<usize> = scope.columns.iter().map(|it| it.position).collect();
        for &step in steps {
            let Relation::Project { exprs, .. } = &self.bound.plan.nodes[step].relation else {
                return None;
            };
            positions = positions.iter().map(|&at| exprs[at].as_column()).collect::<Option<_>>()?;
        }
        scope.columns.iter_mut().zip(positions).for_each(|(column, at)| column.position = at);
        scope.node = node;
        let columns = self.columns(node);
        let part = |&at: &usize| KeyPart { name: columns[at].name.clone(), copies: vec![at] };
        let versions = Versions {
            candidates: Candidates::InputVersions(position),
            key: input.key.iter().map(part).collect(),
            time: Expr::column(time, columns[time].ty, span),
            is_shown: None,
        };
        self.bound.plan.inputs[position].is_history = true;
        Some(versions)
    }

    /// Applies the view's `steps` to all rows of `from`, each as it was while it had the rank 1. Two
    /// more columns go along: the time, and whether the row passes the filters.
    fn versions_of_view(
        &mut self,
        scope: &mut Scope,
        from: NodeId,
        partition: &[Expr],
        order: &[SortKey],
        steps: &[NodeId],
    ) -> Option<Versions> {
        let (time, tie_breakers) = order.split_first()?;
        let key: Vec<usize> = partition.iter().map(Expr::as_column).collect::<Option<_>>()?;
        if !time.descending || !matches!(time.expr.ty, Type::Timestamp | Type::Date | Type::Null) {
            return None;
        }
        let (span, rank) = (time.expr.span, self.columns(from).len());
        let mut items = self.identity_projection(from, span);
        items.extend([
            ("rank".into(), Expr::literal(Value::BigInt(1), Type::BigInt, span)),
            ("valid_from".into(), time.expr.clone()),
            ("is_shown".into(), Expr::literal(Value::Boolean(true), Type::Boolean, span)),
        ]);
        let mut node = self.with_first_last(from, tie_breakers, span);
        node = self.project(node, items, span);
        // By column of the view so far, the one of the first projection that it is a copy of.
        let mut origins: Vec<Option<usize>> = (0..=rank).map(Some).collect();
        let (mut keeps_first, mut is_filtered) = (false, false);
        for &step in steps.iter().rev() {
            let mut items = self.identity_projection(node, span);
            match self.bound.plan.nodes[step].relation.clone() {
                Relation::Project { exprs, .. } => {
                    let width = origins.len();
                    origins = exprs.iter().map(|expr| origins[expr.as_column()?]).collect();
                    let names = self.columns(step).iter().map(|field| field.name.clone());
                    items = names.zip(exprs).chain(items.split_off(width)).collect();
                }
                Relation::Filter { condition, .. } => {
                    let (_, is_shown) = items.last_mut()?;
                    let mut terms = vec![is_shown.clone()];
                    for term in condition.conjuncts() {
                        match limited_to_one(term).is_some_and(|at| origins[at] == Some(rank)) {
                            true => keeps_first = true,
                            false => terms.push(term.clone()),
                        }
                    }
                    is_filtered |= terms.len() > 1;
                    *is_shown = self.conjunction(terms, span)?;
                }
                _ => {}
            }
            node = self.project(node, items, span);
        }
        scope.node = keeps_first.then_some(node)?;
        let part = |&origin: &usize| KeyPart {
            name: self.columns(from)[origin].name.clone(),
            copies: (0..origins.len()).filter(|&at| origins[at] == Some(origin)).collect(),
        };
        Some(Versions {
            candidates: Candidates::ViewVersions,
            key: key.iter().map(part).collect(),
            time: Expr::column(origins.len(), time.expr.ty, span),
            is_shown: is_filtered.then(|| Expr::column(origins.len() + 1, Type::Boolean, span)),
        })
    }

    /// The rows of `from` in the reverse of `order`. Of the versions at one time, the last is picked.
    fn with_first_last(&mut self, from: NodeId, order: &[SortKey], span: Span) -> NodeId {
        if order.is_empty() {
            return from;
        }
        let reversed = |key: &SortKey| SortKey {
            expr: key.expr.clone(),
            descending: !key.descending,
            nulls_first: !key.nulls_first,
        };
        let order = order.iter().map(reversed).collect();
        self.add_with_same_columns(
            from,
            Relation::Sort { from, order, offset: 0, limit: None },
            span,
        )
    }
}

/// The column in `column = 1`, `column <= 1` or `column < 2`, either way round.
fn limited_to_one(term: &Expr) -> Option<usize> {
    let (name, [a, b]) = term.as_call()? else { return None };
    match (a.as_literal(), name, b.as_literal()) {
        (_, "=" | "<=", Some(Value::BigInt(1))) | (_, "<", Some(Value::BigInt(2))) => a.as_column(),
        (Some(Value::BigInt(1)), "=" | ">=", _) | (Some(Value::BigInt(2)), ">", _) => b.as_column(),
        _ => None,
    }
}
