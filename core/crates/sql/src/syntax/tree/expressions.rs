//! Expressions.

use tumblehop_data::{Type, Value};
use tumblehop_diagnostics::prelude::*;
use tumblehop_names as names;

use super::{Call, Name};

#[derive(Debug)]
pub struct Expr {
    pub kind: Box<ExprKind>,
    pub span: Span,
    /// The height of its tree, which is 1 for a leaf.
    pub height: usize,
}

#[derive(Debug)]
pub enum ExprKind {
    /// Names with dots between them. Only the binder can tell `table.column` from `column.field`.
    Column {
        /// Those before `table`: a namespace, or the start of a path.
        outer: Vec<Name>,
        table: Option<Name>,
        name: Name,
    },
    Literal(Value),
    /// `DATE '2026-03-04'`.
    Typed(Type, String),
    Parameter(Name),
    /// An operator, by its name in the table of functions. `a[b]` is `ELEMENT_AT`, as is `(a).b`.
    Operator(&'static str, Vec<Expr>),
    /// The branches are `when`, `then`, …, `else`.
    Case {
        subject: Option<Expr>,
        branches: Vec<Expr>,
    },
    /// `CAST`, or with `is_try`, `TRY_CAST`.
    Cast {
        value: Expr,
        ty: Type,
        is_try: bool,
    },
    Call(Box<Call>),
    /// `(a, b)`.
    Tuple(Vec<Expr>),
    Subquery(Box<super::Subquery>),
    /// It had an error.
    Invalid,
}

impl Expr {
    /// The name, if that is all there is to it.
    pub fn as_name(&self) -> Option<&Name> {
        if let ExprKind::Column { table: None, name, .. } = &*self.kind { Some(name) } else { None }
    }

    /// Whether a column of this name, of any table, is anywhere in it.
    pub fn mentions_column(&self, column: &str) -> bool {
        let mut pending = vec![self];
        while let Some(expr) = pending.pop() {
            match &*expr.kind {
                ExprKind::Column { outer, table, name } => {
                    let mut all = outer.iter().chain(table).chain([name]);
                    if all.any(|name| names::same_ignoring_case(&name.text, column)) {
                        return true;
                    }
                }
                ExprKind::Operator(_, args) | ExprKind::Tuple(args) => pending.extend(args),
                ExprKind::Case { subject, branches } => {
                    pending.extend(subject.iter().chain(branches));
                }
                ExprKind::Cast { value, .. } => pending.push(value),
                ExprKind::Subquery(_) => return true,
                ExprKind::Call(call) => {
                    pending.extend(call.args.iter().chain(&call.filter));
                    pending.extend(call.order.iter().map(|key| &key.value));
                    if let Some(over) = &call.over {
                        pending.extend(&over.partition);
                        pending.extend(over.order.iter().map(|key| &key.value));
                    }
                }
                _ => {}
            }
        }
        false
    }

    pub fn as_literal(&self) -> Option<&Value> {
        if let ExprKind::Literal(value) = &*self.kind { Some(value) } else { None }
    }
}
