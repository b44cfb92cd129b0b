//! Which columns a name can mean at one place in a query.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::quoted;
use tumblehop_names::{Found, Indexed, Named};
use tumblehop_plan::NodeId;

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
