//! Which columns a name can mean at one place in a query.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::{is_among, quoted};
use tumblehop_names::{self as names, Found, Indexed, Named};
use tumblehop_plan::NodeId;

use super::hints::nearest;
use super::{Binder, KEPT};
use crate::syntax::tree::{self, Element, ExprKind, Name};

/// A table or a query's result.
#[derive(Clone, Copy)]
pub struct Rows {
    pub node: NodeId,
    pub open: Open,
}

/// Whether a table may have more columns than are known.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Open {
    No,
    /// It has those that the script names, and they come from this input, which was supplied empty.
    Input(usize),
    /// It has drawn an error, so any name will do.
    Unknown,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// What the columns' positions count in.
    pub node: NodeId,
    /// In the order of `*`.
    pub columns: Indexed<Column>,
    /// The names or aliases of the tables. One without either has an empty name.
    pub tables: Vec<(String, Open)>,
}

#[derive(Clone)]
pub struct Column {
    /// A position in [`Scope::tables`]. The column that `USING` makes of two belongs to neither.
    pub table: Option<usize>,
    pub name: String,
    pub position: usize,
    pub ty: Type,
    pub reach: Reach,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    Everywhere,
    /// Only through its table's name: one of the two that `USING` made one.
    Qualified,
    /// Not part of `*`: `window_time`.
    Named,
}

impl Named for Column {
    fn name(&self) -> &str {
        &self.name
    }
}

impl Column {
    pub fn expr(&self, span: Span) -> Expr {
        Expr::column(self.position, self.ty, span)
    }
}

impl Scope {
    /// That of one table.
    pub fn new(node: NodeId, fields: &[Field], name: &str, open: Open) -> Self {
        let columns = fields.iter().enumerate().map(|(position, field)| Column {
            table: Some(0),
            name: field.name.clone(),
            position,
            ty: field.ty,
            reach: Reach::Everywhere,
        });
        Self { node, columns: columns.collect(), tables: vec![(name.to_string(), open)] }
    }

    /// The columns that can be named after this table's name, or after none.
    pub fn within(&self, table: Option<&str>) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |column| self.is_within(table, column))
    }

    fn is_within(&self, table: Option<&str>, column: &Column) -> bool {
        match table {
            Some(name) => column.table.is_some_and(|table| self.tables[table].0 == name),
            None => column.reach != Reach::Qualified,
        }
    }

    /// The one column of that name, or whether there are several.
    pub fn find(&self, table: Option<&str>, name: &str) -> Result<&Column, Found> {
        let found = self.columns.find_where(name, &|column| self.is_within(table, column));
        found.position().map(|position| &self.columns[position]).ok_or(found)
    }

    pub fn names(&self, table: Option<&str>) -> Vec<&str> {
        self.within(table).map(|column| column.name.as_str()).collect()
    }

    /// The column as a script must write it: after its table, unless its name alone means it.
    pub fn spell(&self, column: &Column) -> String {
        let is_enough =
            self.find(None, &column.name).is_ok_and(|it| it.position == column.position);
        match column.table.map(|table| &self.tables[table].0) {
            Some(table) if !is_enough && !table.is_empty() => {
                format!("{}.{}", quoted(table), quoted(&column.name))
            }
            _ => quoted(&column.name),
        }
    }

    pub fn retain(&mut self, test: &dyn Fn(&Column) -> bool) {
        let mut columns = self.columns.take();
        columns.retain(test);
        self.columns = columns.into();
    }

    pub fn open(&self, table: Option<&str>) -> Open {
        let tables = self.tables.iter().filter(|(name, _)| table.is_none_or(|table| table == name));
        tables.fold(Open::No, |all, &(_, open)| all.or(open))
    }

    /// From now on its columns are those of one table with this name.
    pub fn rename(&mut self, name: &str) {
        self.tables = vec![(name.to_string(), self.open(None))];
        self.retain(&|column| column.reach != Reach::Qualified);
        self.columns.iter_mut().for_each(|column| column.table = Some(0));
    }
}

impl Open {
    pub fn or(self, other: Self) -> Self {
        if self == Self::No || other == Self::Unknown { other } else { self }
    }
}

