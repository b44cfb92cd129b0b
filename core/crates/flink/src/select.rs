//! A `SELECT` under construction, and the properties that Flink will derive for its rows.

use tumblehop_plan::Windowing;

use crate::sql::{self, Precedence, Sql};

#[derive(Clone)]
pub struct Column {
    pub name: String,
    pub sql: Sql,
    /// Set if the column is the time attribute plus this many microseconds, wherever it is not
    /// NULL.
    pub attribute_offset: Option<i64>,
    /// Whether it can be NULL though the time attribute is not.
    pub is_nullable_time: bool,
    pub role: Option<WindowRole>,
}

/// A column's part in the table function that its rows come from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WindowRole {
    Start,
    End,
    Time,
    Timecol,
    SessionKey(usize),
}

impl Column {
    pub fn new(name: &str, sql: Sql) -> Self {
        Self { name: name.into(), sql, attribute_offset: None, is_nullable_time: false, role: None }
    }
}

/// The last clause that has been applied. A clause that comes earlier needs a new `SELECT`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Clause {
    #[default]
    Rows,
    Groups,
    Over,
    Limit,
}

/// The table function that the rows come from, as Flink sees it.
#[derive(Clone)]
pub struct Windows {
    pub windowing: Windowing,
    pub session_keys: usize,
    /// Flink's own `window_start` and `window_end`, while this `SELECT` can still read them.
    pub bounds: [Option<Sql>; 2],
    /// Whether the script's windows are just Flink's, and not shifted or picked from them.
    pub is_native: bool,
    pub is_aggregated: bool,
    /// Whether a filter keeps Flink from fusing an aggregate with them.
    pub blocks_fusion: bool,
}

#[derive(Clone, Default)]
pub struct Select {
    /// The start of its name, if it becomes a view or a `WITH` step.
    pub name_stem: String,
    pub from: String,
    /// The columns of `from` if it is just a name, else empty.
    pub stored: Vec<String>,
    pub columns: Vec<Column>,
    pub filters: Vec<Sql>,
    pub groups: Vec<Sql>,
    pub having: Vec<Sql>,
    /// `ORDER BY` and `LIMIT`, or the other sides of a union.
    pub tail: String,
    pub last_clause: Clause,
    /// Whether the columns are more than names, so that inlining them again would be hard to read.
    pub is_computed: bool,
    /// The SQL comments to put before it.
    pub comments: Vec<String>,

    /// Flink's time attribute, which need not be among the columns.
    pub time_attribute: Option<Sql>,
    /// Whether the watermark moves before the input ends.
    pub has_lateness: bool,
    pub windows: Option<Windows>,
    /// Whether a row may be updated or deleted.
    pub updates: bool,
    /// Whether the script emits and updates rows that Flink emits only once they are final.
    pub has_early_results: bool,
}

impl Select {
    /// Whether it is only a table's first columns, so that the table's name can stand for it.
    pub fn is_table(&self) -> bool {
        let is_stored = |(column, stored): (&Column, &String)| {
            column.name == *stored && column.sql == Sql::column(stored)
        };
        self.last_clause == Clause::Rows
            && self.filters.is_empty()
            && self.columns.len() <= self.stored.len()
            && !self.stored.is_empty()
            && self.columns.iter().zip(&self.stored).all(is_stored)
    }

    /// Adds a column under a name that no other has, and returns its position.
    pub fn add(&mut self, name: &str, sql: Sql) -> usize {
        let name = sql::unused_name(name, |name| self.columns.iter().any(|it| it.name == name));
        self.columns.push(Column::new(&name, sql));
        self.columns.len() - 1
    }

    /// The position of a column with this value, which is added if there is none.
    pub fn include(&mut self, name: &str, sql: Sql) -> usize {
        self.columns.iter().position(|it| it.sql == sql).unwrap_or_else(|| self.add(name, sql))
    }

    /// Gives the columns these names, with a number after one that repeats.
    pub fn rename<'a>(&mut self, names: impl Iterator<Item = &'a str>) {
        let mut taken = std::collections::HashSet::new();
        for (column, name) in self.columns.iter_mut().zip(names) {
            column.name = sql::unused_name(name, |name| taken.contains(name));
            taken.insert(column.name.clone());
        }
    }

    /// Call this after an operation through which Flink keeps neither the time attribute nor
    /// windows.
    pub fn drop_time_properties(&mut self) {
        (self.time_attribute, self.windows) = (None, None);
        for column in &mut self.columns {
            column.attribute_offset = None;
            column.role = column.role.filter(|role| *role == WindowRole::Timecol);
        }
    }

    fn items(&self) -> String {
        let is_all = self.columns.len() == self.stored.len()
            && Self { filters: Vec::new(), ..self.clone() }.is_table();
        let item = |Column { name, sql, .. }: &Column| match sql::name(name) {
            name if sql.text == name || sql.text.ends_with(&format!("`.{name}")) => {
                sql.text.clone()
            }
            name => format!("{sql} AS {name}"),
        };
        let items: Vec<String> = self.columns.iter().map(item).collect();
        match items.join(", ") {
            _ if is_all => " *".into(),
            line if line.is_empty() => " TRUE".into(),
            line if line.len() <= 88 => format!(" {line}"),
            _ => format!("\n  {}", items.join(",\n  ")),
        }
    }

    /// Text and names hold no line ends, so the result can be indented line by line.
    pub fn render(&self) -> String {
        let all = |conditions: &[Sql]| match conditions {
            [only] => only.text.clone(),
            _ => sql::list(conditions.iter().map(|it| it.inside(Precedence::Or)), "\n  AND "),
        };
        let clauses = [
            ("FROM ", self.from.clone()),
            ("WHERE ", all(&self.filters)),
            ("GROUP BY ", sql::list(&self.groups, ", ")),
            ("HAVING ", all(&self.having)),
            ("", self.tail.clone()),
        ];
        let clauses = clauses.iter().filter(|(_, content)| !content.is_empty());
        let clauses = clauses.map(|(keyword, content)| format!("\n{keyword}{content}"));
        format!("SELECT{}{}", self.items(), clauses.collect::<String>())
    }
}
