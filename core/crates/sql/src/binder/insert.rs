//! Values that are written in the script: the rows of `INSERT INTO … VALUES`, and columns' `DEFAULT`s.

use tumblehop_data::{Field, Type, Value};
use tumblehop_diagnostics::prelude::*;

use super::scope::{BoundRelation, ExtraColumns, Scope};
use super::state::{ALLOCATION_COST, Binder};
use crate::Insert;
use crate::syntax::tree::{self, Name, Row, Schema};

impl Binder<'_> {
    pub(super) fn insert(&mut self, table: &Name, names: &[Name], rows: &[Row], span: Span) {
        let Some(position) = self.resolve_table(table) else { return };
        let Some(input) = self.tables[position].input else {
            let message = format!(
                "`{}` is computed by a query, so nothing can be inserted into it.",
                table.text
            );
            return self.error(
                Code::UnknownTable,
                table.span,
                &message,
                "Insert into one of its inputs.",
            );
        };
        let Some(targets) = self.insert_targets(input, table, names) else { return };
        let fields = self.bound.plan.inputs[input].columns.clone();
        self.charge(fields.len() * ALLOCATION_COST, span);
        if !self.charge(
            (fields.len() - targets.len())
                .saturating_mul(rows.len())
                .saturating_mul(ALLOCATION_COST / 4),
            span,
        ) {
            return;
        }
        let mut columns = vec![vec![Value::Null; rows.len()]; fields.len()];
        for (_, column, default) in
            self.bound.defaults.clone().into_iter().filter(|it| it.0 == input)
        {
            let length = if let Value::Varchar(text) | Value::Nested(text) = &default {
                text.len()
            } else {
                0
            };
            if self.charge(length.saturating_mul(rows.len()), span) {
                columns[column].fill(default);
            }
        }
        for (index, row) in rows.iter().enumerate() {
            if !self.check_row_width(row, targets.len()) {
                continue;
            }
            for (value, &target) in row.values.iter().zip(&targets) {
                if self.source_text(value.span).eq_ignore_ascii_case("DEFAULT") {
                    continue;
                }
                columns[target][index] = self
                    .inserted_value(value, &fields[target], self.is_declared(input))
                    .unwrap_or(Value::Null);
            }
        }
        self.bound.inserts.push(Insert { input, columns, span });
    }

    /// Call it after the input that `definition` declares is added.
    pub(super) fn column_defaults(&mut self, definition: &tree::Definition) {
        let (Some(Schema::Columns(declared)), Some(input)) =
            (&definition.schema, self.bound.plan.inputs.len().checked_sub(1))
        else {
            return;
        };
        for column in declared {
            let Some(value) = self.default_value(column) else { continue };
            let stored = &self.bound.plan.inputs[input].columns;
            let position = stored.iter().position(|field| field.name == column.name.text);
            self.bound.defaults.extend(position.map(|position| (input, position, value)));
        }
    }

    /// `None` if the column has no `DEFAULT`, or after an error.
    pub(super) fn default_value(&mut self, column: &tree::Column) -> Option<Value> {
        let written = column.default.as_ref().filter(|_| self.budget > 0)?;
        if column.computed.is_some() {
            self.error(
                Code::Argument,
                written.span,
                "A computed column has no DEFAULT.",
                "Use COALESCE in its expression.",
            );
            return None;
        }
        self.inserted_value(written, &Field::new(&column.name.text, column.ty), true)
    }

    /// The input's column for each value of a row.
    fn insert_targets(&mut self, input: usize, table: &Name, names: &[Name]) -> Option<Vec<usize>> {
        let BoundRelation { node, extra_columns } = self.tables[input].relation;
        if extra_columns != ExtraColumns::None {
            let message =
                format!("The types of `{}` are not known, because it has no rows.", table.text);
            if extra_columns != ExtraColumns::Unknown {
                self.error(Code::Type, table.span, &message, "Declare it with CREATE TABLE.");
            }
            return None;
        }
        let stored = &self.bound.plan.inputs[input].columns;
        if names.is_empty() {
            return Some((0..stored.len()).collect());
        }
        let (scope, errors_before) =
            (Scope::new(node, stored, "", extra_columns), self.error_count);
        let targets = self.distinct_columns(&scope, names);
        (self.error_count == errors_before).then_some(targets)
    }

    /// The positions of the columns that an `INSERT` names.
    pub(super) fn distinct_columns(&mut self, table: &Scope, names: &[Name]) -> Vec<usize> {
        let mut positions = Vec::new();
        for name in names {
            let Some(column) = self.resolve_column(table, None, name) else { continue };
            if positions.contains(&column.position) {
                let message = format!("`{}` is named twice.", name.text);
                self.error(Code::DuplicateName, name.span, &message, "Name each column once.");
            }
            positions.push(column.position);
        }
        positions
    }

    fn inserted_value(
        &mut self,
        value: &tree::Expr,
        column: &Field,
        is_declared: bool,
    ) -> Option<Value> {
        let expr = self
            .scalar_without_errors(value, &Scope::default(), "VALUES")
            .filter(|_| self.budget > 0)?;
        // A declared column lacks a type only where the parser has reported why.
        if column.ty == Type::Null && is_declared {
            return None;
        }
        // A declared type may round a value, as in PostgreSQL. One that was only inferred may not.
        if !is_declared
            && column.ty == Type::BigInt
            && matches!(expr.ty, Type::Double | Type::Decimal { .. })
        {
            let message = format!(
                "Column `{}` is BIGINT, as inferred from the supplied rows, but this value is {}.",
                column.name, expr.ty
            );
            let hint = "Write a whole number, or declare the column's type with CREATE TABLE.";
            self.error(Code::Data, value.span, &message, hint);
            return None;
        }
        self.check_minutes_as(&expr, column.ty);
        let error = match self.constant_as(expr, column.ty) {
            // A short call can make long text.
            Ok(ref made @ (Value::Varchar(ref text) | Value::Nested(ref text))) => {
                return self.charge(text.len(), value.span).then(|| made.clone());
            }
            Ok(value) => return Some(value),
            Err(error) => error,
        };
        let message = format!("Column `{}`: {}", column.name, error.message());
        self.error(Code::Data, value.span, &message, error.hint().unwrap_or("Check the value."));
        None
    }
}