impl Binder<'_> {
    pub(super) fn scope(&mut self, rows: Rows, name: &str, span: Span) -> Scope {
        let fits = self.spend(self.columns(rows.node).len() * KEPT, span);
        Scope::new(rows.node, if fits { self.columns(rows.node) } else { &[] }, name, rows.open)
    }

    /// The table's name as the scope spells it.
    pub(super) fn qualifier<'s>(&mut self, scope: &'s Scope, table: &Name) -> Option<&'s str> {
        let all = scope.tables.iter().map(|(name, _)| name.as_str());
        let known: Vec<&str> = all.filter(|name| !name.is_empty()).collect();
        // Two tables may share a name, as long as no column is asked of both.
        let exact = known.iter().position(|name| *name == table.text);
        let found = exact.or_else(|| names::find(&table.text, known.iter().copied()).position());
        if found.is_none()
            && !self.lacks_quotes(Code::UnknownColumn, table.span, &scope.names(None))
        {
            if scope.find(None, &table.text).is_ok() {
                self.unsupported(
                    "A field inside a column",
                    "Give each field its own column.",
                    table.span,
                );
            } else {
                let hint = "Give the table this name with AS.";
                self.unknown(Code::UnknownTable, "table in FROM named", table, &known, hint);
            }
        }
        self.spend(known.len(), table.span);
        found.map(|position| known[position])
    }

    /// `None` counts as a fault, and has been reported if it deserves to be.
    #[inline(never)]
    pub(super) fn column<'s>(
        &mut self,
        scope: &'s Scope,
        table: Option<&Name>,
        name: &Name,
    ) -> Option<&'s Column> {
        let table = match table {
            Some(table) => Some(self.qualifier(scope, table)?),
            None => None,
        };
        if !self.spend(scope.columns.len(), name.span) {
            return None;
        }
        match (scope.find(table, &name.text), scope.open(table)) {
            (Ok(column), _) => return Some(column),
            (Err(Found::Several), _) => self.ambiguous(scope, name),
            (_, Open::Input(input)) => self.name_missing_column(input, name),
            (_, Open::Unknown) => {}
            (_, Open::No) if self.is_unreadable(name) => {}
            (_, Open::No) => self.unknown_column(scope, table, name),
        }
        self.faults += 1;
        None
    }

    /// The position of a column that a `DESCRIPTOR`, `PER` or `PARTITION BY` names.
    pub(super) fn named_column(&mut self, scope: &Scope, expr: &tree::Expr) -> Option<usize> {
        if let ExprKind::Column { table, name } = &*expr.kind {
            return self.column(scope, table.as_ref(), name).map(|column| column.position);
        }
        let hint = "Compute the value in a subquery, and name its column here.";
        self.error(Code::Argument, expr.span, "Only a column's name is allowed here.", hint);
        None
    }

    /// Each column once, however often it is named.
    pub(super) fn named_columns(&mut self, scope: &Scope, exprs: &[tree::Expr]) -> Vec<usize> {
        let mut positions = Vec::new();
        for expr in exprs {
            positions.extend(self.named_column(scope, expr).filter(|at| !positions.contains(at)));
        }
        positions
    }

    fn name_missing_column(&mut self, input: usize, name: &Name) {
        let is_it = |other: &str| names::same_ignoring_case(other, &name.text);
        let columns = &self.bound.plan.inputs[input].columns;
        if columns.iter().any(|column| is_it(&column.name)) {
            // The input has it, and a `* EXCEPT` or an alias has taken it away since.
            let hint = "An inner query leaves it out or renames it. Select it there.";
            return self.unknown(Code::UnknownColumn, "column", name, &[], hint);
        }
        let is_new = !self.missing.iter().any(|(at, other)| *at == input && is_it(other));
        if self.spend(self.missing.len(), name.span) && is_new {
            self.missing.push((input, name.text.clone()));
        }
    }

    fn ambiguous(&mut self, scope: &Scope, name: &Name) {
        let spell = |column| format!("`{}`", scope.spell(column));
        let is_meant = |column: &&Column| names::same_ignoring_case(&column.name, &name.text);
        let choices: Vec<String> =
            scope.columns.iter().filter(is_meant).take(2).map(spell).collect();
        let hint = match &choices[..] {
            [first, second] if first != second => format!("Write {first} or {second}."),
            _ => "Give each table an alias, and put it before the column's name.".to_string(),
        };
        let message = format!("`{}` could mean more than one column.", name.text);
        self.error(Code::UnknownColumn, name.span, &message, &hint);
    }

    fn unknown_column(&mut self, scope: &Scope, table: Option<&str>, name: &Name) {
        if self.element != Element::Table && is_among(&name.text, "ROWID ROWTIME BIGROWTIME") {
            let feature = format!("CCL's implicit column {}", name.text);
            return self.unsupported(&feature, "Put the value in a column of the rows.", name.span);
        }
        let known = scope.names(table);
        if self.lacks_quotes(Code::UnknownColumn, name.span, &known) || self.budget == 0 {
            return;
        }
        let is_bound = is_among(&name.text, "window_start window_end window_time");
        let hint = if is_bound {
            "It comes from TUMBLE, HOP, CUMULATE or SESSION in FROM. A subquery must select it."
        } else if self.source_text(name.span).starts_with('"')
            && names::suggest(&name.text, known.iter().copied()).is_none()
        {
            "Double quotes make a name. Text goes in single quotes."
        } else {
            let spell = |name: &str| match scope.within(table).find(|it| it.name == name) {
                Some(column) if table.is_none() => scope.spell(column),
                _ => quoted(name),
            };
            &nearest(&name.text, &known, &spell, "Check which columns the tables in FROM have.")
        };
        self.unknown(Code::UnknownColumn, "column", name, &[], hint);
    }
}
