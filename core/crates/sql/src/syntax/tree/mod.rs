//! The syntax tree. Chains of joins, set operations, `AND` and `OR` are lists, so that the tree is
//! shallow enough to walk and drop by recursion.

mod calls;
mod expressions;
mod sources;

use tumblehop_data::Type;
use tumblehop_diagnostics::prelude::*;

pub use calls::*;
pub use expressions::*;
pub use sources::*;

#[derive(Debug, Default)]
pub struct Script {
    pub statements: Vec<Statement>,
    /// The first thing in it that only a script for Flink would have.
    pub sign_of_flink: Option<Span>,
}

/// Without its quotes, if it had any.
#[derive(Clone, Debug)]
pub struct Name {
    pub text: String,
    pub span: Span,
}

#[derive(Debug)]
pub enum Statement {
    /// The value is the text of a literal or word.
    Set {
        name: Name,
        value: Name,
    },
    /// A setting of another engine, whose name has dots or dashes, or is that of the time zone.
    ForeignSetting {
        name: Name,
        value: Name,
    },
    Schema {
        name: Name,
        columns: Vec<Column>,
    },
    /// A table, an input window or an input stream.
    Input(Box<Definition>),
    /// A view, or a CCL element with a query.
    Derived(Box<Definition>, Box<Query>),
    Query(Box<Query>),
    Insert {
        table: Name,
        columns: Vec<Name>,
        rows: Vec<Row>,
        span: Span,
    },
    InsertQuery(InsertQuery),
    Adapter(Adapter),
    /// A statement with a syntax error. Uses of the names that it may have defined are not
    /// reported.
    Unparsed {
        names: Vec<Name>,
        is_input: bool,
    },
}

/// `INSERT INTO sink [(columns)] query`.
#[derive(Debug)]
pub struct InsertQuery {
    pub sink: Name,
    pub columns: Vec<Name>,
    pub query: Box<Query>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// An SQL table or view. The other variants are CCL's.
    Table,
    Window,
    DeltaStream,
    Stream,
}

/// What follows `CREATE`, up to any `AS`.
#[derive(Debug)]
pub struct Definition {
    pub element: Element,
    pub name: Name,
    /// False for a `LOCAL` element.
    pub is_output: bool,
    /// Feldera's `emit_final`, which holds back a view's output but not what reads the view.
    pub is_final: bool,
    pub schema: Option<Schema>,
    /// A view's names for its columns.
    pub renames: Vec<Name>,
    pub key: Option<Key>,
    pub keep: Option<Keep>,
    pub watermarks: Vec<Watermark>,
    pub ignored: Vec<Ignored>,
}

/// A clause that has no effect in this engine, and its warning.
#[derive(Debug)]
pub struct Ignored {
    pub span: Span,
    pub message: &'static str,
    pub hint: &'static str,
}

impl Ignored {
    /// One that tells another engine where the rows come from.
    pub fn about_source(span: Span, message: &'static str) -> Self {
        Self { span, message, hint: "Rows come only from the inputs that you supply." }
    }
}

#[derive(Debug)]
pub enum Schema {
    Named(Name),
    Columns(Vec<Column>),
}

#[derive(Debug)]
pub struct Column {
    pub name: Name,
    /// [`Type::Null`] if it is left to `computed`, or had an error.
    pub ty: Type,
    /// CCL's `date` or `seconddate`: a TIMESTAMP that adapters read by `dateFormat`.
    pub is_ccl_date: bool,
    pub computed: Option<Expr>,
    pub lateness: Option<Expr>,
    pub default: Option<Expr>,
}

impl Column {
    pub fn new(name: Name, ty: Type) -> Self {
        Self { name, ty, is_ccl_date: false, computed: None, lateness: None, default: None }
    }
}

#[derive(Debug)]
pub struct Key {
    /// Empty for `DEDUCED`.
    pub columns: Vec<Name>,
    pub span: Span,
}

/// `WATERMARK FOR column AS value`, and the clauses after that.
#[derive(Debug)]
pub struct Watermark {
    pub column: Name,
    pub value: Expr,
    pub per: Vec<Name>,
    pub partitions: Option<Expr>,
    pub idle: Option<Expr>,
    pub allowed_lateness: Option<Expr>,
}

