//! Expressions, by precedence climbing. The levels are PostgreSQL's.
//!
//! The functions that recurse stay small, and leave the rest to ones that are never inlined:
//! two hundred levels of them must fit the stack.

use tumblehop_data::Value;
use tumblehop_diagnostics::prelude::*;

use super::cursor::{MAX_HEIGHT, Parser, unsupported};
use crate::syntax::lexer::Kind;
use crate::syntax::tree::{Expr, ExprKind, Order};

/// How tightly an operator binds, from loosest to tightest.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Level {
    Any,
    Or,
    And,
    Not,
    Is,
    Comparison,
    Membership,
    Concatenation,
    Sum,
    Product,
    Power,
    Zone,
    Sign,
    Cast,
}

/// A spelling, its name in the table of functions, and its level.
type Binary = (&'static str, &'static str, Level);

static BINARY: [Binary; 16] = [
    ("=", "=", Level::Comparison),
    ("==", "=", Level::Comparison),
    ("<>", "<>", Level::Comparison),
    ("!=", "<>", Level::Comparison),
    ("<", "<", Level::Comparison),
    ("<=", "<=", Level::Comparison),
    (">", ">", Level::Comparison),
    (">=", ">=", Level::Comparison),
    ("||", "||", Level::Concatenation),
    ("+", "+", Level::Sum),
    ("-", "-", Level::Sum),
    ("*", "*", Level::Product),
    ("/", "/", Level::Product),
    ("%", "%", Level::Product),
    ("^", "POWER", Level::Power),
    ("AT TIME ZONE", "AT TIME ZONE", Level::Zone),
];

const USE_A_JOIN: &str = "Put the subquery in FROM, and join with it.";

