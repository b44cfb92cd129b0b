//! What is known of each node beyond its columns: its key, its time, and where a column came from.

use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_plan::{Aggregate, JoinKind, NodeId, Relation, Windowing};

use super::Binder;

#[derive(Clone, Default)]
pub struct Facts {
    pub key: Key,
    /// The `timecol` of the table function that the rows came through, if it is still there.
    pub timecol: Option<usize>,
}

/// What `PRIMARY KEY DEDUCED` would be.
#[derive(Clone, Default)]
pub enum Key {
    #[default]
    None,
    /// A primary key or a `GROUP BY`.
    Declared(Vec<usize>),
    /// Columns that tell the rows of a join or a table function apart.
    Implied(Vec<usize>),
    /// There was one, until the column of this name was not selected.
    Lost(String),
}

impl Key {
    pub fn columns(&self) -> Option<&[usize]> {
        match self {
            Self::Declared(columns) | Self::Implied(columns) => Some(columns),
            Self::None | Self::Lost(_) => None,
        }
    }
}

impl Binder<'_> {
    pub(super) fn facts_of(&self, relation: &Relation) -> Facts {
        let keyed = |key| Facts { key, timecol: None };
        match relation {
            Relation::Input(input) => match &self.bound.plan.inputs[*input].key {
                key if key.is_empty() => Facts::default(),
                key => keyed(Key::Declared(key.clone())),
            },
            Relation::Values(_) => Facts::default(),
            Relation::Project { from, exprs } => self.projected(*from, exprs),
            Relation::Window { from, time, windowing, .. } => {
                let overlaps = matches!(windowing, Windowing::Fixed(fixed) if fixed.overlaps());
                let start = self.columns(*from).len();
                let bounds: &[usize] = if overlaps { &[start, start + 1] } else { &[] };
                let key = self.facts[*from].key.columns().map(|key| [key, bounds].concat());
                Facts { key: key.map_or(Key::None, Key::Implied), timecol: Some(*time) }
            }
            Relation::Aggregate { keys, .. } => keyed(Key::Declared((0..keys.len()).collect())),
            Relation::Join { left, right, kind, condition } => {
                let width = self.columns(*left).len();
                let key = self.join_key(*left, *right, *kind, condition.as_ref());
                let right_time = self.facts[*right].timecol.map(|time| width + time);
                let timecol = self.facts[*left].timecol.or(right_time);
                Facts { key: key.map_or(Key::None, Key::Implied), timecol }
            }
            Relation::Union(all) => {
                let mut times = all.iter().map(|&node| self.facts[node].timecol);
                let first = times.next().flatten();
                Facts { key: Key::None, timecol: first.filter(|_| times.all(|time| time == first)) }
            }
            Relation::Retain { from, key: Some(key), .. } => {
                Facts { key: Key::Declared(key.clone()), ..self.facts[*from] }
            }
            Relation::Stream { from } => Facts { key: Key::None, ..self.facts[*from] },
            Relation::Filter { from, .. }
            | Relation::Over { from, .. }
            | Relation::Sort { from, .. }
            | Relation::Retain { from, .. }
            | Relation::Final { from } => self.facts[*from].clone(),
        }
    }

    fn projected(&self, from: NodeId, exprs: &[Expr]) -> Facts {
        let moved = |old: usize| exprs.iter().position(|expr| expr.as_column() == Some(old));
        let mut key = self.facts[from].key.clone();
        if let Key::Declared(columns) | Key::Implied(columns) = &mut key {
            for column in columns {
                let Some(new) = moved(*column) else {
                    key = Key::Lost(self.columns(from)[*column].name.clone());
                    break;
                };
                *column = new;
            }
        }
        Facts { key, timecol: self.facts[from].timecol.and_then(moved) }
    }

    /// Where each row of one side meets at most one of the other, that side's key is enough.
    fn join_key(
        &self,
        left: NodeId,
        right: NodeId,
        kind: JoinKind,
        condition: Option<&Expr>,
    ) -> Option<Vec<usize>> {
        let width = self.columns(left).len();
        let left_key = self.facts[left].key.columns().map(<[usize]>::to_vec);
        let right_key = self.facts[right].key.columns();
        let right_key = right_key.map(|key| key.iter().map(|column| width + column).collect());
        let mut equated = vec![false; width + self.columns(right).len()];
        for term in condition.map(Expr::conjuncts).unwrap_or_default() {
            if let Some(("=", [a, b])) = term.as_call()
                && let (Some(a), Some(b)) = (a.as_column(), b.as_column())
                && (a < width) != (b < width)
            {
                (equated[a], equated[b]) = (true, true);
            }
        }
        let is_looked_up = |key: &Option<Vec<usize>>| {
            key.as_ref().is_some_and(|key| key.iter().all(|&at| equated[at]))
        };
        match kind {
            JoinKind::Inner | JoinKind::Left if is_looked_up(&right_key) => left_key,
            JoinKind::Inner | JoinKind::Right if is_looked_up(&left_key) => right_key,
            _ => Some([left_key?, right_key?].concat()),
        }
    }

    /// The columns, as (node, position), whose values reach this one unchanged. It comes first.
    pub(super) fn lineage(
        &mut self,
        node: NodeId,
        column: usize,
        span: Span,
    ) -> Vec<(NodeId, usize)> {
        let (mut found, mut next) = (vec![(node, column)], 0);
        if !self.spend(node, span) {
            return found;
        }
        let mut seen = vec![false; node + 1];
        while let Some(&(node, column)) = found.get(next) {
            next += 1;
            let earlier = self.copied_from(node, column).into_iter();
            found.extend(earlier.filter(|&(node, _)| !core::mem::replace(&mut seen[node], true)));
        }
        found
    }

    fn copied_from(&self, node: NodeId, column: usize) -> Vec<(NodeId, usize)> {
        let plain = |from: NodeId, expr: Option<&Expr>| {
            expr.and_then(Expr::as_column).map(|column| (from, column)).into_iter().collect()
        };
        match &self.bound.plan.nodes[node].relation {
            Relation::Project { from, exprs } => plain(*from, exprs.get(column)),
            Relation::Aggregate { from, keys, .. } if column < keys.len() => {
                plain(*from, keys.get(column))
            }
            Relation::Aggregate { from, keys, calls } => {
                use Aggregate::{First, Last, Max, Min};
                let call = &calls[column - keys.len()];
                let picks = matches!(call.function, Min | Max | First | Last);
                plain(*from, call.argument.as_ref().filter(|_| picks))
            }
            Relation::Join { left, right, .. } => {
                match column.checked_sub(self.columns(*left).len()) {
                    Some(column) => vec![(*right, column)],
                    None => vec![(*left, column)],
                }
            }
            other => {
                let sources = other.sources().into_iter();
                sources
                    .filter(|&from| column < self.columns(from).len())
                    .map(|from| (from, column))
                    .collect()
            }
        }
    }
}
