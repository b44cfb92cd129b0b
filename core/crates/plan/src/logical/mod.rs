//! The logical plan: what a script means, as a graph of relations with all names resolved.

mod aggregates;
mod inputs;
mod joins;
mod over;
mod watermarks;
mod windows;

use tumblehop_data::Field;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_windows::retention::Policy;

pub use aggregates::*;
pub use inputs::*;
pub use joins::*;
pub use over::*;
pub use watermarks::*;
pub use windows::*;

/// A position in [`Plan::nodes`]. A node reads only nodes before it, and may have many readers.
pub type NodeId = usize;

#[derive(Clone, Debug, Default)]
pub struct Plan {
    /// In order of declaration, which breaks ties between arrivals.
    pub inputs: Vec<Input>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<Output>,
    /// `SET semantics = 'flink'`.
    pub flink: bool,
    /// The table functions that follow another engine's rule for late rows.
    pub window_closings: Vec<(NodeId, WindowClosing)>,
}

#[derive(Clone, Debug)]
pub struct Keep {
    pub policy: Policy,
    pub per: Vec<usize>,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub struct Output {
    pub name: String,
    pub node: NodeId,
    /// False for an input window or a `LOCAL` one, which can be read but reports no changes.
    pub reported: bool,
}

#[derive(Clone, Debug)]
pub struct Node {
    pub relation: Relation,
    pub columns: Vec<Field>,
    /// From [`derive_key`](crate::derive_key).
    pub key: Option<Key>,
    /// The time column of the table function that the rows came through, if it is still selected.
    pub timecol: Option<usize>,
    /// Where it was written: for a table function, its call.
    pub span: Span,
}

/// Columns whose values no two rows of a node share. `PRIMARY KEY DEDUCED` stands for it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Key {
    /// The key's columns that are still selected. They are unique only if none was `dropped`.
    pub columns: Vec<usize>,
    /// The name of the first key column that a projection dropped.
    pub dropped: Option<String>,
    /// The input, aggregate or keyed `KEEP` that declared it. It stays through table functions and
    /// through projections that drop key columns. `None` for a join's key and all derived from one.
    pub declared_by: Option<NodeId>,
    /// Whether the rows have passed through a join or a table function since any declaration.
    /// Changes are then not keyed by just `columns`, even though those are unique.
    pub is_implied: bool,
}

impl Key {
    pub fn declared(node: NodeId, columns: Vec<usize>) -> Self {
        Self { columns, dropped: None, declared_by: Some(node), is_implied: false }
    }

    /// The columns, if none was dropped.
    pub fn complete_columns(&self) -> Option<&[usize]> {
        if self.dropped.is_none() { Some(&self.columns) } else { None }
    }

    /// The columns, if they are a whole `PRIMARY KEY` or `GROUP BY` and not implied.
    pub fn declared_columns(&self) -> Option<&[usize]> {
        if self.is_implied { None } else { self.complete_columns() }
    }
}

#[derive(Clone, Debug)]
pub enum Relation {
    /// A position in [`Plan::inputs`]. Each input has one such node at most.
    Input(usize),
    /// Constant rows. A `SELECT` without `FROM` reads one row of no columns.
    Values(Vec<Vec<Expr>>),
    Series(Series),
    Project {
        from: NodeId,
        exprs: Vec<Expr>,
    },
    Filter {
        from: NodeId,
        condition: Expr,
    },
    /// `from`'s columns, then a time that is read as each row passes.
    CurrentTime {
        from: NodeId,
        time: CurrentTime,
    },
    /// A table function: `from`'s columns, then `window_start`, `window_end` and `window_time`.
    /// `keys` are a session's; a fixed window has none.
    Window {
        from: NodeId,
        time: usize,
        windowing: Windowing,
        keys: Vec<usize>,
    },
    /// The keys, then the calls. `DISTINCT` is one without calls. Without keys there is always one row.
    Aggregate {
        from: NodeId,
        keys: Vec<Expr>,
        calls: Vec<AggregateCall>,
    },
    /// The rows of an aggregate over fixed windows, and one for each window that is empty.
    Fill {
        from: NodeId,
        fill: Fill,
    },
    /// `left`'s columns, then `right`'s, which is also what the condition reads. An [`Existence`]
    /// join's condition reads the same, but its result differs.
    Join {
        left: NodeId,
        right: NodeId,
        kind: JoinKind,
        condition: Option<Expr>,
    },
    /// `from`'s columns, then the calls, which share one `OVER (…)`.
    Over {
        from: NodeId,
        partition: Vec<Expr>,
        order: Vec<SortKey>,
        calls: Vec<OverCall>,
    },
    /// `ORDER BY`, `OFFSET` and `LIMIT`. The order lasts through a later projection or filter.
    Sort {
        from: NodeId,
        order: Vec<SortKey>,
        offset: u64,
        limit: Option<u64>,
    },
    /// Each row once for each element of `array`: `from`'s columns, the element or a map's key and
    /// value, and then its position from 1. If `is_outer`, a row without any stays, with NULLs.
    Unnest {
        from: NodeId,
        array: Expr,
        is_outer: bool,
    },
    /// `UNION ALL` of relations with the same types.
    Union(Vec<NodeId>),
    /// A window with retention. With a `key` that `from` lacks, a row replaces the one with its key.
    Retain {
        from: NodeId,
        keep: Keep,
        key: Option<Vec<usize>>,
    },
    /// A CCL stream: an update is an insert, and a delete is dropped.
    Stream {
        from: NodeId,
    },
    /// The same rows, with their changes held back as `EMIT` says.
    Emit {
        from: NodeId,
        policy: EmitPolicy,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub struct SortKey {
    pub expr: Expr,
    pub descending: bool,
    pub nulls_first: bool,
}

impl Relation {
    /// Every expression that it evaluates.
    pub fn expressions_mut(&mut self) -> Vec<&mut Expr> {
        match self {
            Self::Values(rows) => rows.iter_mut().flatten().collect(),
            Self::Project { exprs, .. } => exprs.iter_mut().collect(),
            Self::Filter { condition, .. } => vec![condition],
            Self::Unnest { array, .. } => vec![array],
            Self::Aggregate { keys, calls, .. } => keys
                .iter_mut()
                .chain(calls.iter_mut().flat_map(AggregateCall::expressions_mut))
                .collect(),
            Self::Join { condition, .. } => condition.iter_mut().collect(),
            Self::Over { partition, order, calls, .. } => {
                let keys = partition.iter_mut().chain(order.iter_mut().map(|key| &mut key.expr));
                keys.chain(calls.iter_mut().flat_map(OverCall::expressions_mut)).collect()
            }
            Self::Sort { order, .. } => order.iter_mut().map(|key| &mut key.expr).collect(),
            _ => Vec::new(),
        }
    }

    /// The nodes that it reads.
    pub fn sources(&self) -> Vec<NodeId> {
        match *self {
            Self::Input(_) | Self::Values(_) | Self::Series(_) => Vec::new(),
            Self::Join { left, right, .. } => vec![left, right],
            Self::Union(ref all) => all.clone(),
            Self::Project { from, .. }
            | Self::Filter { from, .. }
            | Self::CurrentTime { from, .. }
            | Self::Window { from, .. }
            | Self::Aggregate { from, .. }
            | Self::Over { from, .. }
            | Self::Unnest { from, .. }
            | Self::Sort { from, .. }
            | Self::Retain { from, .. }
            | Self::Stream { from }
            | Self::Fill { from, .. }
            | Self::Emit { from, .. } => vec![from],
        }
    }
}
