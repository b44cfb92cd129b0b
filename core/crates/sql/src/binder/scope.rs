//! The scope of a query: the tables and columns that a name can refer to there.

use tumblehop_data::{Field, Type};
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::keywords::quoted;
use tumblehop_names::{Found, Indexed, Named};
use tumblehop_plan::NodeId;

/// A table or a query's result, once it is bound.
#[derive(Clone, Copy)]
pub struct BoundRelation {
    pub node: NodeId,
    pub extra_columns: ExtraColumns,
}

/// The columns that a table may have besides the known ones.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ExtraColumns {
    None,
    /// Any that the script names. They are added to this input, which was supplied without rows.
    OfEmptyInput(usize),
    /// The table had an error, so any name is accepted without a further one.
    Unknown,
}

#[derive(Clone, Default)]
pub struct Scope {
    /// The node whose columns [`Column::position`] refers to.
    pub node: NodeId,
    /// In the order of `*`.
    pub columns: Indexed<Column>,
    /// The names or aliases of the tables. One without either has an empty name.
    pub tables: Vec<(String, ExtraColumns)>,
}

#[derive(Clone)]
pub struct Column {
    /// A position in [`Scope::tables`]. `None` for the merged column of a `USING`.
    pub table: Option<usize>,
    pub name: String,
    pub position: usize,
    pub ty: Type,
    pub visibility: Visibility,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Visible,
    /// Only as `table.name`: one of the two columns that `USING` merged.
    QualifiedOnly,
    /// By its name, but not through `*`: `window_time`.
    HiddenFromStar,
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
    /// The scope of a single table.
    pub fn new(node: NodeId, fields: &[Field], name: &str, extra_columns: ExtraColumns) -> Self {
        let columns = fields.iter().enumerate().map(|(position, field)| Column {
            table: Some(0),
            name: field.name.clone(),
            position,
            ty: field.ty,
            visibility: match super::grouping::is_carried_column(&field.name) {
                true => Visibility::HiddenFromStar,
                false => Visibility::Visible,
            },
        });
        Self { node, columns: columns.collect(), tables: vec![(name.to_string(), extra_columns)] }
    }

    /// The columns that can be named with this qualifier, or without one.
    pub fn within(&self, table: Option<&str>) -> impl Iterator<Item = &Column> {
        self.columns.iter().filter(move |column| self.is_within(table, column))
    }

    fn is_within(&self, table: Option<&str>, column: &Column) -> bool {
        match table {
            Some(name) => column.table.is_some_and(|table| self.tables[table].0 == name),
            None => column.visibility != Visibility::QualifiedOnly,
        }
    }

    /// The one column of that name, or whether there are several.
    pub fn find(&self, table: Option<&str>, name: &str) -> Result<&Column, Found> {
        let found = self.columns.find_where(name, &|column| self.is_within(table, column));
        found.position().map(|position| &self.columns[position]).ok_or(found)
    }

    pub fn names(&self, table: Option<&str>) -> Vec<&str> {
        let names = self.within(table).map(|column| column.name.as_str());
        names.filter(|name| !super::grouping::is_carried_column(name)).collect()
    }

    /// The column as a script must write it: qualified, unless its name alone is unambiguous.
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

    pub fn extra_columns(&self, table: Option<&str>) -> ExtraColumns {
        let tables = self.tables.iter().filter(|(name, _)| table.is_none_or(|table| table == name));
        tables.fold(ExtraColumns::None, |all, &(_, extra_columns)| all.or(extra_columns))
    }

    /// Makes all its columns those of one table with this name, as an alias does.
    pub fn rename(&mut self, name: &str) {
        self.tables = vec![(name.to_string(), self.extra_columns(None))];
        self.retain(&|column| column.visibility != Visibility::QualifiedOnly);
        self.columns.iter_mut().for_each(|column| column.table = Some(0));
    }
}

impl ExtraColumns {
    pub fn or(self, other: Self) -> Self {
        if self == Self::None || other == Self::Unknown { other } else { self }
    }
}
