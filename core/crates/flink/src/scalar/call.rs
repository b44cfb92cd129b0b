//! A function call that is about to be translated.

use tumblehop_diagnostics::Result;
use tumblehop_expr::Expr;

use crate::differences::unsupported;
use crate::select::Column;

/// A call whose arguments are still to be written.
pub struct Call<'a> {
    pub name: &'a str,
    pub args: &'a [Expr],
    pub whole: &'a Expr,
    pub columns: &'a [Column],
}

impl Call<'_> {
    pub fn unsupported<T>(&self) -> Result<T> {
        let reason = format!("Flink has no equivalent of {} with these arguments.", self.name);
        unsupported(self.whole.span, reason, "Work the value out before the rows are passed in.")
    }
}
