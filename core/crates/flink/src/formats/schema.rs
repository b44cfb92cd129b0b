//! The stored and computed columns of a table.

use std::collections::HashSet;

use tumblehop_names::Indexed;

use super::conversion::Conversion;
use crate::select::Column;
use crate::sql::{self, Precedence, Sql};

/// The part of a `CREATE TABLE` that depends on how its rows are written.
#[derive(Default)]
pub struct TableSchema {
    /// The definitions of the columns, and their names.
    pub lines: Vec<String>,
    pub names: Vec<String>,
    taken: HashSet<String>,
    /// For each declared column, what a query of the table selects for it.
    pub columns: Vec<Column>,
    /// The same from the stored columns alone, since computed columns can't read each other.
    pub inlined_columns: Vec<Column>,
    /// The condition that a row is not the header, if there is one.
    pub is_data: Option<Sql>,
    pub options: Vec<(&'static str, String)>,
}

impl TableSchema {
    /// Defines a column, with a number after its name if that is taken.
    fn define(&mut self, wanted: &str, definition: &str) -> Sql {
        let name = sql::unused_name(wanted, |name| self.taken.contains(name));
        let column = Sql::column(&name);
        self.lines.push(format!("{column} {definition}"));
        self.taken.insert(name.clone());
        self.names.push(name);
        column
    }

    pub fn compute(&mut self, wanted: &str, value: &Sql) -> Sql {
        self.define(wanted, &format!("AS {value}"))
    }

    /// Adds one of the script's columns, which is computed unless `value` is a stored column.
    pub fn add_column(&mut self, name: &str, value: Sql, is_stored: bool) {
        let wanted = if self.taken.contains(name) { &format!("{name}_value") } else { name };
        let column = if is_stored { value.clone() } else { self.compute(wanted, &value) };
        self.columns.push(Column::new(name, column));
        self.inlined_columns.push(Column::new(name, value));
    }

    /// Adds a declared column, from the stored columns that may hold it.
    pub(super) fn add_converted(&mut self, name: &str, stored: &[Sql], conversion: &Conversion) {
        let is_converted = conversion.stored_type().is_some();
        let field = match stored {
            [] => Sql::atom("NULL").cast(&column_type(conversion)),
            [only] => only.clone(),
            several => Sql::atom(format!("COALESCE({})", sql::list(several, ", "))),
        };
        let value = if is_converted { conversion.value(field) } else { field };
        self.add_column(name, value, stored.len() == 1 && !is_converted);
    }
}

/// These define the stored columns, and say for each declared column which of them hold it.
impl TableSchema {
    /// Flink matches a JSON key in just one spelling, so each spelling is a column.
    pub(super) fn store_by_name(
        &mut self,
        columns: &[&str],
        fields: &[String],
        conversions: &[Conversion],
    ) -> Vec<Vec<Sql>> {
        let mut store = |name: &str, at: usize| self.define(name, &stored_type(&conversions[at]));
        let declared = columns.iter().enumerate();
        let mut stored: Vec<_> = declared.map(|(at, name)| vec![store(name, at)]).collect();
        let known: Indexed<&str> = columns.iter().copied().collect();
        for field in fields {
            if let Some(at) = known.find(field).position().filter(|&at| columns[at] != field) {
                stored[at].push(store(field, at));
            }
        }
        stored
    }

    /// Flink matches the cells of CSV by position, so each is a column, in the file's order.
    pub(super) fn store_by_position<'a>(
        &mut self,
        columns: &[&str],
        fields: &Indexed<String>,
        header: &'a [String],
        conversions: &mut [Conversion<'a>],
    ) -> Vec<Vec<Sql>> {
        let known: Indexed<&str> = columns.iter().copied().collect();
        let mut stored = vec![Vec::new(); columns.len()];
        let (mut differs, mut typed_differs) = (Vec::new(), None);
        for (position, field) in fields.iter().enumerate() {
            let is_best = |&at: &usize| fields.find(columns[at]).position() == Some(position);
            let target = known.find(field).position().filter(is_best);
            let cell = header.get(position).map(String::as_str).filter(|cell| !cell.is_empty());
            let ty = target.map_or("STRING".into(), |at| {
                conversions[at].header = cell;
                stored_type(&conversions[at])
            });
            let column = self.define(field, &ty);
            if let Some(cell) = cell {
                let cell = Sql::atom(sql::text(cell));
                differs.push(column.infix(Precedence::Comparison, "IS DISTINCT FROM", &cell));
                // A cell that no row can have is enough to tell the header by.
                if target.is_some_and(|at| !conversions[at].is_header_a_value())
                    && typed_differs.is_none()
                {
                    typed_differs = differs.last().cloned();
                }
            }
            if let Some(at) = target {
                stored[at].push(column);
            }
        }
        let any_differs = || differs.into_iter().reduce(|a, b| a.infix(Precedence::Or, "OR", &b));
        self.is_data = typed_differs.or_else(any_differs);
        for conversion in
            conversions.iter_mut().filter(|it| !it.is_text() && it.is_header_a_value())
        {
            conversion.is_data.clone_from(&self.is_data);
        }
        stored
    }

    pub(super) fn set_csv_options(&mut self, delimiter: char, has_padding: bool) {
        if delimiter != ',' {
            self.options.push(("csv.field-delimiter", java_escaped(delimiter)));
        }
        if has_padding {
            self.options.push(("csv.trim-spaces", "true".into()));
        }
    }
}

fn java_escaped(delimiter: char) -> String {
    match delimiter {
        '\t' => r"\t".into(),
        _ if delimiter.is_control() || delimiter == '\\' => {
            format!(r"\u{:04x}", u32::from(delimiter))
        }
        _ => delimiter.into(),
    }
}

fn column_type(conversion: &Conversion) -> String {
    if conversion.has_microseconds { "TIMESTAMP(6)".into() } else { sql::type_name(conversion.ty) }
}

fn stored_type(conversion: &Conversion) -> String {
    conversion.stored_type().map_or_else(|| column_type(conversion), String::from)
}
