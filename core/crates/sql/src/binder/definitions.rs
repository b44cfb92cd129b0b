//! The clauses of a `CREATE` that inputs and derived elements share: schemas and primary keys.

use tumblehop_data::Field;
use tumblehop_diagnostics::prelude::*;
use tumblehop_names::{self as names, Indexed};
use tumblehop_plan::Output;

use super::scope::Scope;
use super::state::Binder;
use crate::syntax::tree::{self, Column, Definition, Element, Name, Schema};

impl<'a> Binder<'a> {
    pub(super) fn schema(&mut self, name: &'a Name, columns: &'a [Column]) {
        if self.charge(self.schemas.len(), name.span)
            && self.schemas.iter().any(|(other, _)| other.text == name.text)
        {
            let message = format!("The schema `{}` is defined twice.", name.text);
            return self.error(Code::DuplicateName, name.span, &message, "Choose another name.");
        }
        self.schemas.push((name, columns));
    }

    pub(super) fn schema_columns<'t>(&mut self, schema: &'t Schema) -> Option<&'t [Column]>
    where
        'a: 't,
    {
        let name = match schema {
            Schema::Columns(columns) => return Some(columns),
            Schema::Named(name) => name,
        };
        let known: Vec<&str> = self.schemas.iter().map(|(name, _)| name.text.as_str()).collect();
        self.charge(known.len(), name.span);
        let found = names::find(&name.text, known.iter().copied()).position();
        if found.is_none() && !self.is_unparsed_name(name) {
            self.report_unknown_name(
                Code::UnknownTable,
                "schema",
                name,
                &known,
                "Define it with CREATE SCHEMA.",
            );
        }
        found.map(|position| self.schemas[position].1)
    }

    /// The columns that are not computed.
    pub(super) fn fields(&mut self, columns: &[Column]) -> Vec<Field> {
        let mut fields = Vec::new();
        let names: Indexed<&str> = columns.iter().map(|column| column.name.text.as_str()).collect();
        for (position, Column { name, ty, computed, .. }) in columns.iter().enumerate() {
            if !self.check_column_limit(position + 1, name.span)
                || !self.charge(position, name.span)
            {
                break;
            }
            if names.exactly(&name.text) != Some(position) {
                let message = format!("There are two columns named `{}`.", name.text);
                self.error(Code::DuplicateName, name.span, &message, "Rename one of them.");
                continue;
            }
            if tumblehop_names::keywords::is_among(&name.text, "_op _arrival") {
                let message = format!(
                    "`{}` is a reserved field, and can't be declared as a column.",
                    name.text
                );
                self.error(
                    Code::Argument,
                    name.span,
                    &message,
                    "Remove it: the field is read from the rows without being declared.",
                );
            }
            fields.extend(computed.is_none().then(|| Field::new(&name.text, *ty)));
        }
        fields
    }

    /// A window or delta stream must have a `PRIMARY KEY`, and a stream must not.
    pub(super) fn written_key<'t>(&mut self, definition: &'t Definition) -> Option<&'t tree::Key> {
        match (definition.element, &definition.key) {
            (Element::Stream, Some(key)) => {
                let message = "A stream only inserts, so it has no PRIMARY KEY.";
                self.error(Code::Key, key.span, message, "Remove the key, or make it a WINDOW.");
            }
            (Element::Window | Element::DeltaStream, None) => {
                // A KEEP that can't stand here is the likelier mistake, and has been reported.
                let is_misplaced =
                    definition.keep.is_some() && definition.element != Element::Window;
                if !is_misplaced {
                    let message = format!("`{}` needs a PRIMARY KEY.", definition.name.text);
                    let hint = "Add PRIMARY KEY (…). If it has a query, PRIMARY KEY DEDUCED before AS also works.";
                    self.error(Code::Key, definition.name.span, &message, hint);
                }
            }
            (_, key) => return key.as_ref(),
        }
        None
    }

    pub(super) fn key_columns(&mut self, key: &tree::Key, scope: &Scope) -> Vec<usize> {
        let mut positions = Vec::new();
        for name in &key.columns {
            let position = self.resolve_column(scope, None, name).map(|column| column.position);
            positions.extend(position.filter(|position| !positions.contains(position)));
        }
        positions
    }

    pub(super) fn warn_of_ignored(&mut self, definition: &Definition) {
        for &tree::Ignored { span, message, hint } in &definition.ignored {
            let warning = Diagnostic::warning(Code::Unsupported, message).at(span);
            self.report(warning.with_hint(hint));
        }
    }

    pub(super) fn add_output(&mut self, output: Output, span: Span) {
        self.charge(self.derived_names.len() + self.bound.plan.outputs.len(), span);
        self.bound.plan.outputs.push(output);
    }
}
