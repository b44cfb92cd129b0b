//! The calls by which a binder plans subqueries. Scripts can't name them.

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;

use crate::kernel::Kernel::Strict;
use crate::kernel::NULL;
use crate::tree::{Expr, ExprKind, Function};

static SUBQUERY: Function = Function::internal(Expr::SUBQUERY, Strict(|_| NULL));
static SEVERAL_ROWS: Function =
    Function::internal(Expr::SEVERAL_ROWS, Strict(|_| Err("the subquery has more than one row")));

impl Expr {
    pub const SUBQUERY: &str = "SUBQUERY";
    pub const SEVERAL_ROWS: &str = "SEVERAL_ROWS";

    /// Stands for a subquery that depends on `args`, until a join computes it.
    pub fn subquery(args: Vec<Self>, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Call(&SUBQUERY, args), ty, span }
    }

    /// NULL and a warning, which is the value of a scalar subquery with `count` rows.
    pub fn several_rows(count: Self, ty: Type, span: Span) -> Self {
        Self { kind: ExprKind::Call(&SEVERAL_ROWS, vec![count]), ty, span }
    }
}
