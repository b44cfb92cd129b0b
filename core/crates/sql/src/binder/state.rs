//! The [`Binder`] and its basic operations: reporting errors, enforcing limits and adding nodes.

use tumblehop_data::Field;
use tumblehop_diagnostics::Severity;
use tumblehop_diagnostics::prelude::*;
use tumblehop_expr::Expr;
use tumblehop_names::{self as names, Found, Indexed, Named};
use tumblehop_plan::{Node, NodeId, Relation, column_lineage, derive_key, derive_timecol};

use super::scope::{Open, Rows};
use super::settings::Settings;
use crate::syntax::MAX_PROBLEMS;
use crate::syntax::tree::{Column, Element, Name};
use crate::{Bound, Environment};

/// Of one table or query, and the keys of one `GROUP BY`, `ORDER BY` or the like.
const MAX_COLUMNS: usize = 4096;

/// Of one plan. A query has about five.
const MAX_NODES: usize = 10_000;

/// A short script can ask for much: `*` and aliases copy what they stand for. So all work is
/// counted, in comparisons of a name, and a thing that is kept counts as [`KEPT`] of them. A search
/// counts as its whole list, which it does go through if the digests were chosen to collide.
pub const BUDGET: usize = 100_000_000;

pub const KEPT: usize = 100;

pub struct Binder<'a> {
    pub text: &'a str,
    pub environment: &'a Environment,
    pub bound: Bound,
    pub settings: Settings,
    /// Inputs, then views and elements so far, then the common table expressions in scope.
    pub tables: Indexed<Table>,
    pub schemas: Vec<(&'a Name, &'a [Column])>,
    /// For each input, the columns that were declared as CCL dates.
    pub date_columns: Vec<Vec<usize>>,
    /// Every view and element of the script, defined yet or not.
    pub derived: Vec<&'a str>,
    /// Names that a statement with an error may have defined.
    pub unreadable: Vec<&'a str>,
    /// Columns that the script names and an empty input lacks so far, by the input's position.
    pub missing: Vec<(usize, String)>,
    /// The kind of the statement in hand.
    pub element: Element,
    /// Counts errors, the parser's and unreported ones too. A check compares it with an earlier
    /// count to see whether what it is about to judge is sound.
    pub faults: usize,
    pub budget: usize,
}

/// Something that a `FROM` can name.
pub struct Table {
    pub name: String,
    pub rows: Rows,
    /// A position in the plan's inputs.
    pub input: Option<usize>,
    pub is_stream: bool,
}

impl Named for Table {
    fn name(&self) -> &str {
        &self.name
    }
}

impl<'a> Binder<'a> {
    pub(super) fn new(text: &'a str, environment: &'a Environment, budget: usize) -> Self {
        Self {
            text,
            environment,
            bound: Bound::default(),
            settings: Settings::default(),
            tables: Indexed::default(),
            schemas: Vec::new(),
            date_columns: Vec::new(),
            derived: Vec::new(),
            unreadable: Vec::new(),
            missing: Vec::new(),
            element: Element::Table,
            faults: 0,
            budget,
        }
    }

    /// Keeps the diagnostics in script order.
    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        let is_error = diagnostic.severity() == Severity::Error;
        self.faults += usize::from(is_error);
        let all = &mut self.bound.diagnostics;
        // However many warnings there are, the first error must get through.
        let has_room = all.len() < MAX_PROBLEMS * (1 + usize::from(is_error));
        // One of a kind is enough for one place, such as a `*` with many ungrouped columns.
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

    /// Whether a statement with an error may have defined `name`. That counts as a fault.
    pub(super) fn is_unreadable(&mut self, name: &Name) -> bool {
        let is = !self.spend(self.unreadable.len(), name.span)
            || names::find(&name.text, self.unreadable.iter().copied()) != Found::None;
        self.faults += usize::from(is);
        is
    }

    /// Whether the work may be done. The first refusal is an error, and the last thing reported.
    pub(super) fn spend(&mut self, work: usize, span: Span) -> bool {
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
    pub(super) fn fits(&mut self, columns: usize, span: Span) -> bool {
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
    pub(super) fn add(&mut self, relation: Relation, columns: Vec<Field>, span: Span) -> NodeId {
        let id = self.bound.plan.nodes.len();
        if id == MAX_NODES {
            let message = "The script has more steps than the limit of 10,000.";
            self.error(Code::Limit, span, message, "Split it into several scripts.");
            self.budget = 0;
        }
        self.fits(columns.len(), span);
        self.spend(columns.iter().map(|column| KEPT + column.name.len()).sum(), span);
        let plan = &mut self.bound.plan;
        let (key, timecol) = (derive_key(plan, id, &relation), derive_timecol(plan, &relation));
        plan.nodes.push(Node { relation, columns, key, timecol, span });
        id
    }

    /// Adds a node that has the columns of the one that it reads.
    pub(super) fn add_over(&mut self, from: NodeId, relation: Relation, span: Span) -> NodeId {
        self.add(relation, self.columns(from).to_vec(), span)
    }

    pub(super) fn filter(&mut self, from: NodeId, condition: Option<Expr>) -> NodeId {
        condition.map_or(from, |condition| {
            let span = condition.span;
            self.add_over(from, Relation::Filter { from, condition }, span)
        })
    }

    /// Adds nothing if it would change nothing.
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
        self.add(Relation::Project { from, exprs }, columns, span)
    }

    /// The items of a projection that changes nothing.
    pub(super) fn every_column(&self, node: NodeId, span: Span) -> Vec<(String, Expr)> {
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
        if !self.spend(node, span) {
            return vec![(node, column)];
        }
        column_lineage(&self.bound.plan, node, column)
    }

    /// Stands in for a table that has drawn an error.
    pub(super) fn unknown_rows(&mut self, span: Span) -> Rows {
        self.faults += 1;
        Rows { node: self.add(Relation::Values(Vec::new()), Vec::new(), span), open: Open::Unknown }
    }

    pub(super) fn source_text(&self, span: Span) -> &'a str {
        self.text.get(span.start..span.end).unwrap_or("")
    }

    pub(super) fn is_declared(&self, input: usize) -> bool {
        input + self.environment.undeclared.len() < self.bound.plan.inputs.len()
    }
}