#[derive(Debug)]
pub struct Keep {
    pub every: bool,
    pub amount: Amount,
    pub slack: Option<Expr>,
    pub offset: Option<Expr>,
    pub per: Vec<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Amount {
    All,
    Last,
    Rows(Expr),
    Time(Expr),
}

#[derive(Debug)]
pub struct Adapter {
    pub name: Name,
    pub is_input: bool,
    pub kind: Name,
    pub target: Name,
    pub properties: Vec<(Name, Expr)>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Query {
    pub with: Vec<(Alias, Box<Query>)>,
    pub body: Body,
    pub order: Vec<Order>,
    pub offset: Option<Expr>,
    pub limit: Option<Expr>,
    /// `None` for `EMIT CHANGES`.
    pub emit: Option<Box<Emit>>,
    pub span: Span,
}

/// With neither `every` nor `on_time`, it is `EMIT FINAL`.
#[derive(Debug)]
pub struct Emit {
    pub every: Option<Expr>,
    pub on_time: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Body {
    Select(Box<Select>),
    Values(Vec<Row>),
    Nested(Box<Query>),
    /// Applied from left to right.
    Combined(Box<Body>, Vec<Combination>),
}

#[derive(Debug)]
pub struct Row {
    pub values: Vec<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub struct Combination {
    pub operator: SetOperator,
    pub right: Body,
    /// Of the operator.
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SetOperator {
    UnionAll,
    Union,
    Intersect,
    Except,
}

#[derive(Debug, Default)]
pub struct Select {
    pub distinct: bool,
    pub distinct_on: Vec<Expr>,
    pub items: Vec<Item>,
    pub from: Option<Box<Source>>,
    pub filter: Option<Expr>,
    pub group: Option<Grouping>,
    pub fill: Option<Fill>,
    pub having: Option<Expr>,
    pub windows: Vec<(Name, Over)>,
    pub qualify: Option<Expr>,
    pub span: Span,
}

#[derive(Debug)]
pub enum Grouping {
    /// `GROUP BY ALL`.
    All,
    By(Vec<Expr>),
    /// With `ROLLUP`, `CUBE` and `GROUPING SETS` expanded. Each set has positions in `keys`.
    Sets {
        keys: Vec<Expr>,
        sets: Vec<Vec<usize>>,
        /// `GROUP BY DISTINCT`: a set that is repeated counts once.
        is_distinct: bool,
    },
    /// With ksqlDB's `WINDOW` clause.
    Windowed(Box<WindowClause>, Box<Grouping>),
}

/// ksqlDB's `WINDOW TUMBLING (…)`, `HOPPING (…)` or `SESSION (…)`.
#[derive(Debug)]
pub struct WindowClause {
    pub is_session: bool,
    /// Of a session, the gap.
    pub size: Expr,
    pub advance: Option<Expr>,
    pub retention: Option<Expr>,
    pub grace: Option<Expr>,
    pub span: Span,
}

/// The columns in which ksqlDB's streams and tables carry `ROWTIME`, `WINDOWSTART` and `WINDOWEND`.
/// `*` and the outputs leave them out. The first is also the function that makes a record's time
/// of the column that `WITH (TIMESTAMP = …)` names.
pub const RECORD_TIME: &str = "ROWTIME as TIMESTAMP";
pub const CARRIED_BOUNDS: [&str; 2] = ["WINDOWSTART as BIGINT", "WINDOWEND as BIGINT"];

/// `FILL` or `FILL PREVIOUS`, after `GROUP BY`.
#[derive(Clone, Copy, Debug)]
pub struct Fill {
    pub repeats_previous: bool,
    pub span: Span,
}

#[derive(Debug)]
pub enum Item {
    Star { table: Option<Name>, except: Vec<Name>, span: Span },
    Value { value: Expr, alias: Option<Name>, has_as: bool },
}

#[derive(Debug)]
pub struct Order {
    pub value: Expr,
    pub descending: bool,
    pub nulls_first: Option<bool>,
}
