//! Parses Feldera's statements that add to an earlier table or view: `LATENESS` and `CREATE INDEX`.

use tumblehop_diagnostics::prelude::*;
use tumblehop_names::same_ignoring_case;

use crate::syntax::parser::cursor::Parser;
use crate::syntax::tree::{Definition, Ignored, Name, Schema, Statement};

impl Parser<'_> {
    pub(super) fn peek_annotation(&self) -> bool {
        self.peek("LATENESS") || self.peek("CREATE INDEX")
    }

    pub(super) fn annotation(&mut self, earlier: &mut [Statement]) -> Result<()> {
        let start = self.span();
        if self.eat("LATENESS") {
            return self.lateness_statement(earlier, start);
        }
        self.expect("CREATE INDEX")?;
        self.eat("IF NOT EXISTS");
        self.name("the index's name")?;
        self.expect("ON")?;
        let table = self.table_name()?;
        self.expect("(")?;
        self.order()?;
        self.close_list()?;
        if let Some(definition) = definition_of(&table, earlier)? {
            definition.ignored.push(Ignored {
                span: self.span_since(start),
                message: "This index is ignored.",
                hint: "Each query keeps the indexes that it needs.",
            });
        }
        Ok(())
    }

    /// `LATENESS table.column interval`.
    fn lateness_statement(&mut self, earlier: &mut [Statement], start: Span) -> Result<()> {
        let table = self.name("a table's name")?;
        self.expect(".")?;
        let name = self.name("a column's name")?;
        let lateness = self.expression()?;
        let Some(definition) = definition_of(&table, earlier)? else { return Ok(()) };
        let Some(Schema::Columns(columns)) = &mut definition.schema else {
            definition.ignored.push(Ignored {
                span: self.span_since(start),
                message: "The LATENESS of a view is ignored, so it drops no row.",
                hint: "Declare it on the input's column. A view has the watermarks that follow from that.",
            });
            return Ok(());
        };
        let column = columns.iter_mut().find(|it| same_ignoring_case(&it.name.text, &name.text));
        let Some(column) = column.filter(|column| column.lateness.is_none()) else {
            let message =
                format!("`{}` has no column `{}` that lacks a lateness.", table.text, name.text);
            let error = Diagnostic::error(Code::UnknownColumn, message).at(name.span);
            return Err(error.with_hint("Name one of its columns, and only once."));
        };
        column.lateness = Some(lateness);
        Ok(())
    }
}

/// `None` if the statement that may define it had an error.
fn definition_of<'s>(
    name: &Name,
    earlier: &'s mut [Statement],
) -> Result<Option<&'s mut Definition>> {
    let is_it = |other: &Name| same_ignoring_case(&other.text, &name.text);
    for statement in earlier.iter_mut().rev() {
        match statement {
            Statement::Input(it) | Statement::Derived(it, _) if is_it(&it.name) => {
                return Ok(Some(it));
            }
            Statement::Unparsed { names, .. } if names.iter().any(is_it) => return Ok(None),
            _ => {}
        }
    }
    let message = format!("No earlier statement defines `{}`.", name.text);
    let error = Diagnostic::error(Code::UnknownTable, message).at(name.span);
    Err(error.with_hint("Put this after its CREATE TABLE or CREATE VIEW."))
}
