//! Warnings for an alias without `AS` that is more likely the next item, after a missing comma.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::Found;
use tumblehop_names::keywords::quoted;

use super::scope::Scope;
use super::state::Binder;
use crate::syntax::tree::{Expr, Name};

impl Binder<'_> {
    /// `SELECT a b`, where `b` is a column that the expression does not read, or `a b` is one.
    #[inline(never)]
    pub(super) fn check_column_alias(&mut self, value: &Expr, alias: &Name, scope: &Scope) {
        if !self.charge(scope.columns.len(), alias.span) {
            return;
        }
        let both = value.span.to(alias.span);
        let (written, own) = (self.source_text(value.span), self.source_text(alias.span));
        if let Ok(column) = scope.find(None, self.source_text(both)) {
            let message = format!("This selects `{written}` and renames it to `{}`.", alias.text);
            let hint = format!(
                "For the column of that whole name, write `{}`. To rename, write `AS {own}`.",
                quoted(&column.name)
            );
            self.report(Diagnostic::warning(Code::Syntax, message).at(both).with_hint(hint));
        } else if !matches!(scope.find(None, &alias.text), Err(Found::None))
            && !value.mentions_column(&alias.text)
        {
            self.warn_of_missing_comma("column", alias);
        }
    }

    /// `FROM a b`, where `b` is another table.
    #[inline(never)]
    pub(super) fn check_table_alias(&mut self, table: &Name, alias: &Name) {
        let other = self.find_table(alias);
        if other != Found::None && other != self.find_table(table) {
            self.warn_of_missing_comma("table", alias);
        }
    }

    fn warn_of_missing_comma(&mut self, what: &str, alias: &Name) {
        let message = format!(
            "`{}` is the name of a {what}, but without a comma it renames the {what} before it.",
            alias.text
        );
        let hint = format!(
            "Add a comma before it. If it is meant as an alias, write `AS {}`.",
            self.source_text(alias.span)
        );
        self.report(Diagnostic::warning(Code::Syntax, message).at(alias.span).with_hint(hint));
    }
}
