//! What stands in a `FROM`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_plan::Existence;

use super::{Expr, Keep, Name, Query};

#[derive(Debug)]
pub struct Source {
    pub kind: SourceKind,
    pub alias: Option<Alias>,
    pub keep: Option<Box<Keep>>,
    /// The time after `FOR SYSTEM_TIME AS OF`.
    pub system_time: Option<Box<Expr>>,
    /// Whether it may read the columns of what stands before it in the `FROM`.
    pub is_lateral: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum SourceKind {
    Named(Name),
    Query(Box<Query>),
    Function(Name, Vec<Argument>),
    /// Applied from left to right.
    Joined(Box<Source>, Vec<Join>),
}

#[derive(Debug)]
pub struct Alias {
    pub name: Name,
    pub columns: Vec<Name>,
    /// With a comma before it, it would parse as the next table in `FROM`.
    pub may_be_table: bool,
}

#[derive(Debug)]
pub struct Join {
    /// Whether that side's rows are kept when they have no match, as in an outer join.
    pub preserves_left: bool,
    pub preserves_right: bool,
    pub is_as_of: bool,
    /// Set for `SEMI JOIN` and `ANTI JOIN`.
    pub existence: Option<Existence>,
    pub right: Box<Source>,
    /// An as-of join's inequality, if that is written apart from its keys.
    pub match_condition: Option<Box<Expr>>,
    pub condition: JoinCondition,
    pub span: Span,
}

#[derive(Debug)]
pub enum JoinCondition {
    None,
    On(Expr),
    Using(Vec<Name>),
    Natural,
}

/// An argument of a table function.
#[derive(Debug)]
pub struct Argument {
    pub name: Option<Name>,
    pub value: ArgumentValue,
    pub span: Span,
}

#[derive(Debug)]
pub enum ArgumentValue {
    Table { source: Box<Source>, partition: Vec<Expr> },
    Descriptor(Vec<Expr>),
    Value(Expr),
}

/// A query in an expression.
#[derive(Debug)]
pub struct Subquery {
    pub kind: SubqueryKind,
    /// The value or row that an `ANY` compares.
    pub operand: Option<Expr>,
    pub query: Box<Query>,
    /// That of the tallest expression in it, with an allowance for the frames of the query itself.
    pub height: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SubqueryKind {
    Scalar,
    Exists,
    /// With its comparison. `IN` is `= ANY`, and `ALL` is `NOT` of the opposite `ANY`.
    Any(&'static str),
}