impl Parser<'_> {
    pub(super) fn expression(&mut self) -> Result<Expr> {
        self.above(Level::Any)
    }

    pub(super) fn expressions(&mut self) -> Result<Vec<Expr>> {
        self.list(Self::expression)
    }

    /// An expression whose operators all bind tighter than `floor`.
    pub(super) fn above(&mut self, floor: Level) -> Result<Expr> {
        // Each right operand is a level of the tree, which `branch` would count only on the way out.
        if self.unfinished > MAX_HEIGHT + self.depth {
            return Err(too_tall(self.span()));
        }
        self.unfinished += 1;
        let expr = self.climb(floor);
        self.unfinished -= 1;
        expr
    }

    #[inline(always)]
    fn climb(&mut self, floor: Level) -> Result<Expr> {
        let mut left = self.prefixed()?;
        while let Some((level, binary)) = self.next_operator()?.filter(|&(level, _)| level > floor)
        {
            left = match (level, binary) {
                (_, Some(&(spelling, name, _))) => {
                    self.eat(spelling);
                    let (start, right) = (left.span, self.above(level)?);
                    self.operator(name, vec![left, right], start)
                }
                (Level::Or, _) => self.chain(left, "OR", level),
                (Level::And, _) => self.chain(left, "AND", level),
                (Level::Is, _) => self.test(left),
                (Level::Membership, _) => self.membership(left),
                _ => self.postfix_cast(left),
            }?;
        }
        Ok(left)
    }

    #[inline(never)]
    fn next_operator(&self) -> Result<Option<(Level, Option<&'static Binary>)>> {
        if self.sees_any(0, ", ) ;") {
            return Ok(None);
        }
        if let Some(binary) = BINARY.iter().find(|binary| self.sees(binary.0)) {
            return Ok(Some((binary.2, Some(binary))));
        }
        let negated = usize::from(self.sees("NOT"));
        let level = if self.sees("OR") {
            Level::Or
        } else if self.sees("AND") {
            Level::And
        } else if self.sees_any(0, "IS ISNULL NOTNULL <=>") {
            Level::Is
        } else if self.sees_any(negated, "IN BETWEEN LIKE ILIKE") {
            Level::Membership
        } else if self.sees("::") {
            Level::Cast
        } else if self.sees_any(negated, "SIMILAR RLIKE REGEXP OVERLAPS COLLATE XOR ~ & | -> [ #")
            && !self.sees_any(1, ", FROM")
        {
            let feature = format!("The operator {}", self.text(negated).to_ascii_uppercase());
            return Err(unsupported(&feature, "", self.token(negated).span));
        } else {
            return Ok(None);
        };
        Ok(Some((level, None)))
    }

    /// However long, a run of `AND` or of `OR` is one node.
    #[inline(never)]
    fn chain(&mut self, first: Expr, name: &'static str, level: Level) -> Result<Expr> {
        let (start, mut terms) = (first.span, vec![first]);
        while self.eat(name) {
            terms.push(self.above(level)?);
        }
        self.operator(name, terms, start)
    }

    #[inline(never)]
    fn test(&mut self, value: Expr) -> Result<Expr> {
        let (start, mut args) = (value.span, vec![value]);
        let (mut negated, compares) = (self.sees_any(0, "NOTNULL <=>"), self.sees("<=>"));
        let is_spelt_out = self.advance().eq_ignore_ascii_case("IS");
        negated |= is_spelt_out && self.eat("NOT");
        let name = if compares || (is_spelt_out && self.eat("DISTINCT FROM")) {
            args.push(self.above(Level::Is)?);
            "IS DISTINCT FROM"
        } else if !is_spelt_out || self.eat_any("NULL UNKNOWN") {
            "IS NULL"
        } else if self.eat("TRUE") {
            "IS TRUE"
        } else if self.eat("FALSE") {
            "IS FALSE"
        } else {
            self.refuse(&[("JSON", "IS JSON", ""), ("EMPTY", "IS EMPTY", "")])?;
            return Err(self.expected("NULL, TRUE, FALSE or DISTINCT FROM"));
        };
        self.negated_if(negated, name, args, start)
    }

    #[inline(never)]
    fn membership(&mut self, value: Expr) -> Result<Expr> {
        let (start, mut args) = (value.span, vec![value]);
        let negated = self.eat("NOT");
        let name = if self.eat("IN") {
            if self.sees_query() {
                return Ok(self.subquery("IN with a subquery", start));
            }
            self.expect("(")?;
            args.append(&mut self.nested(Self::expressions)?);
            self.close_list()?;
            "IN"
        } else if self.eat("BETWEEN") {
            self.refuse(&[("SYMMETRIC", "BETWEEN SYMMETRIC", "Use LEAST and GREATEST.")])?;
            self.eat("ASYMMETRIC");
            args.push(self.above(Level::Membership)?);
            self.expect("AND")?;
            args.push(self.above(Level::Membership)?);
            "BETWEEN"
        } else {
            let name = if self.advance().eq_ignore_ascii_case("LIKE") { "LIKE" } else { "ILIKE" };
            args.push(self.above(Level::Membership)?);
            if self.eat("ESCAPE") {
                args.push(self.above(Level::Membership)?);
            }
            name
        };
        self.negated_if(negated, name, args, start)
    }

    #[inline(never)]
    fn postfix_cast(&mut self, value: Expr) -> Result<Expr> {
        self.expect("::")?;
        let (start, ty) = (value.span, self.data_type()?);
        self.branch(ExprKind::Cast { value, ty, is_quiet: false }, start)
    }

    fn prefixed(&mut self) -> Result<Expr> {
        let start = self.span();
        let is_literal = self.kind(1) == Kind::Number && !self.sees_at(2, "::");
        let (name, operand) = if self.eat("NOT") {
            ("NOT", self.nested(|parser| parser.above(Level::Not))?)
        } else if !is_literal && self.eat("-") {
            ("NEGATE", self.nested(|parser| parser.above(Level::Sign))?)
        } else if !is_literal && self.eat("+") {
            let operand = self.nested(|parser| parser.above(Level::Sign))?;
            return Ok(Expr { span: self.since(start), ..operand });
        } else {
            return self.primary();
        };
        self.operator(name, vec![operand], start)
    }

    pub(super) fn primary(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.sees("(") {
            self.parenthesised()
        } else if self.sees("CASE") {
            self.nested(Self::case)
        } else if self.sees("INTERVAL") && self.sees_interval() {
            self.advance();
            self.interval(start)
        } else if self.sees_name(0) && self.sees_at(1, "(") && !self.sees("TIMESTAMP (") {
            self.nested(Self::call)
        } else {
            self.atom()
        }
    }

    #[inline(never)]
    fn parenthesised(&mut self) -> Result<Expr> {
        let start = self.span();
        if self.sees_query() {
            return Ok(self.subquery("A subquery in an expression", start));
        }
        self.expect("(")?;
        let mut items = if self.sees(")") { Vec::new() } else { self.nested(Self::expressions)? };
        self.expect(")")?;
        if items.len() == 1 {
            self.refuse(&[(".", "A field of a nested value", "Give each field its own column.")])?;
            self.refuse_qualifier(&items[0])?;
            return Ok(Expr { span: self.since(start), ..items.remove(0) });
        }
        self.branch(ExprKind::Tuple(items), start)
    }

    /// The unit in Calcite's `(a - b) MINUTE` must not pass for an alias.
    #[inline(never)]
    fn refuse_qualifier(&self, inner: &Expr) -> Result<()> {
        let units = "SECOND SECONDS MINUTE MINUTES HOUR HOURS DAY DAYS MONTH MONTHS YEAR YEARS";
        if matches!(*inner.kind, ExprKind::Operator("-", _)) && self.sees_any(0, units) {
            let hint = "Use TIMESTAMPDIFF. If this is the column's name, put AS before it.";
            return Err(unsupported(
                "A unit after a subtraction, as in (a - b) MINUTE,",
                hint,
                self.span(),
            ));
        }
        Ok(())
    }

    /// Passes over a subquery in parentheses, and records that it is not supported here.
    #[inline(never)]
    pub(super) fn subquery(&mut self, feature: &str, start: Span) -> Expr {
        self.skip_parentheses();
        self.invalid(unsupported(feature, USE_A_JOIN, start), start)
    }

    #[inline(never)]
    fn case(&mut self) -> Result<Expr> {
        let start = self.span();
        self.expect("CASE")?;
        let subject = if self.sees("WHEN") { None } else { Some(self.expression()?) };
        let mut branches = Vec::new();
        while branches.is_empty() || self.sees("WHEN") {
            self.expect("WHEN")?;
            let first = self.span();
            // Flink's `CASE x WHEN 1, 2 THEN …`.
            let mut tests =
                if subject.is_some() { self.expressions()? } else { vec![self.expression()?] };
            let test = if tests.len() > 1 {
                self.branch(ExprKind::Tuple(tests), first)?
            } else {
                tests.remove(0)
            };
            branches.push(test);
            self.expect("THEN")?;
            branches.push(self.expression()?);
        }
        branches.push(if self.eat("ELSE") {
            self.expression()?
        } else {
            self.leaf(ExprKind::Literal(Value::Null), start)
        });
        self.expect("END")?;
        self.branch(ExprKind::Case { subject, branches }, start)
    }

    /// What follows `ORDER BY`.
    pub(super) fn order(&mut self) -> Result<Vec<Order>> {
        self.list(|parser| {
            let value = parser.expression()?;
            let descending = !parser.eat("ASC") && parser.eat("DESC");
            let nulls_first = parser.eat("NULLS").then(|| parser.sees("FIRST"));
            if nulls_first.is_some() && !parser.eat_any("FIRST LAST") {
                return Err(parser.expected("FIRST or LAST"));
            }
            Ok(Order { value, descending, nulls_first })
        })
    }

    #[inline(never)]
    fn negated_if(
        &self,
        negated: bool,
        name: &'static str,
        args: Vec<Expr>,
        start: Span,
    ) -> Result<Expr> {
        let test = self.operator(name, args, start)?;
        if negated { self.operator("NOT", vec![test], start) } else { Ok(test) }
    }

    #[inline(never)]
    pub(super) fn operator(
        &self,
        name: &'static str,
        args: Vec<Expr>,
        start: Span,
    ) -> Result<Expr> {
        self.branch(ExprKind::Operator(name, args), start)
    }

    /// An expression that runs from `start` to here.
    #[inline(never)]
    pub(super) fn branch(&self, kind: ExprKind, start: Span) -> Result<Expr> {
        let tallest = |all: &[Expr]| all.iter().map(|expr| expr.height).max().unwrap_or(0);
        let height = 1 + match &kind {
            ExprKind::Operator(_, args) | ExprKind::Tuple(args) => tallest(args),
            ExprKind::Case { subject, branches } => {
                tallest(subject.as_slice()).max(tallest(branches))
            }
            ExprKind::Cast { value, .. } => value.height,
            ExprKind::Call(call) => {
                let over = call.over.as_ref();
                let order = call.order.iter().chain(over.into_iter().flat_map(|over| &over.order));
                let inner = tallest(&call.args).max(tallest(call.filter.as_slice()));
                let inner = inner.max(over.map_or(0, |over| tallest(&over.partition)));
                order.fold(inner, |height, key| height.max(key.value.height))
            }
            _ => 0,
        };
        let span = self.since(start);
        if height > MAX_HEIGHT {
            return Err(too_tall(span));
        }
        Ok(Expr { kind: Box::new(kind), span, height })
    }

    #[inline(never)]
    pub(super) fn leaf(&self, kind: ExprKind, span: Span) -> Expr {
        Expr { kind: Box::new(kind), span, height: 1 }
    }

    /// Records an error about the text from `start` to here, which stands as an expression.
    pub(super) fn invalid(&mut self, error: Diagnostic, start: Span) -> Expr {
        let span = self.since(start);
        self.record(error.at(span));
        self.leaf(ExprKind::Invalid, span)
    }
}

#[cold]
fn too_tall(span: Span) -> Diagnostic {
    Diagnostic::error(Code::Limit, "The expression chains more operators than the limit of 1,000.")
        .with_hint("Group the terms with parentheses, or compute them in steps.")
        .at(span)
}
