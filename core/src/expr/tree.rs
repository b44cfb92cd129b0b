//! An expression whose names and types are settled.

use super::Function;
use crate::data::{Type, Value};
use crate::prelude::*;

#[derive(Clone, Debug)]
pub struct Expr {
    pub kind: ExprKind,
    pub ty: Type,
    pub span: Span,
}

#[derive(Clone, Debug)]
pub enum ExprKind {
    /// A column of the relation that the expression reads, by position.
    Column(usize),
    Literal(Value),
    /// Operators, `CASE` and `CAST` are functions too. `AND` and `OR` take any number of arguments.
    Call(&'static Function, Vec<Expr>),
}

/// Equal where they compute the same, wherever they were written.
impl PartialEq for Expr {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty
            && match (&self.kind, &other.kind) {
                (ExprKind::Column(a), ExprKind::Column(b)) => a == b,
                (ExprKind::Literal(a), ExprKind::Literal(b)) => a == b,
                (ExprKind::Call(f, a), ExprKind::Call(g, b)) => f.name == g.name && a == b,
                _ => false,
            }
    }
}

impl Expr {
    pub fn column(position: usize, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Column(position), ty, span }
    }

    pub fn literal(value: Value, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Literal(value), ty, span }
    }

    pub fn as_column(&self) -> Option<usize> {
        if let ExprKind::Column(position) = self.kind { Some(position) } else { None }
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &self.kind { Some(value) } else { None }
    }

    pub fn as_call(&self) -> Option<(&'static str, &[Expr])> {
        if let ExprKind::Call(function, args) = &self.kind {
            Some((function.name, args))
        } else {
            None
        }
    }

    /// Whether it reads a column for which `test` holds.
    pub fn reads(&self, test: &dyn Fn(usize) -> bool) -> bool {
        match &self.kind {
            ExprKind::Column(position) => test(*position),
            ExprKind::Literal(_) => false,
            ExprKind::Call(_, args) => args.iter().any(|arg| arg.reads(test)),
        }
    }

    /// How many calls it has.
    pub fn calls(&self) -> usize {
        self.as_call().map_or(0, |(_, args)| 1 + args.iter().map(Self::calls).sum::<usize>())
    }

    /// The same expression over a relation whose columns are in other positions.
    #[must_use]
    pub fn remap(&self, position: &dyn Fn(usize) -> usize) -> Self {
        let kind = match &self.kind {
            ExprKind::Column(old) => ExprKind::Column(position(*old)),
            ExprKind::Literal(value) => ExprKind::Literal(value.clone()),
            ExprKind::Call(function, args) => {
                ExprKind::Call(function, args.iter().map(|arg| arg.remap(position)).collect())
            }
        };
        Self { kind, ..*self }
    }

    /// The conditions that must all hold for this one to.
    pub fn conjuncts(&self) -> Vec<&Expr> {
        match self.as_call() {
            Some(("AND", args)) => args.iter().flat_map(Self::conjuncts).collect(),
            _ => vec![self],
        }
    }
}
