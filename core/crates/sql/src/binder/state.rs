//! The [`Binder`] and its basic operations: reporting errors, enforcing limits and adding nodes.

use tumblehop_data::Field;
use tumblehop_diagnostics::Severity;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names, Found, Indexed, Named};
use tumblehop_plan::{Node, NodeId, Relation, column_lineage, derive_key, derive_timecol};

use super::current_time::is_current_time;
use super::scope::{BoundRelation, ExtraColumns};
use super::settings::Settings;
use super::subqueries::Subqueries;
use crate::syntax::MAX_DIAGNOSTICS;
use crate::syntax::tree::{Column, Element, Name};
use crate::{BoundScript, Environment};

/// The limit on the columns of a table or query, and on the keys of a `GROUP BY` or the like.
const MAX_COLUMNS: usize = 4096;

/// The limit on the nodes of a plan. A query has about five.
const MAX_NODES: usize = 10_000;

/// The limit on the work of binding, in comparisons of a name. A short script can need a lot, since
/// `*` and aliases copy what they stand for. A lookup is charged for its whole list, which it does
/// scan if the names were chosen so that their hashes collide.
pub const WORK_BUDGET: usize = 100_000_000;

/// What a column or term that is kept in memory is charged.
pub const ALLOCATION_COST: usize = 100;

pub struct Binder<'a> {
    pub text: &'a str,
    pub environment: &'a Environment,
    pub bound: BoundScript,
    pub settings: Settings,
    /// Inputs, then views and elements so far, then the common table expressions in scope.
    pub tables: Indexed<CatalogEntry>,
    pub schemas: Vec<(&'a Name, &'a [Column])>,
    /// For each input, the columns that were declared as CCL dates.
    pub date_columns: Vec<Vec<usize>>,
    /// Every view and element of the script, defined yet or not.
    pub derived_names: Vec<&'a str>,
    /// Names that a statement with an error may have defined.
    pub unparsed_names: Vec<&'a str>,
    /// Columns that the script names and an empty input lacks so far, by the input's position.
    pub missing_columns: Vec<(usize, String)>,
    /// The kind of element that the current statement defines.
    pub element: Element,
    /// Includes the parser's errors and those that were not reported. A check compares it with an
    /// earlier count, and stays silent if what it checks already had an error.
    pub error_count: usize,
    pub budget: usize,
    pub subqueries: Subqueries,
}

/// A table, view or common table expression that a `FROM` can name.
pub struct CatalogEntry {
    pub name: String,
    pub relation: BoundRelation,
    /// A position in the plan's inputs.
    pub input: Option<usize>,
    pub is_stream: bool,
}

impl Named for CatalogEntry {
    fn name(&self) -> &str {
        &self.name
    }
}

impl<'a> Binder<'a> {
    pub(super) fn new(text: &'a str, environment: &'a Environment, budget: usize) -> Self {
        Self {
            text,
            environment,
            bound: BoundScript::default(),
            settings: Settings::default(),
            tables: Indexed::default(),
            schemas: Vec::new(),
            date_columns: Vec::new(),
            derived_names: Vec::new(),
            unparsed_names: Vec::new(),
            missing_columns: Vec::new(),
            element: Element::Table,
            error_count: 0,
            budget,
            subqueries: Subqueries::default(),
        }
    }

