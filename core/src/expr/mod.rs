//! Typed scalar expressions: their tree, the table of functions, and their evaluation.

mod tree;

pub use tree::{Expr, ExprKind};

/// A scalar function or operator.
#[derive(Debug)]
pub struct Function {
    /// In capitals, or the operator's sign.
    pub name: &'static str,
}