    /// Keeps the diagnostics in script order.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity() == Severity::Error;
        self.error_count += usize::from(is_error);
        let all = &mut self.bound.diagnostics;
        // However many warnings there are, the first error must get through.
        let has_room = all.len() < MAX_DIAGNOSTICS * (1 + usize::from(is_error));
        // One diagnostic of each code is enough for one place, such as a `*` with many ungrouped
        // columns.
        let kind = |it: &Diagnostic| (it.span(), it.code(), it.severity());
        if self.budget > 0 && has_room && all.iter().all(|other| kind(other) != kind(&diagnostic)) {
            let start = |diagnostic: &Diagnostic| diagnostic.span().map_or(0, |span| span.start);
            all.insert(all.partition_point(|other| start(other) <= start(&diagnostic)), diagnostic);
        }
    }

    #[inline(never)]
    pub(super) fn error(&mut self, code: Code, span: Span, message: &str, hint: &str) {
        self.report(Diagnostic::error(code, message).at(span).with_hint(hint));
    }

    pub(super) fn unsupported(&mut self, feature: &str, hint: &str, span: Span) {
        self.report(crate::syntax::unsupported(feature, hint, span));
    }

    /// Whether a statement with a syntax error may have defined `name`. If so, this counts an error
    /// without reporting one.
    pub(super) fn is_unparsed_name(&mut self, name: &Name) -> bool {
        let is = !self.charge(self.unparsed_names.len(), name.span)
            || names::find(&name.text, self.unparsed_names.iter().copied()) != Found::None;
        self.error_count += usize::from(is);
        is
    }

    /// Takes `work` from the budget, and returns whether any is left. Running out is an error,
    /// after which nothing more is reported.
    pub(super) fn charge(&mut self, work: usize, span: Span) -> bool {
        if work >= self.budget {
            let hint = "Split it, or select fewer columns in its views.";
            self.error(
                Code::Limit,
                span,
                "With its aliases and each * expanded, the script exceeds the limit of about a million columns and terms.",
                hint,
            );
        }
        self.budget = self.budget.saturating_sub(work);
        self.budget > 0
    }

    /// Whether a table may have this many columns. If not, nothing more is bound.
    pub(super) fn check_column_limit(&mut self, columns: usize, span: Span) -> bool {
        if columns > MAX_COLUMNS {
            let message = "This has more columns or keys than the limit of 4,096.";
            let hint =
                "Select only those that you need. For an input, declare them with CREATE TABLE.";
            self.error(Code::Limit, span, message, hint);
            self.budget = 0;
        }
        self.budget > 0
    }

    #[inline(never)]
    pub(super) fn add_node(
        &mut self,
        relation: Relation,
        columns: Vec<Field>,
        span: Span,
    ) -> NodeId {
        let relation = self.with_current_times(relation);
        let id = self.bound.plan.nodes.len();
        if id == MAX_NODES {
            let message = "The script has more steps than the limit of 10,000.";
            self.error(Code::Limit, span, message, "Split it into several scripts.");
            self.budget = 0;
        }
        self.check_column_limit(columns.len(), span);
        self.charge(columns.iter().map(|column| ALLOCATION_COST + column.name.len()).sum(), span);
        let plan = &mut self.bound.plan;
        let (key, timecol) = (derive_key(plan, id, &relation), derive_timecol(plan, &relation));
        plan.nodes.push(Node { relation, columns, key, timecol, span });
        id
    }

    /// Adds a node that has the columns of the one that it reads.
    #[inline(never)]
    pub(super) fn add_with_same_columns(
        &mut self,
        from: NodeId,
        relation: Relation,
        span: Span,
    ) -> NodeId {
        self.add_node(relation, self.columns(from).to_vec(), span)
    }

    pub(super) fn filter(&mut self, from: NodeId, condition: Option<Expr>) -> NodeId {
        condition.map_or(from, |condition| {
            if condition.reads(&is_current_time) {
                return self.filter_by_current_time(from, &condition);
            }
            let span = condition.span;
            self.add_with_same_columns(from, Relation::Filter { from, condition }, span)
        })
    }

    /// Adds a projection, unless it is the identity.
    pub(super) fn project(
        &mut self,
        from: NodeId,
        items: Vec<(String, Expr)>,
        span: Span,
    ) -> NodeId {
        let (mut columns, mut exprs) = (Vec::new(), Vec::new());
        for (name, expr) in items {
            columns.push(Field::new(name, expr.ty));
            exprs.push(expr);
        }
        let in_place = exprs.iter().zip(0..).all(|(expr, at)| expr.as_column() == Some(at));
        if in_place && columns == self.columns(from) {
            return from;
        }
        self.add_node(Relation::Project { from, exprs }, columns, span)
    }

    /// Each column of `node`, under its own name.
    pub(super) fn identity_projection(&self, node: NodeId, span: Span) -> Vec<(String, Expr)> {
        let columns = self.columns(node).iter().enumerate();
        columns
            .map(|(at, column)| (column.name.clone(), Expr::column(at, column.ty, span)))
            .collect()
    }

    pub(super) fn columns(&self, node: NodeId) -> &[Field] {
        &self.bound.plan.nodes[node].columns
    }

    /// [`column_lineage`], charged to the budget.
    pub(super) fn lineage(
        &mut self,
        node: NodeId,
        column: usize,
        span: Span,
    ) -> Vec<(NodeId, usize)> {
        if !self.charge(node, span) {
            return vec![(node, column)];
        }
        column_lineage(&self.bound.plan, node, column)
    }

    /// The placeholder for a table that had an error. Every column name resolves in it.
    #[inline(never)]
    pub(super) fn error_relation(&mut self, span: Span) -> BoundRelation {
        self.error_count += 1;
        BoundRelation {
            node: self.add_node(Relation::Values(Vec::new()), Vec::new(), span),
            extra_columns: ExtraColumns::Unknown,
        }
    }

    pub(super) fn source_text(&self, span: Span) -> &'a str {
        self.text.get(span.start..span.end).unwrap_or("")
    }

    pub(super) fn is_declared(&self, input: usize) -> bool {
        input + self.environment.undeclared.len() < self.bound.plan.inputs.len()
    }
}
